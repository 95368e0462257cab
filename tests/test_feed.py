"""`dedup --against ARCHIVE --add`."""

import gzip
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from texts import BREAD, LIGHTHOUSE, TEA, jaccard, jsonl, keep_rule, prose, variant

import simindex
from simindex.jobs.dedup import narrowing
from simindex.store.writer import Writer

FEED = "dedup today.jsonl --against archive --add --output {} --report report.jsonl"


def today(*texts):
    Path("today.jsonl").write_text(jsonl({"text": text} for text in texts), "utf-8")


def texts_in(folder):
    index = simindex.open(folder)
    return sorted(index.text(id) for id, _ in index.minhashes())


@pytest.mark.parametrize("seed", range(4))
def test_days_go_by_the_keep_rule_on_brute_force(seed):
    chance, archived = random.Random(seed), []
    for day in range(4):
        count = (400, 40, 300, 10)[day]
        texts = [
            variant(prose(chance.randrange(900), 40), chance.choice([0, 0.03, 0.1]), chance.random())
            for _ in range(count)
        ]
        new = {f"{at:03}": text for at, text in enumerate(texts) if all(jaccard(text, old) < 0.7 for old in archived)}
        within = keep_rule(new, lambda one, other, new=new: jaccard(new[one], new[other]) >= 0.7)
        mask = simindex.duplicated(texts, against="archive", add=True, rule="jaccard")
        staying = [text for text, goes in zip(texts, mask, strict=True) if not goes]
        assert staying == [text for id, text in new.items() if id not in within]
        archived += staying
        assert texts_in("archive") == sorted(archived)


@pytest.mark.parametrize("output", ["new.jsonl", "folder", "-"])
def test_a_second_run_gives_the_same_and_adds_nothing(run, output):
    def outcome():
        result = run(FEED.format(output))
        written = (
            result.stdout if output == "-" else Path(output, "today.jsonl" * (output == "folder")).read_text("utf-8")
        )
        return written, Path("report.jsonl").read_text("utf-8")

    simindex.create("archive").add({"old": BREAD})
    today(TEA, BREAD, LIGHTHOUSE, TEA)
    first = outcome()
    assert first[0] == jsonl([{"text": TEA}, {"text": LIGHTHOUSE}]) and first[1].count("\n") == 2
    assert outcome() == first and len(simindex.open("archive")) == 3
    simindex.open("archive").add({prose(at): prose(at) for at in range(50)} | {"later": LIGHTHOUSE})
    simindex.open("archive").compact()
    assert outcome() == first and len(simindex.open("archive")) == 54


def test_a_run_that_dies_before_its_commit_is_simply_repeated(run, monkeypatch):
    simindex.create("archive")
    today(TEA, TEA)
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "_publish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(FEED.format("new.jsonl"))
    assert Path("new.jsonl").exists() and texts_in("archive") == []
    assert "Added 1 document" in run(FEED.format("new.jsonl")).stdout and texts_in("archive") == [TEA]


def test_tomorrows_file_of_the_same_name_replaces_nothing(run):
    today(TEA)
    assert "an empty one was made" in run(FEED.format("monday.jsonl")).stderr
    today(BREAD, TEA)
    assert "exists" in run(FEED.format("monday.jsonl"), 1).stderr and texts_in("archive") == [TEA]
    run(FEED.format("tuesday.jsonl"))
    archive = simindex.open("archive")
    assert (archive.text("today.jsonl#1"), archive.text("today.jsonl#1~2")) == (TEA, BREAD)
    assert archive.check(BREAD).copied == 1 and Path("monday.jsonl").read_text("utf-8") == jsonl([{"text": TEA}])


def test_a_report_says_on_which_side_the_kept_one_is():
    today(TEA)
    simindex.dedup("today.jsonl", against="archive", add=True)
    today(BREAD, TEA, BREAD)
    result = simindex.dedup("today.jsonl", against="archive", add=True, report="page.html")
    assert Path("page.html").read_text("utf-8").count("· in the archive") == 1
    drops = {each.id: (each.kept, each.archived) for each in result}
    assert drops == {"today.jsonl#2": ("today.jsonl#1", True), "today.jsonl#3": ("today.jsonl#1", False)}


