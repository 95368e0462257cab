"""Applying the keep rule within each group, on the texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.spilling import Piece, read_pieces, spill_by_group
from simindex.jobs.runner import Runner
from simindex.match.clustering import Contest, Keepers, cluster_by_distance, cluster_by_jaccard
from simindex.native.hashing import bits_apart
from simindex.native.kernel import F64, I32, I64, U8, U64, Allocate
from simindex.native.ragged import Ragged, bounds_of, distinct, slices
from simindex.recipe import Recipe
from simindex.sketch.simhash import fingerprints
from simindex.store.spills import allocator

_BATCH_BYTES = 1 << 22


class Confirmed(NamedTuple):
    """For each document, the position of the one kept for it; or else of a near match, and the reason why it stays.

    Either is -1 if there is none. `jaccards` are with the one that is named.
    """

    kept_for: I32
    near: I32
    jaccards: F64
    reasons: U8
    distances: U8  # from the one kept for it
    comparisons: int

    @classmethod
    def of_nothing(cls, count: int) -> "Confirmed":
        nobody = np.full(count, -1, np.int32)
        return cls(nobody, nobody.copy(), np.zeros(count), np.zeros(count, np.uint8), np.zeros(count, np.uint8), 0)


@dataclass(frozen=True)
class Batch:
    """Whole groups, in keep order. The `keepers` are the archive's."""

    pieces: Sequence[Piece]
    groups: I32
    shingles: int
    keepers: Keepers
    codes: U64 | None


def confirm(
    participants: Participants, documents: I32, groups: I32, criterion: Criterion, scratch: Path, runner: Runner
) -> Confirmed:
    """Take documents in keep order, and their groups."""
    if not len(documents):
        return Confirmed.of_nothing(0)
    sizes = participants.gather("shingles", documents)
    codes = participants.gather("codes", documents) if participants.has_codes else None
    members_of, pieces = spill_by_group(participants, documents, groups, scratch, runner)

    def task(number: int) -> tuple[int, tuple[Any, ...]]:
        members = members_of[number]
        archived = int((documents[members] < participants.first_judged).sum())
        keepers = Keepers(archived, alone=not participants.among_themselves)
        shingles = int(sizes[members].sum(dtype=np.int64))
        its_codes = None if codes is None else codes[members]
        batch = Batch(pieces[number], groups[members], shingles, keepers, its_codes)
        return 1, (batch, criterion, participants.recipe, scratch, runner.task_memory)

    with runner.progress("Comparing", len(members_of)) as show:
        results = runner.run_weighted(
            runner.spread(confirm_batch, participants.text_bytes), map(task, range(len(members_of))), show
        )
    return _put_together(members_of, results, len(documents))


def confirm_batch(batch: Batch, criterion: Criterion, recipe: Recipe, scratch: Path, memory: int) -> Confirmed:
    allocate = allocator(scratch, memory // 2)
    texts, section_ends = read_pieces(batch.pieces, allocate)
    contest = Contest.of_texts(texts, recipe.shingle, batch.shingles, batch.groups, batch.keepers, allocate)
    bounding_codes = None if criterion.distance is None else batch.codes
    found = _apply_rule(contest, texts, section_ends, criterion, bounding_codes, allocate)
    dropped = np.flatnonzero(found.kept_for >= 0)
    codes = batch.codes
    if codes is None:
        codes = _codes_of(texts, distinct(np.append(dropped, found.kept_for[dropped])), recipe)
    found.distances[dropped] = bits_apart(codes[dropped], codes[found.kept_for[dropped]])
    return found


def _apply_rule(
    contest: Contest, texts: Any, section_ends: Ragged, criterion: Criterion, codes: U64 | None, allocate: Allocate
) -> Confirmed:
    nothing, threshold, distance = Confirmed.of_nothing(len(texts)), criterion.threshold, criterion.distance or 0
    if criterion.rule == "copy":
        from simindex.match.copy_clustering import cluster_copies

        copies = cluster_copies(
            contest, texts, section_ends, threshold=threshold, allocate=allocate, codes=codes, distance=distance
        )
        return nothing._replace(**vars(copies))
    if codes is None:
        verdicts = cluster_by_jaccard(contest, threshold, allocate)
    else:
        verdicts = cluster_by_distance(contest, codes, distance)
    return nothing._replace(kept_for=verdicts.kept_for, jaccards=verdicts.jaccards, comparisons=verdicts.comparisons)


def _codes_of(texts: Any, needed: I64, recipe: Recipe) -> U64:
    """A row for each text, of which only those that are needed are filled."""
    codes, utf8 = np.zeros((len(texts), recipe.words), np.uint64), Ragged.of_strings(texts)
    for start, stop in slices(bounds_of(utf8.lengths[needed]), _BATCH_BYTES):
        codes[needed[start:stop]] = fingerprints(utf8.take(needed[start:stop]), recipe)
    return codes


def _put_together(members_of: Sequence[I32], results: Sequence[Confirmed], count: int) -> Confirmed:
    """A batch's positions become those among all documents."""
    whole = Confirmed.of_nothing(count)
    for members, result in zip(members_of, results, strict=True):
        whole.kept_for[members] = np.where(result.kept_for < 0, -1, members[result.kept_for])
        whole.near[members] = np.where(result.near < 0, -1, members[result.near])
        whole.jaccards[members], whole.reasons[members] = result.jaccards, result.reasons
        whole.distances[members] = result.distances
    return whole._replace(comparisons=sum(result.comparisons for result in results))
