"""Cutting the reading into shards, so that every core has work."""

import itertools
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simindex.jobs.build.changes import SourceChanges
from simindex.jobs.runner import Runner
from simindex.native.ragged import slices
from simindex.sources.batches import Batch, Read, in_portions
from simindex.sources.entries import Allowance, ReadSettings, Stretch
from simindex.sources.files import Content, SourceFile, content_digest
from simindex.sources.formats import JSON, PARQUET, Format, Role, format_of
from simindex.sources.frames import frame_starts
from simindex.sources.line_stretches import cut_frames, cut_lines
from simindex.sources.parsing import parsed
from simindex.sources.reading import FileReading, format_to_split
from simindex.store.ledger import Removal
from simindex.store.segment_writer import SEGMENT_BYTES

_LEAST_SHARD_BYTES = 4 << 20  # much less would make segments that are merged, and so sketched twice
_ROUNDS = 8
_WORKERS_FOR_FRAMES = 6
_MEMORY_PER_BYTE = 12  # of a shard
_FILE_COST, _OBJECT_COST = 1 << 10, 1 << 18  # what opening one takes, in bytes of text


@dataclass(frozen=True)
class Shard:
    """Whole files; a `stretch` of one file; or the `items` that someone has read from one.

    For a part of a file, `digest` is that of the whole, and `readers` are those that gave the items. These are the
    file's from number `first_item` to `stop_item`, counting each document and skip.
    """

    files: Sequence[SourceFile]
    settings: ReadSettings
    removals: Mapping[str, Removal]
    stretch: Stretch | None = None
    items: Sequence[Read] | None = None
    first_item: int = 0
    stop_item: int = 0
    digest: str | None = None
    readers: frozenset[str] = field(default_factory=frozenset)


WeightedShard = tuple[int, Shard]  # after the bytes of input that it stands for


