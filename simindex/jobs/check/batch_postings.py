"""Postings for the papers of a batch. Each worker marks some papers, and then merges some hashes."""

import functools
from collections.abc import Sequence

import numpy as np

from simindex.jobs.runner import Runner
from simindex.lookup.postings import Postings, SortedMarks, merge_marks
from simindex.native.ragged import bounds_of, slices, string_array
from simindex.store.segment_writer import marks_of


def batch_postings(texts: Sequence[str], runner: Runner) -> Postings:
    """The same postings for any number of workers."""
    bounds = bounds_of(np.array([len(text) for text in texts]))
    ranges = slices(bounds, int(bounds[-1]) // runner.workers + 1)
    parts = runner.run("Marking papers", _sorted_marks, [(texts[start:stop],) for start, stop in ranges])
    return merge_marks(parts, functools.partial(runner.run, "Merging marks")).postings()


def _sorted_marks(texts: Sequence[str]) -> SortedMarks:
    return marks_of([string_array(texts)])
