"""The report on one paper, and on two side by side."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from simindex.jobs.check.passages import passages_of
from simindex.output.check_summary import searched_line, tokens_left_out
from simindex.output.html.differences import Piece, compared, verdict
from simindex.output.html.marking import Marked, stretches, with_edits
from simindex.output.html.rendering import render
from simindex.output.wording import Wording
from simindex.results import AuthorPair, CheckResult, Comparison, Passage, Source
from simindex.text.tokens import place_tokens

_COLOURS = 8
_NEAR_COPY = 0.2  # Jaccard; below it nearly everything differs


@dataclass(frozen=True)
class Shown:
    """A passage, with its number on the page and that of its source."""

    number: int
    rank: int
    source: Source | None
    passage: Passage

    @property
    def colour(self) -> str:
        return "common" if self.passage.boilerplate else f"c{(self.rank - 1) % _COLOURS}"

    def in_paper(self, text: str) -> list[Piece]:
        return with_edits(text, self.passage.evidence.edits, self.passage.start, self.passage.end)

    def in_source(self) -> list[Piece]:
        evidence, offset = self.passage.evidence, self.passage.source_start
        edits = ((start - offset, end - offset) for start, end in evidence.source_edits)
        return with_edits(evidence.source_text, edits, 0, len(evidence.source_text))

    def anchors(self) -> list[tuple[int, int]]:
        """Offsets in the paper, each with its counterpart from the start of the source's passage."""
        return [(here, there - self.passage.source_start) for here, there in self.passage.evidence.anchors]


def paper_page(result: CheckResult, words: Wording, comparison: Comparison | None = None) -> str:
    passages = _passages(result)
    return render(
        "paper.html",
        words,
        result=result,
        subject=result.query,
        comparison=comparison,
        searched=searched_line(result.searched, words),
        left_out=tokens_left_out(result),
        passages=passages,
        first_of={each.source.id: each for each in reversed(passages) if each.source},
        stretches=stretches(result, [_in_paper(each.passage) for each in passages]),
        differences=_differences(comparison, words) if comparison and comparison.jaccard >= _NEAR_COPY else None,
    )


def pair_page(pair: AuthorPair, paper: CheckResult, other: CheckResult, words: Wording) -> str:
    placed = place_tokens(paper.text)
    all_of_it, none = np.ones(len(pair.alignment.matched), np.bool_), np.zeros(len(placed.tokens), np.bool_)
    found = passages_of(placed, place_tokens(other.text), pair.alignment, all_of_it, none)
    in_other = [Marked(each.source_start, each.source_end, each.evidence.source_edits) for each in found]
    return render(
        "pair.html",
        words,
        pair=pair,
        subject=words.listed([pair.author, pair.other]),
        passages=[Shown(number, number + 1, None, each) for number, each in enumerate(found)],
        panes=[
            (paper, pair.share, stretches(paper, list(map(_in_paper, found)))),
            (other, pair.other_share, stretches(other, in_other)),
        ],
    )


def _in_paper(passage: Passage) -> Marked:
    return Marked(passage.start, passage.end, passage.evidence.edits)


def _passages(result: CheckResult) -> list[Shown]:
    """Under a draft that covers the paper, the other sources have all the passages that they would have without it."""
    sources = {
        source.id: source for source in (*result.sources, *(result.remainder.sources if result.remainder else ()))
    }
    ranked = [(rank, source, each) for rank, source in enumerate(sources.values(), 1) for each in source.passages]
    return [Shown(number, *each) for number, each in enumerate(ranked)]


def _differences(comparison: Comparison, words: Wording) -> Markup:
    """As the dedup report has them, but all."""
    from simindex.match.copy_rule import judge

    original, copy = comparison.sections
    texts = "\n".join(original), "\n".join(copy)
    return verdict(judge(copy, original), *texts, words) + compared(("original", "paper"), *texts, words, in_full=True)
