"""Which files a source holds."""

import fnmatch
import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from simindex.errors import InputError
from simindex.results import Skip
from simindex.sources.documents import UNSUPPORTED, refusal

INDEX_MARK = "simindex.lock"
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}


class SourceFile(msgspec.Struct, frozen=True, gc=False):
    id: str
    path: str
    size: int
    modified: int


def printable(name: str | os.PathLike[str]) -> str:
    """A file name as valid text: bytes that are not UTF-8 become escapes."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def name_of(path: str | os.PathLike[str]) -> str:
    return printable(os.path.basename(os.path.abspath(path))) or "root"


def is_hidden(name: str) -> bool:
    """Hidden files and folders, Word's lock files, and what file managers leave behind."""
    return name.startswith((".", "~$")) or name in _CLUTTER


def glob_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Match a path, or any run of its whole parts, in any letter case."""
    if not patterns:
        return lambda _: False
    expression = re.compile("|".join(fnmatch.translate(each.strip("/")) for each in patterns), re.IGNORECASE)

    def matches(path: str) -> bool:
        parts = path.split("/")
        runs = ("/".join(parts[start:stop]) for start in range(len(parts)) for stop in range(len(parts), start, -1))
        return any(map(expression.match, runs))

    return matches


def walk(
    root: Path, name: str, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Iterator[SourceFile | Skip]:
    """The files at or below `root`. Links are followed, each folder is read once, and indexes are left out."""
    try:
        status = root.stat()
        if not stat.S_ISDIR(status.st_mode):
            yield SourceFile(name, str(root), status.st_size, status.st_mtime_ns)
            return
        os.scandir(root).close()
    except OSError as error:
        problem = "does not exist" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}"
        raise InputError(f"{printable(root)} {problem}: check the path") from None
    included, excluded = glob_matcher(include), glob_matcher(exclude)
    waiting, seen = deque([(str(root), name)]), set()
    while waiting:
        folder, folder_id = waiting.popleft()
        try:
            real = os.path.realpath(folder)
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield refusal(folder_id, error)
            continue
        if real in seen or any(entry.name == INDEX_MARK for entry in entries):
            continue
        seen.add(real)
        for entry in entries:
            id = f"{folder_id}/{entry.name if entry.name.isascii() else printable(entry.name)}"
            below = id[len(name) + 1 :]
            if is_hidden(entry.name) or excluded(below):
                continue
            try:
                if entry.is_dir():
                    # Links wait until the end, so that a folder goes by its real name.
                    (waiting.append if entry.is_symlink() else waiting.appendleft)((entry.path, id))
                elif not include or included(below):
                    status = entry.stat()
                    if stat.S_ISREG(status.st_mode):
                        yield SourceFile(id, entry.path, status.st_size, status.st_mtime_ns)
                    else:
                        yield Skip(id, None, UNSUPPORTED, "is a pipe, socket or device, not a file")
            except OSError as error:
                yield refusal(id, error)
