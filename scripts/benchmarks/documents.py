"""What is read of documents, and how fast."""

import itertools
import re
import shutil
import time
from collections import Counter

import pypdfium2 as pdfium

import simindex
from benchmarks.measuring import report, simindex_process
from benchmarks.setting import TOKEN
from benchmarks.theses import saved_thesis, sentences_of

CORPORA = {"en": "en_news", "zh": "zh_fudan"}


def _thesis(setting, language):
    folder = setting.work / f"thesis-{language}"
    return folder if folder.exists() else saved_thesis(sentences_of(setting.texts(CORPORA[language])), language, folder)


def one_thesis(setting):
    """It needs LibreOffice."""
    for language in CORPORA:
        folder = _thesis(setting, language)
        least = min(simindex.compare(*pair).jaccard for pair in itertools.combinations(folder.iterdir(), 2))
        report(f"a thesis in five formats, {language}, least Jaccard", least, least=0.95)
        report(f"a thesis in five formats, {language}, dropped", simindex.dedup(folder).dropped, least=4)


def _expected_texts(setting):
    office = setting.unpacked("office")
    for text in (office / "expected_text").iterdir():
        ending, _, name = text.stem.partition("_")
        yield office / ending / f"{name}.{ending}", text.read_text(errors="replace")
    for path in setting.unpacked("documents").rglob("*.*"):
        if (snapshot := path.with_name(f"{path.name}.snapx")).exists():
            parts = re.findall(r'"(?:body|footnotes|endnotes|textboxes)": "(.*)",', snapshot.read_text())
            yield path, re.sub(r"\\+(u....|.)", " ", " ".join(parts))
        elif path.suffix not in (".txt", ".snapx", ".xls", ".xlsx") and path.with_suffix(".txt").exists():
            yield path, path.with_suffix(".txt").read_text(errors="replace")


def _token_f1(one, other):
    one, other = (Counter(TOKEN.findall(text.lower())) for text in (one, other))
    return 2 * (one & other).total() / (one.total() + other.total()) if one or other else 1


def expected_texts(setting):
    """Scans are read with OCR."""
    scores = {}
    for path, expected in _expected_texts(setting):
        try:
            text = "\n".join(simindex.extract(path, ocr=path.suffix == ".pdf").values())
        except simindex.InputError as refusal:
            print(f"refused, with {len(TOKEN.findall(expected))} tokens expected: {refusal}")
        else:
            scores[path.name] = _token_f1(text, expected)
    short = ", ".join(f"{name} {score:.2f}" for name, score in scores.items() if score < 0.95)
    report(
        f"of {len(scores)} documents, at token F1 0.95",
        sum(each >= 0.95 for each in scores.values()),
        len(scores),
        detail=short,
    )


def ocr(setting):
    for language in CORPORA:
        original, scan = _thesis(setting, language) / "thesis.docx", setting.work / "scan.pdf"
        first, *others = (
            page.render(200 / 72).to_pil() for page in list(pdfium.PdfDocument(original.with_suffix(".pdf")))[:6]
        )
        first.save(scan, save_all=True, append_images=others, resolution=200)
        began = time.perf_counter()
        copied = simindex.compare(original, scan, ocr=True).copied
        report(
            f"six pages at 200 dpi, {language}, copied",
            copied,
            least=0.9,
            detail=f"{(time.perf_counter() - began) / 6:.1f} s a page",
        )


def speed(setting):
    for ending, copies in (("pdf", 8), ("docx", 100)):
        (folder := setting.fresh("documents-speed")).mkdir()
        paths = [
            *setting.unpacked("office").rglob(f"*.{ending}"),
            *(_thesis(setting, each) / f"thesis.{ending}" for each in CORPORA),
        ]
        for number, path in enumerate(paths * copies):
            shutil.copy(path, folder / f"{number}.{ending}")
        line, options = (
            ("build", folder, "--index", setting.work / "index"),
            {"before": lambda: setting.fresh("index"), "repeats": 3},
        )
        ours = simindex_process(*line, **options)
        if setting.release:
            release = simindex_process(*line, **options, PYTHONPATH=str(setting.release), PYTHONSAFEPATH="1")
            report(
                f"build of {len(paths) * copies} {ending} files, against 0.1.0",
                ours.seconds / release.seconds,
                most=1.3,
                unit="x",
                detail=f"{ours}",
            )


BENCHMARKS = [one_thesis, expected_texts, ocr, speed]
