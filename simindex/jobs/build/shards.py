"""Cutting the reading into shards, so that every core has work."""

import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from simindex.jobs.build.changes import SourceChanges
from simindex.jobs.runner import Runner
from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.documents import Document
from simindex.sources.entries import ReadSettings
from simindex.sources.files import Content, SourceFile, content_digest
from simindex.sources.formats import Role, format_of
from simindex.sources.parsing import parsed
from simindex.sources.reading import FileReading, LineRange, can_split_by_lines
from simindex.store.ledger import Removal
from simindex.store.segment_writer import SEGMENT_BYTES

_LEAST_SHARD_BYTES = 2 << 20
_MEMORY_PER_BYTE = 12  # of a shard
_FILE_COST = 1 << 10  # what opening a file takes, in bytes of text


@dataclass(frozen=True)
class Shard:
    """Whole files; some `lines` of one file; or the `items` that someone has read from one.

    For a part of a file, `digest` is that of the whole, and `readers` are those that gave the items.
    """

    files: Sequence[SourceFile]
    settings: ReadSettings
    removals: Mapping[str, Removal]
    lines: LineRange | None = None
    items: Sequence[Document | Skip] | None = None
    first_item: int = 0
    digest: str = ""
    readers: frozenset[str] = field(default_factory=frozenset)


WeightedShard = tuple[int, Shard]  # after the bytes of input that it stands for


def shard_size(total_bytes: int, runner: Runner) -> int:
    most = min(SEGMENT_BYTES, runner.task_memory // _MEMORY_PER_BYTE)
    count = -(-total_bytes // (most * runner.workers)) * runner.workers  # whole rounds, so that no core idles
    return max(min(_LEAST_SHARD_BYTES, most), -(-total_bytes // max(count, 1)))


def plan_shards(source: SourceChanges, size: int, runner: Runner) -> Iterator[WeightedShard]:
    group: list[SourceFile] = []
    cost = 0
    for file in source.to_read:
        if file.size > _LEAST_SHARD_BYTES and (pieces := _split(file, source, size, runner)):
            yield from pieces
            continue
        group.append(file)
        cost += file.size + _FILE_COST
        if cost >= size:
            yield _whole_files(group, source)
            group, cost = [], 0
    if group:
        yield _whole_files(group, source)


def in_batches(items: Iterable[Document | Skip], characters: int, most: int) -> Iterator[list[Document | Skip]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.text) if type(item) is Document else 0
        if size >= characters or len(batch) >= most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def cut_lines(content: Content, start: int, stop: int) -> tuple[int, int, int]:
    """Move both ends of a range forward to the start of a line, and count the lines between them."""
    with content.open() as file:
        ends = []
        for end in (stop, start):
            file.seek(max(end - 1, 0))
            ends.append(end and end - 1 + len(file.readline(limits.TEXT_BYTES)))
        stop, start = ends
        count = 0
        while file.tell() < stop and (block := file.read(min(1 << 18, stop - file.tell()))):
            if block.endswith(b"\r") and file.tell() < stop:
                block += file.readline(limits.TEXT_BYTES)
            count += len(block.splitlines()) - (block[-1:] != b"\n") if b"\r" in block else _newlines(block)
    return start, stop, count


def _newlines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _whole_files(files: list[SourceFile], source: SourceChanges) -> WeightedShard:
    return sum(file.size for file in files), Shard(files, source.settings, _removals_from(files, source))


def _removals_from(files: list[SourceFile], source: SourceChanges) -> dict[str, Removal]:
    return {file.id: source.removals[file.id] for file in files if file.id in source.removals}


def _split(file: SourceFile, source: SourceChanges, size: int, runner: Runner) -> Iterator[WeightedShard] | None:
    """Shards that let every core work on one large file, if it can be split."""
    if can_split_by_lines(file, source.settings):
        return _by_lines(file, source, size, runner) if file.size > size else None
    # On a cluster text must not pass through the driver, so such a file is one task.
    if runner.is_local and format_of(file.below).role is not Role.DOCUMENT and file.size > size // 2:
        return _by_items(file, source, size, runner)
    return None


def _by_lines(file: SourceFile, source: SourceChanges, size: int, runner: Runner) -> Iterator[WeightedShard]:
    ranges = [(cut_lines, file.content, start, min(start + size, file.size)) for start in range(0, file.size, size)]
    digest, *cuts = runner.run("Counting lines", operator.call, [(content_digest, file.content), *ranges])
    line, removals = 1, _removals_from([file], source)
    for start, stop, count in cuts:
        if stop > start:
            yield stop - start, Shard([file], source.settings, removals, LineRange(start, stop, line), digest=digest)
        line += count


def _by_items(file: SourceFile, source: SourceChanges, size: int, runner: Runner) -> Iterator[WeightedShard]:
    """Read here, in order, and leave sketching and storing to the workers."""
    reading, removals = FileReading(file, source.settings), _removals_from([file], source)
    done, position = 0, 0
    batches = in_batches(parsed(reading, runner.processes), max(size, SEGMENT_BYTES // 4) // 2, 1 << 17)
    for batch in itertools.chain(batches, [[]]):  # the last tells of the readers, even if there was nothing to read
        readers = frozenset(reading.readers)
        shard = Shard([file], source.settings, removals, None, batch, done, reading.digest, readers)
        yield reading.position - position, shard
        done, position = done + len(batch), reading.position
