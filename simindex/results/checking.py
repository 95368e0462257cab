"""The results of `check` and `compare`."""

from dataclasses import dataclass, field
from typing import Any

from simindex.messages import Note
from simindex.results.records import SHOWN_ONLY, Listing, Record, to_table
from simindex.results.skips import Skip

Span = tuple[int, int]
COPIED, REWORDED = "copied", "reworded"


@dataclass(frozen=True)
class Evidence:
    """A part of a passage, for a report to show: a copied stretch, or a reworded sentence.

    The `marks` of a copied one have no counterpart on the other side; those of a reworded one are the shared terms.
    `source_only` are the words that the paper lacks there, `anchors` offsets that correspond in the paper and the
    source, and `credited` the runs of tokens that count.
    """

    kind: str
    span: Span
    source_span: Span
    source_text: str
    marks: tuple[Span, ...]
    source_marks: tuple[Span, ...]
    source_only: tuple[Span, ...]
    anchors: tuple[tuple[int, int], ...]
    credited: tuple[Span, ...]


@dataclass(frozen=True)
class Passage(Record):
    """Aligned stretches of a paper and a source: code points of the extracted text, end exclusive.

    Attributes:
        tokens: How many of the paper's tokens in it equal their counterpart; if it is reworded, its `reworded_tokens`.
        page: Where it starts in a paper with pages; likewise `source_page`.
        boilerplate: Whether many sources share most of it.
        kind: "reworded", or "copied" if any of it is. That kind takes in the reworded sentences next to it.
        reworded_tokens: The tokens of its reworded sentences.
    """

    start: int
    end: int
    source_start: int
    source_end: int
    tokens: int
    page: int | None
    source_page: int | None
    boilerplate: bool
    kind: str
    reworded_tokens: int
    evidence: tuple[Evidence, ...] = field(repr=False, compare=False, metadata=SHOWN_ONLY)


@dataclass(frozen=True)
class Source(Record):
    """A document that a paper shares passages with.

    Attributes:
        copied: The share of the paper credited to it. The shares of all sources add up to the total.
        overlap: The share that it has in common with the paper, whoever is credited.
        alternatives: Other documents that hold its copied passages too.
        reworded: The share of the paper that rewords it.
    """

    id: str
    copied: float
    overlap: float
    shared_shingles: int
    passages: tuple[Passage, ...]
    alternatives: tuple[str, ...]
    url: str | None = None
    reworded: float = 0.0

    @property
    def is_boilerplate(self) -> bool:
        """Whether all its passages are."""
        return all(passage.boilerplate for passage in self.passages)


@dataclass(frozen=True)
class Remainder(Record):
    """The result without the sources that are nearly the whole paper, such as its own earlier draft."""

    left_out: tuple[str, ...]
    copied: float
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Searched(Record):
    """What a paper was checked against, and how many files or records of each kind could not be read."""

    index: str
    documents: int
    papers: int
    unreadable_sources: int
    unreadable_papers: int
    settings: tuple[str, ...] = ()  # of the index
    options: tuple[str, ...] = ()  # of the check


@dataclass(frozen=True)
class LeftOut(Record):
    """Code points of a paper that are no part of its body.

    `reason` is "template", "ignored", "cover", "declaration", "contents", "references", "thanks", "phrase"
    or "repeated".
    """

    start: int
    end: int
    reason: str
    tokens: int


@dataclass(frozen=True)
class CheckResult(Record):
    """Which parts of a paper come from where. Shares run from 0 to 1, over the `tokens` of its body.

    Attributes:
        copied: The share of tokens that equal their counterpart in some passage (总文字复制比).
        reworded: The share in sentences that say what a source says in much the same terms. None of it is in `copied`.
        largest_source: The greatest overlap with one source (单篇最大).
        without_quotations: `copied`, less quotations (去除引用).
        boilerplate: The part of `copied` that many documents of the index share.
        template: The share of the whole paper that is the class's template.
        raw: `copied` for the whole paper, with its frame and template, and with its author's other files as sources.
        own_files: Those other files, where they share passages.
        hidden_characters: Text that a reader cannot see, and that was left out.
        invisible_characters: Hidden characters inside words; `look_alikes` counts words of mixed alphabets.
    """

    query: str
    copied: float
    reworded: float
    largest_source: float
    without_quotations: float
    boilerplate: float
    author: str
    template: float
    raw: float
    tokens: int
    sources: tuple[Source, ...]
    remainder: Remainder | None
    left_out: tuple[LeftOut, ...]
    invisible_characters: int
    look_alikes: int
    searched: Searched
    notes: tuple[Note, ...]
    text: str = field(repr=False, compare=False, metadata=SHOWN_ONLY)
    quotations: tuple[Span, ...] = field(repr=False, compare=False, metadata=SHOWN_ONLY)
    own_files: tuple[str, ...] = ()
    hidden_characters: int = 0


@dataclass(frozen=True)
class AuthorResult(Record):
    """A row for a grade book. The figures are those of the `paper` with the most copied or reworded tokens.

    Attributes:
        closest: The author who shares most with this one, and `shared` how much of this one's paper that is.
        group: Its number, from 1.
    """

    author: str
    papers: int
    unread: int
    paper: str | None = None
    copied: float | None = None
    reworded: float | None = None
    without_quotations: float | None = None
    raw: float | None = None
    tokens: int | None = None
    closest: str | None = None
    shared: float | None = None
    group: int | None = None


@dataclass(frozen=True)
class AuthorPair(Record):
    """Two authors, by those of their papers that share most: so many `tokens`, which are a share of each one's body.

    `reworded_tokens` are besides those.
    """

    author: str
    other: str
    tokens: int
    share: float
    other_share: float
    reworded_tokens: int
    paper: str
    other_paper: str
    overlap: Any = field(repr=False, compare=False, metadata=SHOWN_ONLY)


@dataclass(frozen=True)
class Group(Record):
    """Three or more authors that pairs connect, and the `tokens` of the pair that shares most."""

    authors: tuple[str, ...]
    tokens: int


@dataclass(frozen=True)
class SharedBlock(Record):
    """Text that most `authors` have. Unless it `is_template`, it counts like any other."""

    number: int
    text: str
    tokens: int
    authors: int
    is_template: bool


@dataclass(frozen=True)
class CheckBatch(Listing[CheckResult]):
    """The results of many papers, and the papers that could not be read. It is the sequence of its `results`."""

    results: tuple[CheckResult, ...]
    skipped: tuple[Skip, ...]
    authors: tuple[AuthorResult, ...] = ()
    pairs: tuple[AuthorPair, ...] = ()
    groups: tuple[Group, ...] = ()
    blocks: tuple[SharedBlock, ...] = ()
    notes: tuple[Note, ...] = ()

    def _items(self) -> tuple[CheckResult, ...]:
        return self.results

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a row for each paper."""
        return to_table(self.results, CheckResult)


@dataclass(frozen=True)
class Comparison(Record):
    """How much of a copy comes from an original."""

    copied: float
    jaccard: float
    distance: int
    shared_shingles: int
    similar: bool
    reworded: float
    passages: tuple[Passage, ...]
    check: CheckResult = field(repr=False, compare=False, metadata=SHOWN_ONLY)
    sections: tuple[list[str], list[str]] = field(repr=False, compare=False, metadata=SHOWN_ONLY)  # of both texts
