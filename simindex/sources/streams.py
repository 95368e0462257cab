"""Bounded reading of byte streams: compressed, whole, or in blocks of whole lines."""

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
from collections.abc import Callable, Container, Iterator
from typing import IO, Any

from simindex.sources import limits
from simindex.sources.documents import TOO_LARGE, Allowance, Entry, RefusedError

_BLOCK = limits.MIB
# UTF-32's marks come first, because one of them begins with UTF-16's.
_WIDE_MARKS = {"\ufeff".encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")}


def _open_zstd(stream: IO[bytes], mode: str) -> Any:
    import pyarrow as pa

    opener = pa.CompressedInputStream if mode == "rb" else pa.CompressedOutputStream
    return opener(_LeftOpen(stream), "zstd")


def _open_gzip(stream: IO[bytes], mode: str) -> Any:
    return gzip.GzipFile("", mode, 6, stream, mtime=0)


COMPRESSIONS: dict[str, Callable[..., Any]] = {
    ".gz": _open_gzip,
    ".zst": _open_zstd,
    ".zstd": _open_zstd,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


class _LeftOpen:
    """A stream that its wrapper cannot close."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.read, self.write, self.flush, self.closed = stream.read, stream.write, stream.flush, False

    def close(self) -> None:
        self.closed = True


class _Metered(io.RawIOBase):
    def __init__(self, stream: Any, allowance: Allowance) -> None:
        self._read = getattr(stream, "read1", stream.read)
        self._allowance = allowance
        self._failure: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._failure:
            raise self._failure
        try:
            data = self._read(len(buffer))
        except Exception as error:
            # Fail on the next read, so that what came before the damage is not lost with it.
            self._failure = error
            return 0
        self._allowance.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


def metered(stream: Any, allowance: Allowance) -> IO[bytes]:
    """A stream of unpacked bytes that stops at the allowance."""
    return io.BufferedReader(_Metered(stream, allowance), 1 << 16)


def read_whole(stream: IO[bytes], limit: int) -> bytes:
    parts: list[bytes] = []
    size = 0
    while part := stream.read(_BLOCK if parts else 1 << 16):
        parts.append(part)
        check_size(size := size + len(part), limit)
    return b"".join(parts)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise RefusedError(TOO_LARGE, f"is larger than {limit // limits.MIB} MiB: split it")


def seekable(entry: Entry) -> IO[bytes]:
    return entry.stream if entry.stream.seekable() else io.BytesIO(read_whole(entry.stream, limits.FILE_BYTES))


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if a byte order mark says so. Their lines do not end at a newline byte."""
    return next((name for mark, name in _WIDE_MARKS.items() if head.startswith(mark)), None)


class LineBlocks:
    """A stream in blocks of whole lines. A wide or declared `encoding` is converted to UTF-8."""

    def __init__(self, entry: Entry) -> None:
        self._stream, self._left = entry.stream, entry.size
        self._head = self._read(4)
        self.encoding = wide_encoding(self._head) or entry.options.encoding

    def __iter__(self) -> Iterator[bytes]:
        decoder = self.encoding and codecs.getincrementaldecoder(self.encoding)("replace")
        waiting: list[bytes] = []
        block = self._head + self._read(_BLOCK)
        while block:
            block = decoder.decode(block).encode() if decoder else block
            if end := block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1:
                yield b"".join([*waiting, memoryview(block)[:end]])
                waiting = []
            waiting.append(block[end:])
            if len(waiting) * _BLOCK > limits.TEXT_BYTES:
                raise RefusedError(TOO_LARGE, "has a line of over 256 MiB: put one record on each line")
            block = self._read(_BLOCK)
        if rest := b"".join(waiting):
            yield rest

    def _read(self, size: int) -> bytes:
        data = self._stream.read(min(size, self._left))
        self._left -= len(data)
        return data


def split_lines(block: bytes) -> list[bytes]:
    """Lines with their ends. `readlines` is several times faster, but knows only the newline."""
    return block.splitlines(keepends=True) if b"\r" in block else io.BytesIO(block).readlines()


def copy_lines(entry: Entry, target: IO[bytes], dropped: Container[int]) -> None:
    """Copy a text file in its own encoding, without the lines of these numbers."""
    blocks, number = LineBlocks(entry), 0
    if blocks.encoding and "\n".encode(blocks.encoding).removeprefix(codecs.BOM_UTF8) == b"\n":
        blocks.encoding = None  # its lines can be told apart as bytes, and then no byte changes
    encoder = blocks.encoding and codecs.getincrementalencoder(blocks.encoding)()
    for block in blocks:
        lines = split_lines(block)
        kept = b"".join(line for at, line in enumerate(lines, number + 1) if at not in dropped)
        if number == 0 and 1 in dropped and block.startswith(codecs.BOM_UTF8):
            kept = codecs.BOM_UTF8 + kept
        target.write(encoder.encode(kept.decode()) if encoder else kept)
        number += len(lines)


@contextlib.contextmanager
def decompressed(entry: Entry, ending: str) -> Iterator[Entry]:
    with COMPRESSIONS[ending](entry.stream, "rb") as stream:
        yield entry.inner(entry.id, entry.name[: -len(ending)], metered(stream, entry.allowance))
