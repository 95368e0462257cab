"""What is known of a source's files, so that a build reads only those that changed."""

from pathlib import Path

import msgspec

from simindex.results import Skip
from simindex.store.files import FileInfo, checksum, damaged, write_file


class FileState(msgspec.Struct, array_like=True, gc=False):
    """A file as it was when last read. `stale` ones kept their earlier text, and are tried again."""

    size: int
    modified: int
    documents: int = 0
    skipped: tuple[Skip, ...] = ()
    stale: bool = False


Ledger = dict[str, FileState]


def read_ledger(folder: Path, info: FileInfo) -> Ledger:
    try:
        data = (folder / info.name).read_bytes()
    except FileNotFoundError:
        raise damaged(folder, info, "is missing") from None
    return decode_ledger(folder, info, data)


def decode_ledger(folder: Path, info: FileInfo, data: bytes) -> Ledger:
    if checksum(data) != info.checksum:
        raise damaged(folder, info)
    return msgspec.json.decode(data, type=Ledger)


def write_ledger(folder: Path, ledger: Ledger) -> FileInfo:
    return write_file(folder, "ledger", [msgspec.json.encode(ledger)])


def skips_in(ledger: Ledger) -> list[Skip]:
    return [skip for id in sorted(id for id, state in ledger.items() if state.skipped) for skip in ledger[id].skipped]
