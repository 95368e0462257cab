"""From a paper's marks to its alignments with the documents that hold them."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.lookup.postings import Postings
from simindex.match.alignment import Aligner, Alignment
from simindex.match.proposals import clustered_originals
from simindex.native.kernel import I64, U64, Array, Mask
from simindex.native.ragged import Ragged, distinct, number_array, run_starts, string_array
from simindex.sketch.marks import GUARANTEED_RUN, LONG_MARK, passage_marks
from simindex.store.collection import Collection
from simindex.store.segment_writer import postings_of
from simindex.text.tokens import tokenize, tokenize_in_chunks

_MANY_ORIGINALS, _ENOUGH = 200, 6
_SHORT_HITS = 100_000  # the rarest short marks are followed, up to this many hits
_BEST_COVERING = 8
_RARE = 6  # holders
_BATCH = 16

Spread = Callable[..., Iterable[Any]]  # `map`, or that of some threads


@dataclass(frozen=True)
class Searchable:
    """Documents to search: postings after the number of their first document, and ways to read them."""

    postings: Sequence[tuple[int, Postings]]
    texts: Callable[[I64], Any]
    names: Callable[[I64], list[tuple[str, str | None]]]
    usable: Callable[[I64], Mask]

    @classmethod
    def of_index(cls, index: Collection) -> "Searchable":
        """Segments without stored marks get them in memory."""
        postings = [
            (int(base), segment.postings or postings_of(segment.text_batches(np.arange(segment.info.rows))))
            for base, segment in zip(index.bases, index.segments, strict=False)
        ]
        return cls(postings, index.texts, index.names, index.are_live)

    @classmethod
    def of_texts(cls, ids: Sequence[str], texts: Sequence[str]) -> "Searchable":
        array = string_array(texts)
        return cls(
            [(0, postings_of([array]))],
            lambda documents: array.take(number_array(documents)),
            lambda documents: [(ids[each], None) for each in documents],
            lambda documents: np.ones(len(documents), np.bool_),
        )


@dataclass(frozen=True)
class Found:
    document: int
    tokens: int
    digest: int  # the same for equal texts
    alignment: Alignment


def shares_passages(index: Collection, text: str) -> bool | None:
    """Whether `check` would find anything; None if the index has no marks to tell by."""
    if not all(segment.info.marks for segment in index.segments):
        return None
    return next(iter(Search(Searchable.of_index(index), tokenize(string_array([text])).values)), None) is not None


def align_with(
    aligner: Aligner,
    texts: Callable[[I64], Any],
    documents: I64,
    worth_it: Callable[[U64], bool] = lambda _: True,
    spread: Spread = map,
) -> Iterator[Found]:
    def align(batch: I64) -> list[Found]:
        originals = (tokens[row] for tokens in tokenize_in_chunks(texts(batch)) for row in range(len(tokens)))
        return [
            Found(document, len(original), int(original.sum()), alignment)
            for document, original in zip(batch.tolist(), originals, strict=True)
            if worth_it(original) and (alignment := aligner.align(original))
        ]

    batches = [documents[start : start + _BATCH] for start in range(0, len(documents), _BATCH)]
    return itertools.chain.from_iterable((spread if len(batches) > 1 else map)(align, batches))


class Search:
    """Iterate over it for the documents that share passages with a paper.

    Once `_MANY_ORIGINALS` are found, a stretch that `_ENOUGH` of them share is not searched further, unless
    the search is `exhaustive`. That shortens lists of alternatives, and `cut_short` says so.
    """

    def __init__(self, searchable: Searchable, tokens: U64, exhaustive: bool = False, spread: Spread = map) -> None:
        self._searchable, self._tokens, self._exhaustive = searchable, tokens, exhaustive
        self._marks, self._aligner = _Lookup(searchable, tokens, spread), Aligner(tokens)
        self._spread = spread
        self._originals_at, self._found = np.zeros(len(tokens), np.int32), 0
        self._tried: set[int] = set()
        self.cut_short = False

    def __iter__(self) -> Iterator[Found]:
        marks = self._marks
        yield from self._align(marks.hits(np.flatnonzero(marks.long & (marks.counts <= _RARE)))[1])
        yield from self._by_short_marks()
        yield from self._by_common_long_marks()
        if self.cut_short:
            yield from self._by_most_long_marks()

    def _by_short_marks(self) -> Iterator[Found]:
        marks = self._marks
        short = np.flatnonzero(~marks.long & (marks.counts > 0))
        short = short[np.argsort(marks.counts[short], kind="stable")]
        hit, documents, blocks = marks.hits(short[np.cumsum(marks.counts[short]) <= _SHORT_HITS])
        if len(new := np.flatnonzero(np.isin(documents, self._untried(documents)))):
            rarities = np.log1p(sum(each.blocks for _, each in self._searchable.postings) / marks.counts[hit[new]])
            most = len(new) if self._exhaustive else 16 + len(self._tokens) // 256
            yield from self._align(
                clustered_originals(documents[new], blocks[new], marks.positions[hit[new]], rarities, most)
            )

    def _by_common_long_marks(self) -> Iterator[Found]:
        """Most holders of a set phrase share no more than that, so each must first show a whole run."""
        marks = self._marks
        common = np.flatnonzero(marks.long & (marks.counts > _RARE))
        for mark in common[np.argsort(marks.counts[common], kind="stable")].tolist():
            place = marks.positions[mark : mark + 1]
            if self._is_open(place, LONG_MARK):
                holders, start = self._untried(marks.hits(np.array([mark]))[1]), 0
                while start < len(holders) and self._is_open(place, LONG_MARK):
                    yield from self._align(holders[start : 2 * start + _ENOUGH], self._has_an_open_run)
                    start = 2 * start + _ENOUGH

    def _by_most_long_marks(self) -> Iterator[Found]:
        """A document may hold more of the paper than any other, though many hold each of its stretches."""
        hit, documents, _ = self._marks.hits(np.flatnonzero(self._marks.long))
        held = np.bincount(documents[run_starts(hit) | run_starts(documents)])
        holders = np.flatnonzero(held)
        holders = holders[self._searchable.usable(holders)]
        yield from self._align(holders[np.argsort(-held[holders], kind="stable")[:_BEST_COVERING]])

    def _has_an_open_run(self, original: U64) -> bool:
        return len(places := self._aligner.shared_runs(original)) > 0 and self._is_open(places, GUARANTEED_RUN)

    def _is_open(self, places: Array, length: int) -> bool:
        """Whether more originals are wanted for any of the stretches that start at these places."""
        if self._exhaustive or self._found < _MANY_ORIGINALS:
            return True
        wanted = bool(self._originals_at.take(places[:, None] + np.arange(length), mode="clip").min() < _ENOUGH)
        self.cut_short |= not wanted
        return wanted

    def _untried(self, documents: I64) -> I64:
        fresh = np.array([each for each in distinct(documents).tolist() if each not in self._tried], np.int64)
        return fresh[self._searchable.usable(fresh)] if len(fresh) else fresh

    def _align(self, documents: I64, worth_it: Callable[[U64], bool] = lambda _: True) -> Iterator[Found]:
        self._tried.update((documents := self._untried(documents)).tolist())
        # All are aligned before any is counted, so that the answer does not depend on the threads.
        for found in list(align_with(self._aligner, self._searchable.texts, documents, worth_it, self._spread)):
            self._originals_at[found.alignment.matched] += 1
            self._found += 1
            yield found


class _Lookup:
    """A paper's distinct marks, each at its first place, and how many searched blocks hold each."""

    def __init__(self, searchable: Searchable, tokens: U64, spread: Spread) -> None:
        marks = passage_marks(Ragged.of_rows([tokens]))
        order = np.argsort(marks.hashes, kind="stable")
        order = order[run_starts(marks.hashes[order])]
        self.positions, self.long = marks.positions[order].astype(np.int64), marks.long[order]
        self.counts, hashes = np.zeros(len(order), np.int64), marks.hashes[order]
        self._runs = []
        found = spread(lambda each: each[1].find(hashes), searchable.postings)
        for (base, postings), (starts, counts) in zip(searchable.postings, found, strict=True):
            self.counts += counts
            if len(held := np.flatnonzero(counts)):
                self._runs.append((base, postings, held, starts[held], counts[held]))

    def hits(self, marks: I64) -> tuple[Array, ...]:
        """The mark, document and block of each hit. Blocks rise with the documents."""
        parts, first_block = [(np.empty(0, np.int64),) * 3], 0
        for base, postings, held, starts, counts in self._runs:
            places = held.searchsorted(marks) % len(held)
            if len(places := places[held[places] == marks]):
                documents, blocks = postings.holders(starts[places], counts[places])
                parts.append((np.repeat(held[places], counts[places]), documents + base, blocks + first_block))
            first_block += postings.blocks
        return tuple(map(np.concatenate, zip(*parts, strict=True)))
