"""What a dedup's drops mean for the files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow.compute as pc

from simindex.errors import require
from simindex.jobs.clean.parts import by_part, files_of
from simindex.jobs.clean.plan import Changes
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.runner import log
from simindex.messages import Note
from simindex.sources.edits import WHOLE, FileEdits
from simindex.store.manifest import SourceEntry


def changes_for(drops: Drops, mark: str | None) -> Changes:
    kept = drops.documents[np.unique(drops.duplicates.dropped.kept)]
    keeping = files_of(drops.participants, kept[kept >= drops.participants.first_judged])
    return Changes(_marking_edits(drops, mark) if mark else _dropping_edits(drops), keeping, [mark] if mark else [])


def check_mark(mark: str, sources: Sequence[SourceEntry]) -> None:
    for source in sources:
        taken = {name.partition(".")[0].casefold() for name in (*source.settings.text_fields, source.settings.id_field)}
        require(mark.casefold() not in taken, f"--mark {mark} would overwrite the records' text or id")


def _dropping_edits(drops: Drops) -> Mapping[str, FileEdits]:
    edits: defaultdict[str, FileEdits] = defaultdict(FileEdits)
    for file, part, rows, _ in by_part(drops.participants, np.sort(drops.documents[drops.duplicates.dropped.judged])):
        edits[file].to_change(file, part).drop_all(rows)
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
        log.warning(Note.of("unmarked_files", (f"{whole_files:,}",)))
    return dict(edits)


def _dropped_rows(drops: Drops) -> Iterator[tuple[str, str, int, int]]:
    """For each dropped document that has a file: that, its part, its row, and the position of the one kept."""
    dropped = drops.duplicates.dropped
    order = np.argsort(dropped.judged)
    for file, part, rows, positions in by_part(drops.participants, drops.documents[dropped.judged[order]]):
        pairs = zip(rows.tolist(), dropped.kept[order[positions]].tolist(), strict=True)
        yield from ((file, part, row, kept) for row, kept in pairs)
