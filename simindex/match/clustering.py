"""The keep rule: in keep order, a document that is still there is kept, and drops all that resemble it.

So each dropped document resembles the very document kept for it, and nothing is chained. Dropped
documents look for nothing, which makes a cluster cost time in proportion to its size.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simindex.lookup.hamming import HammingIndex, TooManyHitsError
from simindex.match.elements import Elements, elements_of, may_share, note_elements
from simindex.match.jaccard import chance_floor, count_members, load_set
from simindex.match.prefixes import prefix_lists
from simindex.native.hashing import new_set
from simindex.native.kernel import F64, I32, I64, U32, U64, Allocate, Array, Out, kernel
from simindex.native.ragged import bounds_of
from simindex.text.shingles import distinct_shingles
from simindex.text.tokens import tokenize_in_chunks

_SMALL_GROUP = 16  # comparing all its pairs is cheaper than filtering them
_MOST_QUERIES = 1024
_MOST_HITS = 1 << 19
_ELEMENT_SLOTS = 1 << 12  # they stay in the first-level cache


class Keepers(NamedTuple):
    """The `first` so many documents are never dropped. If they are `alone` in dropping, the others drop nothing."""

    first: int = 0
    alone: bool = False


@dataclass(frozen=True)
class Contest:
    """Documents in keep order. Document i's shingles are `shingles[starts[i]:starts[i] + sizes[i]]`.

    Only documents of one `group` are compared.
    """

    shingles: U64
    starts: I64
    sizes: I64
    groups: I64
    keepers: Keepers

    @classmethod
    def of_texts(
        cls, texts: Any, shingle: int, most_shingles: int, groups: Array, keepers: Keepers, allocate: Allocate
    ) -> "Contest":
        shingles = allocate(most_shingles + 1, np.uint64)
        bounds, done = np.zeros(len(texts) + 1, np.int64), 0
        for tokens in tokenize_in_chunks(texts):
            sets = distinct_shingles(tokens, shingle)
            shingles[bounds[done] :][: len(sets.values)] = sets.values
            bounds[done : done + len(sets) + 1] = bounds[done] + sets.bounds
            done += len(sets)
        return cls(shingles, bounds[:-1], np.diff(bounds), groups.astype(np.int64), keepers)

    @property
    def turns(self) -> int:
        """How many of the first documents may drop others."""
        return self.keepers.first if self.keepers.alone else len(self.sizes)


class Verdicts:
    """For each document, the one kept for it (or -1) and their Jaccard; and the comparisons made."""

    def __init__(self, contest: Contest, elements: Elements, least_jaccard: F64) -> None:
        self._contest, self._elements, self._least = contest, elements, least_jaccard
        self.kept_for = np.full(len(contest.sizes), -1, np.int32)
        self.jaccards = np.zeros(len(contest.sizes))
        self.comparisons = 0
        self._tried_by = np.full(len(contest.sizes), -1, np.int32)
        self._table = new_set(int(contest.sizes.max(initial=0)))
        self._held_by = np.full(_ELEMENT_SLOTS, -1, np.int32)

    def take_turns(self, documents: I64, probe_bounds: I64, probes: I32, list_bounds: I64, members: I32) -> None:
        """Give `documents` their turn. Each probes some lists, whose members are its candidates."""
        contest, elements = self._contest, self._elements
        lists = (probe_bounds, probes, list_bounds[:-1].copy(), list_bounds[1:], members)
        sets = (contest.shingles, contest.starts, contest.sizes, contest.groups, self._least, contest.keepers.first)
        outline = (elements.keys, elements.offsets, elements.firsts)
        scratch = (self._table, self._held_by, self._tried_by)
        arguments = (documents, *lists, *sets, *outline, *scratch, self.kept_for, self.jaccards)
        self.comparisons += _take_turns(*arguments)


def cluster_by_jaccard(contest: Contest, threshold: float, allocate: Allocate) -> Verdicts:
    count = len(contest.sizes)
    _, group_numbers, group_sizes = np.unique(contest.groups, return_inverse=True, return_counts=True)
    if group_sizes.max(initial=0) <= _SMALL_GROUP:
        elements, members = Elements.undivided(contest.sizes), np.argsort(group_numbers).astype(np.int32)
        lists = np.arange(count + 1), group_numbers.astype(np.int32), bounds_of(group_sizes), members
    else:
        elements = elements_of(contest.shingles, contest.starts, contest.sizes, contest.groups, allocate)
        lists = prefix_lists(elements, contest.sizes, threshold, allocate)
    verdicts = Verdicts(contest, elements, np.full(count, threshold))
    verdicts.take_turns(np.arange(contest.turns), *lists)
    return verdicts


def cluster_by_distance(contest: Contest, codes: U64, distance: int) -> Verdicts:
    verdicts = Verdicts(contest, Elements.undivided(contest.sizes), chance_floor(contest.sizes))
    turns = contest.turns
    indexed = np.arange(contest.keepers.first, len(codes), dtype=np.int32)
    table, at, step, hits_since_built = HammingIndex.build(codes[indexed], jobs=1), 0, 8, 0
    while at < turns:
        documents = at + np.flatnonzero(verdicts.kept_for[at : min(at + step, turns)] < 0)
        try:
            offsets, rows, _ = table.search(
                codes[documents], distance, jobs=1, most_hits=_MOST_HITS if step > 1 else None
            )
        except TooManyHitsError:  # the round's first document may well drop the others
            step = max(1, step // 8)
            continue
        count = len(documents)
        verdicts.take_turns(documents, np.arange(count + 1), np.arange(count, dtype=np.int32), offsets, indexed[rows])
        at, step = at + step, min(2 * step, _MOST_QUERIES)
        if (hits_since_built := hits_since_built + len(rows)) > 16 * len(indexed):
            indexed = indexed[(verdicts.kept_for[indexed] < 0) & (indexed >= at)]
            table, hits_since_built = HammingIndex.build(codes[indexed], jobs=1), 0
    return verdicts


@kernel
def _take_turns(
    documents: I64,
    probe_bounds: I64,
    probes: I32,
    list_starts: Out[I64],
    list_stops: I64,
    members: Out[I32],
    shingles: U64,
    starts: I64,
    sizes: I64,
    groups: I64,
    least: F64,
    keepers: int,
    element_keys: U32,
    element_offsets: I32,
    first_elements: I64,
    table: Out[U64],
    held_by: Out[I32],
    tried_by: Out[I32],
    kept_for: Out[I32],
    jaccards: Out[F64],
) -> int:
    comparisons = 0
    for turn in range(len(documents)):
        kept, mask = documents[turn], np.uint64(0)
        if kept_for[kept] >= 0:
            continue
        note_elements(kept, element_keys, first_elements, held_by)
        for probe in range(probe_bounds[turn], probe_bounds[turn + 1]):
            probed = probes[probe]
            for at in range(list_starts[probed], list_stops[probed]):
                other = members[at]
                if other <= kept or other < keepers or kept_for[other] >= 0:
                    # Its fate is sealed: take it off the list, so that no one passes it again.
                    members[at] = members[list_starts[probed]]
                    list_starts[probed] += 1
                elif tried_by[other] != kept and groups[other] == groups[kept]:
                    tried_by[other] = kept
                    threshold, total = min(least[kept], least[other]), sizes[kept] + sizes[other]
                    needed = int(total * threshold / (1 + threshold))
                    fits = needed <= min(sizes[kept], sizes[other])
                    if fits and may_share(kept, other, needed, element_keys, element_offsets, first_elements, held_by):
                        if mask == 0:
                            mask = load_set(table, shingles[starts[kept] : starts[kept] + sizes[kept]])
                        candidate = shingles[starts[other] : starts[other] + sizes[other]]
                        shared = count_members(table, mask, candidate, sizes[other] - needed)
                        comparisons += 1
                        if shared / (total - shared) >= threshold:
                            kept_for[other], jaccards[other] = kept, shared / (total - shared)
    return comparisons
