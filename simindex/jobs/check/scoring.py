"""From a paper's alignments to its result: shares, and credited sources."""

import functools
from collections.abc import Sequence

import numpy as np

from simindex.jobs.check.body import Body
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.passages import passages_of
from simindex.match.attribution import Credit, credit_originals
from simindex.match.jaccard import resemblance
from simindex.messages import Note
from simindex.native.kernel import Array, Mask
from simindex.native.ragged import Ragged
from simindex.results import CheckResult, Remainder, Searched, Source
from simindex.text.citations import quotations
from simindex.text.disguises import count_invisible, count_look_alikes
from simindex.text.shingles import shingles_of
from simindex.text.tokens import place_tokens

_WHOLE_PAPER = 0.8  # a source with this overlap may be the paper's own draft
_BOILERPLATE_SOURCES = 5
_BOILERPLATE_OVERLAP = 0.5  # sources that share more than this are copies, however many they are


class Scorer:
    """Only the tokens of the body stand on either side of a share. The candidates have no others."""

    def __init__(self, body: Body, candidates: Sequence[Candidate], shingle: int) -> None:
        self._body, self._paper, self._counted, self._shingle = body, body.paper, body.counts, shingle
        self._total = max(1, int(self._counted.sum()))
        self._candidates = sorted(candidates, key=lambda each: each.id)
        self._overlaps = [len(each.alignment.matched) / self._total for each in self._candidates]
        self._boilerplate = self._held_by_many()

    def result(self, id: str, author: str, searched: Searched, notes: Sequence[Note]) -> CheckResult:
        paper, candidates = self._paper, self._candidates
        copied = np.zeros(len(paper.tokens), np.bool_)
        for credit in (credits := self._credits(candidates)):
            copied[candidates[credit.original].alignment.matched[credit.credited]] = True
        quoted = tuple(quotations(paper.text)) if candidates else ()
        return CheckResult(
            query=id,
            copied=self._share(copied),
            largest_source=max(self._overlaps, default=0.0),
            without_quotations=self._share(copied & ~self._body.tokens_in(quoted)),
            boilerplate=self._share(self._boilerplate & copied),
            author=author,
            template=float(self._body.left_out_as("template").mean()),
            raw=self._share(copied),
            tokens=int(self._counted.sum()),
            sources=self._sources(candidates, credits),
            remainder=self._remainder(),
            left_out=self._body.spans(),
            invisible_characters=count_invisible(paper.text),
            look_alikes=count_look_alikes(paper.text),
            searched=searched,
            notes=tuple(notes),
            text=paper.text,
            quotations=quoted,
        )

    def _remainder(self) -> Remainder | None:
        pairs = zip(self._candidates, self._overlaps, strict=True)
        if not (whole := {each.id for each, overlap in pairs if overlap >= _WHOLE_PAPER}):
            return None
        rest = [each for each in self._candidates if each.id not in whole]
        others = self._sources(rest, self._credits(rest))
        return Remainder(tuple(sorted(whole)), float(sum(each.copied for each in others)), others)

    def _held_by_many(self) -> Mask:
        """By documents of the index. What papers of the batch share is a ring."""
        pairs = zip(self._candidates, self._overlaps, strict=True)
        partial = [each for each, overlap in pairs if overlap < _BOILERPLATE_OVERLAP and each.paper is None]
        return holders_of_tokens(partial, len(self._counted)) >= _BOILERPLATE_SOURCES

    def _credits(self, candidates: Sequence[Candidate]) -> list[Credit]:
        return (
            credit_originals([each.alignment for each in candidates], self._counted, self._boilerplate)
            if candidates
            else []
        )

    def _share(self, tokens: Array) -> float:
        return int(self._counted[tokens].sum()) / self._total

    @functools.cached_property
    def _shingles(self) -> Ragged:
        return shingles_of(self._paper.tokens, self._shingle)

    def _sources(self, candidates: Sequence[Candidate], credits: Sequence[Credit]) -> tuple[Source, ...]:
        sources = []
        for credit in credits:
            candidate = candidates[credit.original]
            original, matched = place_tokens(candidate.text()), candidate.alignment.matched
            sources.append(
                Source(
                    id=candidate.id,
                    copied=self._share(matched[credit.credited]),
                    overlap=self._share(matched),
                    shared_shingles=resemblance(shingles_of(original.tokens, self._shingle), self._shingles)[0],
                    passages=passages_of(
                        self._paper, original, candidate.alignment, credit.credited, self._boilerplate
                    ),
                    alternatives=tuple(candidates[each].id for each in credit.alternatives),
                    url=candidate.url,
                )
            )
        return tuple(sources)


def holders_of_tokens(candidates: Sequence[Candidate], tokens: int) -> Array:
    """Reprints of one text count once."""
    different = {each.digest: each.alignment.matched for each in candidates}
    return np.bincount(np.concatenate([np.empty(0, np.int32), *different.values()]), minlength=tokens)
