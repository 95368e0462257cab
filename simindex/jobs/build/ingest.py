"""Turning a shard into segments."""

import contextlib
import functools
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow.compute as pc

from simindex.jobs.build.shards import Shard
from simindex.jobs.runner import current_task
from simindex.native.kernel import I64
from simindex.recipe import Recipe
from simindex.results import Skip
from simindex.sources.batches import Batch, Read, batched
from simindex.sources.documents import Document, Item
from simindex.sources.edits import FileEdits
from simindex.sources.formats import CURRENT_READERS, TEXT, format_of
from simindex.sources.parsing import parsed
from simindex.sources.places import InFiles, Place, is_quick_to_read
from simindex.sources.reading import FileReading, no_text
from simindex.store.ledger import Removal
from simindex.store.pending import Receipt, load_receipt, receipt_key, save_receipt
from simindex.store.segment_writer import SegmentWriter

_MAY_PASS = ("system_error", "parser_lost")  # a shard that met one of these is not taken as finished
_HUGE_TEXT_BYTES = 16 << 20
_huge_texts = threading.RLock()


@dataclass(frozen=True)
class Target:
    """An index that is `passing` serves one run. It cannot be resumed, and stores no text that is quick to read."""

    folder: Path
    recipe: Recipe
    passages: bool
    passing: bool = False


def ingest_shard(target: Target, shard: Shard) -> Receipt:
    if target.passing:
        is_quick = all(map(is_quick_to_read, shard.files))
        place = InFiles(tuple(shard.files), shard.settings, shard.stretch) if is_quick else None
        return _ingest_files(target, shard, place)
    files = [(file.id, file.stamp) for file in shard.files]
    extent = files, shard.stretch, shard.first_item, shard.stop_item, shard.digest
    key = receipt_key(target.recipe, sorted(CURRENT_READERS), shard.settings, shard.removals, extent)
    if receipt := load_receipt(target.folder, key):
        return receipt
    receipt = _ingest_files(target, shard, None)
    if not any(skip.code in _MAY_PASS for skip in receipt.skipped):
        save_receipt(target.folder, key, receipt)
    return receipt


def ingest(target: Target, items: Iterable[Read], place: Place | None = None) -> Receipt:
    """With a `place` from which the items can be read again, their text is not stored."""
    new_writer = functools.partial(SegmentWriter, target.folder, target.recipe, target.passages, place, target.passing)
    receipt, writer = Receipt(), new_writer()
    counts: Counter[str] = Counter()
    for item in batched(items):
        if isinstance(item, Skip):
            receipt.skipped.append(item)
            continue
        current_task().advance()
        if writer.is_full:
            receipt.segments += filter(None, [writer.finish()])
            writer = new_writer()
        counts += _count_by_file(item)
        with _one_at_a_time(item.text_bytes):
            without_tokens = writer.add(item)
        if len(without_tokens):
            receipt.skipped += _no_text(item, without_tokens)
            counts.subtract(_count_by_file(item.take(without_tokens)))
    receipt.segments += filter(None, [writer.finish()])
    receipt.documents = dict(counts)
    return receipt


def _ingest_files(target: Target, shard: Shard, place: Place | None) -> Receipt:
    digest = "" if target.passing else shard.digest
    readings = [FileReading(file, shard.settings, shard.stretch, digest, set(shard.readers)) for file in shard.files]
    items: Iterable[Read] | None = shard.items
    if items is None:
        items = parsed(_read(readings, shard.removals), current_task().processes)
    if shard.removals:
        items = _without_removed(items, shard.removals)
    largest_text = max((file.size for file in shard.files if format_of(file.below) is TEXT), default=0)
    with _one_at_a_time(largest_text):
        receipt = ingest(target, items, place)
    receipt.readers = {reading.file.id: ",".join(sorted(reading.readers)) for reading in readings}
    receipt.digests = {reading.file.id: reading.digest or "" for reading in readings}
    return receipt


def _one_at_a_time(text_bytes: int) -> contextlib.AbstractContextManager[object]:
    """A text is sketched whole, in many times its size. So workers take turns at huge ones."""
    return _huge_texts if text_bytes > _HUGE_TEXT_BYTES else contextlib.nullcontext()


def _count_by_file(batch: Batch) -> Counter[str]:
    files = batch.origins["file"]
    if files[0] == files[-1]:
        return Counter({files[0].as_py(): len(files)})
    return Counter({each["values"]: each["counts"] for each in pc.value_counts(files).to_pylist()})


def _no_text(batch: Batch, positions: I64) -> Iterator[Skip]:
    return map(no_text, *batch.take(positions).origins.select(["id", "part", "row"]).to_pydict().values())


def _read(readings: Iterable[FileReading], removals: Mapping[str, Removal]) -> Iterator[Item]:
    task = current_task()
    for reading in readings:
        items = reading if reading.file.id in removals else reading.in_batches()
        shown = 0
        for item in items:
            yield item
            if reading.position > shown and not reading.stretch:
                task.advance(reading.position - shown)
                shown = reading.position
        task.advance(0 if reading.stretch else reading.file.size - shown)


def _without_removed(items: Iterable[Read], removals: Mapping[str, Removal]) -> Iterator[Read]:
    """A note on a removed document follows it, and goes too. A file with removals is not read in batches."""
    edits = {file: removal.apply_to(FileEdits()) for file, removal in removals.items()}
    last_removed = None
    for item in items:
        if isinstance(item, Document) and item.file in edits:
            part = edits[item.file].of(item.part)
            if part and part.drops(item.row):
                last_removed = item.id
                continue
        if not (isinstance(item, Skip) and item.file == last_removed):
            yield item
