"""What is particular to Arrow files, Hugging Face's folders and workbooks."""

import datetime
import json
import os
from pathlib import Path

import datasets
import openpyxl
import pyarrow as pa
import pytest
from texts import BREAD, LIGHTHOUSE, TEA

import simindex


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_saved_folder_stays_one_that_loads(run):
    splits = {"test": [TEA], "train": [TEA + "。", BREAD, BREAD]}
    datasets.DatasetDict(
        {name: datasets.Dataset.from_dict({"text": texts}) for name, texts in splits.items()}
    ).save_to_disk("saved")
    datasets.load_from_disk("saved").map(lambda record: record | {"more": 1})
    assert any(name.startswith("cache-") for name in os.listdir("saved/train"))
    run("dedup saved --strict --output clean")
    assert {name: list(split["text"]) for name, split in datasets.load_from_disk("clean").items()} == {
        "test": [],
        "train": [TEA + "。", BREAD],
    }
    before, after = (
        json.loads(Path(name, "train/state.json").read_text())["_fingerprint"] for name in ("saved", "clean")
    )
    assert before != after


@pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])
def test_an_arrow_file_that_is_cut_short_is_named_and_carried_over(run, new):
    table = pa.table({"text": [TEA, TEA, BREAD, LIGHTHOUSE]})
    with new(stream := pa.BufferOutputStream(), table.schema) as writer:
        writer.write_table(table, max_chunksize=2)
    Path("cut.arrow").write_bytes(cut := stream.getvalue().to_pybytes()[:-600])
    assert "damaged" in run("dedup cut.arrow --output clean", 1).output and Path("clean/cut.arrow").read_bytes() == cut


def test_each_sheet_with_the_field_is_read():
    day = datetime.date(2024, 5, 31)
    workbook(
        "book.xlsx",
        one=[["id", "text", "day"], [12.0, 'a, "b"\nc', day]],
        two=[["text"], ["d, e"], [None], [7]],
        other=[["x"]],
    )
    assert simindex.extract("book.xlsx") == {
        "book.xlsx/one#12": 'a, "b"\nc',
        "book.xlsx/two#1": "d, e",
        "book.xlsx/two#2": "7",
    }
    assert simindex.extract("book.xlsx", text_field="day") == {"book.xlsx#12": "2024-05-31"}
    with pytest.raises(simindex.InputError, match=r"from its fields \(id, text, day\)"):
        simindex.extract("book.xlsx", text_field="body")


def test_a_workbook_is_never_written(run):
    workbook("book.xlsx", one=[["text"], [TEA], [TEA]])
    assert "save it as CSV" in run("dedup book.xlsx --output clean", 1).stdout
    assert "cannot be edited" in run("strip book.xlsx --output cut").stdout
    assert Path("clean/book.xlsx").read_bytes() == Path("cut/book.xlsx").read_bytes() == Path("book.xlsx").read_bytes()


def test_a_broken_workbook_costs_only_itself(corpus):
    workbook("book.xlsx", one=[["text"], [TEA]])
    folder = corpus({"cut.xlsx": Path("book.xlsx").read_bytes()[:900], "old.xls": bytes(range(256)), "a.txt": TEA})
    summary = simindex.build(folder).last_build
    assert summary.indexed == 1 and [skip.code for skip in summary.skipped] == ["broken", "binary"]
