"""The one contract of every record format: a row is kept, dropped, or rewritten."""

import gzip
import io
import json
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from documents import parquet_of, tar_of, warc_record, zip_of
from texts import BREAD, TEA, jsonl, prose
from warcio.archiveiterator import ArchiveIterator

import simindex
from simindex.sources import limits
from simindex.sources.edits import FileEdits
from simindex.sources.entries import Entry, ReadSettings
from simindex.sources.rewriting import rewrite
from simindex.sources.walk import walk

TEXTS = ["第一条记录，说的是茶山的早晨。", "second", "third", "fourth"]
RECORDS = [{"id": f"r{at}", "text": text} for at, text in enumerate(TEXTS, 1)]
CSV = "Title\r\n\r\nid;text\r\n" + "".join(f"{record['id']};{record['text']}\r\n;\r\n" for record in RECORDS)
COLUMNS = {name: [record[name] for record in RECORDS] for name in ("id", "text")}
FILES = {
    "r.jsonl": jsonl(RECORDS).encode(),
    "mark.jsonl": jsonl(RECORDS).encode("utf-8-sig"),
    "gbk.jsonl": jsonl(RECORDS).encode("gbk"),
    "wide.jsonl": ("\ufeff" + jsonl(RECORDS)).encode("utf-16-be"),
    "array.json": json.dumps(RECORDS, indent=1).encode(),
    "columns.json": json.dumps(COLUMNS).encode(),
    "r.csv": CSV.encode("utf-8-sig"),
    "wide.tsv": CSV.replace(";", "\t").encode("utf-16"),
    "r.parquet": parquet_of(RECORDS, row_group_size=3),
    "r.csv.gz": gzip.compress(CSV.encode("gbk")),
}
NEW_TEXT = 'new, "quoted";\t和\nmore'


def rewritten(name, data, part=None, dropped=(), changed=None, new_fields=(), **settings):
    Path("in").mkdir(exist_ok=True)
    Path("in", name).write_bytes(data)
    (file,), edits = walk(Path("in", name), name), FileEdits(new_fields)
    rows = edits.to_change(name, part or name)
    rows.changed = changed or {}
    for row in dropped:
        rows.drop(row)
    with file.content.open() as stream, open(name, "wb") as target:
        rewrite(Entry.of(file, stream, ReadSettings(**settings)), target, edits)
    return Path(name).read_bytes()


def values(name, **options):
    return {id.rpartition("#")[2]: text for id, text in simindex.extract(name, **options).items()}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("dropped", [(1,), (2, 3), (4,)])
def test_rows_are_dropped(name, dropped):
    rewritten(name, FILES[name], dropped=dropped)
    assert values(name) == {f"r{row}": text for row, text in enumerate(TEXTS, 1) if row not in dropped}


@pytest.mark.parametrize("name", FILES)
def test_fields_are_changed_and_added(name):
    changed = {3: {"text": NEW_TEXT}, 4: {"kept": NEW_TEXT}}
    rewritten(name, FILES[name], dropped=[2], changed=changed, new_fields=["kept"])
    encoding = "gbk" if name in ("gbk.jsonl", "r.csv.gz") else None
    assert values(name, encoding=encoding) == {"r1": TEXTS[0], "r3": NEW_TEXT, "r4": "fourth"}
    assert values(name, text_field="kept", encoding=encoding) == {"r4": NEW_TEXT}


@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith((".parquet", ".gz"))])
def test_a_file_without_edits_keeps_its_bytes(name):
    assert rewritten(name, FILES[name]) == FILES[name]


def test_the_rest_of_a_changed_record_keeps_its_bytes():
    line = b'{ "n":1.50,"chat" : [{"say": "a"}, {"say":"b", "x": NaN}] , "e": "\\u00e9\xff"}\r\n'
    after = rewritten("r.jsonl", line, changed={1: {"chat.1.say": "c", "kept": "k"}}, encoding="utf-8")
    assert after == line.replace(b'"b"', b'"c"').replace(b'\xff"}', b'\xff", "kept": "k"}')


def test_a_nested_field_of_parquet_is_changed():
    rewritten("r.parquet", parquet_of([{"chat": [{"say": "a"}, {"say": "b"}]}]), changed={1: {"chat.1.say": "c"}})
    assert values("r.parquet", text_field="chat.say") == {"1": "a\nc"}


def test_a_wrapped_list_keeps_its_wrapper():
    data = json.dumps({"version": 1, "data": RECORDS, "end": [0]}).encode()
    after = rewritten("w.json", data, dropped=[1, 3], changed={2: {"data.text": "x"}}, text_fields=("data.text",))
    assert json.loads(after) == {"version": 1, "data": [{"id": "r2", "text": "x"}, RECORDS[3]], "end": [0]}


def test_a_crawl_keeps_a_frame_for_each_record():
    records = [warc_record(f"urn:{at}", text.encode(), "conversion") for at, text in enumerate(TEXTS)]
    data = b"".join(map(gzip.compress, records))
    after = rewritten("r.wet.gz", data, dropped=[2], changed={3: {"Kept": "a\r\nb: c"}})
    found = [(r.rec_headers["Kept"], r.content_stream().read().decode()) for r in ArchiveIterator(io.BytesIO(after))]
    assert found == [(None, TEXTS[0]), ("a b: c", "third"), (None, "fourth")]


