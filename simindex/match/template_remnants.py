"""The parts of a template that most authors deleted.

Unlike a ring's answer, such a part is worded as an instruction, or stands where the others have nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from simindex.match.templates import FEWEST_AUTHORS, SHORTEST, WINDOW, Block
from simindex.native.kernel import I64, U64, Mask
from simindex.native.ragged import Ragged, distinct, run_bounds, run_starts, spread
from simindex.text.shingles import hash_ranges


class Remnants:
    """Iterate over it for each such block, with the positions of its tokens among all papers'."""

    def __init__(
        self,
        papers: Ragged,
        authors: I64,
        template: Mask,
        line_starts: Callable[[int], I64],
        instructs: Callable[[int, int], bool],
    ) -> None:
        """`instructs` judges the wording of a range of all papers' tokens."""
        template = _without_echoes(template, papers.values)
        self._papers, self._authors, self._template = papers, authors, template
        self._begins_line = np.zeros(len(template) + 1, np.bool_)
        self._begins_line[papers.bounds] = True
        for paper, first in enumerate(papers.bounds[:-1].tolist()):
            self._begins_line[first + line_starts(paper)] = True
        self._instructions, self._lines = [], []
        for starts, length in self._shared_lines():
            if instructs(int(starts[0]), int(starts[0]) + length):
                self._instructions.append((starts, length))
            elif 3 * len(self._holders(starts)) >= len(distinct(authors)):
                self._lines.append((starts, length))
        self._is_own = ~template
        for starts, length in (*self._instructions, *self._lines):
            self._is_own[spread(starts, np.full(len(starts), length))] = False

    def __iter__(self) -> Iterator[tuple[Block, I64]]:
        for starts, length in (
            *self._instructions,
            *(each for each in self._lines if self._others_have_nothing(*each)),
        ):
            yield Block(len(self._holders(starts)), True), spread(starts, np.full(len(starts), length))

    def _holders(self, starts: I64) -> I64:
        return distinct(self._authors[self._papers_at(starts)])

    def _others_have_nothing(self, starts: I64, length: int) -> bool:
        # A holder who deleted the question before it would point to the wrong place.
        follows_template = self._template[starts - 1] & ~np.isin(starts, self._papers.bounds)
        start, holders = int(starts[follows_template.argmax()]), self._holders(starts)
        places = self._same_places(start)
        places = places[~np.isin(self._authors[self._papers_at(places)], holders)]
        if not self._begins_line[start]:
            others_end_there = 2 * sum(map(self._line_ends, places.tolist())) > len(places)
            return others_end_there and self._continues_a_line_of_template(start)
        is_between = self._template_goes_on(start + length - 1)  # else it may answer the question before it
        return is_between and 2 * sum(map(self._template_goes_on, places.tolist())) > len(places)

    def _shared_lines(self) -> Iterator[tuple[I64, int]]:
        """What is left of a line beside the template, if several authors have it: its places, and its length."""
        cuts = np.flatnonzero(self._begins_line | np.append(run_starts(self._template), True)).tolist()
        places = defaultdict(list)
        for start, stop in pairwise(cuts):
            if stop - start >= SHORTEST and not self._template[start]:
                places[hash(self._papers.values[start:stop].tobytes()), stop - start].append(start)
        for (_, length), starts in places.items():
            if len(starts) >= FEWEST_AUTHORS and len(self._holders(np.array(starts))) >= FEWEST_AUTHORS:
                yield np.array(starts), length

    def _same_places(self, start: int) -> I64:
        """In every paper: after the words of the template that this line follows, or else at the beginning."""
        first = int(self._papers.bounds[self._papers_at(np.array(start))])
        before = np.flatnonzero(self._template[first:start])
        end = first + int(before[-1]) + 1 if len(before) else first
        if self._is_own[end:start].sum() >= WINDOW:
            return np.empty(0, np.int64)
        if end == first:
            return self._papers.bounds[:-1]
        tokens = self._papers.values
        ends = np.flatnonzero((tokens == tokens[end - 1]) & self._template) + 1
        for back in range(2, WINDOW + 1):
            ends = ends[tokens[ends - back] == tokens[end - back]]
        return ends[~np.isin(ends, self._papers.bounds)]

    def _continues_a_line_of_template(self, start: int) -> bool:
        """Unlike the rest of an answer, after a phrase in it that most authors happen to use."""
        before = self._template[start - self._begins_line[start::-1].argmax() : start]
        return bool(before[0] or before.sum() >= SHORTEST)

    def _line_ends(self, place: int) -> bool:
        return bool(self._begins_line[place : place + WINDOW].any())

    def _template_goes_on(self, place: int) -> bool:
        stop = self._papers.bounds[self._papers.bounds.searchsorted(place, "right")]
        ahead = np.flatnonzero(self._template[place:stop])
        return bool(len(ahead)) and bool(self._is_own[place : place + ahead[0]].sum() < WINDOW)

    def _papers_at(self, positions: I64) -> I64:
        return self._papers.bounds.searchsorted(positions, "right") - 1


def _without_echoes(template: Mask, tokens: U64) -> Mask:
    """A phrase from one of the template's long runs marks no place where it stands by itself, and cuts no line."""
    bounds = run_bounds(template)
    starts, lengths = bounds[:-1], np.diff(bounds)
    is_long = template[starts] & (lengths >= SHORTEST)
    short = np.flatnonzero(template[starts] & ~is_long & (lengths >= WINDOW))
    if not len(short):
        return template
    windows = spread(starts[is_long], lengths[is_long] - WINDOW + 1)
    phrases = hash_ranges(tokens, starts[short], starts[short] + WINDOW)
    echoes = short[np.isin(phrases, hash_ranges(tokens, windows, windows + WINDOW))]
    rest = template.copy()
    rest[spread(starts[echoes], lengths[echoes])] = False
    return rest
