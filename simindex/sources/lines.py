"""Text files as lines of bytes, which a writer can keep exactly as they are."""

import codecs
import contextlib
import functools
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import IO, Any

import numpy as np

from simindex.native.kernel import I64
from simindex.native.ragged import Ragged
from simindex.sources import limits
from simindex.sources.byte_scanning import is_utf8, line_bounds
from simindex.sources.decoding import decode, detect
from simindex.sources.entries import Entry
from simindex.sources.refusals import RefusedError, check_size

_BLOCK_BYTES = 4 * limits.MIB


class Block:
    """Some whole lines. Lines of one file may differ in encoding, as when files were joined."""

    def __init__(self, pieces: Sequence[Any], encoding: str | None) -> None:
        self._declared = encoding
        self.may_be_utf8 = encoding is None or codecs.lookup(encoding).name == "utf-8"
        self.array = np.concatenate([np.frombuffer(piece, np.uint8) for piece in pieces])  # `join` holds the GIL
        self.bounds = line_bounds(self.array)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def line(self, at: int) -> bytes:
        return self.array[self.bounds[at] : self.bounds[at + 1]].tobytes()

    def edited(self, bounds: I64, starts: I64, stops: I64, rows: Mapping[int, bytes]) -> Any:
        """The rows with these bounds, without some ranges of bytes. Those lie in none of the `rows` given anew."""
        if not (len(starts) or rows):
            return self.array[bounds[0] : bounds[-1]].data
        numbers = np.fromiter(rows, np.int64, len(rows))
        edges = np.sort(np.concatenate([bounds[:1], starts, stops, bounds[numbers], bounds[numbers + 1], bounds[-1:]]))
        left = Ragged.of_ranges(self.array, edges[0::2], edges[1::2])
        if not rows:
            return left.values.data
        seams = [0, *left.bounds[edges[1::2].searchsorted(bounds[numbers], "right")].tolist(), len(left.values)]
        data = left.values.data
        pieces = zip((data[start:stop] for start, stop in pairwise(seams)), [*rows.values(), b""], strict=True)
        return b"".join([each for pair in pieces for each in pair])

    @functools.cached_property
    def is_utf8(self) -> bool:
        return self.may_be_utf8 and is_utf8(self.array)

    def text(self, line: bytes) -> str:
        encoding = self.encoding_of(line)
        try:
            return line.decode(encoding, "replace" if self._declared or encoding == "utf-8" else "strict")
        except UnicodeError:
            raise RefusedError("unknown_encoding") from None

    def encoding_of(self, line: bytes) -> str:
        if self._declared:
            return self._declared
        foreign, mostly_foreign = self._foreign
        if not mostly_foreign and line not in foreign:
            return "utf-8"
        if self._detected is None and not line.isascii():
            raise RefusedError("unknown_encoding")
        return self._detected or "utf-8"

    @functools.cached_property
    def _foreign(self) -> tuple[set[bytes], bool]:
        """The lines that are not UTF-8, and whether they are so many that the others are so only by chance."""
        if self.is_utf8:
            return set(), False
        beyond_ascii = [line for line in self.array.tobytes().splitlines(keepends=True) if not line.isascii()]
        foreign = [line for line in beyond_ascii if not _is_utf8(line)]
        return set(foreign), len(foreign) > 0.8 * len(beyond_ascii)

    @functools.cached_property
    def _detected(self) -> str | None:
        foreign, mostly_foreign = self._foreign
        lines = [line for line in self.array.tobytes().splitlines(keepends=True) if mostly_foreign or line in foreign]
        half = len(lines) // 2
        for sample in (lines, lines[:half], lines[half:]):  # one damaged line rules out the right encoding
            if not (data := b"".join(sample)).isascii():
                with contextlib.suppress(RefusedError):
                    return detect(data)
        return None


