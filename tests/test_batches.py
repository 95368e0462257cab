"""Records that are read in batches equal those that are read one by one, whatever is wrong with them."""

import csv
import io
import itertools
import json
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from simindex.results import Skip
from simindex.sources.batches import Batch, batched
from simindex.sources.byte_scanning import is_utf8, line_bounds
from simindex.sources.entries import ReadSettings
from simindex.sources.files import InMemory, SourceFile, Stamp
from simindex.sources.reading import FileReading

PIECES = ["word ", "茶", "é", "😀", '"', "\\", "\n", "\r", "\t", "/", ",", ";", " ", "\u3000", "\0", "x" * 70]
FIELDS = [("text",), ("b", "text"), ("m.c",), ("text", "m.c"), ("m.0.c",), ("id",)]


@pytest.fixture(autouse=True)
def _small_blocks_and_batches(monkeypatch):
    monkeypatch.setattr("simindex.sources.lines._BLOCK_BYTES", 3000)
    monkeypatch.setattr("simindex.sources.batches.FEWEST_ROWS", 1)
    monkeypatch.setattr("simindex.sources.csv_records.FEWEST_ROWS", 0)


def both_ways(name, data, **settings):
    """Asserts that they agree, and returns the share of the documents that came in batches."""
    file = SourceFile(name, name, Stamp(len(data), 7), InMemory(name, data))
    one_by_one = list(FileReading(file, ReadSettings(**settings)))
    in_batches = list(FileReading(file, ReadSettings(**settings)).in_batches())
    assert contents(in_batches) == contents(one_by_one)
    return sum(len(item) for item in in_batches if isinstance(item, Batch)) / len(one_by_one)


def contents(items):
    """A document of blanks alone is a skip, whether the reader or the segment writer finds that out."""
    documents, skips = [], []
    for item in batched(items):
        if isinstance(item, Skip):
            skips.append((item.line or 0, item.code, item.details))
            continue
        for origin, text in zip(item.origins.to_pylist(), item.texts.to_pylist(), strict=True):
            if text.strip():
                documents.append((origin, text))
            else:
                skips.append((origin["row"], "no_text", ()))
    return documents, sorted(skips)


def words(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(6)))


def value(chance, depth=0):
    kinds = [words, words, words, lambda _: chance.choice([None, True, 0, -12, 10**25, 1.5, 2e-9])]
    if depth < 3:
        kinds += [
            lambda _: [value(chance, depth + 1) for _ in range(chance.randrange(3))],
            lambda _: record(chance, depth + 1),
        ]
    return chance.choice(kinds)(chance)


def record(chance, depth=0):
    usual = {"id": chance.randrange(99), "text": words(chance), "b": words(chance), "m": [{"c": words(chance)}] * 2}
    unusual = chance.sample(["id", "url", "text", "b", "m", "c", "m.c", "名"], chance.choice([0, 1, 1, 3]))
    fields = list(((usual if not depth else {}) | {name: value(chance, depth) for name in unusual}).items())
    return dict(chance.sample(fields, len(fields)))


def damaged(data, chance, signs):
    at = chance.randrange(len(data))
    return data[:at] + chance.choice(signs) + data[at + chance.randrange(2) :]


@pytest.mark.parametrize("fields", FIELDS)
@pytest.mark.parametrize("id_field", ["id", "m.c"])
def test_json_lines(fields, id_field):
    chance, lines = random.Random(0), ['{"id": 1, "text": "a", "b": "b", "m": [{"c": "c"}]}\n']
    signs = ["", *'{}[],:"\\ 0-.eu\r', "\\ud83d", "\\udc00", "\\u0074", '"text":"again",', '"m":{},', "nul", "NaN"]
    for _ in range(4000):
        line = json.dumps(
            record(chance), ensure_ascii=chance.random() < 0.5, separators=chance.choice([",:", (" , ", " : ")])
        )
        lines.append(
            (damaged(line, chance, signs) if chance.random() < 0.4 else line) + chance.choice(["\n", "\r\n", "\n\n"])
        )
    share = both_ways("r.jsonl", "".join(lines).rstrip().encode(), text_fields=fields, id_field=id_field)
    assert share > 0.25 or id_field != "id" or fields in FIELDS[-2:]


