"""The report on one paper, and on two side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from simindex.jobs.check.passages import Passages, copied_stretches
from simindex.output.check_summary import searched_line, tokens_left_out
from simindex.output.html.differences import Piece, compared, verdict
from simindex.output.html.marking import Marked, stretches
from simindex.output.html.rendering import render
from simindex.output.wording import Wording
from simindex.results import COPIED, REWORDED, AuthorPair, CheckResult, Comparison, Evidence, Passage, Source, Span
from simindex.text.tokens import place_tokens

_COLOURS = 8
_NEAR_COPY = 0.2  # Jaccard; below it nearly everything differs


@dataclass(frozen=True)
class Shown:
    """A passage, with its number on the page and that of its source."""

    number: int
    rank: int
    parts: Sequence[Evidence]
    source: Source | None = None
    passage: Passage | None = None

    @property
    def colour(self) -> str:
        return "common" if self.passage and self.passage.boilerplate else f"c{(self.rank - 1) % _COLOURS}"

    def rows(self, text: str) -> Iterator[tuple[str, list[Piece], list[Piece]]]:
        """Each part's kind, and its words in the paper and in the source."""
        for part in self.parts:
            in_paper = Marked.in_paper(part).pieces(text[slice(*part.span)], part.span[0])
            yield part.kind, in_paper, Marked.in_source(part).pieces(part.source_text, part.source_span[0])

    def anchors(self) -> list[tuple[int, int]]:
        """Offsets in the paper, each with its counterpart in the source's parts, one after the other."""
        anchors, before = [], 0
        for part in self.parts:
            anchors += [(here, before + there - part.source_span[0]) for here, there in part.anchors]
            before += len(part.source_text)
        return anchors

    def credited(self) -> dict[str, list[Span]]:
        return {
            kind: [run for part in self.parts if part.kind == kind for run in part.credited]
            for kind in (COPIED, REWORDED)
        }


def paper_page(result: CheckResult, words: Wording, comparison: Comparison | None = None) -> str:
    passages = _passages(result)
    parts = [(each, part) for each in passages for part in each.parts]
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
        parts=parts,
        stretches=stretches(result, [Marked.in_paper(part) for _, part in parts]),
        differences=_differences(comparison, words) if comparison and comparison.jaccard >= _NEAR_COPY else None,
    )


def pair_page(pair: AuthorPair, paper: CheckResult, other: CheckResult, words: Wording) -> str:
    passages, alignment = Passages(place_tokens(paper.text), place_tokens(other.text)), pair.overlap.alignment
    copied = map(passages.evidence, copied_stretches(alignment, np.ones(len(alignment.matched), np.bool_)))
    parts = sorted([*copied, *pair.overlap.reworded], key=lambda part: part.span)
    return render(
        "pair.html",
        words,
        pair=pair,
        subject=words.listed([pair.author, pair.other]),
        parts=[(Shown(number, number + 1, [part]), part) for number, part in enumerate(parts)],
        anchors=[part.anchors for part in parts],
        panes=[
            (paper, pair.share, stretches(paper, list(map(Marked.in_paper, parts)))),
            (other, pair.other_share, stretches(other, list(map(Marked.in_source, parts)))),
        ],
    )


def _passages(result: CheckResult) -> list[Shown]:
    """Under a draft that covers the paper, the other sources have all the passages that they would have without it."""
    sources = {
        source.id: source for source in (*result.sources, *(result.remainder.sources if result.remainder else ()))
    }
    ranked = [
        (rank, each.evidence, source, each)
        for rank, source in enumerate(sources.values(), 1)
        for each in source.passages
    ]
    return [Shown(number, *each) for number, each in enumerate(ranked)]


def _differences(comparison: Comparison, words: Wording) -> Markup:
    """As the dedup report has them, but all."""
    from simindex.match.copy_rule import judge

    original, copy = comparison.sections
    texts = "\n".join(original), "\n".join(copy)
    return verdict(judge(copy, original), *texts, words) + compared(("original", "paper"), *texts, words, in_full=True)
