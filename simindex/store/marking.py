"""From texts to the stored marks by which `check` finds their passages."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from simindex.lookup.postings import Postings, PostingsBuilder, SortedMarks
from simindex.native.ragged import Ragged
from simindex.sketch.marks import passage_marks
from simindex.sketch.term_marks import term_marks
from simindex.store.arrays import write_arrays
from simindex.store.files import FileInfo
from simindex.store.manifest import SegmentInfo
from simindex.store.segment import Segment
from simindex.text.tokens import tokenize_in_chunks


def add_marks(builder: PostingsBuilder, tokens: Ragged) -> None:
    marks = passage_marks(tokens)
    builder.add([(marks.hashes, marks.positions), term_marks(tokens, to_store=True)], tokens.bounds)


def marks_of_tokens(chunks: Iterable[Ragged]) -> SortedMarks:
    builder = PostingsBuilder()
    for tokens in chunks:
        add_marks(builder, tokens)
    return builder.sorted_marks()


def postings_of(batches: Iterable[Any]) -> Postings:
    """The passage marks of batches of texts."""
    return marks_of_tokens(tokens for texts in batches for tokens in tokenize_in_chunks(texts)).postings()


def with_marks(folder: Path, info: SegmentInfo) -> SegmentInfo:
    postings = postings_of(Segment(folder, info).text_batches(np.arange(info.rows)))
    return msgspec.structs.replace(info, marks=write_marks(folder, postings))


def write_marks(folder: Path, postings: Postings) -> FileInfo:
    arrays = {name: getattr(postings, name) for name in ("directory", "entries", "first_blocks")}
    return write_arrays(folder, "marks", arrays)
