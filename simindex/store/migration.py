"""An index of format 1 to today's, from its stored text alone."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from simindex.messages import PARTIAL
from simindex.native.ragged import number_array, string_array
from simindex.recipe import TOKENIZER, Recipe
from simindex.results import Skip
from simindex.sketch.keys import keys_of
from simindex.sources.batches import sections_array
from simindex.sources.files import Stamp
from simindex.store.ledger import FileState, Ledger, Version, ledger_bytes
from simindex.store.manifest import Manifest, SegmentInfo, SourceEntry
from simindex.store.segment import Segment
from simindex.store.segment_writer import SegmentWriter
from simindex.store.writer import Writer

_OLD_READER = "format 1"


class _Row(NamedTuple):
    id: str
    file: str
    part: str
    row: int
    modified: int
    live: bool


def migrate(folder: Path, old: Manifest, writer: Writer) -> None:
    """Commit all that the index at `folder` holds through `writer`, which may be that of a new index elsewhere."""
    ledgers = {source.name: _ledger(folder, source) for source in old.sources}
    segments = [Segment(folder, info) for info in old.segments]
    live_counts = [_live_counts(segment) for segment in segments]
    _find_removals(segments, sum(live_counts, Counter()), ledgers.values())
    partial = {skip.file for ledger in ledgers.values() for skip in ledger.skips() if skip.kind == PARTIAL}
    added_before = list(itertools.accumulate((counts[""] for counts in live_counts), initial=0))

    writer.recipe, writer.texts_added, writer.tables = replace(old.recipe, tokenizer=TOKENIZER), added_before[-1], []
    tasks = [
        (segment, writer.folder, writer.recipe, partial, added)
        for segment, added in zip(segments, added_before, strict=False)
    ]
    writer.segments = list(filter(None, writer.workers.run("Migrating the index", migrate_segment, tasks)))
    for source in old.sources:
        writer.put_source(source, ledgers[source.name])
    writer.commit()


def migrate_segment(
    segment: Segment, folder: Path, recipe: Recipe, partial: set[str], added_before: int
) -> SegmentInfo | None:
    origins = segment.documents(segment.live_rows(), ["id", "file", "part", "row", "url", "modified"])
    ids, files, parts, rows = (origins[name].to_pylist() for name in ("id", "file", "part", "row"))
    numbers = itertools.count(added_before + 1)
    # The bytes of a document that was read in part are unknown, so it gets a checksum that no other has.
    checksums = np.where([id in partial for id in ids], keys_of(ids).view(np.int64) | 1, 0)
    columns = {
        "part": string_array([part if file else "" for file, part in zip(files, parts, strict=True)]),
        "row": number_array(np.array([row if file else next(numbers) for file, row in zip(files, rows, strict=True)])),
        "sections": sections_array([()] * len(ids)),
        "partial": number_array(checksums),
    }
    writer = SegmentWriter(folder, recipe, segment.info.marks is not None)
    writer.add_live_rows(
        segment, pa.Table.from_pydict({name: origins[name] for name in origins.schema.names} | columns)
    )
    return writer.finish()


def _ledger(folder: Path, source: SourceEntry) -> Ledger:
    def skip(fields: dict[str, Any]) -> Skip:
        return Skip(**fields, code="as_recorded", details=(fields["reason"],))

    states = msgspec.json.decode(ledger_bytes(folder, source.ledger))
    return Ledger(
        {
            id: FileState(Version(Stamp(size, modified)), _OLD_READER, documents, tuple(map(skip, skipped)), stale)
            for id, (size, modified, documents, skipped, stale) in states.items()
        }
    )


def _live_counts(segment: Segment) -> Counter[str]:
    return Counter(segment.documents(segment.live_rows(), ["file"])["file"].to_pylist())


def _find_removals(segments: Sequence[Segment], live_counts: Counter[str], ledgers: Iterable[Ledger]) -> None:
    """Format 1 did not record removals, but a file then has fewer live documents than its ledger counts."""
    short = {
        id: ledger for ledger in ledgers for id, state in ledger.files.items() if live_counts[id] < state.documents
    }
    if not short:
        return
    rows_of = defaultdict(list)
    for row in _rows(segments):
        if row.file in short or not row.file:
            rows_of[row.file].append(row)
    added = {row.id for row in rows_of[""] if row.live}
    for id, ledger in short.items():
        state = ledger.files[id]
        if not live_counts[id] and not any(row.id in added for row in rows_of[id]) and id not in added:
            ledger.remove_file(id)
            continue
        staying = {(row.part, row.row) for row in rows_of[id] if row.live or row.id in added}
        places = {(row.part, row.row) for row in rows_of[id] if row.modified == state.version.stamp.modified} - staying
        if places:
            ledger.remove_rows(id, sorted(places))
        if state.documents != live_counts[id]:  # `compact` has erased which rows, so reading it would bring them back
            state.documents, state.readers = live_counts[id], ""


def _rows(segments: Sequence[Segment]) -> Iterator[_Row]:
    for segment in segments:
        columns = segment.documents(np.arange(segment.info.rows), list(_Row._fields[:-1])).to_pydict()
        yield from map(_Row._make, zip(*columns.values(), segment.live.tolist(), strict=True))