@dataclass(frozen=True)
class Sharding:
    """Small files are gathered up to `size`, and larger ones cut into stretches of `stretch_size`."""

    total: int
    size: int
    stretch_size: int
    passing: bool

    @classmethod
    def of(cls, total_bytes: int, runner: Runner, passing: bool) -> "Sharding":
        """A run that cannot be resumed cuts no more often than it takes to keep the workers busy."""
        most = min(SEGMENT_BYTES, runner.task_memory // _MEMORY_PER_BYTE)
        count = -(-total_bytes // (most * runner.workers)) * runner.workers  # whole rounds, so that no core idles
        size = max(min(_LEAST_SHARD_BYTES, most), -(-total_bytes // max(count, 1)))
        stretch_size = max(size, -(-total_bytes // (_ROUNDS * runner.workers))) if passing else size
        return cls(total_bytes, size, stretch_size, passing)


def plan_shards(source: SourceChanges, sharding: Sharding, runner: Runner) -> Iterator[WeightedShard]:
    group: list[SourceFile] = []
    cost = 0
    for file in source.to_read:
        if file.size > _LEAST_SHARD_BYTES and (pieces := _split(file, source, sharding, runner)):
            yield from pieces
            continue
        if group and 2 * cost + file.size > 2 * sharding.size:
            yield _whole_files(group, source)
            group, cost = [], 0
        group.append(file)
        cost += file.size + (_OBJECT_COST if file.is_remote else _FILE_COST)
    if group:
        yield _whole_files(group, source)


def _whole_files(files: list[SourceFile], source: SourceChanges) -> WeightedShard:
    return sum(file.size for file in files), Shard(files, source.settings, _removals_from(files, source))


def _removals_from(files: list[SourceFile], source: SourceChanges) -> dict[str, Removal]:
    return {file.id: source.removals[file.id] for file in files if file.id in source.removals}


def _split(
    file: SourceFile, source: SourceChanges, sharding: Sharding, runner: Runner
) -> Iterator[WeightedShard] | None:
    """Shards that let every core work on one large file, if it is worth that and can be split."""
    is_large = file.size > sharding.stretch_size * 5 // 4
    is_outsize = 2 * runner.workers * file.size > sharding.total  # otherwise the other files keep the workers busy
    if file.is_remote and runner.is_local and not is_outsize:  # finding its lines would download it once more
        return None
    if not (is_large or is_outsize) or format_of(file.below).role is Role.DOCUMENT:
        return None
    format = format_to_split(file, source.settings)
    if format and format.role is not Role.COMPRESSION:
        return _by_stretches(file, format, source, sharding, runner) if is_large else None
    # Finding the lines in frames unpacks them once more, which only many workers make up for.
    has_many_workers = not runner.is_local or runner.workers >= _WORKERS_FOR_FRAMES
    if format and is_large and has_many_workers:
        shards = list(_by_stretches(file, format, source, sharding, runner))
        if shards:
            return iter(shards)
    # On a cluster text must not pass through the driver, so such a file is one task.
    return _by_items(file, source, sharding, runner) if runner.is_local and is_outsize else None


def _by_stretches(
    file: SourceFile, format: Format, source: SourceChanges, sharding: Sharding, runner: Runner
) -> Iterator[WeightedShard]:
    """None for a compressed file that has too few frames, or is damaged."""
    size, removals = sharding.stretch_size, _removals_from([file], source)
    ranges = [] if format is PARQUET else _ranges(file, format, size)
    if format.role is Role.COMPRESSION and len(ranges) < 2:
        return
    cut = (cut_lines, file.content) if format is JSON else (cut_frames, file.content, format)
    tasks: list[tuple[Any, ...]] = [
        (_digest, file.content, sharding.passing or file.is_remote),
        *((*cut, *each) for each in ranges),
    ]
    digest, *cuts = runner.run("Splitting a large file", operator.call, tasks)
    if None in cuts or sum(each.stop - each.start for each in cuts) > Allowance.for_size(file.size).bytes:
        return
    if format is PARQUET:
        with file.content.open() as stream:
            stretches = list(format.code.stretches(stream, size))
    else:
        first_rows = itertools.accumulate((each.lines for each in cuts), initial=1)
        stretches = [
            (stop - start, Stretch(lines.start, lines.stop, row, lines.frame))
            for (start, stop), lines, row in zip(ranges, cuts, first_rows, strict=False)
        ]
    for weight, stretch in stretches:
        if stretch.stop > stretch.start:
            yield weight, Shard([file], source.settings, removals, stretch, digest=digest)


def _ranges(file: SourceFile, format: Format, size: int) -> list[tuple[int, int]]:
    """Of the file's bytes, with about `size` of text in each; whole frames, if it is compressed."""
    if format is JSON:
        return list(itertools.pairwise([*range(0, file.size, size), file.size]))
    with file.content.open() as stream:
        bounds = np.array([0, *itertools.islice(frame_starts(stream, format), 1, None), file.size])
    return [(int(bounds[start]), int(bounds[stop])) for start, stop in slices(bounds, int(size / format.text_ratio))]


def _digest(content: Content, stamp_will_do: bool) -> str:
    """Within one run, or with an ETag, a file's stamp is enough to tell that it has changed."""
    return "" if stamp_will_do else content_digest(content)


def _by_items(file: SourceFile, source: SourceChanges, sharding: Sharding, runner: Runner) -> Iterator[WeightedShard]:
    """Read here, in order, and leave sketching and storing to the workers."""
    reading = FileReading(file, source.settings, digest="" if sharding.passing else None)
    removals, done, position = _removals_from([file], source), 0, 0
    items = parsed(reading if removals else reading.in_batches(), runner.processes)
    portions = in_portions(items, max(sharding.size, SEGMENT_BYTES // 8), 1 << 17)
    for portion in itertools.chain(portions, [[]]):  # the last tells of the readers, even if there was nothing to read
        stop = done + sum(len(item) if isinstance(item, Batch) else 1 for item in portion)
        readers = frozenset(reading.readers)
        shard = Shard([file], source.settings, removals, None, portion, done, stop, reading.digest or "", readers)
        yield reading.position - position, shard
        done, position = stop, reading.position
