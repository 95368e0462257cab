"""The result of `collect`."""

from dataclasses import dataclass

from simindex.results.records import Record
from simindex.results.skips import Skip


@dataclass(frozen=True)
class CollectSummary(Record):
    """What `collect` did: pages saved now, pages that an earlier run had saved, and failures."""

    saved: int
    already_saved: int
    failures: tuple[Skip, ...]
    unvisited: int
