"""The public data, and larger corpora made from it."""

import functools
import gzip
import itertools
import json
import random
import re
import shutil
import string
import tarfile
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq
from isal import igzip

LANGUAGES = ("en", "zh")
TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+")


@dataclass(frozen=True)
class Setting:
    data: Path
    work: Path
    peers: str
    pybind: Path | None
    pipeline: Path | None = None
    suffixes: Path | None = None
    dolma: Path | None = None
    release: Path | None = None

    def unpacked(self, name):
        if not (self.work / name).exists():
            with tarfile.open(self.data / f"{name}.tar.xz") as archive:
                archive.extractall(self.work, filter="data")
        return self.work / name

    def corpora(self, prefix):
        return sorted((self.data / "corpora").glob(f"{prefix}*.jsonl.gz"))

    def texts(self, prefix):
        return [text for path in self.corpora(prefix) for text in _texts_of(path)]

    def fresh(self, name):
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def records(self, name, texts):
        """A JSONL file of these texts, written once."""
        path = self.work / f"{name}.jsonl"
        if not path.exists():
            with open(draft := path.with_suffix(".part"), "wb") as file:
                file.writelines(msgspec.json.encode({"id": at, "text": text}) + b"\n" for at, text in enumerate(texts))
            draft.rename(path)
        return path

    def of_size(self, language, megabytes):
        def texts():
            size = 0
            for text in permuted_copies(self.texts(language)):
                yield text
                if (size := size + len(text.encode())) >= megabytes * 1e6:
                    return

        return self.records(f"{language}-{megabytes}", texts())

    def data_set(self, language, megabytes, ending="jsonl", files=16):
        """The same as a folder of files of one format, written once."""
        folder = self.work / f"{language}-{megabytes}-{files}-{ending}"
        if not folder.exists():
            draft = self.fresh("draft")
            draft.mkdir()
            lines = self.of_size(language, megabytes).read_bytes().splitlines(keepends=True)
            count = -(-len(lines) // files)
            for number in range(files):
                _write_as(draft / f"part{number:02}.{ending}", b"".join(lines[number * count :][:count]))
            draft.rename(folder)
        return folder


def _write_as(path, lines):
    if path.suffix in (".parquet", ".csv"):
        table = pyarrow.json.read_json(pa.BufferReader(lines), pyarrow.json.ReadOptions(block_size=16 << 20))
        if path.suffix == ".csv":
            pyarrow.csv.write_csv(table, path)
        else:
            pq.write_table(table, path, row_group_size=10_000)
    else:
        path.write_bytes({".gz": igzip.compress, ".zst": _zstd}.get(path.suffix, bytes)(lines))


def _zstd(data):
    return pa.Codec("zstd", 3).compress(data).to_pybytes()


@functools.cache
def _texts_of(path):
    with gzip.open(path) as file:
        return [text for line in file if (text := json.loads(line)["text"]).strip()]


def permuted_copies(texts):
    """The texts, then copies without end, each with letters and Han characters permuted anew."""
    yield from texts
    codes = np.frombuffer("\0".join(text.replace("\0", "") for text in texts).encode("utf-32-le"), np.uint32)
    han = [ord(bytes([high, low]).decode("gb2312")) for high in range(0xB0, 0xD7) for low in range(0xA1, 0xFF)]
    for seed in itertools.count():
        chance, table = np.random.default_rng(seed), np.arange(0x110000, dtype=np.uint32)
        letters = chance.permutation(len(string.ascii_lowercase))
        for first in b"aA":
            table[first : first + 26] = first + letters
        table[han] = chance.permutation(han)
        yield from table[codes].tobytes().decode("utf-32-le").split("\0")


def spliced(texts, size):
    """Texts of about `size` characters without end, from short random spans, so that all share phrases."""
    words, chance = " ".join(texts).split(), random.Random(0)
    while True:
        starts = (chance.randrange(len(words)) for _ in range(size // 40))
        yield " ".join(" ".join(words[start : start + 7]) for start in starts)


def edit(text, share, chance, donors, kinds="dri"):
    """Delete, replace or insert at that share of the tokens. New ones are drawn from `donors`."""

    def change(match):
        if chance.random() >= share:
            return match[0]
        kind, donor = chance.choice(kinds), chance.choice(donors)
        return {"d": "", "r": f" {donor} ", "i": f"{match[0]} {donor} "}[kind]

    return TOKEN.sub(change, text)
