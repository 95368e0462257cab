"""The cuts of a run: as rows for a report, and as edits to the files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.jobs.clean.parts import by_part, files_of
from simindex.jobs.clean.plan import Changes
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.strip.cutting import CutTable
from simindex.native.kernel import I32, Array, Mask
from simindex.native.ragged import bitmap_of, boolean_array, distinct, number_array, run_bounds
from simindex.sources.cuts import RowCuts
from simindex.sources.edits import FileEdits

_BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class FoundCuts:
    """What a result holds: the cuts in reading order, and the ids of the rising `named` documents."""

    table: CutTable
    editable: Mask
    named: I32
    ids: Any

    def tables(self) -> Iterator[Any]:
        for start in range(0, max(len(self.editable), 1), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            columns = {
                "id": self.ids_of(self.table.documents[rows]),
                "start": number_array(self.table.starts[rows].astype(np.int64)),
                "end": number_array(self.table.ends[rows].astype(np.int64)),
                "kept": self.ids_of(self.table.kept[rows]),
                "editable": boolean_array(self.editable[rows]),
            }
            yield pa.Table.from_pydict(columns)

    def ids_of(self, documents: Array) -> Any:
        """Null for -1."""
        positions = self.named.searchsorted(documents)
        present = bitmap_of(documents >= 0)
        indices = pa.Array.from_buffers(pa.int64(), len(positions), [present, pa.py_buffer(positions)])
        return self.ids.take(indices).cast(pa.string())


def changes_for(participants: Participants, cuts: FoundCuts) -> Changes:
    table = cuts.table.take(cuts.editable)
    edits: defaultdict[str, FileEdits] = defaultdict(FileEdits)
    for file, part, rows, _ in by_part(participants, distinct(table.documents[table.empties])):
        edits[file].to_change(file, part).drop_all(rows)
    for (file, part), row_cuts in _cuts_by_part(participants, table.take(~table.empties)).items():
        edits[file].to_change(file, part).cuts = row_cuts
    return Changes(dict(edits), files_of(participants, distinct(table.kept[table.kept >= participants.first_judged])))


def _cuts_by_part(participants: Participants, table: CutTable) -> dict[tuple[str, str], RowCuts]:
    table = table.take(np.argsort(table.documents, kind="stable"))
    bounds = run_bounds(table.documents)
    documents, counts = table.documents[bounds[:-1]], np.diff(bounds)
    characters = participants.gather("characters", documents)
    pieces = defaultdict(list)
    for file, part, rows, positions in by_part(participants, documents):
        its_cuts, its_counts = slice(bounds[positions.start], bounds[positions.stop]), counts[positions]
        columns = (table.starts[its_cuts], table.ends[its_cuts], np.repeat(characters[positions], its_counts))
        pieces[file, part].append((np.repeat(rows, its_counts), *columns))
    return {place: _by_row(its_pieces) for place, its_pieces in pieces.items()}


def _by_row(pieces: Sequence[Sequence[Array]]) -> RowCuts:
    columns = [np.concatenate(column) for column in zip(*pieces, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return RowCuts(*(column[order] for column in columns))
