"""The results of `query`."""

from dataclasses import dataclass
from typing import Any

from simindex.results.records import Listing, Record, to_table
from simindex.results.skips import Skip


@dataclass(frozen=True)
class Match(Record):
    """An indexed document near a query: SimHash distance in bits, and exact Jaccard similarity."""

    id: str
    distance: int
    jaccard: float
    url: str | None = None


@dataclass(frozen=True)
class QueryResult(Listing[Match]):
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
class QueryBatch(Listing[QueryResult]):
    """The results of many papers, and the papers that could not be read. It is the sequence of its `results`."""

    results: tuple[QueryResult, ...]
    skipped: tuple[Skip, ...]

    def _items(self) -> tuple[QueryResult, ...]:
        return self.results

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a row for each paper."""
        return to_table(self.results, QueryResult)
