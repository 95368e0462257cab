"""Aligning a paper with many documents, a batch at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.match.alignment import Aligner, Alignment
from simindex.native.kernel import I64, U64, Mask
from simindex.native.ragged import Ragged, bounds_of, slices

_SMALLEST_BATCH, _LARGEST_BATCH = 16, 128  # documents that are read together
_CHUNK_TOKENS = 1 << 16  # a chunk's arrays stay in the cache

Spread = Callable[..., Iterable[Any]]  # `map`, or that of some threads


@dataclass(frozen=True)
class Found:
    document: int
    tokens: int
    digest: int  # the same for equal texts
    alignment: Alignment


def align_with(
    aligner: Aligner,
    tokens: Callable[[I64], list[U64]],
    documents: I64,
    worth_it: Callable[[Ragged], Mask] | None = None,
    spread: Spread = map,
) -> Iterator[Found]:
    def align(batch: I64) -> list[Found]:
        found: list[Found] = []
        for its_documents, originals in _chunks(batch, tokens(batch), len(aligner)):
            if worth_it and not (chosen := worth_it(originals)).all():
                its_documents, originals = its_documents[chosen], originals.take(np.flatnonzero(chosen))
            found += _found(aligner, its_documents, originals)
        return found

    size = min(max(_SMALLEST_BATCH, len(documents) // 4), _LARGEST_BATCH)
    batches = [documents[start : start + size] for start in range(0, len(documents), size)]
    return itertools.chain.from_iterable((spread if len(batches) > 1 else map)(align, batches))


def _chunks(documents: I64, tokens: list[U64], paper_length: int) -> Iterator[tuple[I64, Ragged]]:
    room_needed = np.array([len(each) for each in tokens]) + paper_length
    for start, stop in slices(bounds_of(room_needed), _CHUNK_TOKENS):
        yield documents[start:stop], Ragged.of_rows(tokens[start:stop])


def _found(aligner: Aligner, documents: I64, originals: Ragged) -> list[Found]:
    if not len(documents):
        return []
    alignments = aligner.align_each(originals)
    return [
        Found(int(documents[row]), len(originals[row]), int(originals[row].sum()), alignments[row])
        for row in np.flatnonzero(alignments.sizes).tolist()
    ]
