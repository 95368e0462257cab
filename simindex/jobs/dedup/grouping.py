"""Identical texts first; then groups of the rest, joined wherever a band proposes a pair."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.runner import Runner, current_task
from simindex.match.groups import Groups, link_buckets
from simindex.native.kernel import I32, I64, U32, U64, Array, Mask, Out, kernel, signed
from simindex.native.ragged import bounds_of, have_an_equal, run_starts, slices, spread
from simindex.store.collection import Collection
from simindex.store.segment import Segment
from simindex.store.spills import write_scratch

_BYTES_PER_KEY = 48  # while a partition is sorted and joined
_BYTES_PER_SKETCH = 512
_KEYS_WORTH_A_TASK = 1 << 16

T = TypeVar("T")
KeyFile = tuple[Path, int]  # and how many documents it holds


def find_twins(participants: Participants, runner: Runner) -> I32:
    """For each document, the first with the same text; -1 if it takes no part."""
    twins = np.full(len(participants), -1, np.int32)
    for _, base, rows in participants.members():
        twins[base + rows] = base + rows
    partitions = max(_partitions(len(participants), runner), min(runner.workers, len(participants) >> 20))
    tasks = [(participants, partition, partitions) for partition in range(partitions if len(participants) else 0)]
    for later, first in runner.run("Finding identical texts", twins_in_partition, tasks):
        twins[later] = first
    return twins


def twins_in_partition(participants: Participants, partition: int, partitions: int) -> tuple[I32, I32]:
    """The documents that share their digest, and for each the first that has it."""
    parts = []
    for segment, base, rows in participants.members():
        rows = rows[(segment.sketch.whole("digests")[rows, 0] >> np.uint64(32)) * partitions >> 32 == partition]
        digests = segment.sketch.whole("digests")[rows]
        digests[:, 1] += segment.sketch.whole("partial")[rows].view(np.uint64)
        parts.append((digests[:, 0], digests[:, 1], (rows + base).astype(np.int32)))
    high, low, documents = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(high)
    repeated = order[have_an_equal(high[order])]
    repeated = repeated[np.lexsort((repeated, low[repeated], high[repeated]))]
    begins = run_starts(high[repeated]) | run_starts(low[repeated])
    return documents[repeated], documents[repeated][begins][np.cumsum(begins) - 1]


def _partitions(keys: int, runner: Runner) -> int:
    return max(1, math.ceil(keys * _BYTES_PER_KEY / runner.task_memory))


def find_groups(participants: Participants, twins: I32, criterion: Criterion, scratch: Path, runner: Runner) -> I32:
    """A group label for each document. Of identical texts only the first is joined to others."""
    standing = twins == np.arange(len(twins), dtype=np.int32)
    files = _write_key_files(participants, standing, criterion, scratch, runner)
    count = int(standing.sum())
    partitions = _partitions(count, runner)
    joins = [(bands, partition) for bands in _band_ranges(criterion, count) for partition in range(partitions)]
    fits = len(participants) * _BYTES_PER_SKETCH <= runner.task_memory * runner.workers
    groups, documents = Groups(len(participants)), participants if fits else participants.transient()
    with runner.progress("Joining bands", len(joins)) as show:
        # In ever longer rounds, so that later bands skip the buckets whose members earlier ones have joined.
        for number, some_joins in enumerate(_rounds(joins, runner.workers)):
            groups.labels().tofile(labels := scratch / f"labels-{number}")
            round_tasks = [
                (1, (documents, files, labels, criterion, some_bands, partition, partitions, runner.task_memory))
                for some_bands, partition in some_joins
            ]
            for left, right in runner.run_weighted(join_bands, round_tasks, show):
                groups.join(left, right)
            labels.unlink()
    for path, _ in files:
        path.unlink()
    return groups.labels()


def _write_key_files(
    participants: Participants, standing: Mask, criterion: Criterion, scratch: Path, runner: Runner
) -> list[KeyFile]:
    tasks = [
        (segment, base, np.packbits(standing[base : base + segment.info.rows]), criterion, scratch / f"keys-{base}")
        for segment, base in zip(participants.segments, participants.bases.tolist(), strict=False)
    ]
    return runner.run("Writing band keys", write_keys, tasks)


def _band_ranges(criterion: Criterion, documents: int) -> list[range]:
    """The bands that one task joins: several, if the documents are few."""
    together, bands = max(1, _KEYS_WORTH_A_TASK // max(documents, 1)), range(criterion.bands)
    return [bands[first : first + together] for first in bands[::together]]


def _rounds(joins: Sequence[T], first_size: int) -> Iterator[Sequence[T]]:
    start, size = 0, first_size
    while start < len(joins):
        yield joins[start : start + size]
        start, size = start + size, min(2 * size, 8 * first_size)


def write_keys(segment: Segment, base: int, standing: Array, criterion: Criterion, path: Path) -> KeyFile:
    """The documents' numbers, then their keys band by band. One that was read in part is near no other."""
    segment, rows = segment.transient(), np.flatnonzero(np.unpackbits(standing))
    rows = rows[segment.gather("partial", rows) == 0]
    keys = criterion.band_keys(segment.gather(criterion.sketch, rows))
    write_scratch(path, (rows + base).astype(np.uint32), keys.reshape(-1))
    return path, len(rows)


