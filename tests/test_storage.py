"""Object storage, against moto's server. `test_ways_in.py` holds it to the answers of files."""

import io
from pathlib import Path

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from texts import BREAD, LIGHTHOUSE, TEA, jsonl, prose

import simindex

RECORDS = jsonl({"text": text} for text in (TEA, BREAD, TEA))


def test_output_and_reports_go_to_a_bucket(run, bucket):
    bucket.put(
        {
            "in/论文 #1?.jsonl": RECORDS,
            "in/more/a.txt": LIGHTHOUSE,
            "in/_SUCCESS": "",
            "in/../b.txt": TEA,
            "in2/c.txt": TEA,
        }
    )
    line = f"dedup {bucket.url}/in --report {bucket.url}/r.csv --report {bucket.url}/r.html --output {bucket.url}/"
    run(f"{line}out")
    assert bucket.get("out") == {
        "out/论文 #1?.jsonl": jsonl([{"text": TEA}, {"text": BREAD}]).encode(),
        "out/more/a.txt": LIGHTHOUSE.encode(),
    }
    assert bucket.get("r.csv")["r.csv"].count(b"\n") == 2 and bucket.get("r.html")
    run(f"{line}again")  # its own reports are replaced
    assert "not empty" in run(f"{line}out", 1).stderr and "inside" in run(f"{line}in/clean", 1).stderr
    bucket.put({"grades.csv": "name,grade"})
    assert "never replaced" in run(f"dedup {bucket.url}/in --report {bucket.url}/grades.csv", 1).stderr


def test_a_class_is_checked_from_and_to_a_bucket(run, bucket):
    bucket.put({"class/a.txt": TEA, "class/b.txt": BREAD})
    run(f"build {bucket.url}/class")
    rows = run(f"check {bucket.url}/class --report {bucket.url}/report/class.html --format jsonl").rows
    assert [row["copied"] for row in rows] == [0, 0] and len(bucket.get("report/class")) == 4


def test_sync_goes_by_size_and_etag(bucket):
    def build():
        bucket.requests.clear()
        done = simindex.build(f"{bucket.url}/in").last_build
        return done.added, done.changed, done.removed, sum("bytes=" in line for line in bucket.requests)

    bucket.put({"in/a.txt": TEA, "in/b.txt": BREAD, "in/c.txt": LIGHTHOUSE})
    assert build() == (3, 0, 0, 3)
    bucket.put({"in/a.txt": TEA})
    assert build() == (0, 0, 0, 0)
    bucket.put({"in/b.txt": BREAD.upper()})
    bucket.client.delete_object(Bucket=bucket.name, Key="in/c.txt")
    assert build() == (0, 1, 1, 1) and simindex.open().text("in/b.txt") == BREAD.upper()


def test_a_listing_of_several_pages(bucket, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "10")
    bucket.put({f"in/{at}.txt": prose(at, 20) for at in range(25)} | {f"in/.{at}": "" for at in range(1000)})
    assert len(simindex.build(f"{bucket.url}/in")) == 25
    assert any("continuation-token" in line for line in bucket.requests)


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("name", ["r.jsonl", "r.parquet"])
def test_workers_split_a_file_by_ranges(bucket, monkeypatch, name):
    monkeypatch.setattr("simindex.sources.objects._FIRST_REQUEST_BYTES", 1000)
    records = [{"text": prose(at % 150)} for at in range(200)]
    pq.write_table(pa.Table.from_pylist(records), parquet := io.BytesIO(), row_group_size=20)
    bucket.put({"r.jsonl": jsonl(records), "r.parquet": parquet.getvalue()})
    assert simindex.dedup(f"{bucket.url}/{name}", jobs=2).dropped == 50
    assert len({line.partition("bytes=")[2].partition("-")[0] for line in bucket.requests}) > 5


@pytest.mark.parametrize("failing", ["list-type", "HEAD /{}/in/b", "GET /{}/in/b"])
@pytest.mark.parametrize("status", [403, 500])
def test_a_failed_request_is_an_error_and_deletes_nothing(run, bucket, failing, status):
    bucket.put({"in/a.txt": TEA, "in/b.jsonl": RECORDS})
    run(f"build {bucket.url}/in")
    bucket.put({"in/b.jsonl": RECORDS * 2})
    bucket.fails = lambda line: failing.format(bucket.name) in line and status
    assert f"Error: {bucket.url}/in" in run(f"build {bucket.url}/in --prune", 1).stderr
    assert len(simindex.open()) == 4


def test_a_request_that_fails_once_is_tried_again(bucket):
    bucket.put({"r.jsonl": RECORDS})
    bucket.fails = lambda line: "bytes=" in line and bucket.requests.count(line) == 1 and 503
    assert simindex.dedup(f"{bucket.url}/r.jsonl").dropped == 1


def test_a_failed_upload_is_resumed(run, bucket):
    bucket.put({"in/a.jsonl": RECORDS, "in/b.txt": LIGHTHOUSE})
    bucket.fails = lambda line: line.startswith(("PUT", "POST")) and "out/b.txt" in line and 403
    assert "cannot be written" in run(f"dedup {bucket.url}/in --output {bucket.url}/out", 1).stderr
    bucket.fails = lambda _: None
    run(f"dedup {bucket.url}/in --output {bucket.url}/out")
    assert sorted(bucket.get("out")) == ["out/a.jsonl", "out/b.txt"]


def test_an_object_that_is_replaced_meanwhile_is_not_mixed_up(bucket):
    def replace_it(line):
        if line.startswith("HEAD") and "in/r.jsonl" in line and bucket.requests.count(line) == 2:
            bucket.put({"in/r.jsonl": RECORDS.upper()})

    bucket.put({"in/r.jsonl": RECORDS})
    bucket.fails = replace_it
    with pytest.raises(simindex.StorageError, match="changed while"):
        simindex.dedup(f"{bucket.url}/in")


def test_credentials_in_an_address_are_used_and_never_shown(run, bucket):
    bucket.put({"in/r.jsonl": RECORDS})
    bucket.signers.clear()
    address = f"s3://other-key:hush%2Fhush@{bucket.name}"
    results = [
        run(f"dedup {address}/in --index index --output clean --report r.html --report r.parquet"),
        run(f"dedup {address}/missing", 1),
        run(f"dedup {address}/in?token=hush", 1),
        run(f"dedup s3://other-key:hush/hush@{bucket.name}/in", 2),
        run(f"build clean --index {address}/index", 2),
        run(f"info {address}/in", 2),
        run(f"remove {address}/in --index index", 1),
        run("info --index index"),
    ]
    assert bucket.signers == {"other-key"} and f"{bucket.url}/in" in results[-1].stdout
    written = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    for secret in ("hush", "other-key"):
        assert secret.encode() not in written and not any(secret in result.output for result in results)


def test_other_addresses_go_through_fsspec(run):
    store = fsspec.filesystem("memory")
    store.pipe({"/store/in/r.jsonl": RECORDS.encode()})
    try:
        run("dedup memory://store/in --output memory://store/out")
        assert store.find("/store/out") == ["/store/out/r.jsonl"] and store.cat("/store/out/r.jsonl").count(b"\n") == 2
    finally:
        store.rm("/store", recursive=True)
    assert "fsspec" in run("dedup nowhere://store/in", 2).stderr
