"""Finding the documents that are near one that is kept."""

from pathlib import Path

import numpy as np

from simindex.jobs.build.sync import LARGE_JOB_BYTES
from simindex.jobs.dedup.confirming import Confirmed, confirm
from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.dedup.drops import Drops, Pairs
from simindex.jobs.dedup.grouping import find_groups, find_twins
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.ranking import Ranking, rank
from simindex.jobs.runner import Runner, log
from simindex.messages import Note
from simindex.native.kernel import F64, I32, U8
from simindex.options import DedupOptions
from simindex.store.scratch import require_space, scratch_folder
from simindex.store.snapshot import Snapshot


def find_near_duplicates(index: Snapshot, participants: Participants, options: DedupOptions, runner: Runner) -> Drops:
    """From `rank` on, a document goes by its rank in keep order. The first of identical texts is their leader."""
    criterion = Criterion.of(options, sum(len(rows) for _, _, rows in participants.members()))
    with scratch_folder(index.storage) as scratch:
        runner.require_shared(scratch)
        _require_scratch_space(participants, criterion, scratch)
        documents, twins, groups = _contested_documents(participants, criterion, scratch, runner)
        ranking = rank(index, participants, documents, options, runner)
        leader_of, groups = _leaders_of(twins[ranking.order], len(participants)), groups[ranking.order]
        rivals = _leaders_with_a_rival(leader_of, groups)
        confirmed = confirm(participants, ranking.in_order()[rivals], groups[rivals], criterion, scratch, runner)
    kept_for, jaccards, distances = _follow_the_leaders(leader_of, rivals, confirmed)
    dropped = _dropped_ranks(participants, ranking, kept_for)
    pairs = Pairs(ranking.order[dropped], ranking.order[kept_for[dropped]], jaccards[dropped])
    spared = _spared(ranking, rivals, confirmed)
    return Drops.of(participants, ranking, pairs, distances[dropped], confirmed.comparisons, spared=spared)


def _require_scratch_space(participants: Participants, criterion: Criterion, scratch: Path) -> None:
    needed = 4 * (criterion.bands + 2) * len(participants)
    if needed >= LARGE_JOB_BYTES // 4:
        sizes = (segment.gather("bytes", rows).sum(dtype=np.int64) for segment, _, rows in participants.members())
        most = int(sum(sizes))
        log.info(Note.of("scratch_range", (f"{needed / 1e9:.1f}", f"{most / 1e9:.1f}")))
    require_space(scratch, needed, "dedup")


def _contested_documents(
    participants: Participants, criterion: Criterion, scratch: Path, runner: Runner
) -> tuple[I32, I32, I32]:
    """The documents of the groups in which one may be dropped; their twins; their groups."""
    twins = find_twins(participants, runner)
    groups = find_groups(participants, twins, criterion, scratch, runner)
    documents = np.flatnonzero(twins >= 0).astype(np.int32)
    labels = groups[twins[documents]]  # a label is its group's lowest document
    has_a_rival = labels != documents if participants.among_themselves else labels < participants.first_judged
    contests = has_a_rival & (documents >= participants.first_judged)
    is_contested = np.zeros(len(groups), np.bool_)
    is_contested[labels[contests]] = True
    documents = documents[is_contested[labels]]
    return documents, twins[documents], groups[twins[documents]]


def _leaders_of(twins: I32, most: int) -> I32:
    """For each rank, the least rank that has the same twin."""
    least_rank = np.full(most, len(twins), np.int32)
    np.minimum.at(least_rank, twins, np.arange(len(twins), dtype=np.int32))
    return least_rank[twins]


def _leaders_with_a_rival(leader_of: I32, groups: I32) -> I32:
    """Only a leader whose group has another needs comparing."""
    leaders = np.flatnonzero(leader_of == np.arange(len(leader_of), dtype=np.int32)).astype(np.int32)
    leaders_in_group = np.bincount(groups[leaders], minlength=1)
    return leaders[leaders_in_group[groups[leaders]] > 1]


def _follow_the_leaders(leader_of: I32, rivals: I32, confirmed: Confirmed) -> tuple[I32, F64, U8]:
    """For each rank, the one kept for it, which may be itself, their Jaccard and distance. Twins share one fate."""
    kept_for, jaccards = np.arange(len(leader_of), dtype=np.int32), np.ones(len(leader_of))
    distances, beaten = np.zeros(len(leader_of), np.uint8), confirmed.kept_for >= 0
    distances[rivals] = confirmed.distances
    kept_for[rivals[beaten]] = rivals[confirmed.kept_for[beaten]]
    jaccards[rivals[beaten]] = confirmed.jaccards[beaten]
    return kept_for[leader_of], jaccards[leader_of], distances[leader_of]


def _dropped_ranks(participants: Participants, ranking: Ranking, kept_for: I32) -> I32:
    """Cluster by cluster. Nothing of an archive is dropped."""
    goes = kept_for != np.arange(len(kept_for), dtype=np.int32)
    if participants.has_archive:
        judged = ranking.in_order() >= participants.first_judged
        goes &= judged if participants.among_themselves else judged & ~judged[kept_for]
    kept_then_dropped = kept_for[goes].astype(np.int64) << 32 | np.flatnonzero(goes)
    return np.asarray(np.sort(kept_then_dropped) & 0xFFFFFFFF, np.int32)


def _spared(ranking: Ranking, rivals: I32, confirmed: Confirmed) -> tuple[Pairs, U8]:
    stays = confirmed.near >= 0
    judged, kept = ranking.order[rivals[stays]], ranking.order[rivals[confirmed.near[stays]]]
    return Pairs(judged, kept, confirmed.jaccards[stays]), confirmed.reasons[stays]
