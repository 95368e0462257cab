"""`dedup` of sources stores no text, and answers as an index does."""

import bz2
import gzip
import io
import itertools
import json
import os
import struct
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from texts import jsonl, prose, variant

import simindex
from simindex.isolation import ProcessPool
from simindex.jobs.dedup import near
from simindex.sources import json_records
from simindex.store import segment_writer

RECORDS = [{"id": at % 290, "text": prose(at % 70, 60) + ". And more" * (at % 4)} for at in range(300)]


def written(write, **options):
    write(pa.Table.from_pylist(RECORDS), data := io.BytesIO(), **options)
    return data.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return data.getvalue()


LINES = jsonl(RECORDS[:100]) + "oops\n\n" + jsonl([{"text": ""}, {"id": 0.5, "text": prose(3, 60)}, *RECORDS[100:]])
SOURCES = {
    "lines": {"r.jsonl": LINES},
    "gzip": {"r.jsonl.gz": gzip.compress(LINES.encode())},
    "csv": {"r.csv": written(pyarrow.csv.write_csv)},
    "parquet": {"r.parquet": written(pq.write_table, row_group_size=20)},
    "one row group": {"r.parquet": written(pq.write_table)},
    "texts": {f"{at}.txt": record["text"] for at, record in enumerate(RECORDS)},
    "an archive beside lines": {"a.zip": zipped("r.jsonl", LINES), "r.jsonl": LINES},
    "not what its name says": {"a.jsonl": bz2.compress(LINES.encode())},
}


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("rule", ["copy", "jaccard"])
@pytest.mark.parametrize("kind", SOURCES)
def test_the_answer_is_that_of_an_index_however_the_files_are_cut(corpus, monkeypatch, kind, rule):
    folder = corpus(SOURCES[kind])
    expected = simindex.build(folder, jobs=1).dedup(rule=rule)
    assert len(expected) > 100 and any(each.distance for each in expected)
    monkeypatch.setattr("simindex.sources.lines._BLOCK_BYTES", 5000)
    monkeypatch.setattr(segment_writer, "_SEGMENT_ROWS", 40)
    for jobs in (1, 3):
        found = simindex.dedup(folder, rule=rule, jobs=jobs)
        assert list(found) == list(expected) and found.skipped == expected.skipped


def test_no_text_is_stored_and_only_candidates_are_read_again(corpus, monkeypatch):
    folder = corpus({"a.jsonl": jsonl([{"text": prose(1)}, {"text": prose(1) + ". And more"}]), "b.txt": prose(2)})
    rank = near.rank

    def rank_without_the_other_file(index, *arguments):
        assert not any((index.folder / "texts").iterdir())
        (folder / "b.txt").unlink()
        return rank(index, *arguments)

    monkeypatch.setattr(near, "rank", rank_without_the_other_file)
    assert simindex.dedup(folder).dropped == 1


