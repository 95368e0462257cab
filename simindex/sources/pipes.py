"""Standard input and other pipes. They can be read only once, so a source is first copied to a file."""

import contextlib
import os
import re
import stat
import sys
from pathlib import Path
from typing import IO

import xxhash

from simindex.sources.formats import HEAD_BYTES, TEXT, Role, format_of
from simindex.sources.locations import STANDARD_STREAM, Location

_SPOOL_FOLDER = "simindex-pipe"
_DESCRIPTOR = re.compile(r"/dev/std(in|out)|/dev/fd/\d+|/proc/self/fd/\d+")


def is_pipe(path: Location) -> bool:
    if not isinstance(path, Path):
        return False
    if path == STANDARD_STREAM or _DESCRIPTOR.fullmatch(path.as_posix()):
        return True
    try:
        return stat.S_ISFIFO(path.stat().st_mode)
    except OSError:
        return False


def is_spool(path: Path) -> bool:
    return path.parent.name == _SPOOL_FOLDER


def open_pipe(path: Path) -> contextlib.AbstractContextManager[IO[bytes]]:
    return contextlib.nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else open(path, "rb")


def spool(path: Path, scratch: Path, by_content: bool) -> Path:
    """A copy within `scratch`. Named `by_content`, it cannot take the place of other records in an index."""
    (folder := scratch / _SPOOL_FOLDER).mkdir(exist_ok=True)
    digest, head = xxhash.xxh3_64(), b""
    with open_pipe(path) as pipe, open(folder / "draft", "wb") as copy:
        while block := pipe.read(1 << 20):
            digest.update(block)
            copy.write(block)
            head = head or block[:HEAD_BYTES]
    stem, endings = _name_of_pipe(path, head)
    if by_content:
        stem += f"-{digest.hexdigest()[:12]}"
    if (folder / f"{stem}{endings}").exists():
        stem += f"-{len(os.listdir(folder))}"
    return (folder / "draft").rename(folder / f"{stem}{endings}")


def _name_of_pipe(path: Path, head: bytes) -> tuple[str, str]:
    """It holds JSON Lines, unless its name or first bytes say otherwise."""
    if format_of(path.name) is not TEXT:
        stem, _, endings = path.name.partition(".")
        return stem, f".{endings}"
    format = format_of("", head)
    stem = "stdin" if path.name in ("-", "stdin") else "pipe"
    if format.role is Role.RECORDS:
        return stem, format.endings[0]
    if format.role is Role.COMPRESSION:
        return stem, f".jsonl{format.endings[0]}"
    return stem, ".jsonl"
