"""Every way in gives the answers that a plain reference gives for the same records."""

import gzip
import json
import os
import random
import threading
from pathlib import Path

import datasets
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import xlwt
from texts import jaccard, jsonl, keep_rule, prose, variant

import simindex


def _records():
    texts = [variant(prose(at % 40, 60), (0, 0.02, 0.3)[at % 3], at) for at in range(100)]
    texts += [*texts[:10], "", " ", ""]
    random.Random(0).shuffle(texts)
    return [{"id": f"r{at:03}", "text": text} for at, text in enumerate(texts)]


RECORDS = _records()
TEXTS = {each["id"]: each["text"] for each in RECORDS if each["text"].strip()}
DROPPED = keep_rule(TEXTS, lambda one, other: jaccard(TEXTS[one], TEXTS[other]) >= 0.7)
KEPT = [each for each in RECORDS if each["id"] not in DROPPED]
TABLE, LINES = pa.Table.from_pylist(RECORDS), jsonl(RECORDS).encode()
COLUMN = TABLE["text"].to_pylist()


def _arrow_stream(path):
    with pa.ipc.new_stream(path, TABLE.schema) as writer:
        writer.write_table(TABLE, max_chunksize=40)


def _xlsx(path):
    book = openpyxl.Workbook()
    for row in (["Survey of 2024"], [], ["ID", "Text"], *(list(each.values()) for each in RECORDS)):
        book.active.append(row)
    book.create_sheet("Notes").append(["nothing", "here"])
    book.save(path)


def _xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("Sheet1")
    for at, row in enumerate([["id", "text"], *(each.values() for each in RECORDS)]):
        for column, value in enumerate(row):
            sheet.write(at, column, value)
    book.save(path)


def _fifo(path):
    os.mkfifo(path)
    threading.Thread(target=Path(path).write_bytes, args=(LINES,), daemon=True).start()


FILES = {
    "r.jsonl": lambda path: Path(path).write_bytes(LINES),
    "r.parquet": lambda path: pq.write_table(TABLE, path),
    "r.arrow": _arrow_stream,
    "r.feather": lambda path: pyarrow.feather.write_feather(TABLE, path),
    "polars.ipc": lambda path: pl.from_arrow(TABLE).write_ipc(path),
    "saved": lambda path: datasets.Dataset(TABLE).save_to_disk(path, num_shards=3),
    "r.xlsx": _xlsx,
    "r.xls": _xls,
    "fifo": _fifo,
}
WAYS = [*FILES, "stdin", "gzipped stdin", "object", "folder of objects", "file address"]


@pytest.fixture(params=WAYS)
def way(request):
    """A source, and what to give as standard input."""
    if request.param in FILES:
        FILES[request.param](request.param)
        return request.param, None
    if "stdin" in request.param:
        return "-", gzip.compress(LINES) if "gzip" in request.param else LINES
    if request.param == "file address":
        FILES["r.jsonl"]("r.jsonl")
        return Path("r.jsonl").resolve().as_uri(), None
    bucket = request.getfixturevalue("bucket")
    bucket.put({"r.jsonl": LINES, "set/a b.jsonl": jsonl(RECORDS[:50]), "set/deep/b.jsonl": jsonl(RECORDS[50:])})
    return f"{bucket.url}/{'r.jsonl' if request.param == 'object' else 'set/'}", None


def key(id):
    return id.rpartition("#")[2]


def pairs(rows):
    return {key(row["id"]): key(row["kept"]) for row in rows}


def test_the_reference_has_something_to_drop():
    assert 20 < len(DROPPED) < 80


def test_dedup(run, way):
    assert pairs(run(f"dedup {way[0]} --rule jaccard --format jsonl", input=way[1]).rows) == DROPPED


def test_build(run, way):
    run(f"build {way[0]}", input=way[1])
    assert pairs(run("dedup --rule jaccard --format jsonl").rows) == DROPPED
    assert len(simindex.open()) == len(TEXTS)


def test_strip(run, way):
    def cuts(source, input=None):
        rows = run(f"strip {source} --exact --format jsonl", input=input).rows
        return sorted((key(row["id"]), row["start"], row["end"], key(row["kept"])) for row in rows)

    Path("plain.jsonl").write_bytes(LINES)
    assert cuts(*way) == cuts("plain.jsonl") != []


def test_a_feed(run, way):
    rows = run(f"dedup {way[0]} --rule jaccard --against archive --add --format jsonl", input=way[1]).rows
    assert pairs(rows) == DROPPED and len(simindex.open("archive")) == len(TEXTS) - len(DROPPED)


def test_query(run, way, index_of):
    index = index_of(TEXTS)
    rows = run(f"query {way[0]} --index {index.path} --min-jaccard 1 --format jsonl", input=way[1]).rows
    found = {key(row["query"]): {match["id"] for match in row["matches"]} for row in rows}
    assert found == {id: {other for other in TEXTS if TEXTS[other] == TEXTS[id]} for id in TEXTS}


