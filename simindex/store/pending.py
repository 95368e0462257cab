"""Receipts for the shards of a build that has not committed, so that a rerun skips them."""

from pathlib import Path

import msgspec

from simindex.drafts import replace_file
from simindex.results import Skip
from simindex.store.files import PENDING, checksum
from simindex.store.manifest import SegmentInfo
from simindex.store.mapped import MappedFile


class Receipt(msgspec.Struct):
    """A shard's segments, what was skipped, and for each file its documents, its readers and its checksum."""

    segments: list[SegmentInfo] = []
    documents: dict[str, int] = {}
    readers: dict[str, str] = {}
    digests: dict[str, str] = {}
    skipped: list[Skip] = []


def receipt_key(*everything_that_decides_it: object) -> str:
    return checksum(msgspec.json.encode(everything_that_decides_it))


def save_receipt(folder: Path, key: str, receipt: Receipt) -> None:
    replace_file(folder / PENDING / key, msgspec.json.encode(receipt))


def load_receipt(folder: Path, key: str) -> Receipt | None:
    try:
        receipt = msgspec.json.decode((folder / PENDING / key).read_bytes(), type=Receipt)
    except (FileNotFoundError, ValueError):
        return None
    files = (file for segment in receipt.segments for file in segment.files())
    return None if any(MappedFile(folder, file).problem() for file in files) else receipt
