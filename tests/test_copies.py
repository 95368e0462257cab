"""The default dedup from end to end: what it drops, which copy stays, and what it leaves behind."""

import csv
import io
import json
import os
import random
import tempfile
import zipfile
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from documents import parquet_of, zip_of
from texts import BREAD, BRIDGE, LIGHTHOUSE, TEA, is_a_copy, jsonl, keep_rule, prose

import simindex
from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.runner import Runner

REPORT = (
    "The bank entered the market to arrange {} billion dollars of repurchase agreements, a spokesman said. " + BREAD
)
QUESTIONS = ["How do I reset my password?", "Where is my order?", "Can I change the delivery address?"]


def drops(result):
    return {duplicate.id.removeprefix("corpus/"): duplicate.kept.removeprefix("corpus/") for duplicate in result}


def chat(question):
    turns = {"system": LIGHTHOUSE, "user": question, "assistant": "Please see the help page."}
    return [{"role": role, "content": content} for role, content in turns.items()]


def mixed_texts():
    texts = {}
    for number, story in enumerate((BREAD, LIGHTHOUSE, TEA, BRIDGE)):
        changes = [story, story + "\n", story.upper(), story[: len(story) * 9 // 10], f"> {story}\nI disagree."]
        changes += [story.replace("。", f"，共{n}次。", 1).replace(". ", f" {n} times. ", 1) for n in (3, 3, 4, 5)]
        texts |= {f"{number}-{at}": text for at, text in enumerate(changes)}
    return texts


def test_the_answer_is_the_keep_rule_under_the_copy_rule_however_the_work_is_cut(index_of, monkeypatch):
    texts = mixed_texts()
    sets = {id: set(simindex.shingle_hashes(text).tolist()) for id, text in texts.items()}

    def is_copy(kept, id):
        return 2 * len(sets[kept] & sets[id]) >= len(sets[kept] | sets[id]) and is_a_copy(texts[id], texts[kept])

    result = index_of(texts).dedup()
    assert drops(result) == keep_rule(texts, is_copy) and result.dropped > 8 and result.near_matches > 8
    index = index_of({})
    for id in random.Random(0).sample(sorted(texts), len(texts)):
        index.add({id: texts[id]})
    monkeypatch.setattr(Runner, "task_memory", 3000)
    monkeypatch.setattr("simindex.jobs.dedup.spilling._BATCH_SHINGLES", 500)
    again = index.dedup(jobs=3)
    assert list(again) == list(result) and list(again.kept_near_matches()) == list(result.kept_near_matches())


def test_another_figure_is_kept_and_the_summary_says_how_to_drop_it(run, corpus):
    corpus({"r.jsonl": jsonl({"text": REPORT.format(figure)} for figure in ("1.5", "9.5", "1.5"))})
    result = simindex.dedup("corpus")
    assert drops(result) == {"r.jsonl#3": "r.jsonl#1"}
    assert [(match.id, match.near, match.reason) for match in result.kept_near_matches()] == [
        ("corpus/r.jsonl#2", "corpus/r.jsonl#1", "figure")
    ]
    summary = run("dedup corpus").stdout
    assert "Kept 1 near match" in summary
    advice = summary.partition("; --rule")[2].partition(" drops")[0]
    assert len(run(f"dedup corpus --rule{advice} --format jsonl").rows) == 2


def test_against_an_archive_only_its_copies_go(index_of):
    archive = index_of({"old": REPORT.format("1.5")})
    result = index_of({"same": REPORT.format("1.5") + " ", "other": REPORT.format("9.5")}).dedup(against=archive)
    assert drops(result) == {"same": "old"} and [match.id for match in result.kept_near_matches()] == ["other"]


@pytest.mark.parametrize("name", ["chats.jsonl", "chats.parquet"])
def test_chats_under_one_prompt_go_only_if_their_turns_repeat(run, corpus, name):
    records = [{"messages": chat(question)} for question in [*QUESTIONS, QUESTIONS[1]]]
    corpus({name: parquet_of(records) if name.endswith("parquet") else jsonl(records)})
    advice = run("dedup corpus", 1).stderr.strip().rpartition("give ")[2]
    assert advice == "--text-field messages.content"
    assert [row["id"] for row in run(f"dedup corpus {advice} --format jsonl").rows] == [f"corpus/{name}#4"]


def test_every_field_must_be_a_copy_by_itself(run, corpus):
    rows = [(BREAD, question, "Yes") for question in QUESTIONS] + [
        (BREAD, QUESTIONS[0], answer) for answer in (7, 8, 8)
    ]
    rows += [("one two", "three", "x"), ("one", "two three", "x")]
    corpus({"r.jsonl": jsonl(dict(zip(("input", "instruction", "output"), row, strict=True)) for row in rows)})
    advice = run("dedup corpus", 1).stderr.strip().rpartition("give ")[2]
    assert advice == "--text-field instruction --text-field input --text-field output"
    assert [row["id"] for row in run(f"dedup corpus {advice} --format jsonl").rows] == ["corpus/r.jsonl#6"]
    assert "'ouptut'" in run("dedup corpus --text-field input --text-field ouptut", 1).stderr


@pytest.mark.parametrize(
    ("least", "middle", "greatest"),
    [
        (9, 10.5, 100),
        ("-9", "10", "1e2"),
        (2**62, 2**62 + 1, 2**62 + 2),
        ("2024-05-03T23:00:00+08:00", "2024-05-03 16:00", "2024-05-04"),
        ("2024/9/1", "2024年10月2日", "Mon, 04 Nov 2024 10:00:00 GMT"),
    ],
)
def test_keep_goes_by_a_number_or_a_date_and_a_missing_value_loses(corpus, least, middle, greatest):
    records = [{"text": BREAD + "\n"}, *({"text": BREAD, "m": {"v": v}} for v in (None, "", middle, greatest, least))]
    folder = corpus({"r.jsonl": jsonl(records)})
    assert set(drops(simindex.dedup(folder, keep="max:m.v")).values()) == {"r.jsonl#5"}
    assert set(drops(simindex.dedup(folder, keep="min:m.v")).values()) == {"r.jsonl#6"}


def test_keep_reads_its_field_from_any_format_and_refuses_what_it_cannot_order(run, corpus):
    files = {
        "a.csv": "text,Day\nsame,2020-01-01\n",
        "b.parquet": parquet_of([{"text": "same", "day": date(2021, 1, 1)}]),
    }
    corpus(files | {"c.txt": "same"})
    assert set(drops(simindex.dedup("corpus", keep="max:day")).values()) == {"b.parquet#1"}
    assert set(drops(simindex.dedup("corpus", keep="min:day")).values()) == {"a.csv#1"}
    assert "'dya'" in run("dedup corpus --keep max:dya", 1).stderr
    corpus({"d.csv": "text,day\nsame,01/02/2024\n"})
    assert "d.csv#1: day is '01/02/2024'" in run("dedup corpus --keep max:day", 1).stderr
    run("dedup corpus --keep biggest", 2)


def test_prefer_comes_in_order_and_before_the_keep_rule(corpus):
    corpus({"crawl/a.txt": BREAD + "\n\n", "wire/a.txt": BREAD, "wire/b.txt": BREAD + "\n", "press/r.csv": "text\nx\n"})
    corpus({"press/r.jsonl": jsonl([{"text": BREAD}])})

    def kept(*patterns):
        return set(drops(simindex.dedup("corpus", prefer=patterns)).values())

    assert kept() == {"crawl/a.txt"} and kept("none", "wire", "press") == {"wire/b.txt"}
    assert kept("*.jsonl", "wire") == {"press/r.jsonl#1"}


def test_first_follows_the_order_of_adding(index_of):
    index = index_of({"z": BREAD, "y": BREAD})
    index.add({"a": BREAD})
    index.compact()
    assert drops(index.dedup(keep="first")) == {"y": "z", "a": "z"}


def test_mark_keeps_every_record_and_names_the_kept_one(run, corpus):
    lines = jsonl([{"text": BREAD, "dup": "stale"}, {"text": TEA}, {"text": BREAD}]) + "not json\n"
    files = {"a.jsonl": lines, "b.zip": zip_of({"b.csv": "text,n\nown,1\n", "tea.txt": TEA})}
    corpus(files | {"c.parquet": parquet_of([{"text": "x"}, {"text": TEA}])})
    assert "stay as they are: 1" in run("dedup corpus --output marked --mark dup").stderr
    expected = [{"text": BREAD, "dup": None}, {"text": TEA}, {"text": BREAD, "dup": "corpus/a.jsonl#1"}]
    assert Path("marked/a.jsonl").read_text("utf-8") == jsonl(expected) + "not json\n"
    assert pq.read_table("marked/c.parquet")["dup"].to_pylist() == [None, "corpus/a.jsonl#2"]
    with zipfile.ZipFile("marked/b.zip") as archive:
        assert archive.read("tea.txt").decode() == TEA
        assert list(csv.reader(io.StringIO(archive.read("b.csv").decode()))) == [["text", "n", "dup"], ["own", "1", ""]]
    run("dedup corpus --mark dup", 2)
    run("dedup corpus --output other --mark text", 2)


def test_no_index_is_read_or_left_unless_one_is_named(run, corpus, tmp_path, monkeypatch):
    corpus({"corpus/r.jsonl": jsonl([{"title": "same", "text": text} for text in (TEA, BREAD, BREAD)])}, ".")
    corpus({"temp/.simindex-killed/locked": "", "temp/.simindex-killed/index/text": TEA}, ".")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    result = simindex.dedup("corpus")
    assert sorted(os.listdir()) == ["corpus", "temp"] and os.listdir("temp") == []
    assert len(list(result)) == result.to_arrow().num_rows == len(result.largest_clusters()) == 1
    run("build corpus --text-field title")
    assert len(run("dedup corpus --format jsonl").rows) == 1
    monkeypatch.setenv("SIMINDEX_INDEX", ".simindex")
    assert len(run("dedup corpus --format jsonl").rows) == 2


def test_compare_takes_the_ids_of_a_report(run, corpus):
    records = jsonl([{"id": "a/1", "text": BREAD}, {"id": "a/1", "text": BREAD + prose(1, 9)}])
    corpus({"c.zip": zip_of({"x/r.jsonl": records})}, "data/corpus")
    ids = "corpus/c.zip/x/r.jsonl#a/1~2 corpus/c.zip/x/r.jsonl#a/1"
    assert "as an id" in run(f"compare {ids}", 1).stderr
    at_hand = json.loads(run(f"compare {ids.replace('corpus/', 'data/corpus/')} --format json").stdout)
    run("build data/corpus --index i")
    assert json.loads(run(f"compare {ids} --index i --format json").stdout) == at_hand
    assert at_hand["copied"] == 1 and at_hand["jaccard"] < 1


@pytest.mark.parametrize("story", [BREAD, LIGHTHOUSE, TEA, BRIDGE], ids=["bread", "lighthouse", "tea", "bridge"])
def test_a_text_that_breaks_off_anywhere_is_a_copy_of_the_whole(story):
    ends = range(len(story) * 3 // 4, len(story) - 40)
    assert sum(is_a_copy(story[:end], story) for end in ends) > 0.9 * len(ends)
    assert not is_a_copy("I would recommend", "I would recommend that you stay away from it")


def test_a_byline_may_differ_but_not_the_number_of_a_long_contract():
    body = LIGHTHOUSE.partition("\n\n")[2]
    assert is_a_copy(f"By Anna Weber. {body}", f"By Thomas Okafor. {body}")
    terms = " ".join([LIGHTHOUSE, BREAD] * 10)
    assert not is_a_copy(f"Contract 10442\n{terms}", f"Contract 10443\n{terms}")


def test_the_longer_bands_of_a_large_corpus_find_the_same_copies(index_of, monkeypatch):
    index = index_of(mixed_texts())
    expected = list(index.dedup())
    monkeypatch.setattr("simindex.jobs.dedup.criterion._CROWDED", 10)
    assert Criterion("copy", 0.5, None, 11).bands == 32 != Criterion("jaccard", 0.5, None, 11).bands
    assert list(index.dedup()) == expected