def _shuffled_dataset():
    order = random.Random(1).sample(range(len(TABLE)), len(TABLE))
    return datasets.Dataset(TABLE.take(order)).select(np.argsort(order))


DATA = {
    "list": lambda: COLUMN,
    "generator": lambda: iter(COLUMN),
    "dicts": lambda: RECORDS,
    "numpy": lambda: np.array(COLUMN),
    "array": lambda: pa.array(COLUMN),
    "chunks": lambda: pa.chunked_array([COLUMN[:7], [], COLUMN[7:]], pa.large_string()),
    "table": lambda: TABLE,
    "slice": lambda: pa.concat_tables([TABLE, TABLE]).combine_chunks().slice(len(TABLE)),
    "reader": lambda: TABLE.to_reader(30),
    "pandas frame": lambda: pd.DataFrame(RECORDS, index=[7] * len(RECORDS)).assign(other=object()),
    "pandas series": lambda: pd.Series([text or None for text in COLUMN], name="body"),
    "pandas objects": lambda: pd.Series([text or float("nan") for text in COLUMN], dtype=object),
    "pandas categories": lambda: pd.Series(COLUMN, dtype="category"),
    "polars frame": lambda: pl.from_arrow(TABLE).with_columns(other=pl.lit(1, pl.Int128)),
    "polars categories": lambda: pl.Series(COLUMN, dtype=pl.Categorical),
    "dict of arrays": lambda: {"text": np.array(COLUMN)},
    "polars series": lambda: pl.Series("body", [text or None for text in COLUMN]),
    "dataset": _shuffled_dataset,
    "dataset column": lambda: _shuffled_dataset()["text"],
}


@pytest.mark.parametrize("data", DATA.values(), ids=DATA)
def test_data_in_memory(data):
    found = simindex.duplicates(data(), rule="jaccard")
    assert {f"r{at:03}": f"r{found.kept[at]:03}" for at in np.flatnonzero(found.duplicated)} == DROPPED
    for at in np.flatnonzero(found.duplicated):
        assert found.jaccard[at] == pytest.approx(jaccard(COLUMN[at], COLUMN[found.kept[at]]))
    assert np.isnan(found.jaccard[~found.duplicated]).all() and (found.kept[~found.duplicated] == -1).all()


@pytest.mark.parametrize("data", DATA.values(), ids=DATA)
def test_data_is_added_to_an_index(data):
    index = simindex.create("index")
    assert index.add(data()) == len(TEXTS)
    ids = {int(id.lstrip("r")): id for id, _ in index.minhashes()}
    texts = {id: COLUMN[at] for at, id in ids.items()}
    expected = keep_rule(texts, lambda one, other: jaccard(texts[one], texts[other]) >= 0.7)
    assert {each.id: each.kept for each in index.dedup(rule="jaccard")} == expected


@pytest.mark.parametrize(
    "options", [{}, {"keep": "first"}, {"keep": "min:n"}, {"distance": 20}, {"contained": 0.8}, {"shingle": 2}], ids=str
)
@pytest.mark.parametrize("split", [False, True])
def test_options_mean_the_same_in_memory(options, split, request):
    if split:
        request.getfixturevalue("small_shards")
    table = TABLE.append_column("n", pa.array(random.Random(2).sample(range(1000), len(TABLE))))
    pq.write_table(table, "r.parquet")
    expected = {key(each.id): key(each.kept) for each in simindex.dedup("r.parquet", **options)}
    assert {each.id: each.kept for each in simindex.duplicates(table, **options).result} == expected != {}


READERS = {
    "r.jsonl": lambda path: [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()],
    "r.parquet": lambda path: pq.read_table(path).to_pylist(),
    "r.arrow": lambda path: pa.ipc.open_stream(path).read_all().to_pylist(),
    "r.feather": lambda path: pyarrow.feather.read_table(path).to_pylist(),
    "polars.ipc": lambda path: pl.read_ipc(path).to_dicts(),
    "saved": lambda path: datasets.load_from_disk(path).to_list(),
}


@pytest.mark.parametrize("name", READERS)
def test_output_has_the_format_of_its_source(run, name):
    FILES[name](name)
    run(f"dedup {name} --rule jaccard --output clean-{name}")
    assert READERS[name](f"clean-{name}") == KEPT
    run(f"dedup {name} --rule jaccard --output marked-{name} --mark copy_of")
    marked = READERS[name](f"marked-{name}")
    assert {each["id"]: key(each["copy_of"]) for each in marked if each.get("copy_of")} == DROPPED
    Path("plain.jsonl").write_bytes(LINES)
    for source in (name, "plain.jsonl"):
        run(f"strip {source} --exact --output cut-{source}")
    assert READERS[name](f"cut-{name}") == READERS["r.jsonl"]("cut-plain.jsonl") != RECORDS
