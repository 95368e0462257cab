"""Compressed files, as containers of one member."""

import bz2
import contextlib
import io
import lzma
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any, cast

from isal import igzip_lib, isal_zlib

from simindex.sources import limits
from simindex.sources.containers import Member, Pack, Write
from simindex.sources.entries import Allowance, Entry
from simindex.sources.formats import name_within
from simindex.sources.streams import read_whole, unpacked
from simindex.sources.write_behind import WriteBehind

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_INPUT_BYTES, _LARGE_WRITE = 1 << 16, 1 << 18
_LARGEST_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # as `zstd --long=31` writes
_WITH_CHECKSUM: dict[int, int] = {
    zstd.CompressionParameter.checksum_flag: 1,
    zstd.CompressionParameter.compression_level: 1,
}


@dataclass(frozen=True)
class Compression:
    decompressor: Callable[[], Any]
    compressor: Callable[[], Any]

    def decompressed(self, stream: IO[bytes], allowance: Allowance) -> IO[bytes]:
        return unpacked(_Frames(stream, self.decompressor).read, allowance)

    def decompressed_whole(self, data: bytes, limit: int) -> bytes:
        return read_whole(self.decompressed(io.BytesIO(data), Allowance(limits.UNPACKED_BYTES)), limit)

    def members(self, entry: Entry) -> Iterator[Member]:
        name = name_within(entry.name)
        yield Member(
            entry.id, "", lambda: entry.inner(entry.id, name, self.decompressed(entry.stream, entry.allowance))
        )

    @contextlib.contextmanager
    def packer(self, entry: Entry, target: IO[bytes]) -> Iterator[Pack]:
        def pack(member: Member, write: Write | None) -> None:
            with WriteBehind(entry.spare_thread) as behind:
                frames = _FrameWriter(target, self.compressor, behind)
                if write:
                    write(cast(IO[bytes], frames))
                elif member.open:
                    shutil.copyfileobj(member.open().stream, frames)
            frames.flush()

        yield pack


GZIP = Compression(
    lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP), lambda: isal_zlib.compressobj(2, wbits=31)
)
ZSTD = Compression(
    lambda: zstd.ZstdDecompressor(options=_LARGEST_WINDOW),
    lambda: zstd.ZstdCompressor(options=_WITH_CHECKSUM),
)
BZIP2 = Compression(bz2.BZ2Decompressor, bz2.BZ2Compressor)
XZ = Compression(lzma.LZMADecompressor, lzma.LZMACompressor)


class _Frames:
    """Unpacks frames that follow each other. `bz2.open` and `lzma.open` take a damaged later one for the end."""

    def __init__(self, stream: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._stream, self._new_decompressor = stream, new_decompressor
        self._decompressor = new_decompressor()

    def read(self, size: int) -> bytes:
        while True:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._start_of_next_frame()):
                    return b""
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (packed := self._stream.read(_INPUT_BYTES)):
                raise EOFError("the compressed data ends early")
            if data := self._decompressor.decompress(packed, size):
                return bytes(data)

    def _start_of_next_frame(self) -> bytes:
        packed = bytes(self._decompressor.unused_data).lstrip(b"\0")  # tapes and xz pad with zeros
        while not packed and (more := self._stream.read(_INPUT_BYTES)):
            packed = more.lstrip(b"\0")
        return packed


class _FrameWriter(io.RawIOBase):
    """`flush` ends a frame, because tools for .warc.gz want one for each record."""

    def __init__(self, target: IO[bytes], new_compressor: Callable[[], Any], behind: WriteBehind) -> None:
        self._target, self._new_compressor, self._behind = target, new_compressor, behind
        self._compressor = new_compressor()
        self._written = 0

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._written

    def write(self, data: Any) -> int:
        self._behind.write(self._compress, bytes(data), len(data) >= _LARGE_WRITE)
        self._written += len(data)
        return len(data)

    def _compress(self, data: Any) -> None:
        self._compressor = self._compressor or self._new_compressor()
        self._target.write(self._compressor.compress(data))

    def flush(self) -> None:
        self._behind.catch_up()
        if self._compressor:
            self._target.write(self._compressor.flush())
            self._compressor = None

    def close(self) -> None:
        """Writes nothing, since after a failure the target has other content."""
