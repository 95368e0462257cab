"""What the library returns: frozen records, each with `to_arrow()`."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from types import UnionType
from typing import Any, Protocol, TypeVar, get_args, get_origin, overload

from simindex.messages import MESSAGES, Anonymous, Note, worded
from simindex.recipe import Recipe

T = TypeVar("T")


_SHOWN_ONLY = {"exported": False}  # a field for the HTML report, left out of `to_dict` and `to_arrow`


class Record:
    """Conversions that every result has."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `--format json` prints them."""
        return {name: _plain(getattr(self, name)) for name in _exported(type(self))}

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of one row."""
        return to_table([self], type(self))


class _Listing(Record, Sequence[T]):
    """A record that is also the sequence of its main field."""

    @abstractmethod
    def _items(self) -> tuple[T, ...]: ...

    def __len__(self) -> int:
        return len(self._items())

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[T]: ...
    def __getitem__(self, at: int | slice) -> T | Sequence[T]:
        return self._items()[at]


def to_table(records: Sequence[Record], kind: type) -> Any:
    import pyarrow as pa

    return pa.Table.from_pylist([record.to_dict() for record in records], pa.schema(_arrow_type(kind)))


def _exported(kind: Any) -> dict[str, Any]:
    return {column.name: column.type for column in fields(kind) if not column.metadata}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Recipe):
        return asdict(value)
    if isinstance(value, Note | Anonymous):
        return str(value)
    return value.to_dict() if isinstance(value, Record) else value


def _arrow_type(hint: Any) -> Any:
    import pyarrow as pa

    if is_dataclass(hint):
        return pa.struct({name: _arrow_type(kind) for name, kind in _exported(hint).items()})
    if get_origin(hint) in (tuple, UnionType):
        inner = _arrow_type(get_args(hint)[0])
        return pa.list_(inner) if get_origin(hint) is tuple else inner
    return {str: pa.string(), Note: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}[hint]


@dataclass(frozen=True)
class Skip(Record):
    """A file or record that was not read.

    Attributes:
        file: Its id.
        line: The record's line or row; None for a whole file.
        kind: The reason in a word or two, to count by. "partial" marks a file that was read in part.
        reason: The reason, and what to do about it.
        code: The exact reason, for programs. Unlike `reason`, it stays the same between releases.
    """

    file: str
    line: int | None
    kind: str
    reason: str
    code: str = ""
    details: tuple[str, ...] = field(default=(), repr=False, metadata=_SHOWN_ONLY)
    earlier_text_stays: bool = field(default=False, repr=False, metadata=_SHOWN_ONLY)

    @classmethod
    def of(cls, file: str, line: int | None, code: str, details: tuple[str, ...] = ()) -> "Skip":
        return cls(file, line, MESSAGES[code].kind, worded(code, details), code, details)

    def with_earlier_text(self) -> "Skip":
        """For a file that was readable before."""
        skip = replace(self, earlier_text_stays=True)
        return replace(skip, reason=skip.reason_in("en"))

    def reason_in(self, language: str) -> str:
        note = f" ({worded('earlier_text_stays', (), language)})" if self.earlier_text_stays else ""
        return worded(self.code, self.details, language) + note

    @property
    def place(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def in_language(self, language: str) -> str:
        return f"{self.place}: {self.reason_in(language)}"

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True)
class BuildSummary(Record):
    """What a build did. `added`, `changed`, `removed` and `unchanged` count files.

    `settings` has the fields and the recipe that were used, as options, whether they were given or remembered.
    """

    indexed: int
    added: int
    changed: int
    removed: int
    unchanged: int
    skipped: tuple[Skip, ...]
    documents: int
    seconds: float
    index_bytes: int
    settings: tuple[str, ...]


@dataclass(frozen=True)
class SourceInfo(Record):
    """A folder or file that the index was built from."""

    name: str
    path: str
    files: int
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    text_fields: tuple[str, ...]
    id_field: str
    encoding: str | None


@dataclass(frozen=True)
class IndexInfo(Record):
    """What an index holds."""

    path: str
    format_version: int
    recipe: Recipe
    documents: int
    segments: int
    passages: bool
    text_bytes: int
    index_bytes: int
    sources: tuple[SourceInfo, ...]
    skipped: tuple[Skip, ...]


@dataclass(frozen=True)
class Damage(Record):
    """A damaged file of an index. `derived` files can be rebuilt from the Parquet."""

    file: str
    problem: str
    derived: bool
    repaired: bool = False


@dataclass(frozen=True)
class Match(Record):
    """An indexed document near a query: SimHash distance in bits, and exact Jaccard similarity."""

    id: str
    distance: int
    jaccard: float
    url: str | None = None


@dataclass(frozen=True)
class QueryResult(_Listing[Match]):
    """The documents near one text, best first. It is also the sequence of its `matches`.

    Attributes:
        radius: The distance that was searched. Without a bound on it, all the bits.
        nearest: The least distance to any document, if nothing matched and it was asked for.
        shares_passages: Whether `check` would find something, under the same condition.
    """

    query: str
    simhash: str
    matches: tuple[Match, ...]
    radius: int
    nearest: int | None = None
    shares_passages: bool | None = None

    def _items(self) -> tuple[Match, ...]:
        return self.matches

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a row for each match."""
        return to_table(self.matches, Match)


