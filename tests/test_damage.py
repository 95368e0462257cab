"""A container that is cut or flipped anywhere is read whole or named as damaged, and never written back shorter."""

import bz2
import gzip
import json
import lzma
import random
import zipfile
from pathlib import Path

import pytest
from documents import parquet_of, tar_of, warc_record, zip_of
from texts import TEA, jsonl, prose

import simindex
from simindex.sources.compression import zstd

TEXTS = [prose(at % 5, 60) for at in range(8)]  # the last three repeat the first
RECORDS = [{"text": text} for text in TEXTS]
LINES = jsonl(RECORDS).encode()
MEMBERS = {f"{at}.txt": text for at, text in enumerate(TEXTS)}
WET = [
    warc_record(f"urn:{at}", text.encode(), "conversion", Content_Type="text/plain") for at, text in enumerate(TEXTS)
]


def zstd_with_checksum(data):
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})


def in_two_frames(compress):
    return compress(LINES[:1000]) + compress(LINES[1000:])


# These have checksums over all their text.
CHECKED = {
    "r.jsonl.gz": in_two_frames(gzip.compress),
    "r.jsonl.bz2": in_two_frames(bz2.compress),
    "r.jsonl.xz": in_two_frames(lzma.compress),
    "r.jsonl.zst": in_two_frames(zstd_with_checksum),
    "r.json.gz": gzip.compress(json.dumps(RECORDS).encode()),
    "r.csv.gz": gzip.compress("\n".join(["text", *TEXTS]).encode()),
    "r.wet.gz": b"".join(map(gzip.compress, WET)),
    "a.zip": zip_of(MEMBERS),
    "stored.zip": zip_of({"inner.zip": zip_of(MEMBERS), "last.png": b""}, zipfile.ZIP_STORED),
    "a.tar.gz": tar_of(MEMBERS),
    "a.tar.zst": zstd_with_checksum(tar_of(MEMBERS, "w")),
    "nested.tar": tar_of({"r.jsonl.gz": gzip.compress(LINES)}, "w"),
}
# In these a flip may change a letter unseen, but must not lose a document.
UNCHECKED = {
    "a.tar": tar_of(MEMBERS, "w"),
    "r.wet": b"".join(WET),
    "r.parquet": parquet_of(RECORDS, row_group_size=3, write_page_checksum=True),
}
SOUND = CHECKED | UNCHECKED


def harmed(name, count):
    data, chance = SOUND[name], random.Random(name)
    end = len(data.rstrip(b"\0")) + 600 if name.endswith(".tar") else len(data)
    for _ in range(count):
        at = chance.randrange(1, end)
        yield data[:at]
        yield data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]


@pytest.mark.parametrize("name", SOUND)
def test_the_sound_file_is_cleaned(corpus, name):
    result = simindex.dedup(corpus({name: SOUND[name]}), "index", output="clean")
    assert result.dropped == 3 and not result.uncleaned
    assert sorted(simindex.extract(f"clean/{name}").values()) == sorted(TEXTS[:5])


@pytest.mark.parametrize("name", SOUND)
def test_damage_is_named_and_carried_over(corpus, name):
    files = {f"{number}-{name}": data for number, data in enumerate(harmed(name, 60))}
    result = simindex.dedup(corpus(files), "index", output="clean")
    index = simindex.open("index")
    ids = [id for id, _ in index.minhashes()]
    named_count = 0
    for file, data in files.items():
        texts = [index.text(id) for id in ids if id.startswith(f"corpus/{file}")]
        skips = [skip for skip in result.skipped if skip.file.startswith(f"corpus/{file}") and skip.kind != "empty"]
        ends_between_frames = SOUND[name].startswith(data) and SOUND[name][len(data) :].startswith(data[:4])
        if not skips and not ends_between_frames and not data.rstrip().endswith(tuple(map(bytes.rstrip, WET))):
            assert sorted(texts) == sorted(TEXTS) if name in CHECKED else len(texts) == len(TEXTS), file
        if any(skip.code == "damaged" for skip in skips):
            named_count += 1
            assert Path("clean", file).read_bytes() == data
            assert any(skip.file.startswith(f"corpus/{file}") for skip in result.uncleaned)
    assert named_count > 50


def test_one_compressed_text_is_never_read_short(run, corpus):
    whole = zstd.compress(prose(1, 90_000).encode())
    corpus({"cut.txt.zst": whole[: len(whole) * 3 // 4], "good.txt": TEA})
    assert "cut.txt.zst: is damaged" in run("build corpus --strict", 1).stderr


def test_a_file_that_cannot_be_cleaned_is_counted_and_the_exit_is_1(run, corpus):
    corpus({"cut.jsonl.gz": gzip.compress(LINES)[:-6], "sound.jsonl": LINES})
    result = run("dedup corpus --output clean", 1)
    assert "1 file could not be cleaned" in result.stdout and "cut.jsonl.gz: is damaged" in result.stdout
    assert len(simindex.extract("clean/sound.jsonl")) == 5  # nothing goes for a copy in a damaged file


def test_a_member_that_cannot_be_unpacked_keeps_its_archive_whole(run, corpus):
    data = bytearray(zip_of(MEMBERS))
    data[8] = data[data.index(b"PK\x01\x02") + 10] = 9
    corpus({"c.zip": bytes(data)})
    assert "Deflate64" in run("dedup corpus --output clean --format jsonl", 1).stderr
    assert Path("clean/c.zip").read_bytes() == data
