"""How often a class uses each term. What many of its authors write is their common subject."""

from collections.abc import Iterable

import numpy as np

from simindex.native.kernel import F64, U64
from simindex.native.ragged import distinct
from simindex.text.sentence_terms import NO_TERM, SentenceTerms


class Subject:
    def __init__(self, papers: Iterable[SentenceTerms] = ()) -> None:
        """Take one paper of each author."""
        used, self._tokens = [np.zeros(1, np.uint64)], 1
        for paper in papers:
            used.append(distinct(paper.terms[paper.kinds != NO_TERM]))
            self._tokens += len(paper)
        self._terms, self._authors = np.unique(np.concatenate(used), return_counts=True)

    def frequencies(self, terms: U64) -> F64:
        """Among the other authors than the two whose papers are compared."""
        places = self._terms.searchsorted(terms) % len(self._terms)
        others: F64 = (self._terms[places] == terms) * (self._authors[places] - 2).clip(0) / self._tokens
        return others