def test_a_batch_that_comes_again_under_other_rules_adds_nothing():
    texts = [BREAD, f"{BREAD} !"]
    assert simindex.duplicated(texts, against="archive", add=True).tolist() == [True, False]
    assert simindex.duplicated(texts, against="archive", add=True, keep="first").tolist() == [False, True]
    assert texts_in("archive") == texts[1:]


def test_a_damaged_batch_adds_nothing(run):
    simindex.create("archive")
    Path("cut.jsonl.gz").write_bytes(gzip.compress(jsonl({"text": prose(at)} for at in range(200)).encode())[:-900])
    assert "nothing was added" in run("dedup cut.jsonl.gz --against archive --add", 1).stderr
    assert "cut short" in run("dedup - --against archive --add", 1, input=jsonl([{"text": TEA}] * 2)[:-9]).stderr
    assert "JSON Lines" in run("dedup - --against archive --add", 1, input="text\nnot a record\n").stderr
    assert texts_in("archive") == []
    assert "does not exist" in run("dedup missing.jsonl --against other --add", 1).stderr and not Path("other").exists()


@pytest.mark.parametrize(
    "more", ["", "--against other.jsonl", "--against s3://bucket/index", "--against archive --contained 0.8"]
)
def test_add_needs_an_index(run, more):
    today(TEA)
    Path("other.jsonl").write_text(jsonl([{"text": BREAD}]))
    assert "--add" in run(f"dedup today.jsonl --add {more}", 2).stderr


@pytest.mark.parametrize("options", [{}, {"rule": "jaccard"}, {"threshold": 0.25}, {"distance": 12}], ids=str)
@pytest.mark.parametrize("count", [30, 400])
def test_narrowing_the_archive_changes_no_answer(index_of, monkeypatch, options, count):
    """A ninth of the texts are mostly one template, whose samples are crowded."""

    def text(at):
        return f"{prose(0, 120)} {prose(at, 12)}" if at % 9 == 0 else prose(at, 40)

    archive, chance = index_of(map(text, range(1, 6000))), random.Random(count)
    archive.remove([str(at) for at in range(0, 5999, 7)])
    batch = [variant(text(chance.randrange(1, 9000)), chance.choice([0, 0.02, 0.1]), at) for at in range(count)]
    read = []
    monkeypatch.setattr(
        narrowing,
        "transfer",
        lambda *given, transfer=narrowing.transfer: read.append(len(given[1])) or transfer(*given),
    )
    narrowed = simindex.duplicates(batch, against=archive, **options).to_arrow()
    assert len(read) == 1 and read[0] < 1200 and len(narrowed) > count // 5
    monkeypatch.setattr(narrowing, "_WORTH_NARROWING", 1 << 40)
    assert simindex.duplicates(batch, against=archive, **options).to_arrow() == narrowed and len(read) == 1


def test_one_text_at_a_time():
    index = simindex.create("archive")
    index.add(map(prose, range(10)))
    assert not simindex.duplicated([BREAD]).any()  # a tiny job works in this thread, and must leave nothing in it
    assert index.add_if_new("a", BREAD) and index.text("a") == BREAD
    assert index.add_if_new("a", BREAD) == simindex.Addition(False, None, "a", 1)
    assert not index.add_if_new("b", f"{BREAD} (Reuters)".lower()) and not index.add_if_new("c", " ")
    with ThreadPoolExecutor(4) as threads:
        assert sum(map(bool, threads.map(index.add_if_new, "wxyz", [TEA] * 4))) == 1
    assert index.text(index.add_if_new("a", LIGHTHOUSE).id) == LIGHTHOUSE and index.text("a") == BREAD
    assert len(index) == 13
