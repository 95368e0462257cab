"""Aligning a paper with many documents, a batch at a time."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.match.alignment import NOTHING_ALIGNED, Aligner, Alignment
from simindex.native.kernel import I64, U64, Mask
from simindex.native.ragged import Ragged, bounds_of, slices
from simindex.sketch.marks import GUARANTEED_RUN

_SMALLEST_BATCH, _LARGEST_BATCH = 16, 128  # documents that are read together
_CHUNK_TOKENS = 1 << 16  # a chunk's arrays stay in the cache

Spread = Callable[..., Iterable[Any]]  # `map`, or that of some threads
TokensOf = Callable[[I64], list[U64]]  # reads documents of the index, or of the batch
Screen = Callable[[Ragged], Mask]  # which originals are worth aligning


@dataclass(frozen=True)
class Found:
    document: int
    digest: int  # the same for equal texts
    alignment: Alignment


class PaperAligner:
    """It remembers what it found, since a paper's wording and its terms often propose the same document."""

    def __init__(self, tokens: U64, run: int = GUARANTEED_RUN, spread: Spread = map) -> None:
        self.tokens, self.run, self._spread = tokens, run, spread
        self._aligner = Aligner(tokens, run)
        self._known: defaultdict[TokensOf, dict[int, Found | None]] = defaultdict(dict)

    def shared_runs(self, originals: Ragged) -> Ragged:
        return self._aligner.shared_runs(originals)

    def sharing(self, tokens_of: TokensOf, documents: I64, worth_it: Screen | None = None) -> list[Found]:
        """Those that have a passage."""
        size = min(max(_SMALLEST_BATCH, len(documents) // 4), _LARGEST_BATCH)
        batches = [documents[start : start + size] for start in range(0, len(documents), size)]
        spread = self._spread if len(batches) > 1 else map
        align = functools.partial(self._align_batch, tokens_of, worth_it)
        found = [each for batch in spread(align, batches) for each in batch]
        if worth_it is None:  # else some were not aligned
            self._known[tokens_of] |= dict.fromkeys(documents.tolist())
        self._known[tokens_of] |= {each.document: each for each in found}
        return found

    def each(self, tokens_of: TokensOf, documents: I64) -> list[Found]:
        """Also those that have none."""
        known, wanted = self._known[tokens_of], documents.tolist()
        self.sharing(tokens_of, np.array([each for each in wanted if each not in known], np.int64))
        return [known[each] or Found(each, 0, NOTHING_ALIGNED) for each in wanted]

    def _align_batch(self, tokens_of: TokensOf, worth_it: Screen | None, batch: I64) -> list[Found]:
        found: list[Found] = []
        for documents, originals in _chunks(batch, tokens_of(batch), len(self._aligner)):
            if worth_it and not (chosen := worth_it(originals)).all():
                documents, originals = documents[chosen], originals.take(np.flatnonzero(chosen))
            found += _found(self._aligner, documents, originals)
        return found


def _chunks(documents: I64, tokens: list[U64], paper_length: int) -> Iterator[tuple[I64, Ragged]]:
    room_needed = np.array([len(each) for each in tokens]) + paper_length
    for start, stop in slices(bounds_of(room_needed), _CHUNK_TOKENS):
        yield documents[start:stop], Ragged.of_rows(tokens[start:stop])


def _found(aligner: Aligner, documents: I64, originals: Ragged) -> list[Found]:
    if not len(documents):
        return []
    alignments = aligner.align_each(originals)
    return [
        Found(int(documents[row]), int(originals[row].sum()), alignments[row])
        for row in np.flatnonzero(alignments.sizes).tolist()
    ]
