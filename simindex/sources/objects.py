"""The objects at an address, as the files of a source."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

import msgspec

from simindex.errors import InputError, StorageError
from simindex.results import Skip
from simindex.sources.files import SourceFile, Stamp
from simindex.sources.filters import INDEX_TAG, PathFilter, is_passed_over
from simindex.sources.storage import Address

_REQUESTS_AT_ONCE = 16
_FIRST_REQUEST_BYTES, _MOST_REQUEST_BYTES = 1 << 20, 32 << 20


class InStore(msgspec.Struct, frozen=True):
    """One version of an object."""

    address: Address
    tag: str

    @property
    def path(self) -> str:
        return str(self.address)

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Ranges(self), 1 << 16)


def walk_objects(root: Address, name: str, wanted: PathFilter) -> Iterator[SourceFile | Skip]:
    """All of them or an error, so that none is taken for deleted."""
    from pyarrow.fs import FileSelector

    with root.request("listed") as (file_system, path):
        info = file_system.get_file_info(path)
        listing = file_system.get_file_info(FileSelector(path, recursive=True)) if info.type.name == "Directory" else []
    if info.type.name == "NotFound":
        raise InputError(f"{root} does not exist: check the address")
    if info.is_file:
        yield _source_file(name, root.name, root, info)
        return
    infos = {each.path.removeprefix(path).removeprefix("/"): each for each in listing if each.is_file}
    indexes = tuple(below.removesuffix(INDEX_TAG) for below in infos if below.rpartition("/")[2] == INDEX_TAG)
    chosen = sorted(
        below
        for below in infos
        if wanted.admits(below) and not below.startswith(indexes) and not any(map(is_passed_over, below.split("/")))
    )
    yield from (Skip.of(f"{name}/{below}", None, "odd_key") for below in chosen if "" in below.split("/"))
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:  # a listing has no ETags
        yield from threads.map(
            lambda below: _source_file(f"{name}/{below}", below, root / below, infos[below]),
            [below for below in chosen if "" not in below.split("/")],
        )


def _source_file(id: str, below: str, address: Address, info: Any) -> SourceFile:
    tag = _current_tag(address)
    return SourceFile(id, below, Stamp(info.size, info.mtime_ns or 0, 0, tag), InStore(address, tag))


def _current_tag(address: Address) -> str:
    with address.request("read") as (file_system, path), file_system.open_input_file(path) as file:
        return _tag_of(file_system, path, file)


def _tag_of(file_system: Any, path: str, file: Any) -> str:
    """The ETag, or what the store has in its place."""
    if hasattr(file_system, "handler"):
        return str(file_system.handler.fs.ukey(path))
    metadata = {name.lower(): value for name, value in file.metadata().items()}
    return str(metadata["etag"].decode() if "etag" in metadata else file_system.get_file_info(path).mtime_ns)


class _Ranges(io.RawIOBase):
    """Asks for ever larger ranges while it is read in order, since each request costs a round trip.

    A failure is raised again on closing, because readers take every error for damage to the file.
    """

    def __init__(self, content: InStore) -> None:
        self._content = content
        self._failure: StorageError | None = None
        self._position = self._start = self._requests = 0
        self._fetched = memoryview(b"")
        with content.address.request("read") as (file_system, path):
            self._file = file_system.open_input_file(path)
            self._size, tag = self._file.size(), _tag_of(file_system, path, self._file)
        self._require_tag(tag)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position: int = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("a position before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        if not 0 <= self._position - self._start < len(self._fetched):
            self._fetch(len(buffer))
        data = self._fetched[self._position - self._start :][: len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if self.closed:
            return
        super().close()
        if self._failure:
            raise self._failure
        if self._requests > 1:  # their ranges could be of two versions
            self._require_tag(_current_tag(self._content.address))

    def _fetch(self, least: int) -> None:
        if self._failure:
            raise self._failure
        goes_on = self._position == self._start + len(self._fetched)
        ahead = min(4 * len(self._fetched), _MOST_REQUEST_BYTES) if goes_on else 0
        size = min(max(least, ahead, _FIRST_REQUEST_BYTES), self._size - self._position)
        try:
            with self._content.address.request("read"):
                self._file.seek(self._position)
                if len(data := self._file.read_buffer(size)) != size:
                    raise EOFError("the answer was cut short")
        except StorageError as error:
            self._failure = error
            raise
        self._start, self._fetched, self._requests = self._position, memoryview(data).cast("B"), self._requests + 1

    def _require_tag(self, tag: str) -> None:
        if tag != self._content.tag:
            raise StorageError(f"{self._content.path} changed while it was being read: run again")