def test_edits_reach_through_containers():
    data = tar_of({"c.zip": zip_of({"x/r.jsonl.gz": gzip.compress(FILES["r.jsonl"]), "b.txt": "stays"})})
    rewritten("a.tgz", data, "a.tgz/c.zip/x/r.jsonl.gz", dropped=[1, 2, 4])
    assert list(simindex.extract("a.tgz").values()) == ["third", "stays"]


@pytest.mark.parametrize("name", ["r.jsonl.gz", "r.csv.gz"])
def test_a_compressed_file_is_cleaned_as_a_stream(name, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MIB)
    monkeypatch.setattr("simindex.sources.lines._BLOCK_BYTES", 1 << 18)
    row = prose(1, 400)
    lines = jsonl([{"text": row}]) * 20_000 if "jsonl" in name else "text\n" + f"{row}\n" * 20_000
    data = gzip.compress(lines.encode(), 1)
    tracemalloc.start()
    after = rewritten(name, data, dropped=range(2, 20_001))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert gzip.decompress(after).decode().count(row) == 1 and peak < len(lines) / 3


def test_a_cleaned_tar_has_no_link_to_what_was_dropped(corpus):
    links = {"c.txt": (tarfile.LNKTYPE, "b.txt"), "e.txt": (tarfile.LNKTYPE, "d.txt")}
    members = {"x/s.txt": (tarfile.SYMTYPE, "../b.txt"), "a.txt": TEA, "b.txt": TEA, "d.txt": BREAD} | links
    simindex.dedup(corpus({"t.tar": tar_of(members, "w")}), output="clean")
    with tarfile.open("clean/t.tar") as archive:
        assert archive.getnames() == ["a.txt", "d.txt", "e.txt"]
        assert archive.extractfile("e.txt").read().decode() == BREAD


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_a_json_array_keeps_its_encoding(encoding):
    before, after = (json.dumps(records, ensure_ascii=False).encode(encoding) for records in (RECORDS, RECORDS[:3]))
    assert rewritten("r.json", before, dropped=[4]) == after


def test_a_json_array_keeps_its_bad_bytes():
    data = json.dumps(RECORDS, ensure_ascii=False).encode().replace(b"third", b"thi\xffrd")
    assert rewritten("r.json", data) == data


@pytest.mark.parametrize(("unit", "time"), [("us", 253402214400_000001), ("ns", 1700000000_000000001)])
def test_the_times_of_spark_and_hive_stay_as_they_are(unit, time):
    data, times = io.BytesIO(), pa.array([time] * 4, pa.timestamp(unit))
    table = pa.table({"text": TEXTS, "until": times, "nested": pa.StructArray.from_arrays([times], ["at"])})
    pq.write_table(table, data, use_deprecated_int96_timestamps=True, store_schema=False)
    rewritten("r.parquet", data.getvalue(), dropped=[1])
    after = pq.ParquetFile("r.parquet", coerce_int96_timestamp_unit=unit)
    assert after.read().equals(table[1:]) and after.schema.column(1).physical_type == "INT96"


def test_a_cleaned_zip_keeps_its_names_fields_and_comment(corpus):
    name, stamped = "表計算.txt".encode("cp932"), zipfile.ZipInfo("./é.txt")
    stamped.extra = b"UT\x05\x00\x01abcd"
    data = zip_of({"./": "", "NAME__.txt": BREAD, stamped: TEA, "./ü.txt": TEA}).replace(b"NAME__.txt", name)
    result = simindex.dedup(corpus({"c.zip": data[:-2] + b"\x07\x00licence"}), output="clean", strict=True)
    with zipfile.ZipFile("clean/c.zip") as archive:
        assert result.dropped == 1 and archive.testzip() is None and archive.comment == b"licence"
        assert [(info.orig_filename, info.extra) for info in archive.infolist()] == [
            ("./", b""),
            (name.decode("cp437"), b""),
            ("./é.txt", stamped.extra),
        ]


def test_a_link_in_a_zip_is_no_document_and_goes_with_its_target(corpus):
    links = {zipfile.ZipInfo(f"x/{at}"): f"../{target}.txt" for at, target in enumerate("aab")}
    for info in links:
        info.external_attr = 0o120777 << 16
    simindex.dedup(corpus({"c.zip": zip_of(links | {"a.txt": TEA, "b.txt": TEA})}), output="clean")
    with zipfile.ZipFile("clean/c.zip") as archive:
        assert archive.namelist() == ["x/0", "x/1", "a.txt"] and archive.read("x/1") == b"../a.txt"


def test_a_member_that_is_not_valid_json_does_not_keep_its_archive_from_being_cleaned(corpus):
    members = {"a.txt": TEA, "b.txt": TEA, "tsconfig.json": '{\n// a comment\n"strict": true}'}
    assert not simindex.dedup(corpus({"c.zip": zip_of(members)}), output="clean").uncleaned
    with zipfile.ZipFile("clean/c.zip") as archive:
        assert archive.namelist() == ["a.txt", "tsconfig.json"]


def test_huge_parquet_values_are_kept_without_statistics(monkeypatch):
    monkeypatch.setattr("simindex.sources.parquet_records._WRITE_BYTES", 10)
    rewritten("r.parquet", FILES["r.parquet"], dropped=[1])
    assert list(values("r.parquet").values()) == TEXTS[1:]
    assert pq.read_metadata("r.parquet").row_group(0).column(1).statistics is None