@dataclass(frozen=True)
class QueryBatch(_Listing[QueryResult]):
    """The results of many papers, and the papers that could not be read. It is the sequence of its `results`."""

    results: tuple[QueryResult, ...]
    skipped: tuple[Skip, ...]

    def _items(self) -> tuple[QueryResult, ...]:
        return self.results

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a row for each paper."""
        return to_table(self.results, QueryResult)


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
    evidence: tuple[Evidence, ...] = field(repr=False, compare=False, metadata=_SHOWN_ONLY)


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
    text: str = field(repr=False, compare=False, metadata=_SHOWN_ONLY)
    quotations: tuple[Span, ...] = field(repr=False, compare=False, metadata=_SHOWN_ONLY)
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
    overlap: Any = field(repr=False, compare=False, metadata=_SHOWN_ONLY)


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
class CheckBatch(_Listing[CheckResult]):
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
    check: CheckResult = field(repr=False, compare=False, metadata=_SHOWN_ONLY)
    sections: tuple[list[str], list[str]] = field(repr=False, compare=False, metadata=_SHOWN_ONLY)  # of both texts


@dataclass(frozen=True)
class Duplicate(Record):
    """A dropped document and the one kept for it.

    Only with `contained` are that share set, and the matched span of each: code points, end exclusive.
    """

    id: str
    kept: str
    jaccard: float
    distance: int
    contained: float | None = None
    start: int | None = None
    end: int | None = None
    kept_start: int | None = None
    kept_end: int | None = None


@dataclass(frozen=True)
class Leaks(Record):
    """A file of a test set: its `items`, how many of them `leaked`, and the documents `dropped` for holding one."""

    file: str
    items: int
    leaked: int
    dropped: int


@dataclass(frozen=True)
class Cluster(Record):
    """A kept document, how many were dropped for it, their bytes, and the least Jaccard among them."""

    kept: str
    duplicates: int
    bytes: int
    weakest: float


@dataclass(frozen=True)
class NearMatch(Record):
    """A document that stays though it is `near` another that does, because it says something of its own.

    `reason` is "figure", "name", "negation", "alternative", "order", "passage", "wording" or "quoted".
    """

    id: str
    near: str
    jaccard: float
    reason: str


class Tables(Protocol):
    """Duplicates and cuts may be millions, so a result holds them as arrays and makes records on demand."""

    def tables(self) -> Iterator[Any]:
        """At least one Arrow table, with the columns of its records."""


class Tabular(Record):
    """A result that lists such records."""

    @abstractmethod
    def tables(self) -> Iterator[Any]:
        """Its rows as `pyarrow.Table`s, some thousands at a time."""

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a row for each record."""
        import pyarrow as pa

        return pa.concat_tables(self.tables())