class LineFile:
    """Iterate over it, once, for its blocks. They lack the byte order mark.

    In UTF-16 and UTF-32 a line does not end at a newline byte, so such a file's blocks are converted to UTF-8.
    """

    def __init__(self, entry: Entry) -> None:
        self._stream, self._left, self._declared = entry.stream, entry.size, entry.settings.encoding
        self._failure: RefusedError | None = None
        self.head = self._read()
        self.converted_from = _utf16_or_32(self.head, self._declared) if entry.first_line == 1 else None
        self._decoder = None
        if self.converted_from:
            self._decoder, self._declared = codecs.getincrementaldecoder(self.converted_from)("surrogatepass"), "utf-8"
            self.head = self._converted(self.head)
        self._has_order_mark = self.head.startswith(codecs.BOM_UTF8)
        self.head = self.head.removeprefix(codecs.BOM_UTF8)
        if self._declared and codecs.lookup(self._declared).name == "utf-8-sig":
            self._declared = "utf-8"

    def __iter__(self) -> Iterator[Block]:
        waiting: list[bytes] = []
        size = 0
        for data in self._pieces():
            if end := data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1:
                yield Block([*waiting, memoryview(data)[:end]], self._declared)
                waiting, size = [], 0
            waiting.append(data[end:])
            if (size := size + len(data) - end) > limits.TEXT_BYTES:
                raise RefusedError("long_line", limits.TEXT_BYTES // limits.MIB)
        if size:
            yield Block(waiting, self._declared)

    def whole_text(self) -> str:
        """Instead of the blocks, for what is not made of lines."""
        return decode(self._whole(), self._declared)

    def copy_whole(self, target: IO[bytes], edit: Callable[[str, str], Iterable[str]]) -> None:
        """Write the pieces that `edit` makes of the whole text and its encoding, in that and with its bad bytes."""
        data = self._whole()
        encoding = self._declared or detect(data)
        text = data.decode(encoding, "surrogateescape")
        del data
        self.begin_copy(target)
        for piece in edit(text, encoding):
            self.write(target, piece.encode(encoding, "surrogateescape"))

    def begin_copy(self, target: IO[bytes]) -> None:
        if self._has_order_mark:
            self.write(target, codecs.BOM_UTF8)

    def write(self, target: IO[bytes], lines: Any) -> None:
        """Write lines of the blocks as the file had them."""
        encoding = self.converted_from
        target.write(str(lines, "utf-8", "surrogatepass").encode(encoding, "surrogatepass") if encoding else lines)

    def _whole(self) -> bytes:
        data = io.BytesIO()
        for piece in self._pieces():
            check_size(data.tell() + len(piece), limits.FILE_BYTES)
            data.write(piece)
        return data.getvalue()

    def _pieces(self) -> Iterator[bytes]:
        yield self.head
        while data := self._read():
            yield self._converted(data)
        if self._failure:
            raise self._failure
        if self._decoder:
            self._decoder.decode(b"", final=True)

    def _read(self) -> bytes:
        """What comes before damage is still given, and the failure waits."""
        parts, wanted = [], min(_BLOCK_BYTES, self._left)
        try:
            while wanted and (data := self._stream.read1(wanted)):  # type: ignore[attr-defined]
                parts.append(data)
                wanted, self._left = wanted - len(data), self._left - len(data)
        except RefusedError as error:
            self._failure = error
        return b"".join(parts)

    def _converted(self, data: bytes) -> bytes:
        return self._decoder.decode(data).encode("utf-8", "surrogatepass") if self._decoder else data


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeError:
        return False


def _utf16_or_32(head: bytes, declared: str | None) -> str | None:
    """The file's encoding with its byte order, if that is UTF-16 or UTF-32. Their lines always hold a zero byte."""
    name = declared
    if name is None and b"\0" in head:
        with contextlib.suppress(RefusedError):
            name = detect(head[: len(head) // 4 * 4])
    name = codecs.lookup(name or "utf-8").name
    if name in ("utf-16", "utf-32"):
        return f"{name}-be" if head.startswith("\ufeff".encode(f"{name}-be")) else f"{name}-le"
    return name if name.startswith(("utf-16", "utf-32")) else None