@pytest.mark.parametrize("other", [prose(9), "", None])
@pytest.mark.parametrize("output", [False, True])
def test_a_file_that_changes_between_its_readings_is_refused(corpus, monkeypatch, other, output):
    """Identical texts are not read again, so only `--output` rests on their file."""
    copy = prose(1) if output else variant(prose(1), 0.01)
    folder, rank = corpus({"a.txt": prose(1), "b.txt": copy}), near.rank

    def rank_after_a_change(*arguments):
        status = (folder / "b.txt").stat()
        (folder / "b.txt").write_text(copy[::-1] if other is None else other)
        os.utime(folder / "b.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
        return rank(*arguments)

    monkeypatch.setattr(near, "rank", rank_after_a_change)
    with pytest.raises(simindex.InputError, match=r"b\.txt (has )?changed"):
        simindex.dedup(folder, output="clean" if output else None)


@pytest.mark.usefixtures("small_shards")
def test_a_damaged_row_group_costs_only_itself_however_the_file_is_cut(corpus):
    data = bytearray(written(pq.write_table, row_group_size=20, write_page_checksum=True))
    column = pq.ParquetFile(io.BytesIO(data)).metadata.row_group(4).column(1)
    data[column.dictionary_page_offset + 200] ^= 1
    folder = corpus({"r.parquet": bytes(data)})
    whole, cut = (simindex.dedup(folder, jobs=jobs) for jobs in (1, 4))
    assert whole.documents == cut.documents == 280 and list(whole) == list(cut)
    assert [skip.code for skip in whole.skipped] == [skip.code for skip in cut.skipped] == ["damaged"]


@pytest.mark.usefixtures("small_shards")
def test_many_workers_run_in_processes_with_the_same_answer(corpus, monkeypatch):
    folder, functions = corpus(SOURCES["lines"]), []
    expected, submit = list(simindex.dedup(folder)), ProcessPool.submit
    monkeypatch.setattr("simindex.jobs.runner._WORTH_PROCESSES", 0)
    monkeypatch.setattr("simindex.jobs.runner._MOST_THREADS", 1)
    monkeypatch.setattr(ProcessPool, "submit", lambda *call: functions.append(call[2].__name__) or submit(*call))
    assert list(simindex.dedup(folder, jobs=2, memory=600_000_000)) == expected and not functions
    assert list(simindex.dedup(folder, jobs=2)) == expected
    assert set(functions) == {"ingest_shard", "write_texts", "confirm_batch"}


@pytest.mark.parametrize("kind", ["gzip", "csv", "parquet"])
def test_the_cleaned_file_has_the_same_bytes_with_a_spare_thread(corpus, monkeypatch, kind):
    monkeypatch.setattr("simindex.sources.lines._BLOCK_BYTES", 5000)
    monkeypatch.setattr("simindex.sources.compression._LARGE_WRITE", 1000)
    folder, (name,) = corpus(SOURCES[kind]), SOURCES[kind]
    results = [simindex.dedup(folder, output=f"clean{jobs}", jobs=jobs) for jobs in (1, 2)]
    assert Path("clean1", name).read_bytes() == Path("clean2", name).read_bytes()
    assert len(simindex.extract(Path("clean2", name))) == results[0].documents - results[0].dropped


def bgzf_block(data):
    body = zlib.compress(data, wbits=-15)
    size, trailer = struct.pack("<H", len(body) + 25), struct.pack("<II", zlib.crc32(data), len(data))
    return b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + size + body + trailer


def zstd_frame(data):
    """After a skippable frame, as pzstd writes it."""
    return b"\x50\x2a\x4d\x18\x04\0\0\0size" + pa.Codec("zstd").compress(data).to_pybytes()


@pytest.mark.parametrize("damage", [b"", b"garbage"], ids=["sound", "damaged"])
@pytest.mark.parametrize(("ending", "pack"), [("zst", zstd_frame), ("gz", bgzf_block)])
def test_a_file_of_many_frames_is_split_and_reads_as_it_does_whole(corpus, small_shards, ending, pack, damage):
    texts = [prose(at % 150, 20_000 if at == 70 else 60) for at in range(200)]
    lines = [json.dumps({"text": text}) + ("\n", "\r\n", "\n\nbad\n", "\r")[at % 4] for at, text in enumerate(texts)]
    data = "".join(lines).encode()
    cuts = sorted({*range(0, len(data), 977), len("".join(lines[:9])), len("".join(lines[:30])) - 1, len(data)})
    folder = corpus({f"r.jsonl.{ending}": b"".join(pack(data[a:b]) for a, b in itertools.pairwise(cuts)) + damage})
    stretches, read_stretch = [], json_records.read_stretch
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "read_stretch", lambda *given: stretches.append(given[1]) or read_stretch(*given))
        whole = simindex.dedup(folder, jobs=1)
        assert not stretches
        split = simindex.dedup(folder, jobs=6)
    assert len(stretches) == 0 if damage else len(stretches) > 5
    assert (list(split), split.skipped, split.documents) == (list(whole), whole.skipped, whole.documents)
    assert whole.documents >= 199 and whole.dropped >= 49
