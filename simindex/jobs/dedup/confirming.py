"""Applying the keep rule within each group, on the texts' real shingles."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simindex.jobs.build.sync import LARGE_JOB_BYTES
from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.runner import Runner, current_task, log
from simindex.match.clustering import Contest, cluster_by_distance, cluster_by_jaccard
from simindex.native.kernel import F64, I32, I64, U64, Array
from simindex.native.ragged import bounds_of, run_bounds, slices, spread
from simindex.store.scratch import require_space, write_scratch
from simindex.store.segment import Segment
from simindex.text.shingles import distinct_shingles
from simindex.text.tokens import tokenize_in_chunks

_BATCH_SHINGLES = 1 << 20  # a batch's tables then stay in the cache

Piece = tuple[Path, int, int]  # a file of shingles, and a range of them


class Confirmed(NamedTuple):
    """For each document, the position of the one kept for it, or -1, and their Jaccard."""

    kept_for: I32
    jaccards: F64
    comparisons: int


def confirm(
    participants: Participants, documents: I32, groups: I32, criterion: Criterion, scratch: Path, runner: Runner
) -> Confirmed:
    """Take documents in keep order, and their groups."""
    kept_for, jaccards = np.full(len(documents), -1, np.int32), np.zeros(len(documents))
    if not len(documents):
        return Confirmed(kept_for, jaccards, 0)
    sizes = participants.gather("shingles", documents)
    if (needed := 8 * int(sizes.sum(dtype=np.int64))) >= LARGE_JOB_BYTES:
        log.info(f"Comparing {len(documents):,} documents needs {needed / 1e9:.1f} GB of scratch files.")
    require_space(scratch, needed, "comparing the candidates")
    batches = _batches(groups, sizes)
    pieces, starts = _spill(participants, documents, batches, sizes, scratch, runner)

    order = np.argsort(batches, kind="stable").astype(np.int32)
    bounds = run_bounds(batches[order])
    members = [order[bounds[batch] : bounds[batch + 1]] for batch in range(len(bounds) - 1)]
    codes = None if criterion.distance is None else participants.gather("codes", documents)

    def task(batch: int) -> tuple[int, tuple[Any, ...]]:
        batch_members = members[batch]
        keepers = (
            int((documents[batch_members] < participants.first_judged).sum()) if participants.has_archive else None
        )
        facts = (
            starts[batch_members],
            sizes[batch_members],
            groups[batch_members],
            keepers,
            None if codes is None else codes[batch_members],
        )
        return 1, (pieces[batch], *facts, criterion, scratch, runner.task_memory)

    with runner.progress("Comparing", len(members)) as show:
        results = runner.run_weighted(confirm_batch, map(task, range(len(members))), show)
    for batch_members, (local, similarities, _) in zip(members, results, strict=True):
        kept_for[batch_members], jaccards[batch_members] = np.where(local < 0, -1, batch_members[local]), similarities
    return Confirmed(kept_for, jaccards, sum(result.comparisons for result in results))


def _batches(groups: I32, sizes: Array) -> I32:
    """Each document's batch. A batch is made of whole groups."""
    order = np.argsort(groups).astype(np.int32)
    group_bounds = run_bounds(groups[order])
    batches = np.empty(len(groups), np.int32)
    for batch, (start, stop) in enumerate(slices(bounds_of(sizes[order])[group_bounds], _BATCH_SHINGLES, 1 << 30)):
        batches[order[group_bounds[start] : group_bounds[stop]]] = batch
    return batches


def _spill(
    participants: Participants, documents: I32, batches: I32, sizes: Array, scratch: Path, runner: Runner
) -> tuple[list[list[Piece]], I64]:
    """Write each segment's shingles batch by batch, so that no text is read twice and no file at random.

    Returns each batch's pieces, and where each document starts once its batch's pieces are put together.
    """
    pieces: list[list[Piece]] = [[] for _ in range(int(batches.max()) + 1)]
    filled, starts = np.zeros(len(pieces), np.int64), np.empty(len(documents), np.int64)
    rising = np.argsort(documents).astype(np.int32)
    tasks: list[tuple[Any, ...]] = []
    for segment, rows, place in participants.by_segment(documents[rising]):
        path = scratch / f"shingles-{len(tasks)}"
        by_batch = np.argsort(batches[rising[place]], kind="stable")
        in_order = rising[place][by_batch]
        offsets, runs = bounds_of(sizes[in_order]), run_bounds(batches[in_order])
        present, begins, ends = batches[in_order[runs[:-1]]], offsets[runs[:-1]], offsets[runs[1:]]
        starts[in_order] = offsets[:-1] + np.repeat(filled[present] - begins, np.diff(runs))
        filled[present] += ends - begins
        for batch, begin, end in zip(present.tolist(), begins.tolist(), ends.tolist(), strict=True):
            pieces[batch].append((path, begin, end))
        places = np.empty(len(in_order), np.int64)
        places[by_batch] = offsets[:-1]
        tasks.append((segment, rows.astype(np.int32), places, int(offsets[-1]), participants.recipe.shingle, path))
    runner.run("Reading candidates", write_shingles, tasks)
    return pieces, starts


def write_shingles(segment: Segment, rows: I32, places: I64, total: int, size: int, path: Path) -> None:
    shingles, done = np.empty(total, np.uint64), 0
    for texts in segment.transient().text_batches(rows.astype(np.int64)):
        current_task().advance()
        for tokens in tokenize_in_chunks(texts):
            sets = distinct_shingles(tokens, size)
            shingles[spread(places[done : done + len(sets)], sets.lengths)] = sets.values
            done += len(sets)
    write_scratch(path, shingles)


def confirm_batch(
    pieces: Sequence[Piece],
    starts: I64,
    sizes: Array,
    groups: I32,
    keepers: int | None,
    codes: U64 | None,
    criterion: Criterion,
    scratch: Path,
    memory: int,
) -> Confirmed:
    def allocate(count: int, kind: Any) -> Array:
        """Zeros. One huge group's arrays are files, whose pages the system can give back."""
        if count * np.dtype(kind).itemsize <= memory // 2:
            return np.zeros(count, kind)
        return np.asarray(np.memmap(scratch / secrets.token_hex(8), kind, "w+", shape=count))

    shingles, done = allocate(sum(end - begin for _, begin, end in pieces), np.uint64), 0
    for path, begin, end in pieces:
        with open(path, "rb", buffering=0) as file:
            file.seek(8 * begin)
            done += file.readinto(shingles[done : done + end - begin].data) // 8
    if done != len(shingles):
        raise OSError(f"the scratch files in {scratch} were cut short")
    contest = Contest(shingles, starts, sizes.astype(np.int64), groups.astype(np.int64), keepers)
    if codes is None or criterion.distance is None:
        verdicts = cluster_by_jaccard(contest, criterion.threshold, allocate)
    else:
        verdicts = cluster_by_distance(contest, codes, criterion.distance)
    return Confirmed(verdicts.kept_for, verdicts.jaccards, verdicts.comparisons)
