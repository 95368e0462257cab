"""What is particular to data in memory. `test_ways_in.py` holds it to the answers of files."""

import logging
import os
import tempfile
from pathlib import Path

import datasets
import pandas as pd
import polars as pl
import psutil
import pyarrow as pa
import pytest
from documents import docx_of, page_of, paragraph
from texts import BREAD, LIGHTHOUSE, TEA, jsonl, prose

import simindex


def test_of_equal_texts_the_first_stays_and_nothing_is_left_on_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    texts = [prose(0), prose(1), TEA, *map(prose, range(2, 9)), TEA]
    mask = simindex.duplicated(texts)
    assert mask.dtype == bool and mask.tolist() == [False] * 10 + [True] and os.listdir() == []


@pytest.mark.parametrize(
    "data",
    [
        [],
        [None, None],
        ["", "", " ", " "],
        pd.Series([float("nan")] * 2),
        pa.nulls(2),
        [pd.NA, pd.NA],
        pl.Series([], dtype=str),
    ],
)
def test_missing_and_empty_texts_are_never_duplicates(data):
    assert simindex.duplicated(data).tolist() == [False] * len(data)


def test_a_value_that_is_no_text_costs_only_itself():
    assert simindex.duplicated([None] * 200 + [TEA, {"text": BREAD}, {"text": TEA}])[-3:].tolist() == [
        False,
        False,
        True,
    ]
    assert simindex.duplicated(pd.Series([TEA, 7, 7, TEA, "\ud800 a"])).tolist() == [False, False, False, True, False]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, datasets.Dataset.from_list, list])
def test_columns_may_be_several_or_lead_into_chats(frame):
    def chat(question):
        return [{"role": "system", "content": BREAD}, {"role": "user", "content": question}]

    questions = ["How long does the dough rest?", "Which flour is best for it?", "How long does the dough rest?"]
    data = frame([{"context": BREAD, "question": each, "messages": chat(each)} for each in questions])
    assert simindex.duplicated(data, "context").tolist() == [False, True, True]
    assert simindex.duplicated(data, ["context", "question"]).tolist() == [False, False, True]
    assert simindex.duplicated(data, "messages.content").tolist() == [False, False, True]


def test_against_takes_data_an_index_or_files(index_of):
    texts, theirs = [TEA, BREAD, TEA, LIGHTHOUSE], [prose(1), BREAD, BREAD]
    Path("theirs.jsonl").write_text(jsonl({"text": each} for each in theirs))
    index = index_of(theirs)
    for against in (
        theirs,
        pd.DataFrame({"text": theirs}),
        index,
        str(index.path),
        "theirs.jsonl",
        [Path("theirs.jsonl")],
    ):
        assert simindex.duplicated(texts, against=against).tolist() == [False, True, False, False]
    assert simindex.duplicates(texts, against=theirs).kept.tolist() == [-1, 1, -1, -1]
    assert simindex.duplicated(pd.DataFrame({"body": texts, "n": 1}), "body", theirs).sum() == 1
    assert not simindex.duplicated(texts, against=[]).any()
    (row,) = simindex.duplicates(texts, against=index).to_arrow().to_pylist()
    assert (row["position"], row["kept_position"], row["kept"], row["jaccard"]) == (1, -1, "1", 1)


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        ("one text", {}, "several texts"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), {}, r"no column 'text'.*\['a', 'b'\]"),
        ([1, 2], {}, "no strings"),
        ([{"body": "x", "n": 1}], {}, "no column 'text'"),
        ({"text": ["x"], "key": [1]}, {"id_field": "kee"}, "no column 'kee'"),
        (["x"], {"against": {"a": ["x"], "b": ["y"]}}, "against_field"),
        (datasets.DatasetDict(train=datasets.Dataset.from_list([{"text": "x"}])), {}, "one split"),
        (["x"], {"output": "clean"}, "no files to write"),
        (["x"], {"against": ["y"], "add": True}, "needs an index"),
    ],
)
def test_a_mistake_is_named(data, options, reason):
    with pytest.raises(simindex.OptionError, match=reason):
        simindex.duplicated(data, **options)


@pytest.mark.parametrize(
    "data", [[BREAD, TEA], [TEA], pd.DataFrame({"text": [TEA]}), pd.Series([TEA]), pa.array([TEA]), [{"text": TEA}]]
)
def test_dedup_points_to_duplicated(data):
    with pytest.raises(simindex.SimindexError, match=r"simindex\.duplicated"):
        simindex.dedup(data)


def test_the_row_numbers_of_a_series_replace_nothing(index_of):
    index = index_of({"a": "The first text."})
    index.add(pd.Series([TEA, BREAD]))
    index.add(pd.Series(["", LIGHTHOUSE])[1:])
    assert [index.text(id) for id in ("0", "1", "1~4")] == [TEA, BREAD, LIGHTHOUSE]
    index.add(pd.Series([LIGHTHOUSE]).rename_axis("id"))
    assert len(index) == 4 and index.text("0") == LIGHTHOUSE


def test_add_refuses_a_repeated_id_and_skips_empty_texts(index_of, caplog):
    index = index_of({"a": TEA})
    for repeating in (pd.concat([pd.Series([BREAD]), pd.Series([LIGHTHOUSE])]), [("b", BREAD), ("b", TEA)]):
        with pytest.raises(simindex.InputError, match="given twice"):
            index.add(repeating)
    with pytest.raises(simindex.InputError, match="position 1 has no id"):
        index.add(pa.table({"id": ["b", None], "text": [TEA, TEA]}))
    assert len(simindex.open(index.path)) == 1
    with caplog.at_level(logging.WARNING, "simindex"):
        assert index.add({"a": "", "b": None, "c": BREAD}) == 1
    assert "no text: 2" in caplog.text and index.text("a") == TEA


def test_texts_without_ids_replace_nothing():
    index = simindex.create("index")
    index.add({"2": TEA})
    index.add([BREAD, LIGHTHOUSE])
    index.add(pd.DataFrame({"body": [prose(1)], "n": [1]}), columns="body")
    assert [index.text(id) for id in ("1", "2", "2~3", "3")] == [BREAD, TEA, LIGHTHOUSE, prose(1)]


def test_an_open_index_keeps_its_parsers_and_reads_bytes(index_of):
    def parsers():
        return {child for child in psutil.Process().children() if child not in before and child.status() != "zombie"}

    before, page = set(psutil.Process().children()), page_of("Bread", BREAD).encode()
    with index_of({"bread": BREAD}) as index:
        result = index.check(docx_of(paragraph(BREAD)), name="paper.docx")
        assert (result.query, result.copied) == ("paper.docx", 1)
        (first,) = parsers()
        assert index.query(page, name="page.html")[0].id == "bread" and first in parsers()
        first.kill(), psutil.wait_procs([first], 5)
        assert index.check(docx_of(paragraph(BREAD)), name="paper.docx").copied == 1
        with pytest.raises(simindex.InputError, match=r"cut\.docx: is broken"):
            index.check(docx_of(paragraph(BREAD))[:200], name="cut.docx")
    assert not parsers()


def test_chats_are_compared_against_plain_strings():
    chats = [{"messages": [{"role": "user", "content": text}]} for text in (BREAD, TEA)]
    assert simindex.duplicated(chats, "messages.content", against=[TEA], contained=0.8).tolist() == [False, True]