class DuplicateTables(Tables, Protocol):
    def largest(self, count: int) -> Iterator[Cluster]: ...

    def near_matches(self) -> Iterator[NearMatch]: ...


@dataclass(frozen=True, eq=False)
class DedupResult(Tabular):
    """The duplicates of a corpus. Iterate over it for `Duplicate` records, cluster by cluster.

    Attributes:
        documents: How many were compared.
        dropped: How many of them are duplicates.
        bytes_saved: The UTF-8 size of the duplicates' text.
        candidates: How many pairs were compared exactly.
        settings: The rule, the fields and the recipe that were used, as options.
        uncleaned: The files that `output` had to carry over with whatever duplicates they hold.
        near_matches: How many documents the copy rule kept, though similarity alone would drop them.
        threshold: The least Jaccard of a duplicate; None with `distance` or `contained`.
        leaks: With `against` and `contained`, the totals of each file that was compared against.
        whole_documents_only: With `against` alone, which does not find a text inside another.
        added: With `add`, how many documents went into the archive.
    """

    documents: int
    clusters: int
    dropped: int
    bytes_saved: int
    candidates: int
    settings: tuple[str, ...]
    skipped: tuple[Skip, ...]
    drops: DuplicateTables = field(repr=False, compare=False, metadata=_SHOWN_ONLY)
    uncleaned: tuple[Skip, ...] = ()
    near_matches: int = 0
    threshold: float | None = None
    leaks: tuple[Leaks, ...] = ()
    whole_documents_only: bool = False
    added: int | None = None

    def __len__(self) -> int:
        return self.dropped

    def __iter__(self) -> Iterator[Duplicate]:
        for table in self.drops.tables():
            yield from (Duplicate(**row) for row in table.to_pylist())

    def kept_near_matches(self) -> Iterator[NearMatch]:
        """Each of the `near_matches`, with the reason why it stays."""
        return self.drops.near_matches()

    def largest_clusters(self, count: int = 10) -> list[Cluster]:
        """The clusters with the most duplicates."""
        return list(self.drops.largest(count))

    def tables(self) -> Iterator[Any]:
        return self.drops.tables()


@dataclass(frozen=True, eq=False)
class RowDuplicates:
    """NumPy arrays with a value for each position of some data in memory.

    Attributes:
        duplicated: Whether the row would be dropped.
        kept: The position of the row that stays for it, which may be one of `against`. -1 if there is none, or if
            that is a document of an index or a file.
        jaccard: Its similarity to what stays for it, or NaN.
        result: The same as `dedup` gives it, by ids.
    """

    duplicated: Any
    kept: Any
    jaccard: Any
    result: DedupResult = field(repr=False)
    positions: Any = field(repr=False)  # of the rows of `result`

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a row for each duplicate: `position`, `kept_position`, and what `dedup` lists."""
        table = self.result.to_arrow().add_column(0, "position", [self.positions])
        return table.add_column(1, "kept_position", [self.kept[self.positions]]).sort_by("position")


@dataclass(frozen=True)
class Addition(Record):
    """Whether a text was new and so was `added`, which is its truth value: under which `id`, or what is `kept`."""

    added: bool
    id: str | None = None
    kept: str | None = None
    jaccard: float | None = None

    def __bool__(self) -> bool:
        return self.added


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
    rows: Tables = field(repr=False, compare=False, metadata=_SHOWN_ONLY)
    uncleaned: tuple[Skip, ...] = ()

    def __len__(self) -> int:
        return self.cuts

    def __iter__(self) -> Iterator[Cut]:
        for table in self.tables():
            yield from (Cut(**row) for row in table.to_pylist())

    def tables(self) -> Iterator[Any]:
        return self.rows.tables()


@dataclass(frozen=True)
class CollectSummary(Record):
    """What `collect` did: pages saved now, pages that an earlier run had saved, and failures."""

    saved: int
    already_saved: int
    failures: tuple[Skip, ...]
    unvisited: int
