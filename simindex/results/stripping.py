"""The results of `strip`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from simindex.results.records import SHOWN_ONLY, Record, Tables, Tabular
from simindex.results.skips import Skip


@dataclass(frozen=True)
class Cut(Record):
    """Code points of a document's text, end exclusive.

    Attributes:
        kept: The document in which that text stays, or the test item that has it; None with `keep="none"`.
        editable: If not, as in a PDF, the cut is only reported.
    """

    id: str
    start: int
    end: int
    kept: str | None
    editable: bool


@dataclass(frozen=True)
class Example(Record):
    """A cut in its context. The middle of a long one is left out."""

    id: str
    before: str
    text: str
    after: str


@dataclass(frozen=True)
class RepeatedPassage(Record):
    """The cuts that have the same tokens: how many, in how many documents, their bytes, and where the first stays."""

    text: str
    cuts: int
    documents: int
    bytes: int
    kept: str | None
    examples: tuple[Example, ...]


@dataclass(frozen=True, eq=False)
class StripResult(Tabular):
    """The repeats of a corpus. Iterate over it for `Cut` records, by file name and row.

    Attributes:
        documents: How many were compared.
        changed: How many of them lose text. `emptied` of those lose all of it, and are dropped.
        bytes_saved: The UTF-8 size of what they lose.
        uneditable: The ids of the documents that have cuts, but are in a format that cannot be edited.
        passages: Those that save most: ten, or as many as an HTML report lists.
        uncleaned: The files that `output` had to carry over with whatever repeats they hold.
    """

    documents: int
    cuts: int
    changed: int
    emptied: int
    bytes_saved: int
    uneditable: tuple[str, ...] = field(repr=False)
    passages: tuple[RepeatedPassage, ...] = field(repr=False)
    settings: tuple[str, ...]
    skipped: tuple[Skip, ...]
    rows: Tables = field(repr=False, compare=False, metadata=SHOWN_ONLY)
    uncleaned: tuple[Skip, ...] = ()

    def __len__(self) -> int:
        return self.cuts

    def __iter__(self) -> Iterator[Cut]:
        for table in self.tables():
            yield from (Cut(**row) for row in table.to_pylist())

    def tables(self) -> Iterator[Any]:
        return self.rows.tables()
