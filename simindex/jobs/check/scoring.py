"""From a paper's alignments to its result: shares, and credited sources."""

import functools
from collections.abc import Sequence

import numpy as np

from simindex.jobs.check.body import Body
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.passages import CopiedStretch, Passages, copied_stretches
from simindex.jobs.check.rewording import Credited, Rewording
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

WHOLE_PAPER = 0.8  # a source with this overlap may be the paper's own draft
_BOILERPLATE_SOURCES = 5
_BOILERPLATE_OVERLAP = 0.5  # sources that share more than this are copies, however many they are


class Scorer:
    """Only the tokens of the body stand on either side of a share. The candidates have no others."""

    def __init__(self, body: Body, candidates: Sequence[Candidate], rewording: Rewording, shingle: int) -> None:
        self._rewording = rewording
        self._body, self._paper, self._counted, self._shingle = body, body.paper, body.counts, shingle
        self._total = max(1, int(self._counted.sum()))
        self._candidates = sorted(candidates, key=lambda each: each.id)
        self._overlaps = [len(each.alignment.matched) / self._total for each in self._candidates]
        self._overlap_by_id = dict(zip((each.id for each in self._candidates), self._overlaps, strict=True))
        self._boilerplate = self._held_by_many()

    def result(self, id: str, author: str, searched: Searched, notes: Sequence[Note]) -> CheckResult:
        paper, candidates = self._paper, self._candidates
        copied = np.zeros(len(paper.tokens), np.bool_)
        for credit in (credits := self._credits(candidates)):
            copied[candidates[credit.original].alignment.matched[credit.credited]] = True
        sources = self._sources(candidates, credits, set())
        quoted = tuple(quotations(paper.text)) if sources else ()
        return CheckResult(
            query=id,
            copied=self._share(copied),
            reworded=sum(each.reworded_tokens for source in sources for each in source.passages) / self._total,
            largest_source=max(self._overlaps, default=0.0),
            without_quotations=self._share(copied & ~self._body.tokens_in(quoted)),
            boilerplate=self._share(self._boilerplate & copied),
            author=author,
            template=float(self._body.left_out_as("template").mean()),
            raw=self._share(copied),
            tokens=int(self._counted.sum()),
            sources=sources,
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
        if not (whole := {each.id for each, overlap in pairs if overlap >= WHOLE_PAPER}):
            return None
        rest = [each for each in self._candidates if each.id not in whole]
        others = self._sources(rest, self._credits(rest), whole)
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

    def _sources(
        self, candidates: Sequence[Candidate], credits: Sequence[Credit], left_out: set[str]
    ) -> tuple[Source, ...]:
        """By what is copied from them, then by what is reworded."""
        credited = [candidates[credit.original] for credit in credits]
        copies = [
            (each, copied_stretches(each.alignment, credit.credited))
            for each, credit in zip(credited, credits, strict=True)
        ]
        others = {
            each.id: tuple(candidates[at].id for at in credit.alternatives)
            for each, credit in zip(credited, credits, strict=True)
        }
        sources = [
            self._source(each, others.get(each.candidate.id, ())) for each in self._rewording.beside(copies, left_out)
        ]
        return (*sources[: len(copies)], *sorted(sources[len(copies) :], key=lambda each: -each.reworded))

    def _source(self, credited: Credited, alternatives: tuple[str, ...]) -> Source:
        candidate, original = credited.candidate, place_tokens(credited.candidate.text())
        maker = Passages(self._paper, original)
        passages = tuple(maker.of(parts, self._boilerplate) for parts in credited.passages)
        stretches = (each for parts in credited.passages for each in parts if isinstance(each, CopiedStretch))
        return Source(
            id=candidate.id,
            copied=sum(int(each.credited.sum()) for each in stretches) / self._total,
            overlap=self._overlap_by_id.get(candidate.id, 0.0),
            shared_shingles=resemblance(shingles_of(original.tokens, self._shingle), self._shingles)[0],
            passages=passages,
            alternatives=alternatives,
            url=candidate.url,
            reworded=sum(each.reworded_tokens for each in passages) / self._total,
        )


def holders_of_tokens(candidates: Sequence[Candidate], tokens: int) -> Array:
    """Reprints of one text count once."""
    different = {each.digest: each.alignment.matched for each in candidates}
    return np.bincount(np.concatenate([np.empty(0, np.int32), *different.values()]), minlength=tokens)