@pytest.mark.parametrize(
    "number", ["0", "-0", "-7", "07", "1.", "1.0", "1e3", "-", "+1", "1e", "true", "truer", "null", '""']
)
def test_json_numbers(number):
    both_ways("r.jsonl", f'{{"id":{number},"text":"a"}}\n{{"x":[{number}],"text":"b"}}\n{{"text":"c"}}\n'.encode())


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("fields", FIELDS[:2])
def test_csv(delimiter, fields):
    chance, rows = random.Random(0), [delimiter.join(["id", "text", "url", "b"]) + "\n"]
    for _ in range(3000):
        row, quoting = io.StringIO(), chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        writer = csv.writer(row, delimiter=delimiter, quoting=quoting, lineterminator=chance.choice(["\r\n", "\n"]))
        writer.writerow([words(chance) for _ in range(chance.choice([4] * 20 + [0, 3, 5]))])
        rows.append(
            damaged(row.getvalue(), chance, ["", '"', " ", delimiter]) if chance.random() < 0.05 else row.getvalue()
        )
    assert both_ways("r.csv", "".join(rows).rstrip().encode(), text_fields=fields) > 0.15


@pytest.mark.parametrize("fields", FIELDS)
@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int32(), pa.string()), pa.binary()])
def test_parquet(fields, kind):
    chance = random.Random(0)

    def column(make):
        return [make() if chance.random() < 0.9 else None for _ in range(500)]

    def messages():
        return [
            chance.choice([None, {"c": None}, {"c": words(chance)}, {"c": "x"}]) for _ in range(chance.randrange(5))
        ]

    texts = {
        name: pa.array(column(lambda: words(chance).replace("\0", "")), pa.string()).cast(kind)
        for name in ("text", "b", "url")
    }
    pq.write_table(
        pa.table(texts | {"id": column(lambda: chance.randrange(-9, 99)), "m": column(messages)}), "r.parquet", 150
    )
    with open("r.parquet", "rb") as file:
        share = both_ways("r.parquet", file.read(), text_fields=fields)
    assert share > 0.3 or kind == pa.binary() or fields in FIELDS[-2:]


def test_a_parquet_string_that_is_cut_within_a_character_is_not_taken_as_it_is():
    halves = pa.array([b"tea \xe8\x8c", b"\xb6 leaves"]).view(pa.string())
    pq.write_table(pa.table({"text": halves}), data := io.BytesIO())
    assert both_ways("r.parquet", data.getvalue()) == 0


def test_lines_end_where_python_ends_them():
    chance = random.Random(0)
    for size in [*range(140), 5000]:
        data = bytes(chance.choices(b"a\r\n", chance.choice([(1, 1, 1), (40, 1, 1)]), k=size))
        assert line_bounds(np.frombuffer(data, np.uint8)).tolist() == [
            0,
            *itertools.accumulate(map(len, data.splitlines(True))),
        ]


def test_utf8_is_what_python_decodes():
    chance, edges = (
        random.Random(0),
        b"\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xff",
    )
    verdicts = set()
    for _ in range(20_000):
        around = [
            "".join(chance.choices("aé茶😀", (9, 1, 1, 1), k=chance.choice([0, chance.randrange(150)])))
            for _ in range(2)
        ]
        data = around[0].encode() + bytes(chance.choices(edges, k=chance.randrange(5))) + around[1].encode()
        is_sound = data.decode("utf-8", "ignore").encode() == data
        assert is_utf8(np.frombuffer(data, np.uint8)) == is_sound, data
        verdicts.add(is_sound)
    assert verdicts == {True, False}
