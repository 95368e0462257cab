"""From a paper's marks to its alignments with the documents that hold them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.lookup.postings import Postings
from simindex.match.alignment import Aligner, Alignment
from simindex.match.proposals import clustered_sources
from simindex.native.kernel import I64, U64, Array, Mask
from simindex.native.ragged import Ragged, distinct, number_array, run_starts, string_array
from simindex.sketch.marks import LONG_MARK, passage_marks
from simindex.store.collection import Collection
from simindex.store.segment_writer import postings_of
from simindex.text.tokens import tokenize, tokenize_in_chunks

ENOUGH_SOURCES = 200  # for one passage; further ones are not looked at
_SHORT_HITS = 200_000  # the rarest short marks are followed, up to this many hits
_BATCH = 64


@dataclass(frozen=True)
class Shelf:
    """Documents to search: postings after the number of their first document, and ways to read them."""

    postings: Sequence[tuple[int, Postings]]
    texts: Callable[[I64], Any]
    names: Callable[[I64], list[tuple[str, str | None]]]
    usable: Callable[[I64], Mask]

    @classmethod
    def of_index(cls, index: Collection) -> "Shelf":
        """Segments without stored marks get them in memory."""
        postings = [
            (int(base), segment.postings or postings_of(segment.text_batches(np.arange(segment.info.rows))))
            for base, segment in zip(index.bases, index.segments, strict=False)
        ]
        return cls(postings, index.texts, index.names, index.are_live)

    @classmethod
    def of_texts(cls, ids: Sequence[str], texts: Sequence[str]) -> "Shelf":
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
    alignment: Alignment


def shares_passages(index: Collection, text: str) -> bool | None:
    """Whether `check` would find anything; None if the index has no marks to tell by."""
    if not all(segment.info.marks for segment in index.segments):
        return None
    return next(find_alignments(Shelf.of_index(index), tokenize(string_array([text])).values), None) is not None


def find_alignments(shelf: Shelf, tokens: U64, enough: float = ENOUGH_SOURCES) -> Iterator[Found]:
    """Every document with a long mark of the paper is aligned, until that mark's passage has `enough` sources."""
    lookup, aligner = _Lookup(shelf, tokens), Aligner(tokens)
    sources_at, tried = np.zeros(len(tokens), np.int32), set[int]()

    def align(candidates: I64) -> Iterator[Found]:
        fresh = np.array(sorted(set(candidates.tolist()) - tried), np.int64)
        tried.update(fresh.tolist())
        for found in align_with(aligner, shelf.texts, fresh[shelf.usable(fresh)]):
            sources_at[found.alignment.matched] += 1
            yield found

    long = np.flatnonzero(lookup.long & (lookup.counts > 0))
    rare = lookup.counts[long] <= enough
    yield from align(lookup.hits(long[rare])[1])
    for mark in long[~rare][np.argsort(lookup.counts[long[~rare]], kind="stable")]:
        covered = sources_at[lookup.positions[mark] :][:LONG_MARK]
        holders = distinct(lookup.hits(np.array([mark]))[1]) if covered.min() < enough else np.empty(0, np.int64)
        for start in range(0, len(holders), _BATCH):
            if covered.min() < enough:
                yield from align(holders[start : start + _BATCH])

    short = np.flatnonzero(~lookup.long & (lookup.counts > 0) & (sources_at[lookup.positions] < enough))
    short = short[np.argsort(lookup.counts[short], kind="stable")]
    marks, documents, blocks = lookup.hits(short[np.cumsum(lookup.counts[short]) <= _SHORT_HITS])
    if len(new := np.flatnonzero(~np.isin(documents, list(tried)) & shelf.usable(documents))):
        rarities = np.log1p(sum(postings.blocks for _, postings in shelf.postings) / lookup.counts[marks[new]])
        most = 16 + len(tokens) // 256
        yield from align(clustered_sources(documents[new], blocks[new], lookup.positions[marks[new]], rarities, most))


def align_with(aligner: Aligner, texts: Callable[[I64], Any], documents: I64) -> Iterator[Found]:
    for start in range(0, len(documents), _BATCH):
        batch = documents[start : start + _BATCH]
        sources = (tokens[row] for tokens in tokenize_in_chunks(texts(batch)) for row in range(len(tokens)))
        for document, source in zip(batch.tolist(), sources, strict=True):
            if alignment := aligner.align(source):
                yield Found(document, len(source), alignment)


class _Lookup:
    """A paper's distinct marks, each at its first place, and how many blocks of the shelf hold each."""

    def __init__(self, shelf: Shelf, tokens: U64) -> None:
        marks = passage_marks(Ragged.of_rows([tokens]))
        order = np.argsort(marks.hashes, kind="stable")
        order = order[run_starts(marks.hashes[order])]
        self.positions, self.long = marks.positions[order].astype(np.int64), marks.long[order]
        self.counts, hashes = np.zeros(len(order), np.int64), marks.hashes[order]
        self._runs = []
        for base, postings in shelf.postings:
            starts, counts = postings.find(hashes)
            self.counts += counts
            if len(held := np.flatnonzero(counts)):
                self._runs.append((base, postings, held, starts[held], counts[held]))

    def hits(self, marks: I64) -> tuple[Array, ...]:
        """The mark, document and block of each hit. Blocks rise with the documents."""
        wanted = np.zeros(len(self.counts), np.bool_)
        wanted[marks] = True
        parts, first_block = [(np.empty(0, np.int64),) * 3], 0
        for base, postings, held, starts, counts in self._runs:
            if len(own := np.flatnonzero(wanted[held])):
                documents, blocks = postings.holders(starts[own], counts[own])
                parts.append((np.repeat(held[own], counts[own]), documents + base, blocks + first_block))
            first_block += postings.blocks
        return tuple(map(np.concatenate, zip(*parts, strict=True)))
