"""Postings for the papers of a batch. Each worker marks some papers, and then merges some hashes."""

import functools

import numpy as np

from simindex.jobs.runner import Runner
from simindex.lookup.postings import Postings, SortedMarks, merge_marks
from simindex.native.ragged import Ragged, slices
from simindex.store.marking import marks_of_tokens

_CHUNK_TOKENS = 1 << 16


def batch_postings(tokens: Ragged, runner: Runner) -> Postings:
    """The same postings for any number of workers."""
    ranges = slices(tokens.bounds, len(tokens.values) // runner.workers + 1)
    parts = runner.run("Marking papers", _sorted_marks, [(tokens.rows(start, stop),) for start, stop in ranges])
    return merge_marks(parts, functools.partial(runner.run, "Merging marks")).postings()


def _sorted_marks(tokens: Ragged) -> SortedMarks:
    chunks = (tokens.take(np.arange(start, stop)) for start, stop in slices(tokens.bounds, _CHUNK_TOKENS))
    return marks_of_tokens(chunks)
