"""Files that hold other files: the contract of archives and compressions, for reading and writing alike.

A container's module has `members(entry)`, which ends only where the file soundly does and raises otherwise, and
`packer(entry, target)`, a context that gives a `Pack`.
"""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Any, Protocol

from simindex.sources.entries import Entry


@dataclass(frozen=True)
class Member:
    """A file, folder or link in a container.

    Attributes:
        id: Unique even where `path` is not. A compressed file keeps its container's id, and has no path.
        open: None for what has no content.
        link_to: The path of the member that it is another name for.
    """

    id: str
    path: str
    open: Callable[[], Entry] | None
    header: Any = None
    link_to: str | None = None


Write = Callable[[IO[bytes]], None]
Pack = Callable[[Member, Write | None], None]  # adds a member with what `Write` writes, or else as it is


class Container(Protocol):
    def members(self, entry: Entry) -> Iterator[Member]: ...

    def packer(self, entry: Entry, target: IO[bytes]) -> AbstractContextManager[Pack]: ...


class MemberIds:
    """Gives an archive's members their paths and ids, in order."""

    def __init__(self, archive_id: str) -> None:
        self._archive_id = archive_id
        self._seen: Counter[str] = Counter()

    def next(self, name: str) -> tuple[str, str]:
        path = plain_path(name)
        self._seen[path] += 1
        repeat = f"~{self._seen[path]}" if self._seen[path] > 1 else ""
        return f"{self._archive_id}/{path}{repeat}", path


def plain_path(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


def symlink_target(path: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
