"""Each input format: is it read right, and how fast."""

import csv
import gzip
import io
import itertools
import json
import re
import statistics
import zipfile
from collections import Counter
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
from warcio.warcwriter import WARCWriter

import simindex
from benchmarks.measuring import peer_process, report, versus
from benchmarks.pipelines import timed
from benchmarks.setting import permuted_copies
from simindex.sources.decoding import decode
from simindex.sources.refusals import RefusedError


def _shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(len(words) - 3))


def main_text(setting):
    folder = setting.unpacked("web") / "articles"
    gold = json.loads((folder / "ground-truth.json").read_text("utf-8"))
    for extractor, target in (("quality", 0.955), ("fast", None)):
        texts = simindex.extract(folder / "html", html=extractor)
        pairs = [
            (_shingles(texts.get(f"html/{key}.html", "")), _shingles(each["articleBody"])) for key, each in gold.items()
        ]
        precision = statistics.mean((ours & true).total() / ours.total() for ours, true in pairs if ours)
        recall = statistics.mean((ours & true).total() / true.total() for ours, true in pairs)
        report(f"main text F1, {extractor}", statistics.harmonic_mean([precision, recall]), target)


def _decoded(path):
    try:
        return decode(path.read_bytes())
    except RefusedError:
        print(f"refused: {path.name}")
        return ""


def encodings(setting):
    """A file is read right if it gives the fingerprint that its labelled encoding gives."""
    folder = setting.unpacked("encodings")
    labels = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    labelled = {folder / each["file"]: each["strict_decodes_as"] or each["encoding"] for each in labels}
    papers = dict.fromkeys((path for path in (folder / "gbk_papers").rglob("*") if path.is_file()), "gb18030")
    for name, files, target in (("GBK papers", papers, 300), ("labelled files", labelled, 200)):
        wrong = []
        for path, encoding in files.items():
            ours, true = simindex.fingerprint([_decoded(path), path.read_bytes().decode(encoding, "replace")])
            wrong += [str(path.relative_to(folder))] if (ours != true).any() else []
        report(f"{name} read right", len(files) - len(wrong), target, detail=" ".join(wrong))


def office(setting):
    folder = setting.unpacked("office")
    summary = simindex.build([folder / kind for kind in ("pdf", "docx", "doc")], setting.fresh("index")).last_build
    report("office files read", summary.indexed)
    print(*(f"  {skip}" for skip in summary.skipped), sep="\n")


def _folder(setting, name, contents):
    if not (folder := setting.work / name).exists():
        folder.mkdir()
        for at, content in enumerate(contents):
            (folder / f"{at}.{name.rpartition('-')[2]}").write_bytes(content)
    return folder


def _theses(setting):
    """Word files of journal articles, with a run for every few characters as Word writes them."""
    with zipfile.ZipFile(next((setting.unpacked("office") / "docx").glob("*tables.docx"))) as sample:
        parts = {name: sample.read(name) for name in sample.namelist()}
    opening = parts["word/document.xml"].decode().partition("<w:body>")[0]
    for text in setting.texts("zh_fudan"):
        runs = (re.findall(r"[^\x00-\x1f]{1,8}", line) for line in text.splitlines())
        run = '<w:r><w:rPr><w:rFonts w:hint="eastAsia"/><w:sz w:val="24"/></w:rPr><w:t>{}</w:t></w:r>'
        body = "".join(f"<w:p>{''.join(run.format(escape(each)) for each in line)}</w:p>" for line in runs)
        with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in (
                parts | {"word/document.xml": f"{opening}<w:body>{body * 3}</w:body></w:document>"}
            ).items():
                archive.writestr(name, content)
        yield data.getvalue()


def parsed_formats(setting):
    pages = [path.read_bytes() for path in sorted(setting.unpacked("web").rglob("*.html"))]
    pdfs = [
        path.read_bytes() for path in sorted(setting.unpacked("office").glob("pdf/*")) if "password" not in path.name
    ]
    for kind, contents in (("html", pages * 10), ("pdf", pdfs * 40), ("docx", _theses(setting))):
        folder = _folder(setting, f"folder-{kind}", contents)
        ours, peer = timed(setting, "build", folder, repeats=2), peer_process("parser_loop", folder, repeats=2)
        versus(f"build of {len(list(folder.iterdir()))} {kind} files", ours.seconds, "a plain loop", peer.seconds, 1.7)
    report(
        "the html files, --html fast",
        timed(setting, "build", setting.work / "folder-html", "--html", "fast").seconds,
        unit=" s",
    )


def small_files(setting):
    texts = permuted_copies(setting.texts("en_reuters") + setting.texts("zh_xwlb"))
    return _folder(setting, "small-txt", (text.encode() for text in itertools.islice(texts, 100_000)))


def many_files(setting):
    folder = small_files(setting)
    versus(
        "build of 100,000 text files",
        timed(setting, "build", folder).seconds,
        "simhash",
        peer_process("simhash_loop", folder).seconds,
        10,
    )


def record_formats(setting):
    """The same 100 MB of records in each format, beside plain JSONL."""
    for language in ("en", "zh"):
        plain = setting.of_size(language, 100)
        table, folder = pyarrow.json.read_json(plain), setting.fresh("formats")
        rows, lines = table.to_pylist(), plain.read_bytes()
        folder.mkdir()
        (folder / "r.jsonl.gz").write_bytes(gzip.compress(lines, 4))
        (folder / "r.jsonl.zst").write_bytes(pa.compress(lines, "zstd", asbytes=True))
        (folder / "r.json").write_text(json.dumps(rows, ensure_ascii=False), "utf-8")
        pq.write_table(table, folder / "r.parquet")
        with open(folder / "r.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *(row.values() for row in rows)])
        with (
            zipfile.ZipFile(folder / "r.zip", "w", zipfile.ZIP_DEFLATED) as archive,
            open(folder / "r.wet", "wb") as wet,
        ):
            crawl = WARCWriter(wet, gzip=False)
            for row in rows:
                archive.writestr(f"{row['id']}.txt", row["text"])
                body, kind = io.BytesIO(row["text"].encode()), {"warc_content_type": "text/plain"}
                crawl.write_record(crawl.create_warc_record(f"urn:{row['id']}", "resource", body, **kind))
        for path in [plain, *sorted(folder.iterdir())]:
            report(
                f"build {language} 100 MB, {''.join(path.suffixes)}",
                timed(setting, "build", path, repeats=2).seconds,
                unit=" s",
            )


BENCHMARKS = [main_text, encodings, office, parsed_formats, many_files, record_formats]
