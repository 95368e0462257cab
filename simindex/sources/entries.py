"""What readers take: an open file, and how to read it."""

import sys
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import msgspec

from simindex.sources import limits
from simindex.sources.documents import Document
from simindex.sources.files import SourceFile
from simindex.sources.refusals import RefusedError

if TYPE_CHECKING:
    from concurrent.futures import Executor


class ReadSettings(msgspec.Struct, frozen=True):
    """Which of a source's files are read, and how. An index remembers them for each source."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    text_fields: tuple[str, ...] = ("text",)
    id_field: str = "id"
    encoding: str | None = None
    html: str = "quality"
    ocr: bool = False
    value_field: str | None = None  # one more field to read, for a job that needs it; an index has none

    @property
    def wanted_fields(self) -> tuple[str, ...]:
        """All that is read of a record."""
        return (self.id_field, *self.text_fields, "url", *([self.value_field] if self.value_field else []))

    def as_options(self) -> tuple[str, ...]:
        """The fields, and whatever else is not the default."""
        return (
            *(f"--text-field {field}" for field in self.text_fields),
            *([f"--id-field {self.id_field}"] if self.id_field != "id" else []),
            *([f"--encoding {self.encoding}"] if self.encoding else []),
            *(["--ocr"] if self.ocr else []),
            *(f"--include {pattern}" for pattern in self.include),
            *(f"--exclude {pattern}" for pattern in self.exclude),
        )


class Stretch(NamedTuple):
    """Whole records of a file, which can be read by themselves: a range of bytes or of row groups.

    With a `frame`, the file is unpacked from that byte on, and the range is of what comes out.
    """

    start: int
    stop: int
    first_row: int
    frame: int | None = None


@dataclass
class Allowance:
    """The bytes that a source's file may still unpack to."""

    bytes: int = sys.maxsize

    @classmethod
    def for_size(cls, size: int) -> "Allowance":
        return cls(max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * size))

    def spend(self, count: int) -> None:
        self.bytes -= count
        if self.bytes < 0:
            raise RefusedError("unpacks_too_far", limits.UNPACKED_RATIO)


class Entry(msgspec.Struct):
    """An open file, of a source or inside another.

    Attributes:
        name: What its format is told by. It loses endings such as .gz.
        below: Its path within the source, which filters match.
        readers: Gathers the readers that the source's file has needed.
        folders: If given, it gathers the ids of the folders that archives list.
        first_line: With `size`, for some lines out of a file.
        in_batches: Whether plain records may come as a `Batch`.
        wanted_rows: If given, an array of rising row numbers. A reader may leave out the others.
        spare_thread: One that may write while the file is rewritten.
    """

    id: str
    name: str
    below: str
    stream: IO[bytes]
    file: SourceFile
    settings: ReadSettings
    allowance: Allowance
    readers: set[str]
    depth: int = 0
    first_line: int = 1
    size: int = sys.maxsize
    in_batches: bool = False
    wanted_rows: Any = None
    spare_thread: "Executor | None" = None
    folders: set[str] | None = None

    @classmethod
    def of(cls, file: SourceFile, stream: IO[bytes], settings: ReadSettings) -> "Entry":
        return cls(file.id, file.below, file.below, stream, file, settings, Allowance.for_size(file.size), set())

    def inner(self, id: str, name: str, stream: IO[bytes]) -> "Entry":
        below = self.below + id[len(self.id) :]
        return msgspec.structs.replace(
            self,
            id=id,
            name=name,
            below=below,
            stream=stream,
            depth=self.depth + 1,
            wanted_rows=self.wanted_rows if id == self.id else None,
        )

    def document(self) -> Document:
        return Document(self.id, "", self.file.id, self.id, 0, None, self.file.stamp.modified)

    def record(self, key: object, row: int, text: str, url: str | None = None) -> Document:
        return Document(f"{self.id}#{key}", text, self.file.id, self.id, row, url, self.file.stamp.modified)
