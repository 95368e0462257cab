"""From a paper's marks to its alignments with the documents that hold them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from simindex.jobs.check.aligning import Found, PaperAligner, Screen, Spread, TokensOf
from simindex.jobs.check.batch_postings import batch_postings
from simindex.jobs.check.document_cache import DocumentCache
from simindex.jobs.runner import Runner
from simindex.lookup.postings import Postings
from simindex.match.proposals import clustered_originals
from simindex.native.kernel import I64, U64, Array, Mask
from simindex.native.ragged import Ragged, bounds_of, distinct, run_starts, string_array
from simindex.sketch.marks import GUARANTEED_RUN, LONG_MARK, passage_marks
from simindex.store.collection import Collection
from simindex.store.marking import postings_of
from simindex.text.tokens import tokenize

_MANY_ORIGINALS, _ENOUGH = 200, 6
_SHORT_HITS = 100_000  # the rarest short marks are followed, up to this many hits
_BEST_COVERING = 8
_FEW_DOCUMENTS = 2000
_RARE = 6  # holders


@dataclass(frozen=True)
class Searchable:
    """Documents to search: postings after the number of their first document, and ways to read them."""

    postings: Sequence[tuple[int, Postings]]
    text: Callable[[int], str]
    tokens: TokensOf
    names: Callable[[I64], list[tuple[str, str | None]]]
    usable: Callable[[I64], Mask]
    is_batch: bool = False

    @property
    def blocks(self) -> int:
        return sum(each.blocks for _, each in self.postings)

    @classmethod
    def of_index(cls, index: Collection) -> "Searchable":
        """Segments without stored marks get them in memory."""
        postings = [
            (int(base), segment.postings or postings_of(segment.text_batches(np.arange(segment.info.rows))))
            for base, segment in zip(index.bases, index.segments, strict=False)
        ]
        cache = DocumentCache(index.texts)
        return cls(postings, cache.text, cache.tokens, index.names, index.are_live)

    @classmethod
    def of_batch(cls, ids: Sequence[str], texts: Sequence[str], tokens: Ragged, runner: Runner) -> "Searchable":
        """`tokens` may be fewer than the texts have."""
        return cls(
            [(0, batch_postings(tokens, runner))],
            texts.__getitem__,
            lambda documents: [tokens[each] for each in documents.tolist()],
            lambda documents: [(ids[each], None) for each in documents.tolist()],
            lambda documents: np.ones(len(documents), np.bool_),
            is_batch=True,
        )


def shares_passages(index: Collection, text: str) -> bool | None:
    """Whether `check` would find anything; None if the index has no marks to tell by."""
    if not all(segment.info.marks for segment in index.segments):
        return None
    aligner = PaperAligner(tokenize(string_array([text])).values)
    return next(iter(Search(Searchable.of_index(index), aligner)), None) is not None


class Search:
    """Iterate over it for the documents that share passages with a paper.

    Once `_MANY_ORIGINALS` are found, a stretch that `_ENOUGH` of them share is not searched further. That shortens
    lists of alternatives, and `cut_short` says so.
    """

    def __init__(self, searchable: Searchable, aligner: PaperAligner, spread: Spread = map) -> None:
        self._searchable, self._aligner, self._run = searchable, aligner, aligner.run
        self._marks = _Lookup(searchable, aligner.tokens, spread)
        self._originals_at, self._found = np.zeros(len(aligner.tokens), np.int64), 0
        self._tried = np.empty(0, np.int64)
        self.cut_short = False

    def __iter__(self) -> Iterator[Found]:
        marks = self._marks
        yield from self._align(marks.hits(np.flatnonzero(marks.long & (marks.counts <= _RARE)))[1])
        yield from self._by_short_marks()
        yield from self._by_common_long_marks()
        if self._run < GUARANTEED_RUN:
            yield from self._by_short_runs()
        if self.cut_short:
            yield from self._by_most_long_marks()

    def _by_short_marks(self) -> Iterator[Found]:
        marks, followed = self._marks, self._marks.rarest_short()
        followed = followed[np.argsort(marks.positions[followed])]  # their hits are sorted by place later
        hit, documents, blocks = marks.hits(followed)
        if len(new := np.flatnonzero(np.isin(documents, self._untried(documents)))):
            hit, rarities = hit[new], np.log1p(self._searchable.blocks / marks.counts.clip(1))
            most = 16 + len(self._aligner.tokens) // 256
            yield from self._align(
                clustered_originals(documents[new], blocks[new], marks.positions[hit], rarities[hit], most)
            )

    def _by_common_long_marks(self) -> Iterator[Found]:
        """Most holders of a set phrase share no more than that, so each must first show a whole run."""
        marks = self._marks
        common = np.flatnonzero(marks.long & (marks.counts > _RARE))
        for mark in common[np.argsort(marks.counts[common], kind="stable")].tolist():
            place = marks.positions[mark : mark + 1]
            if self._is_open(place):
                holders, start = self._untried(marks.hits(np.array([mark]))[1]), 0
                while start < len(holders) and self._is_open(place):
                    yield from self._align(holders[start : 2 * start + _ENOUGH], self._have_an_open_run)
                    start = 2 * start + _ENOUGH

    def _by_short_runs(self) -> Iterator[Found]:
        """Such a run need not hold a mark. So a few documents are all tried, and of many those with a short one."""
        count = sum(len(postings.first_blocks) - 1 for _, postings in self._searchable.postings)
        documents = (
            np.arange(count)
            if count <= _FEW_DOCUMENTS
            else self._marks.hits(self._marks.rarest_short(_FEW_DOCUMENTS))[1]
        )
        yield from self._align(documents, self._have_an_open_run)

    def _by_most_long_marks(self) -> Iterator[Found]:
        """A document may hold more of the paper than any other, though many hold each of its stretches."""
        hit, documents, _ = self._marks.hits(np.flatnonzero(self._marks.long))
        held = np.bincount(documents[run_starts(hit) | run_starts(documents)])
        holders = np.flatnonzero(held)
        holders = holders[self._searchable.usable(holders)]
        yield from self._align(holders[np.argsort(-held[holders], kind="stable")[:_BEST_COVERING]])

    def _have_an_open_run(self, originals: Ragged) -> Mask:
        """Which of them share a run for which more originals are wanted."""
        runs = self._aligner.shared_runs(originals)
        sharing = runs.lengths > 0
        if not self._has_many:
            return sharing
        places = distinct(runs.values)
        is_open = self._lack_originals(places, self._run)[places.searchsorted(runs.values)]
        wanted: Mask = np.diff(bounds_of(is_open)[runs.bounds]) > 0
        if (sharing & ~wanted).any():
            self.cut_short = True
        return wanted

    def _is_open(self, place: I64) -> bool:
        """Whether more originals are wanted for the long mark at this place."""
        wanted = not self._has_many or bool(self._lack_originals(place, LONG_MARK)[0])
        self.cut_short |= not wanted
        return wanted

    @property
    def _has_many(self) -> bool:
        return self._found >= _MANY_ORIGINALS

    def _lack_originals(self, places: Array, length: int) -> Mask:
        """For each stretch that starts at one of these places."""
        lacking: Mask = self._originals_at.take(places[:, None] + np.arange(length), mode="clip").min(axis=1) < _ENOUGH
        return lacking

    def _untried(self, documents: I64) -> I64:
        documents = distinct(documents)
        fresh: I64 = documents[self._tried.searchsorted(documents) == self._tried.searchsorted(documents, "right")]
        return fresh[self._searchable.usable(fresh)] if len(fresh) else fresh

    def _align(self, documents: I64, worth_it: Screen | None = None) -> list[Found]:
        documents = self._untried(documents)
        self._tried = np.sort(np.append(self._tried, documents))
        # All are aligned before any is counted, so that the answer does not depend on the threads.
        found = self._aligner.sharing(self._searchable.tokens, documents, worth_it)
        if found:
            np.add.at(self._originals_at, np.concatenate([each.alignment.matched for each in found]), 1)
        self._found += len(found)
        return found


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

    def rarest_short(self, most_hits: int = _SHORT_HITS) -> I64:
        short = np.flatnonzero(~self.long & (self.counts > 0))
        short = short[np.argsort(self.counts[short], kind="stable")]
        rarest: I64 = short[np.cumsum(self.counts[short]) <= most_hits]
        return rarest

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
