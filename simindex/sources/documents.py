"""What readers give."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import msgspec

from simindex.messages import Note
from simindex.results import Skip
from simindex.sources.formats import Format

if TYPE_CHECKING:
    from simindex.sources.batches import Batch


class Document(msgspec.Struct, gc=False):
    """A text and its place.

    Attributes:
        file: The id of the source's file that holds it; empty for an added text, as is `part`.
        part: The id of the innermost file, which differs inside an archive.
        row: Its number among the records of the part, from 1; 0 for a whole part. Added texts are numbered too.
        sections: If the text was joined from several values of a record, the UTF-8 byte at which each ends.
        partial: If only some of it could be read, a checksum of all its bytes; otherwise 0.
        value: What its record has in the `value_field` of the settings.
        is_wrapped: Whether its text lies in a recorded HTTP response or a workbook, and so cannot be cut.
        hidden: How many characters were left out because a reader cannot see them.
        notes: Those that do not make it one that was read in part.
    """

    id: str
    text: str
    file: str
    part: str
    row: int = 0
    url: str | None = None
    modified: int = 0
    sections: tuple[int, ...] = ()
    partial: int = 0
    value: object = None
    is_wrapped: bool = False
    hidden: int = 0
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Deferred:
    """A document whose text a parser process will fill in, by calling its format's reader with `arguments`."""

    document: Document
    format: Format
    content: bytes
    arguments: tuple[object, ...]


Item: TypeAlias = "Document | Deferred | Skip | Batch"


def split_sections(text: str, ends: Sequence[int]) -> list[str]:
    """The values that a document's text was joined from."""
    if not ends:
        return [text]
    utf8 = text.encode("utf-8", "replace")
    return [utf8[before + 1 : end].decode() for before, end in itertools.pairwise([-1, *ends])]