def join_bands(
    documents: Collection,
    files: Sequence[KeyFile],
    labels: Path,
    criterion: Criterion,
    bands: range,
    partition: int,
    partitions: int,
    memory: int,
) -> tuple[I32, I32]:
    """Pairs of documents to join, from one partition of some bands' keys."""
    members, bounds = _buckets(files, bands, partition, partitions)
    if not len(members):
        return members, members
    known = np.memmap(labels, np.int32, "r")[members]
    undecided = np.minimum.reduceat(known, bounds[:-1]) != np.maximum.reduceat(known, bounds[:-1])
    sizes = np.diff(bounds)
    large = np.flatnonzero(undecided & (sizes > criterion.largest_screened))
    left = [np.repeat(members[bounds[large]], sizes[large])]
    right = [members[spread(bounds[large], sizes[large])]]
    small = np.flatnonzero(undecided & (sizes <= criterion.largest_screened))
    for start, stop in slices(bounds_of(sizes[small]), memory // _BYTES_PER_SKETCH, len(small)):
        current_task().advance()
        buckets = small[start:stop]
        screened = members[spread(bounds[buckets], sizes[buckets])]
        sketches = documents.gather(criterion.sketch, screened)
        by_byte = criterion.distance is None
        linked = screened[link_buckets(bounds_of(sizes[buckets]), sketches, by_byte, criterion.most_differing)]
        left.append(linked[linked != screened])
        right.append(screened[linked != screened])
    return np.concatenate(left), np.concatenate(right)


def _buckets(files: Sequence[KeyFile], bands: range, partition: int, partitions: int) -> tuple[I32, I64]:
    """The members and bounds of the buckets that have more than one."""
    packed = np.empty((len(bands), sum(count for _, count in files) + 1), np.uint64)  # only a partition is touched
    sizes = [0] * len(bands)
    for path, count in files:
        documents = np.fromfile(path, np.uint32, count)
        keys = np.fromfile(path, np.uint32, count * len(bands), offset=4 * count * (bands.start + 1))
        for at, its_keys in enumerate(keys.reshape(len(bands), count)):
            sizes[at] += _pack_partition(its_keys, documents, partition, partitions, packed[at, sizes[at] :])
    shared = []
    for band, size in zip(packed, sizes, strict=True):
        band[:size].sort()
        shared.append(band[: _keep_shared_keys(band[:size])])
    begins = np.concatenate([run_starts(each >> np.uint64(32)) for each in shared])
    return np.concatenate(shared).astype(np.int32), np.append(np.flatnonzero(begins), len(begins))


@kernel
def _pack_partition(keys: U32, documents: U32, partition: int, partitions: int, packed: Out[U64]) -> int:
    count = 0
    for at in range(len(keys)):
        packed[np.uintp(count)] = np.uint64(keys[at]) << np.uint64(32) | np.uint64(documents[at])
        count += signed(keys[at]) * partitions >> 32 == partition
    return count


@kernel
def _keep_shared_keys(packed: Out[U64]) -> int:
    count, equals_last = 0, False
    for at in range(len(packed)):
        equals_next = at + 1 < len(packed) and (packed[at] ^ packed[at + 1]) >> np.uint64(32) == 0
        packed[np.uintp(count)] = packed[at]
        count, equals_last = count + int(equals_last or equals_next), equals_next
    return count
