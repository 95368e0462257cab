"""The reworded sentences among what a paper did not copy, joined with the copied stretches beside them."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simindex.jobs.check.aligning import Spread
from simindex.jobs.check.body import Body
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.passages import CopiedStretch, Part, RewordedSentence
from simindex.match.chains import CERTAIN, Chain, Original, credit_chains
from simindex.match.sentence_pairs import Pairer, Pairs
from simindex.match.subject import Subject
from simindex.native.kernel import Mask
from simindex.native.ragged import run_bounds
from simindex.text.citations import is_a_note, titles
from simindex.text.sentence_terms import SentenceTerms

_FEWEST_TOKENS = 4  # in a row


class Credited(NamedTuple):
    """A source, and the parts of each of its passages."""

    candidate: Candidate
    passages: list[list[Part]]

    @classmethod
    def with_copies(cls, candidate: Candidate, stretches: Sequence[CopiedStretch]) -> "Credited":
        return cls(candidate, [[each] for each in stretches])


class _Paired(NamedTuple):
    """A source that is ready to be chained. Its copied `stretches` go by their first token in the paper."""

    original: Original
    terms: SentenceTerms
    stretches: dict[int, CopiedStretch]


class Rewording:
    def __init__(
        self, body: Body, proposed: Sequence[Candidate], subject: Subject, corpus: int = 0, spread: Spread = map
    ) -> None:
        """Besides those that were copied from, the documents are tried that were `proposed` from `corpus` tokens."""
        self._subject = subject
        self._is_a_note = functools.cache(is_a_note)  # a sentence is paired with several places of every source
        self._body, self._proposed, self._corpus, self._spread = body, proposed, corpus, spread

    def beside(self, copies: Sequence[tuple[Candidate, list[CopiedStretch]]], left_out: set[str]) -> list[Credited]:
        """Those sources in their order, then the ones that are only reworded. `left_out` are ids."""
        searched = self._searched([stretch for _, stretches in copies for stretch in stretches])
        if not searched.any():
            return [Credited.with_copies(*each) for each in copies]
        known = left_out | {candidate.id for candidate, _ in copies}
        proposed = sorted((each for each in self._proposed if each.id not in known), key=lambda each: each.id)
        sources = [*copies, *((each, []) for each in proposed)]
        return self._credited(sources, searched) if sources else []

    @functools.cached_property
    def _terms(self) -> SentenceTerms:
        return SentenceTerms.of(self._body.paper.text)

    def _searched(self, stretches: Sequence[CopiedStretch]) -> Mask:
        """Thanks are worded alike by everyone."""
        searched = self._body.counts & ~self._body.formulaic
        for stretch in stretches:
            searched[stretch.matched[0] : stretch.matched[-1] + 1] = False
        lengths = np.diff(run_bounds(searched))
        searched &= np.repeat(lengths >= _FEWEST_TOKENS, lengths)
        return searched

    def _credited(self, sources: Sequence[tuple[Candidate, list[CopiedStretch]]], searched: Mask) -> list[Credited]:
        pair = functools.partial(self._paired, self._pairer(searched))
        paired = list(self._spread(pair, *zip(*sources, strict=True)))
        chains = credit_chains(self._terms.offsets, [each.original for each in paired])
        credited = [Credited(candidate, []) for candidate, _ in sources]
        for chain in sorted(chains, key=lambda each: each.links.starts[0]):
            credited[chain.original].passages.append(self._parts(chain, paired[chain.original]))
        return [each for each in credited if each.passages]

    def _pairer(self, searched: Mask) -> Pairer:
        """Titles are alike in all texts that name the same works."""
        in_titles = self._body.tokens_in(titles(self._body.paper.text))
        return Pairer(self._terms, self._terms.only(searched).without(in_titles), self._subject)

    def _paired(self, pairer: Pairer, candidate: Candidate, stretches: list[CopiedStretch]) -> _Paired:
        terms = SentenceTerms.of(candidate.text())
        pairs = pairer.pairs(terms if candidate.template is None else terms.only(~candidate.template))
        links = self._without_notes(pairs).merged(Pairs.of_rows([each.ranges for each in stretches], CERTAIN))
        original = Original(links, terms.offsets, 0 if stretches else self._corpus)
        return _Paired(original, terms, {each.ranges[0]: each for each in stretches})

    def _without_notes(self, pairs: Pairs) -> Pairs:
        """References and editors' notes follow a formula."""
        paper = self._body.paper
        spans = zip(paper.starts[pairs.starts].tolist(), paper.ends[pairs.stops - 1].tolist(), strict=True)
        return pairs.take(np.array([not self._is_a_note(paper.text[start:end]) for start, end in spans], np.bool_))

    def _parts(self, chain: Chain, source: _Paired) -> list[Part]:
        links = zip(*(column.tolist() for column in chain.links), strict=True)
        return [
            source.stretches[start]
            if score == CERTAIN
            else RewordedSentence((start, stop), (first, last), self._terms, source.terms)
            for start, stop, first, last, score in links
        ]
