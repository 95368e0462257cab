"""Which files a source holds."""

import contextlib
import os
import stat
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from simindex.errors import InputError
from simindex.results import Skip
from simindex.sources.files import Content, OnDisk, SourceFile, Stamp
from simindex.sources.filters import INDEX_TAG, PathFilter, is_passed_over
from simindex.sources.locations import Location, name_of, printable
from simindex.sources.refusals import skip_for
from simindex.sources.storage import Address

_FORMAT_1_NAMES = {"documents", "texts", "lookup", "state", "manifest.json"}  # it had no tag

Identity = tuple[int, int] | str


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
    root: Location,
    name: str,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    empty_folders: set[str] | None = None,
) -> Iterator[SourceFile | Skip]:
    """The files at or below `root`, each once, whatever links lead to it. Indexes are left out.

    `empty_folders` gathers the ids of the local ones.
    """
    if isinstance(root, Address):
        from simindex.sources.objects import walk_objects

        yield from walk_objects(root, name, PathFilter(include, exclude))
        return
    try:
        status = root.stat()
        if not stat.S_ISDIR(status.st_mode):
            yield SourceFile(name, name_of(root), Stamp.of(status), OnDisk(str(root)), status.st_nlink > 1)
            return
        os.scandir(root).close()
    except OSError as error:
        problem = "does not exist" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}"
        raise InputError(f"{printable(root)} {problem}: check the path") from None
    yield from _Walk(name, PathFilter(include, exclude), empty_folders).files(str(root))


class _Walk:
    """Links wait until all else is done, so that a file or folder goes by its real name."""

    def __init__(self, name: str, wanted: PathFilter, empty_folders: set[str] | None) -> None:
        self._name, self._wanted, self._empty_folders = name, wanted, empty_folders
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
                entries = self._listing(folder, folder_id)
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

    def _listing(self, folder: str, id: str) -> list[os.DirEntry[str]]:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if lists_an_index(entries) or not self._is_new(os.path.realpath(folder)):
            return []
        if self._empty_folders is not None and all(map(is_passed_over, entries)):
            self._empty_folders.add(id)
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


def content_at(path: Location) -> Content:
    """Of a file that exists."""
    return next(found.content for found in walk(path, path.name) if isinstance(found, SourceFile))
