"""Which files a folder on a disk holds."""

import contextlib
import os
import re
import stat
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from simindex.errors import InputError, OptionError, require
from simindex.results import Skip
from simindex.sources.files import OnDisk, SourceFile, Stamp
from simindex.sources.filters import PathFilter, is_passed_over
from simindex.sources.refusals import skip_for

INDEX_TAG = "simindex.index"  # an empty file that says its folder is an index
_FORMAT_1_NAMES = {"documents", "texts", "lookup", "state", "manifest.json"}  # it had no tag
_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")  # a `Path` keeps one slash of the two

Identity = tuple[int, int] | str


def local_path(path: object) -> Path:
    """A path that a user gave. An address such as s3://b/i would otherwise become a folder named `s3:`."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"a path must be a string or a path object, not {type(path).__name__}")
    name = os.fsdecode(path)
    require("\0" not in name, "a path cannot hold a zero character")
    if address := _ADDRESS.match(name):
        raise OptionError(f"{address[0]}/ addresses are not supported: give a path on this machine")
    return Path(name)


def printable(name: str | os.PathLike[str]) -> str:
    """A file name as valid text: bytes that are not UTF-8 become escapes."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def name_of(path: str | os.PathLike[str]) -> str:
    return printable(os.path.basename(os.path.abspath(path))) or "root"


def identity_of(path: str, status: os.stat_result | None = None) -> Identity:
    """The same for every name of one file. Some file systems have no inode numbers."""
    if status is None:
        with contextlib.suppress(OSError):
            status = os.stat(path)
    return (status.st_dev, status.st_ino) if status and status.st_ino else os.path.realpath(path)


def lists_an_index(names: Collection[str]) -> bool:
    return INDEX_TAG in names or all(name in names for name in _FORMAT_1_NAMES)


def is_index(folder: Path) -> bool:
    return lists_an_index([name for name in (INDEX_TAG, *_FORMAT_1_NAMES) if os.path.exists(folder / name)])


def walk(
    root: Path, name: str, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Iterator[SourceFile | Skip]:
    """The files at or below `root`, each once, whatever links lead to it. Indexes are left out."""
    try:
        status = root.stat()
        if not stat.S_ISDIR(status.st_mode):
            yield SourceFile(name, name_of(root), Stamp.of(status), OnDisk(str(root)), status.st_nlink > 1)
            return
        os.scandir(root).close()
    except OSError as error:
        problem = "does not exist" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}"
        raise InputError(f"{printable(root)} {problem}: check the path") from None
    yield from _Walk(name, PathFilter(include, exclude)).files(str(root))


class _Walk:
    """Links wait until all else is done, so that a file or folder goes by its real name."""

    def __init__(self, name: str, wanted: PathFilter) -> None:
        self._name, self._wanted = name, wanted
        self._seen: set[Identity] = set()
        self._links: deque[tuple[os.DirEntry[str], str]] = deque()

    def files(self, root: str) -> Iterator[SourceFile | Skip]:
        yield from self._folder(root, self._name, linked=False)
        while self._links:
            entry, id = self._links.popleft()
            if os.path.isdir(entry):
                yield from self._folder(entry.path, id, linked=True)
            elif found := self._file(entry, id, linked=True):
                yield found

    def _folder(self, root: str, root_id: str, linked: bool) -> Iterator[SourceFile | Skip]:
        waiting = [(root, root_id)]
        while waiting:
            folder, folder_id = waiting.pop()
            if folder_id != self._name and self._wanted.excludes(self._below(folder_id)):
                continue
            try:
                entries = self._listing(folder)
            except OSError as error:
                yield skip_for(folder_id, error)
                continue
            for entry in entries:
                id = f"{folder_id}/{entry.name if entry.name.isascii() else printable(entry.name)}"
                if is_passed_over(entry.name):
                    continue
                if entry.is_symlink():
                    self._links.append((entry, id))
                elif entry.is_dir():
                    waiting.append((entry.path, id))
                elif found := self._file(entry, id, linked):
                    yield found

    def _listing(self, folder: str) -> list[os.DirEntry[str]]:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if lists_an_index(entries) or not self._is_new(os.path.realpath(folder)):
            return []
        return [entries[name] for name in sorted(entries)]

    def _file(self, entry: os.DirEntry[str], id: str, linked: bool) -> SourceFile | Skip | None:
        below = self._below(id)
        if not self._wanted.admits(below):
            return None
        try:
            status = os.stat(entry.path)  # on Windows a listing's status has no inode number
        except OSError as error:
            return skip_for(id, error)
        if not stat.S_ISREG(status.st_mode):
            return Skip.of(id, None, "special_file")
        if not self._is_new(identity_of(entry.path, status)):
            return None
        return SourceFile(id, below, Stamp.of(status), OnDisk(entry.path), linked or status.st_nlink > 1)

    def _below(self, id: str) -> str:
        return id[len(self._name) + 1 :]

    def _is_new(self, identity: Identity) -> bool:
        known = identity in self._seen
        self._seen.add(identity)
        return not known
