"""The results of `dedup`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from simindex.results.records import SHOWN_ONLY, Record, Tables, Tabular
from simindex.results.skips import Skip


@dataclass(frozen=True)
class Duplicate(Record):
    """A dropped document and the one kept for it.

    Only with `contained` are that share set, and the matched span of each: code points, end exclusive. Only with
    `add` is `archived`: whether the kept one is the archive's, and not another of the batch.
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
    archived: bool | None = None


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
    drops: DuplicateTables = field(repr=False, compare=False, metadata=SHOWN_ONLY)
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
