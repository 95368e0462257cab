"""`strip`, and decontamination."""

import json
import random
import sys
import textwrap

import simindex
from benchmarks.measuring import process, report, simindex_process, versus
from benchmarks.pipelines import cached

INSTRUCTION = (
    "Solve the following grade school math problem. Think it through step by step, show your work, and put the "
    "final answer alone on the last line."
)


def _strip(setting, folder, **options):
    clean = setting.work / "clean"
    return simindex_process(
        "strip", cached(folder), "--output", clean, before=lambda: setting.fresh("clean"), **options
    )


def strip(setting):
    for name, target in (("en_news", 8), ("en", None), ("zh", None)):
        folder = setting.data_set(name, 225)
        ours = _strip(setting, folder, repeats=3)
        report(f"strip {name} 225 MB, memory", ours.megabytes, most=1000, unit=" MB", detail=f"{ours}")
        if setting.suffixes:
            peer = process(sys.executable, setting.suffixes, folder, setting.work / "peer.jsonl")
            versus(
                f"strip {name} 225 MB", ours.seconds, f"suffix arrays in {peer.megabytes:.0f} MB", peer.seconds, target
            )
        if setting.dolma:
            versus(f"strip {name} 225 MB", ours.seconds, "dolma's lines", _dolma(setting, folder))
    setting.fresh("clean")


def _dolma(setting, folder):
    """It writes where the repeated lines are, and not the cleaned files."""
    documents = setting.fresh("dolma") / "documents"
    documents.mkdir(parents=True)
    for path in folder.iterdir():
        records = (json.loads(line) for line in path.read_bytes().splitlines())
        lines = (
            json.dumps(each | {"id": str(each["id"]), "source": ""}, ensure_ascii=False) + "\n" for each in records
        )
        (documents / path.name).write_text("".join(lines), "utf-8")
    options = {
        "documents": documents / "*.jsonl",
        "dedupe.name": "lines",
        "dedupe.paragraphs.attribute_name": "lines",
        "bloom_filter.file": documents.parent / "filter",
        "bloom_filter.estimated_doc_count": 5_000_000,
        "bloom_filter.desired_false_positive_rate": 1e-6,
        "processes": 2,
    }
    arguments = [each for name, value in options.items() for each in (f"--{name}", value)]
    return process(setting.dolma, "dedupe", *arguments, "--no-bloom_filter.read_only", "--dedupe.skip_empty").seconds


def growth(setting):
    for name in ("en_news", "zh"):
        small, large = (_strip(setting, setting.data_set(name, size)) for size in (500, 5000))
        report(
            f"strip {name}, 5 GB against 500 MB", large.seconds / small.seconds, most=12, unit="x", detail=f"{large}"
        )
        report(f"strip {name}, 5 GB, memory", large.megabytes, most=2000, unit=" MB")
    setting.fresh("clean")


def _planted(setting):
    """Two thirds of the questions are the test set. All go into the middle of a page, most with the instruction."""
    lines = (setting.unpacked("instructions") / "gsm8k_test.jsonl").read_bytes().splitlines()
    questions, chance = [json.loads(line)["question"] for line in lines], random.Random(0)
    chance.shuffle(questions)
    tested, others, pages = questions[:880], questions[880:], setting.texts("en_news")
    leaks = ["\n".join(textwrap.wrap(chance.choice([str.upper, str.lower, str.title])(each), 60)) for each in tested]
    inserts = [f"{INSTRUCTION} {leak}" if at % 2 else leak for at, leak in enumerate(leaks)]
    inserts += [f"{INSTRUCTION} {each}" for each in others]
    for at, insert in enumerate(inserts):
        middle = pages[at].find(" ", len(pages[at]) // 2)
        pages[at] = f"{pages[at][:middle]} {insert} {pages[at][middle:]}"
    test_set = setting.records("gsm8k", (f"{INSTRUCTION} {each}" for each in tested))
    return setting.records("planted", pages), test_set, len(tested), len(others)


def leaks(setting):
    pages, test_set, planted, decoys = _planted(setting)
    for name, found in (
        ("dedup --contained 0.8", simindex.dedup(pages, against=test_set, contained=0.8)),
        ("strip --against", simindex.strip(pages, against=test_set)),
    ):
        hit = {int(each.id.partition("#")[2]) for each in found}
        caught = sum(at < planted for at in hit)
        report(f"{name}, planted questions caught", 100 * caught / planted, least=99, unit="%")
        detail = f"{len(hit) - caught} pages; the share is of the {decoys} with the instruction and another question"
        report(f"{name}, false", 100 * (len(hit) - caught) / decoys, most=1, unit="%", detail=detail)


def contained(setting):
    """Both take the test set as an index, which is all that 0.1.0 can."""
    folder, test_set = cached(setting.data_set("en_news", 225)), setting.unpacked("instructions") / "gsm8k_test.jsonl"

    def timed(**environment):
        archive = setting.fresh("gsm8k-index")
        simindex_process("build", test_set, "--text-field", "question", "--index", archive, **environment)
        line = ("dedup", folder, "--against", archive, "--contained", 0.8)
        index = ("--index", setting.work / "index") if environment else ()
        return simindex_process(*line, *index, before=lambda: setting.fresh("index"), repeats=3, **environment)

    ours = timed()
    report("--contained of 225 MB against GSM8K", ours.seconds, unit=" s", detail=f"{ours}")
    if setting.release:
        versus("the same", ours.seconds, "0.1.0", timed(PYTHONPATH=str(setting.release), PYTHONSAFEPATH="1").seconds, 2)
    within = [
        simindex_process("dedup", cached(setting.data_set("en", size)), "--contained", 0.8) for size in (225, 1800)
    ]
    report(
        "--contained within 1.8 GB against 225 MB",
        within[1].seconds / within[0].seconds,
        unit="x",
        detail=f"{within[0]}; {within[1]}",
    )


BENCHMARKS = [strip, growth, leaks, contained]
