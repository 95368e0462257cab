"""Passes over the texts of many documents: one task for each place that they are read from."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from simindex.jobs.runner import current_task
from simindex.native.kernel import I64, Array
from simindex.native.ragged import Ragged, slices
from simindex.store.collection import Collection
from simindex.store.rereading import text_batches_of
from simindex.store.segment import Segment
from simindex.text.tokens import CHUNK_BYTES, SectionTokens

T = TypeVar("T")


class Chunk(NamedTuple):
    """A few consecutive texts of a pass, whose `positions` are those among its documents."""

    positions: slice
    documents: I64
    texts: Any
    section_ends: Ragged

    def tokens(self, placed: bool = False) -> SectionTokens:
        return SectionTokens.of(self.texts, self.section_ends, placed)


@dataclass(frozen=True)
class Pass:
    """Rising documents of consecutive segments, the first of which begins with the document `base`."""

    segments: Sequence[Segment]
    base: int
    documents: Array

    def only(self, documents: Array) -> "Pass":
        return Pass(self.segments, self.base, documents)

    def chunks(self) -> Iterator[Chunk]:
        documents = self.documents.astype(np.int64)
        collection, done = Collection(self.segments, is_transient=True), 0
        if not len(documents):
            return
        wanted = [(segment, rows) for segment, rows, _ in collection.by_segment(documents - self.base)]
        section_ends = collection.section_ends(documents - self.base)
        for texts in text_batches_of(wanted):
            for start, stop in slices(Ragged.of_strings(texts).bounds, CHUNK_BYTES):
                current_task().advance()
                positions = slice(done + start, done + stop)
                its_ends = section_ends.rows(positions.start, positions.stop)
                yield Chunk(positions, documents[positions], texts[start:stop], its_ends)
            done += len(texts)


def plan_passes(collection: Collection, rising: Array) -> list[Pass]:
    passes, numbers = [], range(len(collection.segments))
    for _, run in itertools.groupby(numbers, lambda at: collection.segments[at].info.place or at):
        first, *others = run
        stop = first + len(others) + 1
        documents = rising[slice(*rising.searchsorted(collection.bases[[first, stop]].astype(rising.dtype)))]
        if len(documents):
            passes.append(Pass(collection.segments[first:stop], int(collection.bases[first]), documents))
    return passes


def in_lots(parts: Iterable[T], size_of: Callable[[T], int], size: int) -> Iterator[list[T]]:
    """What was made of some chunks, gathered until it has that size."""
    lot, filled = [], 0
    for part in parts:
        lot.append(part)
        if (filled := filled + size_of(part)) >= size:
            yield lot
            lot, filled = [], 0
    if lot:
        yield lot
