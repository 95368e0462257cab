"""What the library returns: frozen records, each with `to_arrow()`.

No module here may have the name of a function of the library, since `simindex` would find the module first.
"""

from simindex.results.checking import (
    COPIED,
    REWORDED,
    AuthorPair,
    AuthorResult,
    CheckBatch,
    CheckResult,
    Comparison,
    Evidence,
    Group,
    LeftOut,
    Passage,
    Remainder,
    Searched,
    SharedBlock,
    Source,
    Span,
)
from simindex.results.collecting import CollectSummary
from simindex.results.deduplicating import Addition, Cluster, DedupResult, Duplicate, Leaks, NearMatch, RowDuplicates
from simindex.results.indexing import BuildSummary, Damage, IndexInfo, SourceInfo
from simindex.results.querying import Match, QueryBatch, QueryResult
from simindex.results.records import Record, Tabular, to_table
from simindex.results.skips import Skip
from simindex.results.stripping import Cut, Example, RepeatedPassage, StripResult

__all__ = [
    "COPIED", "REWORDED", "Addition", "AuthorPair", "AuthorResult", "BuildSummary", "CheckBatch", "CheckResult",
    "Cluster", "CollectSummary", "Comparison", "Cut", "Damage", "DedupResult", "Duplicate", "Evidence", "Example",
    "Group", "IndexInfo", "Leaks", "LeftOut", "Match", "NearMatch", "Passage", "QueryBatch", "QueryResult", "Record",
    "Remainder", "RepeatedPassage", "RowDuplicates", "Searched", "SharedBlock", "Skip", "Source", "SourceInfo", "Span",
    "StripResult", "Tabular", "to_table",
]  # fmt: skip
