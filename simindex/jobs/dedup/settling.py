"""Applying the keep rule within each group, on the texts' real shingles."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simindex.jobs.build.sync import LARGE_JOB_BYTES
from simindex.jobs.dedup.field import Field, Rule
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


def settle(
    field: Field, documents: I32, groups: I32, rule: Rule, scratch: Path, runner: Runner
) -> tuple[I32, F64, int]:
    """Take documents in keep order, and their groups.

    Returns the position of the one kept for each, or -1; their Jaccard; and how many pairs were compared.
    """
    kept_for, jaccards = np.full(len(documents), -1, np.int32), np.zeros(len(documents))
    if not len(documents):
        return kept_for, jaccards, 0
    sizes = field.gather("shingles", documents)
    if (needed := 8 * int(sizes.sum(dtype=np.int64))) >= LARGE_JOB_BYTES:
        log.info(f"Comparing {len(documents):,} documents needs {needed / 1e9:.1f} GB of scratch files.")
    require_space(scratch, needed, "comparing the candidates")
    batches = _batches(groups, sizes)
    pieces, starts = _spill(field, documents, batches, sizes, scratch, runner)

    order = np.argsort(batches, kind="stable").astype(np.int32)
    bounds = run_bounds(batches[order])
    members = [order[bounds[batch] : bounds[batch + 1]] for batch in range(len(bounds) - 1)]
    codes = None if rule.distance is None else field.gather("codes", documents)

    def task(batch: int) -> tuple[int, tuple[Any, ...]]:
        own = members[batch]
        keepers = int((documents[own] < field.first_own).sum()) if field.against else None
        facts = (starts[own], sizes[own], groups[own], keepers, None if codes is None else codes[own])
        return 1, (pieces[batch], *facts, rule, scratch, runner.task_memory)

    with runner.progress("Comparing", len(members)) as show:
        results = runner.run_weighted(settle_batch, map(task, range(len(members))), show)
    for own, (local, similarities, _) in zip(members, results, strict=True):
        kept_for[own], jaccards[own] = np.where(local < 0, -1, own[local]), similarities
    return kept_for, jaccards, sum(result[2] for result in results)


def _batches(groups: I32, sizes: Array) -> I32:
    """Each document's batch. A batch is made of whole groups."""
    order = np.argsort(groups).astype(np.int32)
    group_bounds = run_bounds(groups[order])
    batches = np.empty(len(groups), np.int32)
    for batch, (start, stop) in enumerate(slices(bounds_of(sizes[order])[group_bounds], _BATCH_SHINGLES, 1 << 30)):
        batches[order[group_bounds[start] : group_bounds[stop]]] = batch
    return batches


def _spill(
    field: Field, documents: I32, batches: I32, sizes: Array, scratch: Path, runner: Runner
) -> tuple[list[list[Piece]], I64]:
    """Write each segment's shingles batch by batch, so that no text is read twice and no file at random.

    Returns each batch's pieces, and where each document starts once its batch's pieces are put together.
    """
    pieces: list[list[Piece]] = [[] for _ in range(int(batches.max()) + 1)]
    filled, starts = np.zeros(len(pieces), np.int64), np.empty(len(documents), np.int64)
    rising = np.argsort(documents).astype(np.int32)
    tasks: list[tuple[Any, ...]] = []
    for segment, rows, place in field.by_segment(documents[rising]):
        path = scratch / f"shingles-{len(tasks)}"
        by_batch = np.argsort(batches[rising[place]], kind="stable")
        own = rising[place][by_batch]
        offsets, runs = bounds_of(sizes[own]), run_bounds(batches[own])
        present, begins, ends = batches[own[runs[:-1]]], offsets[runs[:-1]], offsets[runs[1:]]
        starts[own] = offsets[:-1] + np.repeat(filled[present] - begins, np.diff(runs))
        filled[present] += ends - begins
        for batch, begin, end in zip(present.tolist(), begins.tolist(), ends.tolist(), strict=True):
            pieces[batch].append((path, begin, end))
        places = np.empty(len(own), np.int64)
        places[by_batch] = offsets[:-1]
        tasks.append((segment, rows.astype(np.int32), places, int(offsets[-1]), field.recipe.shingle, path))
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


def settle_batch(
    pieces: Sequence[Piece],
    starts: I64,
    sizes: Array,
    groups: I32,
    keepers: int | None,
    codes: U64 | None,
    rule: Rule,
    scratch: Path,
    memory: int,
) -> tuple[I32, F64, int]:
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
    if codes is None or rule.distance is None:
        verdicts = cluster_by_jaccard(contest, rule.threshold, allocate)
    else:
        verdicts = cluster_by_distance(contest, codes, rule.distance)
    return verdicts.kept_for, verdicts.jaccards, verdicts.comparisons
