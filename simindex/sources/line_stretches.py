"""Cutting a file of lines into stretches, each of which one task can find by itself."""

import functools
import io
import sys
from collections.abc import Callable
from typing import IO, NamedTuple

import numpy as np

from simindex.sources import limits
from simindex.sources.byte_scanning import line_bounds
from simindex.sources.entries import Allowance
from simindex.sources.files import Content
from simindex.sources.formats import Format
from simindex.sources.refusals import RefusedError
from simindex.sources.streams import unpacked


class Lines(NamedTuple):
    """A range of bytes, and the lines that end in it. With a `frame`, the bytes are unpacked from there on."""

    start: int
    stop: int
    lines: int
    frame: int | None = None


def cut_lines(content: Content, start: int, stop: int) -> Lines:
    """Move both ends of a range forward to the start of a line."""
    with content.open() as file:
        stop = _seek_line_start(file, stop)
        start = _seek_line_start(file, start)
        return Lines(start, stop, _count_lines(file, stop - start)[1])


def cut_frames(content: Content, format: Format, start: int, stop: int) -> Lines | None:
    """The lines that follow a newline in this range of frames; None if reading the file whole has something to say."""
    with content.open() as file:
        frames = functools.partial(_unpacked_range, file, format)
        try:
            following = frames(stop, None).readline(limits.TEXT_BYTES) if file.seek(0, 2) > stop else b""
            stream = frames(start, stop)
            skipped = stream.readline(limits.TEXT_BYTES) if start else b""
            if start and not skipped.endswith(b"\n"):
                return Lines(0, 0, 0, start) if len(skipped) < limits.TEXT_BYTES else None
            size, lines = _count_lines(unpacked(_followed_by(stream, following), Allowance()), sys.maxsize)
        except RefusedError:
            return None
    return Lines(len(skipped), len(skipped) + size, lines, start)


def _seek_line_start(file: IO[bytes], position: int) -> int:
    """The first at or after `position`."""
    if position == 0:
        return file.seek(0)
    file.seek(position - 1)
    return position - 1 + len(file.readline(limits.TEXT_BYTES))


def _unpacked_range(file: IO[bytes], format: Format, start: int, stop: int | None) -> IO[bytes]:
    def read(size: int) -> bytes:
        return file.read(size if stop is None else min(size, stop - file.tell()))

    allowance = Allowance.for_size((file.seek(0, 2) if stop is None else stop) - start)
    file.seek(start)
    stream: IO[bytes] = format.code.decompressed(unpacked(read, Allowance()), allowance)
    return stream


def _followed_by(stream: IO[bytes], more: bytes) -> Callable[[int], bytes]:
    rest = io.BytesIO(more)
    return lambda size: stream.read(size) or rest.read(size)


def _count_lines(stream: IO[bytes], most: int) -> tuple[int, int]:
    """The bytes that were read, and the lines that end in them."""
    size = count = 0
    while size < most and (block := stream.read(min(limits.MIB, most - size))):
        if block.endswith(b"\r") and size + len(block) < most:
            block += stream.readline(limits.TEXT_BYTES)
        size += len(block)
        count += len(line_bounds(np.frombuffer(block, np.uint8))) - 1 - (block[-1:] not in b"\r\n")
    return size, count
