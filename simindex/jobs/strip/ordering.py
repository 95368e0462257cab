"""Which document is the first to hold a passage: the archive's, and then by file name and row."""

from typing import Any

import numpy as np
import pyarrow as pa

from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.sorting import sorted_positions
from simindex.jobs.runner import Runner
from simindex.native.kernel import I32, Array
from simindex.native.ragged import number_array, numbers_of, run_starts, spread
from simindex.sketch.keys import name_keys
from simindex.store.segment import Segment


def reading_order(participants: Participants, runner: Runner) -> I32:
    """All documents by rank, whether they take part or not. So the archive's keep the ranks below `first_judged`."""
    if not len(participants):
        return np.empty(0, np.int32)
    bases = participants.bases.tolist()
    tasks = [
        (each, base, base >= participants.first_judged)
        for each, base in zip(participants.segments, bases, strict=False)
    ]
    runs = pa.concat_tables(runner.run("Ordering", runs_of_rows, tasks)).combine_chunks()
    order = sorted_positions(runs, [(name, "ascending") for name in ("judged", "part", "row", "first")], runner.workers)
    firsts, lengths = (numbers_of(runs[name].chunk(0))[order] for name in ("first", "length"))
    return spread(firsts, lengths).astype(np.int32)


def runs_of_rows(segment: Segment, base: int, is_judged: bool) -> Any:
    """A row for each run of consecutive records of one part, since those are far fewer to sort than the documents."""
    origins = segment.transient().documents(np.arange(segment.info.rows), ["part", "row"]).combine_chunks()
    rows = numbers_of(origins["row"].chunk(0))
    firsts = np.flatnonzero(run_starts(name_keys(origins["part"].chunk(0))) | run_starts(rows - np.arange(len(rows))))
    columns: dict[str, Array] = {
        "judged": np.full(len(firsts), is_judged, np.uint8),
        "first": firsts + base,
        "length": np.diff(firsts, append=len(rows)),
    }
    runs = origins.take(number_array(firsts))
    for name, values in columns.items():
        runs = runs.append_column(name, number_array(values))
    return runs
