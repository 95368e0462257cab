"""The documents that a paper may have reworded: those that hold many rare terms of one window of it in one place."""

import math

import numpy as np

from simindex.jobs.check.aligning import Spread
from simindex.jobs.check.search import Searchable
from simindex.lookup.postings import Postings
from simindex.lookup.windows import Hits, best_holders
from simindex.native.kernel import F64, I64, U64
from simindex.native.ragged import Ragged, bounds_of, distinct, first_of_each
from simindex.sketch.term_marks import term_marks
from simindex.text.tokens import sizes_in_words

_STEP = 25  # words; a window is two steps
_MOST_HITS = 4000  # a window's rarest terms are followed, up to this many
_BLOCKS_PRIOR = 100  # so that a term can be rare in a small index
_DOUBTFUL, _CLEAR = 1.5, 3.0  # times the best score that any window would reach if terms were independent
_LEAST_SHARE = 0.2  # of a window's terms, by weight
_FOR_A_WINDOW = 2  # documents


def by_rare_terms(searchable: Searchable, tokens: U64, spread: Spread = map) -> I64:
    hashes, positions = term_marks(Ragged.of_rows([tokens]), to_store=False)
    if not len(hashes) or not searchable.postings:
        return np.empty(0, np.int64)
    terms, numbers = np.unique(hashes, return_inverse=True)
    found = list(spread(lambda each: each[1].find(terms), searchable.postings))
    counts, blocks = np.sum([each[1] for each in found], axis=0), searchable.blocks
    weights = np.log((blocks + _BLOCKS_PRIOR) / counts.clip(1))
    windows = _windows((np.cumsum(sizes_in_words(tokens))[positions] // _STEP).astype(np.int64), numbers, counts)
    totals = np.diff(np.append(0, np.cumsum(weights[windows.values]))[windows.bounds])
    by_chance = math.log(1 + blocks * len(windows))
    least = np.maximum(_LEAST_SHARE * totals, _DOUBTFUL * by_chance)

    def search(segment: tuple[int, Postings], entries: tuple[I64, I64]) -> Hits:
        hits = best_holders(segment[1], *entries, windows, weights, least)
        return hits._replace(documents=hits.documents + segment[0])

    hits = Hits(*map(np.concatenate, zip(*spread(search, searchable.postings, found), strict=True)))
    usable = searchable.usable(hits.documents)
    documents, scores = _ranked(Hits._make(column[usable] for column in hits))
    doubtful = max(3, blocks.bit_length() - 9)  # the larger the index, the more come before the true one by chance
    return documents[: int((scores >= _CLEAR * by_chance).sum()) + doubtful]


def _windows(steps: I64, numbers: I64, counts: I64) -> Ragged:
    """The numbers of each window's rarest terms, of those that any block has."""
    rarest_first = np.argsort(counts, kind="stable")
    ranks, last = np.argsort(rarest_first)[numbers], max(0, int(steps[-1]) - 1)
    both = distinct(np.concatenate([(steps - back).clip(0, last) << 32 | ranks for back in (0, 1)]))
    windows, terms = both >> 32, rarest_first[both & 0xFFFFFFFF]
    hits = bounds_of(counts[terms])
    is_followed = (counts[terms] > 0) & (hits[1:] - hits[windows.searchsorted(windows)] <= _MOST_HITS)
    return Ragged(terms[is_followed], bounds_of(np.bincount(windows[is_followed], minlength=last + 1)))


def _ranked(hits: Hits) -> tuple[I64, F64]:
    """The documents that are among the best of some window, by their best score."""
    windows, documents, scores = hits
    order = np.lexsort((documents, -scores, windows))
    order = order[first_of_each(windows[order] << 32 | documents[order])]
    order = order[np.arange(len(order)) - windows[order].searchsorted(windows[order]) < _FOR_A_WINDOW]
    order = order[np.argsort(-scores[order], kind="stable")]
    order = order[first_of_each(documents[order])]
    return documents[order], scores[order]
