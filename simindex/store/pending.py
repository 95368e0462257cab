"""Receipts for the shards of a build that has not committed, so that a rerun skips them."""

from pathlib import Path

import msgspec

from simindex.results import Skip
from simindex.store.files import PENDING, checksum, replace_file
from simindex.store.manifest import SegmentInfo
from simindex.store.mapped import MappedFile


class Receipt(msgspec.Struct):
    """A shard's segments, how many documents each file gave, and what was skipped."""

    segments: list[SegmentInfo] = []
    documents: dict[str, int] = {}
    skipped: list[Skip] = []


def receipt_key(*everything_that_decides_it: object) -> str:
    return checksum(repr(everything_that_decides_it).encode())


def save_receipt(folder: Path, key: str, receipt: Receipt) -> None:
    replace_file(folder / PENDING / key, msgspec.json.encode(receipt))


def load_receipt(folder: Path, key: str) -> Receipt | None:
    try:
        receipt = msgspec.json.decode((folder / PENDING / key).read_bytes(), type=Receipt)
    except (FileNotFoundError, ValueError):
        return None
    files = (file for segment in receipt.segments for file in segment.files())
    return None if any(MappedFile(folder, file).problem() for file in files) else receipt
