"""Cutting the reading into shards, and turning a shard into segments."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simindex.errors import SimindexError
from simindex.isolation import WorkerLostError
from simindex.jobs.runner import Runner, current_task
from simindex.recipe import Recipe
from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.documents import UNREADABLE, Document, Item, ReadOptions
from simindex.sources.formats import JSON_ENDINGS, is_container
from simindex.sources.json_records import holds_lines
from simindex.sources.reading import LineRange, no_text, parsed, read_file
from simindex.sources.streams import wide_encoding
from simindex.sources.walk import SourceFile
from simindex.store.pending import Receipt, load_receipt, receipt_key, save_receipt
from simindex.store.segment_writer import SEGMENT_BYTES, SegmentWriter

_LEAST_SHARD_BYTES = 2 << 20
_MEMORY_PER_BYTE = 12  # of a shard
_SHARD_SECONDS = 86_400.0
_FILE_COST = 1 << 10  # what opening a file takes, in bytes of text
_BATCH_CHARACTERS, _BATCH_DOCUMENTS = 1 << 20, 8192


@dataclass(frozen=True)
class Target:
    folder: Path
    recipe: Recipe
    passages: bool


@dataclass(frozen=True)
class Shard:
    """Whole files; some `lines` of one file; or the `items` that someone has read from one."""

    files: Sequence[SourceFile]
    options: ReadOptions
    lines: LineRange | None = None
    items: Sequence[Document | Skip] | None = None
    first_item: int = 0


def shard_size(total_bytes: int, runner: Runner) -> int:
    most = min(SEGMENT_BYTES, runner.task_memory // _MEMORY_PER_BYTE)
    count = -(-total_bytes // (most * runner.workers)) * runner.workers  # whole rounds, so that no core idles
    return max(min(_LEAST_SHARD_BYTES, most), -(-total_bytes // max(count, 1)))


def plan_shards(
    files: Sequence[SourceFile], options: ReadOptions, size: int, runner: Runner
) -> Iterator[tuple[int, Shard]]:
    """Each shard, after the bytes of input that it stands for."""
    group: list[SourceFile] = []
    cost = 0
    for file in files:
        if file.size > _LEAST_SHARD_BYTES and (pieces := _split(file, options, size, runner)):
            yield from pieces
            continue
        group.append(file)
        cost += file.size + _FILE_COST
        if cost >= size:
            yield sum(each.size for each in group), Shard(group, options)
            group, cost = [], 0
    if group:
        yield sum(each.size for each in group), Shard(group, options)


def ingest_shard(target: Target, shard: Shard) -> Receipt:
    key = receipt_key(target.recipe, shard.files, shard.options, shard.lines, shard.first_item, len(shard.items or ()))
    if receipt := load_receipt(target.folder, key):
        return receipt
    receipt = ingest(target, shard.items or parsed(_read(shard), current_task().processes))
    if not any(skip.kind == UNREADABLE for skip in receipt.skipped):
        save_receipt(target.folder, key, receipt)
    return receipt


def ingest_shard_apart(target: Target, shard: Shard) -> Receipt:
    """In a process of its own, for keywords, whose cutting holds the GIL."""
    try:
        return current_task().processes.submit(_SHARD_SECONDS, ingest_shard, target, shard).result()
    except WorkerLostError as error:
        raise SimindexError(f"a worker {error} in {shard.files[0].id}: run again, with fewer --jobs") from None


def ingest(target: Target, items: Iterable[Document | Skip]) -> Receipt:
    receipt, writer = Receipt(), None
    for batch in in_batches(items, _BATCH_CHARACTERS, _BATCH_DOCUMENTS):
        current_task().advance()
        documents = [item for item in batch if type(item) is Document]
        receipt.skipped += [item for item in batch if type(item) is Skip]
        writer = writer or SegmentWriter(target.folder, target.recipe, target.passages)
        for at in writer.add_documents(documents).tolist():
            receipt.skipped.append(no_text(documents[at]))
            receipt.documents[documents[at].file] = receipt.documents.get(documents[at].file, 0) - 1
        for file, own in itertools.groupby([each.file for each in documents]):
            receipt.documents[file] = receipt.documents.get(file, 0) + len(list(own))
        if writer.text_bytes > SEGMENT_BYTES * 5 // 4:
            receipt.segments += filter(None, [writer.finish()])
            writer = None
    receipt.segments += filter(None, [writer.finish()] if writer else [])
    return receipt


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


def cut_lines(path: str, start: int, stop: int) -> tuple[int, int, int]:
    """Move both ends of a range forward to the start of a line, and count the lines between them."""
    with open(path, "rb") as file:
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


def _read(shard: Shard) -> Iterator[Item]:
    task = current_task()
    for file in shard.files:
        yield from read_file(file, shard.options, shard.lines)
        task.advance(0 if shard.lines else file.size)


def _split(file: SourceFile, options: ReadOptions, size: int, runner: Runner) -> Iterator[tuple[int, Shard]] | None:
    """Shards that let every core work on one large file, if it can be split."""
    if _has_plain_lines(file, options):
        return _by_lines(file, options, size, runner) if file.size > size else None
    # On a cluster text must not pass through the driver, so such a file is one task.
    if runner.is_local and is_container(file.path) and file.size > size // 2:
        return _by_items(file, options, size, runner)
    return None


def _has_plain_lines(file: SourceFile, options: ReadOptions) -> bool:
    if not file.path.lower().endswith(JSON_ENDINGS) or "\n".encode(options.encoding or "ascii") != b"\n":
        return False
    try:
        with open(file.path, "rb") as stream:
            head = stream.read(1 << 20)
    except OSError:
        return False
    return not wide_encoding(head) and b"\n" in head and holds_lines(file.path, head.lstrip(b"\xef\xbb\xbf"))


def _by_lines(file: SourceFile, options: ReadOptions, size: int, runner: Runner) -> Iterator[tuple[int, Shard]]:
    tasks = [(file.path, start, min(start + size, file.size)) for start in range(0, file.size, size)]
    line = 1
    for start, stop, count in runner.run("Counting lines", cut_lines, tasks):
        if stop > start:
            yield stop - start, Shard([file], options, LineRange(start, stop, line))
        line += count


def _by_items(file: SourceFile, options: ReadOptions, size: int, runner: Runner) -> Iterator[tuple[int, Shard]]:
    """Read here, in order, and leave sketching and storing to the workers."""
    done, counted = 0, 0
    position = [0]
    items = parsed(read_file(file, options, position=position), runner.processes)
    for batch in in_batches(items, max(size, SEGMENT_BYTES // 4) // 2, 1 << 17):
        yield position[0] - counted, Shard([file], options, items=batch, first_item=done)
        done, counted = done + len(batch), position[0]
