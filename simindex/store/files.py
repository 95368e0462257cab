"""Immutable files with checksums, and the folders that hold them."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import msgspec
import xxhash

from simindex.errors import IndexDamagedError

# Where each kind of file goes, and its ending. What is under lookup/ can be rebuilt from the rest.
KINDS = {
    "documents": ("documents", "parquet"),
    "texts": ("texts", "parquet"),
    "deleted": ("state", "deleted"),
    "ledger": ("state", "json"),
    "sketch": ("lookup", "sketch"),
    "marks": ("lookup", "marks"),
    "bands": ("lookup", "bands"),
}
PENDING, SCRATCH = "pending", "scratch"
FOLDERS = (*dict.fromkeys(folder for folder, _ in KINDS.values()), PENDING)


class FileInfo(msgspec.Struct, frozen=True):
    """A file's path within the index, its size and checksum, and the same for its footer."""

    name: Annotated[str, msgspec.Meta(pattern=r"^[a-z]+/[0-9a-f]+\.[a-z]+$")]
    size: int
    checksum: str
    footer_size: int
    footer_checksum: str

    @property
    def derived(self) -> bool:
        return self.name.startswith("lookup/")


NO_FILE = FileInfo("", 0, "", 0, "")  # for a record whose file is still to be written


def checksum(data: Any) -> str:
    return xxhash.xxh3_64_hexdigest(data)


def write_file(folder: Path, kind: str, parts: Iterable[Any], footer: Any = b"", sync: bool = True) -> FileInfo:
    """Write and sync a file under a new name, so that a repeated task can never disturb another's."""
    subfolder, ending = KINDS[kind]
    name = f"{subfolder}/{secrets.token_hex(8)}.{ending}"
    digest = xxhash.xxh3_64()
    with open(folder / name, "xb") as file:
        for part in (*parts, footer):
            file.write(part)
            digest.update(part)
        file.flush()
        if sync:
            os.fsync(file.fileno())
        return FileInfo(name, file.tell(), digest.hexdigest(), len(footer), checksum(footer))


def sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and its renames need no sync
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def damaged(folder: Path, info: FileInfo, problem: str = "is altered") -> IndexDamagedError:
    advice = "simindex verify --repair" if info.derived else "simindex verify"
    return IndexDamagedError(f"the index {folder} is damaged: {info.name} {problem}; run `{advice}`")
