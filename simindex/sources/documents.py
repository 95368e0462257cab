"""The values that readers take and give."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

import msgspec

from simindex.results import Skip

EMPTY, BINARY, UNREADABLE, UNSUPPORTED = "empty", "binary", "unreadable", "unsupported"
BAD_RECORD, NO_FIELD, PASSWORD, SCANNED = "bad record", "no text field", "password", "scanned"
TOO_LARGE, PARTIAL = "too large", "partial"

REPORT_MARK = b'<meta name="generator" content="simindex">'


@dataclass(frozen=True)
class ReadOptions:
    text_field: str = "text"
    id_field: str = "id"
    encoding: str | None = None
    html: str = "quality"


class Document(msgspec.Struct, gc=False):
    """A text and its origin.

    `file` is the id of the file on disk, and `part` that of the innermost file, which differs inside an
    archive. `row` numbers the records of a part from 1, and is 0 for a whole one.
    """

    id: str
    text: str
    file: str
    part: str
    row: int = 0
    url: str | None = None
    modified: int = 0


@dataclass(frozen=True)
class Parsed:
    """What a parser returns: the text, and what it had to leave out."""

    text: str
    left_out: str | None = None


@dataclass(frozen=True)
class Deferred:
    """A document whose text a parser process will fill in."""

    document: Document
    parser: Callable[..., Parsed]
    arguments: tuple[object, ...]


Item = Document | Deferred | Skip


class RefusedError(Exception):
    """A file cannot be read. The arguments are a `Skip`'s kind and reason."""


@dataclass
class Allowance:
    """The bytes that a file on disk may still unpack to."""

    bytes: int

    def spend(self, count: int) -> None:
        self.bytes -= count
        if self.bytes < 0:
            raise RefusedError(TOO_LARGE, "unpacks to over 200 times its size: unpack it yourself if you trust it")


class Entry(msgspec.Struct):
    """An open file, on disk or inside another. `name` decides the format, and loses endings such as .gz."""

    id: str
    name: str
    stream: IO[bytes]
    file: str
    modified: int
    options: ReadOptions
    allowance: Allowance
    depth: int = 0
    first_line: int = 1  # with `size`, for some lines out of a file
    size: int = sys.maxsize

    def document(self, text: str) -> Document:
        return Document(self.id, text, self.file, self.id, 0, None, self.modified)

    def record(self, key: object, row: int, text: str, url: str | None = None) -> Document:
        return Document(f"{self.id}#{key}", text, self.file, self.id, row, url, self.modified)

    def inner(self, id: str, name: str, stream: IO[bytes]) -> "Entry":
        return msgspec.structs.replace(self, id=id, name=name, stream=stream, depth=self.depth + 1)


def refusal(id: str, error: Exception, line: int | None = None) -> Skip:
    """Why a reader gave up. Parsers of broken files raise errors of every type."""
    if isinstance(error, RefusedError):
        return Skip(id, line, *error.args)
    if isinstance(error, OSError) and error.strerror:
        return Skip(id, line, UNREADABLE, f"cannot be read: {error.strerror}")
    detail = " ".join(str(error).split())[:200] or type(error).__name__
    return Skip(id, line, UNREADABLE, f"is broken or cut short ({detail}): get a fresh copy")
