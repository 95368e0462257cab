"""Keep order."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.sorting import sorted_positions
from simindex.jobs.runner import Runner
from simindex.native.kernel import I32, I64, U8, Array
from simindex.native.ragged import number_array, string_array
from simindex.options import DedupOptions
from simindex.sketch.keys import keys_of
from simindex.sources.filters import glob_matcher
from simindex.store.segment import Segment
from simindex.store.snapshot import Snapshot

_SORT_KEYS = {
    "longest": [("characters", "descending")],
    "first": [("part", "ascending"), ("row", "ascending")],
    "newest": [("modified", "descending")],
}
_ARCHIVED, _SOUND, _DAMAGED, _UNWRITABLE = range(4)


@dataclass(frozen=True)
class Ranking:
    """Some documents in rising order, and their ids. `order` has their positions in keep order."""

    documents: I32
    ids: Any
    order: I32

    def in_order(self) -> I32:
        return self.documents[self.order]


def rank(index: Snapshot, participants: Participants, documents: I32, options: DedupOptions, runner: Runner) -> Ranking:
    """By tier, then `--prefer`, then the keep rule, then id. Equal values of a field go by length."""
    if not len(documents):
        return Ranking(documents, string_array([]), documents)
    sort_keys = _SORT_KEYS.get(options.keep, _SORT_KEYS["longest"])
    table, ids = _columns(participants, documents, [name for name, _ in sort_keys], runner)
    first_keys: dict[str, Array] = {"tier": _tiers(participants, documents, options)}
    if options.prefer:
        first_keys["preference"] = _preferences(participants, documents, options.prefer)
    if field := options.keep_field:
        from simindex.jobs.dedup.field_values import ranks_by_field

        greatest_first = options.keep.startswith("max:")
        first_keys["value"] = ranks_by_field(index, participants, documents, field, greatest_first, runner)
    for name, values in first_keys.items():
        table = table.append_column(name, number_array(values))
    all_keys = [*((name, "ascending") for name in first_keys), *sort_keys, ("id", "ascending")]
    if participants.archive_is_in_memory or participants.corpus_is_in_memory:  # there ties go by position
        is_archived = documents < participants.first_judged
        in_memory = np.where(is_archived, participants.archive_is_in_memory, participants.corpus_is_in_memory)
        positions = np.where(in_memory, documents, 0)
        table = table.append_column("position", number_array(positions))
        all_keys.insert(-1, ("position", "ascending"))
    return Ranking(documents, ids, sorted_positions(table.append_column("id", ids), all_keys, runner.workers))


def ids_of(participants: Participants, documents: I32, runner: Runner) -> Any:
    """Of rising documents."""
    return _columns(participants, documents, [], runner)[1] if len(documents) else string_array([])


def _columns(participants: Participants, documents: I32, names: list[str], runner: Runner) -> tuple[Any, Any]:
    tasks = [(segment, rows, ["id", *names]) for segment, rows, _ in participants.by_segment(documents)]
    table = pa.concat_tables(runner.run("Ranking", read_columns, tasks))
    table, ids = table.select(names).combine_chunks(), table["id"].combine_chunks()
    pa.default_memory_pool().release_unused()
    return table, ids


def read_columns(segment: Segment, rows: I64, names: list[str]) -> Any:
    return segment.transient().documents(rows, names)


def _tiers(participants: Participants, documents: I32, options: DedupOptions) -> U8:
    """What comes before any keep rule. A text without a file cannot stand for its copies in a cleaned corpus."""
    tiers = np.full(len(documents), _SOUND, np.uint8)
    if len(participants.damaged_keys) or options.output:
        files = participants.gather("file_keys", documents)
        tiers[np.isin(files, participants.damaged_keys)] = _DAMAGED
        if options.output:
            tiers[np.isin(files, keys_of(["", *participants.presence.piped]))] = _UNWRITABLE
    tiers[documents < participants.first_judged] = _ARCHIVED
    return tiers


def _preferences(participants: Participants, documents: I32, patterns: Sequence[str]) -> I32:
    """The number of the first pattern that a document's file matches, or an added text's id."""
    matchers = [glob_matcher([pattern]) for pattern in patterns]

    @functools.lru_cache(maxsize=1024)
    def preference(name: str) -> int:
        return next((number for number, matches in enumerate(matchers) if matches(name)), len(matchers))

    preferences = np.empty(len(documents), np.int32)
    for segment, rows, place in participants.by_segment(documents):
        columns = segment.documents(rows, ["part", "id"]).to_pydict().values()
        preferences[place] = [preference(part or id) for part, id in zip(*columns, strict=True)]
    return preferences
