"""Which sentences of an original explain the terms of a paper's sentences, in whatever order.

A pair's score is a log-odds. Either the paper's sentence draws a share of its terms from that place of the original,
or it only has the same subject, and draws them as often as the two texts use them anywhere. So a term that the texts
keep using adds little, and each term that the place lacks counts against the pair.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simindex.match.subject import Subject
from simindex.native.hashing import clear_set, find_slot, new_set
from simindex.native.kernel import F64, I32, I64, U8, U64, Array, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import bounds_of, stable_order
from simindex.text.sentence_terms import (
    CHARACTER,
    CHARACTER_PAIR,
    CHARACTER_RUN,
    FACT,
    NO_TERM,
    SHORT_WORD,
    TERMS_OF_A_TOKEN,
    TINY_WORD,
    WORD,
    WORD_PAIR,
    SentenceTerms,
)


class _Kind(NamedTuple):
    kept: float  # the share of such terms that a rewording takes over
    weight: float
    background: float  # how common one is taken to be, besides its count in the two texts


_KINDS = {
    TINY_WORD: _Kind(0.25, 1.0, 1e-2),
    SHORT_WORD: _Kind(0.25, 1.0, 2e-3),
    WORD: _Kind(0.25, 1.0, 5e-4),
    FACT: _Kind(0.5, 0.8, 3e-4),
    WORD_PAIR: _Kind(0.16, 0.32, 1e-4),
    CHARACTER: _Kind(0.4, 0.9, 5.5e-4),
    CHARACTER_PAIR: _Kind(0.18, 1.75, 1e-3),
    CHARACTER_RUN: _Kind(0.28, -0.7, 3e-4),  # so that one long set term is not as many finds as it has pairs
}
_KEPT, _WEIGHT, _BACKGROUND = np.array([_KINDS.get(kind, (0, 0, 0)) for kind in range(len(_KINDS) + 1)]).T.copy()
_ODDS, _MISS = _KEPT / (1 - _KEPT), _WEIGHT.clip(0) * np.log1p(-_KEPT)
_FREQUENCY_PRIOR = 300  # tokens, so that no term looks common only because the text is short
_LENGTH_PRIOR = 5  # the same for a sentence
_COMMONEST = 0.012  # of a paper's tokens
_STILL_IN_MIND = 60.0  # words, within which a writer's next use of a term is no news
_MOST_SENTENCES = 128  # with one term, which keeps the work linear
_LIST = 0.75  # a sentence with more names and figures than this is a list
_SECOND_SENTENCE = 1.5  # what it costs to explain one sentence by two
_BEST = 3  # places for each sentence


class Pairs(NamedTuple):
    """Ranges of the paper's tokens, rising, each with a range of the original's."""

    starts: I64
    stops: I64
    source_starts: I64
    source_stops: I64
    scores: F64

    @classmethod
    def of_rows(cls, rows: Sequence[tuple[int, int, int, int]], score: float) -> "Pairs":
        starts, stops, source_starts, source_stops = np.array(rows, np.int64).reshape(-1, 4).T.copy()
        return cls(starts, stops, source_starts, source_stops, np.full(len(rows), score))

    def merged(self, other: "Pairs") -> "Pairs":
        both = Pairs._make(map(np.concatenate, zip(self, other, strict=True)))
        return both.take(np.argsort(both.starts, kind="stable"))

    def take(self, rows: Array) -> "Pairs":
        return Pairs._make(column[rows] for column in self)


class Pairer:
    """A paper, ready to be paired with any number of originals. A term's number is its slot in a hash table."""

    def __init__(self, paper: SentenceTerms, searched: SentenceTerms, subject: Subject) -> None:
        """`searched` is the same with fewer terms."""
        table, numbers = new_set(len(paper.terms)), np.empty(len(paper.terms), np.int32)
        self._table = table[: _enter_terms(paper.terms, paper.kinds, table, numbers)]
        slots, self._bounds = len(self._table), searched.bounds
        self._frequencies = np.bincount(numbers[numbers >= 0], minlength=slots) / (len(paper) + _FREQUENCY_PRIOR)
        entries = self._telling_entries(searched, numbers)
        telling = numbers[entries]
        self._kinds = np.zeros(slots, np.uint8)
        self._kinds[telling] = searched.kinds[entries]
        in_class = subject.frequencies(paper.terms[entries])
        self._frequencies[telling] = np.maximum(self._frequencies[telling], in_class)
        self._first_sentences = bounds_of(np.bincount(telling, minlength=slots))
        self._sentences = (np.cumsum(searched.opens) - 1)[entries // TERMS_OF_A_TOKEN]
        self._if_none_is_shared = np.zeros(len(self._bounds) - 1)
        np.add.at(self._if_none_is_shared, self._sentences, _MISS[self._kinds[telling]])

    def pairs(self, original: SentenceTerms) -> Pairs:
        """For each sentence, the few places that explain it best, if better than the subject does."""
        numbers = np.empty(len(original.terms), np.int32)
        counts, last_places = np.zeros((2, len(self._table)), np.int32)
        _find_terms(original.terms, original.kinds, self._table, self._first_sentences, numbers, counts)
        count = len(self._bounds) - 1
        scores, places = np.zeros(count * _BEST), np.zeros(2 * count * _BEST, np.int64)
        of_paper = self._first_sentences, self._sentences, self._if_none_is_shared, self._kinds, self._frequencies
        room = last_places, np.zeros(count), np.empty(count + 1, np.int64)
        _best_places(*of_paper, numbers, counts, original.bounds, *room, scores, places)
        found = np.flatnonzero(scores)
        starts, stops = self._bounds[found // _BEST], self._bounds[found // _BEST + 1]
        return Pairs(starts, stops, places[2 * found], places[2 * found + 1], scores[found])

    def _telling_entries(self, searched: SentenceTerms, numbers: I32) -> I64:
        """The places among the paper's terms of those that are evidence, in the order of their numbers."""
        lengths = np.diff(self._bounds)
        facts = np.add.reduceat(searched.kinds[::TERMS_OF_A_TOKEN] == FACT, self._bounds[:-1], dtype=np.int64)
        in_prose = np.repeat(facts <= _LIST * lengths, TERMS_OF_A_TOKEN * lengths)
        is_telling = in_prose & (searched.kinds != NO_TERM) & (self._frequencies[numbers] <= _COMMONEST)
        _drop_echoes(numbers, searched.offsets, np.full(len(self._table), -_STILL_IN_MIND), is_telling)
        entries = np.flatnonzero(is_telling)
        entries = entries[np.bincount(numbers[entries])[numbers[entries]] <= _MOST_SENTENCES]
        return entries[stable_order(numbers[entries], 32)]


@kernel
def _enter_terms(terms: U64, kinds: U8, table: Out[U64], numbers: Out[I32]) -> int:
    """Returns how many slots there are."""
    mask = clear_set(table, len(terms))
    for at in range(len(terms)):
        slot = find_slot(table, mask, terms[at])
        numbers[at] = signed(slot) if kinds[at] else -1
        table[slot] = terms[at] if kinds[at] else table[slot]
    return signed(mask) + 1


@kernel
def _drop_echoes(numbers: I32, offsets: F64, last_counted: Out[F64], is_telling: Out[Mask]) -> None:
    for at in range(len(numbers)):
        if is_telling[at]:
            offset = offsets[at // TERMS_OF_A_TOKEN]
            is_telling[at] = offset - last_counted[numbers[at]] >= _STILL_IN_MIND
            if is_telling[at]:
                last_counted[numbers[at]] = offset


@kernel
def _find_terms(terms: U64, kinds: U8, table: U64, first_sentences: I64, numbers: Out[I32], counts: Out[I32]) -> None:
    """Those that are no evidence in the paper get -1."""
    for at in range(len(terms)):
        numbers[at] = -1
        if kinds[at]:
            slot = signed(find_slot(table, np.uint64(len(table) - 1), terms[at]))
            if table[slot] and first_sentences[slot] < first_sentences[slot + 1]:
                numbers[at], counts[slot] = slot, counts[slot] + 1


@inlined
def _keep_if_better(score: float, start: int, stop: int, sentence: int, scores: F64, places: I64) -> None:
    worst = sentence * _BEST
    for entry in range(worst + 1, worst + _BEST):
        worst = entry if scores[entry] < scores[worst] else worst
    if score > scores[worst]:
        scores[worst], places[2 * worst], places[2 * worst + 1] = score, start, stop


@kernel
def _best_places(
    first_sentences: I64,
    sentences: I64,
    if_none_is_shared: F64,
    kinds: U8,
    frequencies: F64,
    numbers: I32,
    counts: I32,
    bounds: I64,
    last_places: Out[I32],
    gains: Out[F64],
    gaining: Out[I64],
    scores: Out[F64],
    places: Out[I64],
) -> None:
    """A place is one sentence of the original, or two in a row."""
    for place in range(2 * len(bounds) - 3):
        is_double, count = place & 1, 0
        start, stop = bounds[place >> 1], bounds[(place >> 1) + 1 + is_double]
        for term in numbers[TERMS_OF_A_TOKEN * start : TERMS_OF_A_TOKEN * stop]:
            if term < 0 or last_places[term] > place:
                continue
            last_places[term], kind = place + 1, kinds[term]
            chance = _BACKGROUND[kind] + max(frequencies[term], counts[term] / (bounds[-1] + _FREQUENCY_PRIOR))
            gain = _WEIGHT[kind] * math.log(1 + _ODDS[kind] / (chance * (stop - start + _LENGTH_PRIOR)))
            for sentence in sentences[first_sentences[term] : first_sentences[term + 1]]:
                at = np.uintp(sentence)
                gaining[np.uintp(count)] = sentence
                count = min(count + (gains[at] == 0), len(gains))
                gains[at] += gain
        for sentence in gaining[:count]:
            score = if_none_is_shared[sentence] + gains[sentence] - is_double * _SECOND_SENTENCE
            gains[sentence] = 0
            if score > 0:
                _keep_if_better(score, start, stop, sentence, scores, places)
