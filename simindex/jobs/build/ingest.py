"""Turning a shard into segments."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from simindex.errors import SimindexError
from simindex.isolation import WorkerLostError
from simindex.jobs.build.shards import Shard, in_batches
from simindex.jobs.runner import current_task
from simindex.recipe import Recipe
from simindex.results import Skip
from simindex.sources.documents import Document, Item
from simindex.sources.edits import FileEdits
from simindex.sources.formats import CURRENT_READERS
from simindex.sources.parsing import parsed
from simindex.sources.reading import FileReading, no_text
from simindex.store.ledger import Removal
from simindex.store.pending import Receipt, load_receipt, receipt_key, save_receipt
from simindex.store.segment_writer import SEGMENT_BYTES, SegmentWriter

_SHARD_SECONDS = 86_400.0
_BATCH_CHARACTERS, _BATCH_DOCUMENTS = 1 << 20, 8192
_MAY_PASS = ("system_error", "parser_lost")  # a shard that met one of these is not taken as finished


@dataclass(frozen=True)
class Target:
    folder: Path
    recipe: Recipe
    passages: bool


def ingest_shard(target: Target, shard: Shard) -> Receipt:
    files = [(file.id, file.stamp) for file in shard.files]
    place = files, shard.lines, shard.first_item, len(shard.items or ()), shard.digest
    key = receipt_key(target.recipe, sorted(CURRENT_READERS), shard.settings, shard.removals, place)
    if receipt := load_receipt(target.folder, key):
        return receipt
    readings = [
        FileReading(file, shard.settings, shard.lines, shard.digest, set(shard.readers)) for file in shard.files
    ]
    items = parsed(_read(readings), current_task().processes) if shard.items is None else shard.items
    receipt = ingest(target, _without_removed(items, shard.removals) if shard.removals else items)
    receipt.readers = {reading.file.id: ",".join(sorted(reading.readers)) for reading in readings}
    receipt.digests = {reading.file.id: reading.digest for reading in readings}
    if not any(skip.code in _MAY_PASS for skip in receipt.skipped):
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
    counts: Counter[str] = Counter()
    for batch in in_batches(items, _BATCH_CHARACTERS, _BATCH_DOCUMENTS):
        current_task().advance()
        documents = [item for item in batch if type(item) is Document]
        writer = writer or SegmentWriter(target.folder, target.recipe, target.passages)
        without_tokens = [documents[at] for at in writer.add_documents(documents).tolist()]
        receipt.skipped += [item for item in batch if type(item) is Skip] + list(map(no_text, without_tokens))
        counts.update([document.file for document in documents])
        counts.subtract([document.file for document in without_tokens])
        if writer.text_bytes > SEGMENT_BYTES * 5 // 4:
            receipt.segments += filter(None, [writer.finish()])
            writer = None
    receipt.segments += filter(None, [writer.finish()] if writer else [])
    receipt.documents = dict(counts)
    return receipt


def _read(readings: Iterable[FileReading]) -> Iterator[Item]:
    task = current_task()
    for reading in readings:
        yield from reading
        task.advance(0 if reading.lines else reading.file.size)


def _without_removed(items: Iterable[Document | Skip], removals: Mapping[str, Removal]) -> Iterator[Document | Skip]:
    """A note on a removed document follows it, and goes too."""
    edits = {file: removal.apply_to(FileEdits()) for file, removal in removals.items()}
    last_removed = None
    for item in items:
        if isinstance(item, Skip):
            if item.file != last_removed:
                yield item
        elif item.file in edits and (part := edits[item.file].of(item.part)) and part.drops(item.row):
            last_removed = item.id
        else:
            yield item
