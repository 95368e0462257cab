"""Which file goes where, and with which edits."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from simindex.errors import InputError, OutputError, require
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.dedup.presence import is_at_hand
from simindex.jobs.runner import log
from simindex.native.kernel import I32
from simindex.native.ragged import number_array, numbers_of, run_bounds
from simindex.results import Skip
from simindex.sketch.keys import name_keys
from simindex.sources.edits import WHOLE, FileEdits
from simindex.sources.entries import ReadSettings
from simindex.sources.files import SourceFile
from simindex.sources.own_reports import holds_report
from simindex.sources.walk import printable
from simindex.store.files import checksum
from simindex.store.ledger import FileState, Ledger
from simindex.store.manifest import SourceEntry
from simindex.store.snapshot import Snapshot


@dataclass(frozen=True)
class Copy:
    """`target` is below the output folder. A file with `damage` cannot be rewritten without loss."""

    file: SourceFile
    target: Path
    settings: ReadSettings
    edits: FileEdits
    damage: Skip | None


@dataclass(frozen=True)
class Plan:
    """`compared` has the files on which a drop rests, and the checksum that each had when it was read."""

    copies: list[Copy]
    compared: list[tuple[SourceFile, str]]

    def checksum(self) -> str:
        return checksum(b"".join(checksum(_describe(copy)).encode() for copy in self.copies))


def plan_cleaning(index: Snapshot, names: Sequence[str] | None, drops: Drops, mark: str | None) -> Plan:
    """One source is mirrored in the output folder itself; several each get a folder of their name."""
    sources = _sources_at_hand(index, names)
    for source in sources:
        taken = {name.partition(".")[0].casefold() for name in (*source.settings.text_fields, source.settings.id_field)}
        require(mark is None or mark.casefold() not in taken, f"--mark {mark} would overwrite the records' text or id")
    edits = _marking_edits(drops, mark) if mark else _dropping_edits(drops)
    keeping = _files_of(drops, drops.duplicates.dropped.kept)
    plan = Plan([], [])
    for source in sources:
        root, ledger = source.location(index.folder), index.ledger(source)
        base = Path(source.name if len(sources) > 1 and (root.is_dir() or source.name != root.name) else "")
        for file, state in _indexed_files(index.folder, source, ledger):
            if file.id in edits or file.id in keeping:
                if state.has_a_better_reader:  # its rows may be numbered otherwise now, or have been read short
                    raise InputError(f"{file.id} was read by an earlier simindex: run `simindex build` on its source")
                plan.compared.append((file, state.version.digest))
            file_edits = edits.get(file.id, FileEdits())
            if removal := ledger.removal_from(file):
                removal.apply_to(file_edits)
            if not ((whole := file_edits.of(file.id)) and whole.drops(WHOLE)):
                below = root.name if file.id == source.name else os.path.relpath(file.content.path, root)
                plan.copies.append(Copy(file, base / below, source.settings, file_edits, state.damage))
    return plan


def has_changed(id: str) -> InputError:
    return InputError(f"{id} has changed since it was indexed: run `simindex build` on its source")


def _sources_at_hand(index: Snapshot, names: Sequence[str] | None) -> list[SourceEntry]:
    sources = index.manifest.sources_named(names)
    if index.manifest.documents and not sources:
        raise OutputError("documents that were added without files cannot be written to --output: use a --report")
    at_hand = [source for source in sources if is_at_hand(index, source)]
    if sources and not at_hand:
        raise InputError(f"{printable(sources[0].location(index.folder))} does not exist, and --output needs it")
    return at_hand


def _dropping_edits(drops: Drops) -> Mapping[str, FileEdits]:
    edits: defaultdict[str, FileEdits] = defaultdict(FileEdits)
    for places, _ in _dropped_places(drops):
        bounds, rows = run_bounds(name_keys(places["part"].chunk(0))), numbers_of(places["row"].chunk(0))
        names = places.take(number_array(bounds[:-1])).select(["file", "part"]).to_pydict().values()
        for file, part, its_rows in zip(*names, np.split(rows, bounds[1:-1]), strict=True):
            if file:
                edits[file].to_change(file, part).drop_all(its_rows)
    return dict(edits)


def _marking_edits(drops: Drops, field: str) -> Mapping[str, FileEdits]:
    """Every file of records gets the field, so that the files of a data set keep one schema."""
    edits: defaultdict[str, FileEdits] = defaultdict(lambda: FileEdits([field]))
    participants, duplicates = drops.participants, drops.duplicates
    for segment, base, rows in participants.members():
        if base >= participants.first_judged and len(rows):
            table = segment.documents(rows, ["file", "part", "row"])
            records = table.filter(pc.field("row") > WHOLE).group_by(["file", "part"]).aggregate([])
            for file, part in zip(*records.to_pydict().values(), strict=True):
                edits[file].to_change(file, part)
    whole_files = 0
    for file, part, row, kept in _dropped_rows(drops):
        if row == WHOLE:
            whole_files += 1
        else:
            edits[file].to_change(file, part).changed[row] = {field: duplicates.ids[kept].as_py()}
    if whole_files:
        log.warning(f"Duplicates that are whole files have no field for --mark, and stay as they are: {whole_files:,}.")
    return dict(edits)


def _dropped_rows(drops: Drops) -> Iterator[tuple[str, str, int, int]]:
    """For each dropped document that has a file: that, its part, its row, and the position of the one kept."""
    for places, kept in _dropped_places(drops):
        yield from (found for found in zip(*places.to_pydict().values(), kept.tolist(), strict=True) if found[0])


def _dropped_places(drops: Drops) -> Iterator[tuple[Any, I32]]:
    """Segment by segment, a table of the dropped documents' files, parts and rows; and the positions of those kept."""
    dropped = drops.duplicates.dropped
    order = np.argsort(dropped.judged)
    for segment, rows, place in drops.participants.by_segment(drops.documents[dropped.judged[order]]):
        yield segment.documents(rows, ["file", "part", "row"]).combine_chunks(), dropped.kept[order[place]]


def _files_of(drops: Drops, positions: I32) -> set[str]:
    documents = drops.documents[np.unique(positions)]
    segments = drops.participants.by_segment(documents[documents >= drops.participants.first_judged])
    return {file for segment, rows, _ in segments for file in segment.documents(rows, ["file"])[0].unique().to_pylist()}


def _indexed_files(folder: Path, source: SourceEntry, ledger: Ledger) -> Iterator[tuple[SourceFile, FileState]]:
    """A file that is new, or changed, was not compared, so no corpus with it can be called clean."""
    for found in source.walk(folder):
        if isinstance(found, Skip):
            log.warning(f"Not carried over: {found}")
            continue
        state, removal = ledger.files.get(found.id), ledger.removal_from(found)
        if (removal and not removal.rows) or (not (state and state.documents) and holds_report(found.content)):
            continue
        if state is None or not state.version.is_still(found):
            raise has_changed(found.id)
        yield found, state


def _describe(copy: Copy) -> bytes:
    parts = [
        (key, checksum(edits.dropped), edits.changed, edits.new_fields)
        for key, edits in sorted(copy.edits.parts.items())
    ]
    return ascii((copy.file.id, copy.file.size, copy.file.stamp.modified, copy.target, parts)).encode()
