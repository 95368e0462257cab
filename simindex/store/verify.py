"""Finding damage, and rebuilding what can be derived."""

import contextlib
from dataclasses import replace

import msgspec
import numpy as np

from simindex.errors import IndexDamagedError
from simindex.lookup.hamming import HammingIndex
from simindex.native.kernel import U64
from simindex.results import Damage
from simindex.store import segment_writer
from simindex.store.arrays import Arrays
from simindex.store.manifest import SegmentInfo, TableInfo
from simindex.store.mapped import MappedFile
from simindex.store.segment import Segment
from simindex.store.snapshot import BAND_ARRAYS, Snapshot
from simindex.store.writer import Writer


def find_damage(snapshot: Snapshot) -> list[Damage]:
    """Check every checksum, then the band tables and sketches against the Parquet's fingerprints."""
    problems = {name: _remapped(file).problem() for name, file in snapshot.files.items()}
    segments = {segment.info.name: segment for segment in snapshot.segments}
    for table in snapshot.manifest.tables:
        with contextlib.suppress(IndexDamagedError):  # the checksums have named that file
            problems |= _disagreements(snapshot, table, [segments[name].transient() for name in table.segments])
    return [Damage(name, why, snapshot.files[name].info.derived) for name, why in problems.items() if why]


def repair(writer: Writer, damage: list[Damage]) -> list[Damage]:
    """Rebuild each damaged derived file whose Parquet is sound, and commit."""
    broken = {each.file for each in damage}
    lost = {info.name for info in writer.segments if {info.documents.name, info.texts.name} & broken}
    rebuilt: set[str] = set()
    for at, info in enumerate(writer.segments):
        derived = {file.name for file in info.files() if file.derived} & broken
        if derived and info.name not in lost:
            writer.segments[at] = _rederived(writer, info)
            rebuilt |= derived
    unusable = {info.name for info in writer.segments if info.sketch.name in broken}
    for table in list(writer.tables):
        if table.bands.name in broken and unusable.isdisjoint(table.segments):
            writer.tables.remove(table)
            rebuilt.add(table.bands.name)
    if rebuilt:
        writer.commit()
    return [replace(each, repaired=each.file in rebuilt) for each in damage]


def _remapped(file: MappedFile) -> MappedFile:
    again = MappedFile(file.folder, file.info)
    return file if again.missing else again


def _disagreements(snapshot: Snapshot, table: TableInfo, segments: list[Segment]) -> dict[str, str]:
    codes = [_stored_codes(segment) for segment in segments]
    wrong = [
        segment.info.sketch
        for segment, in_parquet in zip(segments, codes, strict=True)
        if not np.array_equal(segment.sketch.whole("codes").reshape(-1), in_parquet)
    ]
    expected = HammingIndex.build(np.concatenate(codes).reshape(-1, snapshot.recipe.words))
    stored = Arrays(_remapped(snapshot.files[table.bands.name]))
    if not all(np.array_equal(stored.whole(name), getattr(expected, name)) for name in BAND_ARRAYS):
        wrong.append(table.bands)
    return {file.name: "disagrees with the Parquet" for file in wrong}


def _stored_codes(segment: Segment) -> U64:
    column = segment.documents(np.arange(segment.info.rows), ["simhash"]).column(0).combine_chunks()
    return np.frombuffer(column.buffers()[1], ">u8", len(column) * column.type.byte_width // 8).astype(np.uint64)


def _rederived(writer: Writer, info: SegmentInfo) -> SegmentInfo:
    # Deleted rows are sketched too, so that row numbers stay as the band tables know them.
    whole = msgspec.structs.replace(info, deleted=None, deleted_rows=0)
    fresh = segment_writer.rewrite(writer.folder, writer.recipe, [whole], info.marks is not None) or info
    return msgspec.structs.replace(info, sketch=fresh.sketch, marks=fresh.marks)
