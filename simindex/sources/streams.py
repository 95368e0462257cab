"""Streams of unpacked bytes: bounded, and never silent about damage."""

import io
from collections.abc import Callable
from typing import IO, Any

from simindex.sources import limits
from simindex.sources.entries import Allowance
from simindex.sources.refusals import RefusedError, as_refusal, check_size


class _Unpacked(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes], allowance: Allowance) -> None:
        self._read, self._allowance = read, allowance
        self._failure: RefusedError | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._failure is None:
            try:
                data = self._read(len(buffer))
                self._allowance.spend(len(data))
            except Exception as error:
                # One type of error, because some readers take an EOFError for the end; and on every later read too.
                self._failure = as_refusal(error, "damaged")
            else:
                buffer[: len(data)] = data
                return len(data)
        raise self._failure


def unpacked(read: Callable[[int], bytes], allowance: Allowance) -> IO[bytes]:
    """A stream over a function that unpacks up to so many bytes. It stops at the allowance."""
    return io.BufferedReader(_Unpacked(read, allowance), 1 << 16)


def peek(stream: Any, size: int) -> bytes:
    return bytes(stream.peek(size)[:size])


def read_whole(stream: IO[bytes], limit: int) -> bytes:
    parts: list[bytes] = []
    size = 0
    while part := stream.read(limits.MIB if parts else 1 << 16):
        parts.append(part)
        check_size(size := size + len(part), limit)
    return b"".join(parts)


def drain(stream: IO[bytes]) -> None:
    """Read to the end, where the checksum is."""
    while stream.read(1 << 16):
        pass


def seekable(stream: IO[bytes]) -> IO[bytes]:
    return stream if stream.seekable() else io.BytesIO(read_whole(stream, limits.FILE_BYTES))
