"""The files of a source. Readers only ever open them, so they need not be on a disk."""

import io
import os
from typing import IO, Protocol

import msgspec
import xxhash

_BLOCK, _BUFFER_BYTES = 1 << 18, 1 << 16


class Content(Protocol):
    @property
    def path(self) -> str:
        """Where it is, for messages and for telling two names of one file."""

    def open(self) -> IO[bytes]:
        """A seekable, buffered stream at the first byte."""


class OnDisk(msgspec.Struct, frozen=True, gc=False):
    path: str

    def open(self) -> IO[bytes]:
        return open(self.path, "rb", buffering=_BUFFER_BYTES)


class InMemory(msgspec.Struct, frozen=True, gc=False):
    path: str
    data: bytes

    def open(self) -> IO[bytes]:
        return io.BufferedReader(io.BytesIO(self.data))


class Stamp(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """What tells one state of a file from another.

    `touched` moves even when a program puts `modified` back. An object in a store has its ETag as `tag`.
    """

    size: int
    modified: int
    touched: int = 0
    tag: str = ""

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class SourceFile(msgspec.Struct, frozen=True, gc=False):
    """`below` is its path within the source, or its name if it is the source. `linked` files have other names too."""

    id: str
    below: str
    stamp: Stamp
    content: Content
    linked: bool = False

    @property
    def size(self) -> int:
        return self.stamp.size

    @property
    def is_remote(self) -> bool:
        return bool(self.stamp.tag)

    def open(self) -> IO[bytes]:
        """A small file is fetched in one go, since every system call hands the GIL to another thread."""
        stream = self.content.open()
        if self.size >= _BUFFER_BYTES:
            return stream
        with stream:
            return InMemory(self.content.path, stream.read()).open()


def digest_of(stream: IO[bytes]) -> str:
    """A checksum of the whole stream, which is then at its start again."""
    digest = xxhash.xxh3_64()
    while block := stream.read(_BLOCK):
        digest.update(block)
    stream.seek(0)
    return digest.hexdigest()


def content_digest(content: Content) -> str:
    """The same; empty if the file cannot be read."""
    try:
        with content.open() as stream:
            return digest_of(stream)
    except OSError:
        return ""
