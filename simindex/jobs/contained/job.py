"""From containments to drops, and to the totals of each test file."""

from pathlib import Path

import numpy as np

from simindex.jobs.contained.against import find_across
from simindex.jobs.contained.measuring import measure
from simindex.jobs.contained.within import find_within
from simindex.jobs.dedup.drops import Contained, Drops, Pairs
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.ranking import Ranking, rank
from simindex.jobs.item_sets import FEWEST_ITEMS, ItemSets
from simindex.jobs.runner import Runner
from simindex.match.containment import NO_CONTAINMENTS, Containments
from simindex.native.kernel import I32, I64, Array
from simindex.native.ragged import distinct, run_starts
from simindex.options import DedupOptions
from simindex.results import Leaks
from simindex.store.scratch import scratch_folder
from simindex.store.snapshot import Snapshot


def find_contained(
    index: Snapshot, participants: Participants, share: float, options: DedupOptions, runner: Runner
) -> tuple[Drops, tuple[Leaks, ...]]:
    """A document that was read in part is in no other, and within one corpus holds none."""
    documents = participants.documents()
    theirs, ours = np.split(documents, [documents.searchsorted(participants.first_judged)])
    ours = ours[participants.gather("partial", ours) == 0]
    found, aligned, leaks = NO_CONTAINMENTS, 0, tuple[Leaks, ...]()
    with scratch_folder(index.storage) as scratch:
        runner.require_shared(scratch)
        if participants.has_archive:
            test_sets = ItemSets.by_file(participants, theirs)
            if len(theirs) and len(ours):
                found, aligned = _ours_with_theirs(participants, test_sets, ours, share, scratch, runner)
            leaks = _totals(test_sets, found)
        elif len(ours):
            in_order = rank(index, participants, ours, options, runner).in_order()
            found, aligned = find_within(participants, in_order, share, scratch, runner)
        involved = distinct(np.append(found.inner, found.hosts)).astype(np.int32)
        ranking = rank(index, participants, involved, options, runner)
        found = _best_of_each(found, ranking)
        measures = measure(participants, found, scratch, runner)
    pairs = Pairs(_positions(ranking, found.inner), _positions(ranking, found.hosts), measures.jaccards)
    contained = Contained(found.shares, measures.spans)
    return Drops.of(participants, ranking, pairs, measures.distances, aligned, contained), leaks


def _ours_with_theirs(
    participants: Participants, theirs: ItemSets, ours: I32, share: float, scratch: Path, runner: Runner
) -> tuple[Containments, int]:
    """With our document as `inner`, whichever lies in the other."""
    results = find_across(participants, theirs, ours, share, scratch, runner)
    found = Containments.joined([containments for containments, _ in results])
    found = _without_common(found, theirs, participants.first_judged)
    return found.reversed_where(found.inner < participants.first_judged), sum(aligned for _, aligned in results)


def _without_common(found: Containments, theirs: ItemSets, first_judged: int) -> Containments:
    """A text of ours that lies in most items of a set is its common text, such as the instruction alone."""
    rows = np.flatnonzero(found.inner >= first_judged)
    sets = theirs.sets_of(found.hosts[rows])
    _, pairs, hosts = np.unique(found.inner[rows] << 32 | sets, return_inverse=True, return_counts=True)
    is_common = (hosts[pairs] >= FEWEST_ITEMS) & (2 * hosts[pairs] > np.bincount(theirs.sets)[sets])
    return found.take(np.delete(np.arange(len(found.inner)), rows[is_common]))


def _positions(ranking: Ranking, documents: I64) -> I32:
    return ranking.documents.searchsorted(documents).astype(np.int32)


def _best_of_each(found: Containments, ranking: Ranking) -> Containments:
    """Cluster by cluster. A document goes for the greatest share, and among equals for the first in keep order."""
    ranks = np.argsort(ranking.order)
    inner, hosts = ranks[_positions(ranking, found.inner)], ranks[_positions(ranking, found.hosts)]
    order = np.lexsort((found.host_starts, found.starts, found.starts - found.stops, hosts, -found.shares, inner))
    best = order[run_starts(inner[order])]
    return found.take(best[np.lexsort((inner[best], hosts[best]))])


def _totals(test_sets: ItemSets, found: Containments) -> tuple[Leaks, ...]:
    """A document that holds items of several files counts for each."""

    def count_by_set(sets: Array) -> list[int]:
        return list(np.bincount(sets, minlength=len(test_sets.names)).tolist())

    items = count_by_set(test_sets.sets)
    leaked = count_by_set(test_sets.sets_of(distinct(found.hosts)))
    dropped = count_by_set(distinct(test_sets.sets_of(found.hosts) << 32 | found.inner) >> 32)
    totals = map(Leaks, test_sets.names, items, leaked, dropped)
    return tuple(sorted((total for total in totals if total.items), key=lambda total: total.file))
