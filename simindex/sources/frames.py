"""Where the frames of a compressed file begin, in the formats that tell so without being unpacked.

pzstd, seekable zstd and bgzip write many frames. `zstd` and `gzip` themselves write one.
"""

from collections.abc import Callable, Iterator
from typing import IO

from simindex.sources.formats import Format

_ZSTD_MAGIC, _SKIPPABLE_MAGIC = b"\x28\xb5\x2f\xfd", b"\x2a\x4d\x18"
_RUN_LENGTH_BLOCK = 1
_BGZF_START, _BGZF_FIELD = b"\x1f\x8b\x08\x04", b"\x06\x00BC\x02\x00"


def frame_starts(stream: IO[bytes], format: Format) -> Iterator[int]:
    """As far as they can be told. What follows the last is left to the decompressor."""
    if (end_of_frame := _FRAME_ENDS.get(format.name)) is None:
        return
    start = 0
    while True:
        stream.seek(start)
        if (end := end_of_frame(stream)) is None:
            return
        yield start
        start = end


def _end_of_zstd(stream: IO[bytes]) -> int | None:
    """By the headers of the frame and its blocks, as RFC 8878 has them."""
    magic = stream.read(4)
    if magic[1:] == _SKIPPABLE_MAGIC:
        return int.from_bytes(stream.read(4), "little") + stream.tell()
    if magic != _ZSTD_MAGIC:
        return None
    flags = int.from_bytes(stream.read(1))
    is_one_segment = flags >> 5 & 1
    stream.seek(1 - is_one_segment + (0, 1, 2, 4)[flags & 3] + (is_one_segment, 2, 4, 8)[flags >> 6], 1)
    while len(header := stream.read(3)) == 3:
        block = int.from_bytes(header, "little")
        end = stream.seek(1 if block >> 1 & 3 == _RUN_LENGTH_BLOCK else block >> 3, 1)
        if block & 1:
            return end + (4 if flags & 4 else 0)
    return None


def _end_of_bgzf(stream: IO[bytes]) -> int | None:
    start, header = stream.tell(), stream.read(18)
    is_bgzf = header.startswith(_BGZF_START) and header[10:16] == _BGZF_FIELD
    return start + int.from_bytes(header[16:], "little") + 1 if is_bgzf else None


_FRAME_ENDS: dict[str, Callable[[IO[bytes]], int | None]] = {"zstd": _end_of_zstd, "gzip": _end_of_bgzf}
