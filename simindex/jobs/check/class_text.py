"""The papers of a batch as tokens, with their template known."""

import functools
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from simindex.errors import OptionError
from simindex.jobs.papers import Paper
from simindex.match.template_remnants import Remnants
from simindex.match.templates import FEWEST_AUTHORS, Block, SharedText
from simindex.native.kernel import I64, Mask
from simindex.native.ragged import Ragged, bounds_of, distinct, run_bounds, string_array
from simindex.results import SharedBlock
from simindex.text.instructions import is_an_instruction
from simindex.text.tokens import place_tokens, tokenize_in_chunks

EVERY_BLOCK = "all"

_BLANK = " ____ "


class ClassText:
    """`own` has each paper's tokens without the template's, which is what is searched for and in."""

    def __init__(self, papers: Sequence[Paper], authors: Sequence[str], counted_blocks: Sequence[str]) -> None:
        numbers: dict[str, int] = {}
        author_numbers = np.array([numbers.setdefault(author, len(numbers)) for author in authors])
        self._order = np.argsort(author_numbers, kind="stable")
        self._placed = functools.lru_cache(8)(lambda row: place_tokens(papers[int(self._order[row])].text))
        self._rows = np.argsort(self._order)
        self._tokens = _tokens_of([papers[number].text for number in self._order])
        found = self._blocks(author_numbers[self._order])
        counted = _chosen(counted_blocks, len(found))
        self.blocks = tuple(self._shown(number, *each, number in counted) for number, each in enumerate(found, 1))
        self._template = self._tokens_at([found[each.number - 1][1] for each in self.blocks if each.is_template])
        own = Ragged(self._tokens.values[~self._template], bounds_of(~self._template)[self._tokens.bounds])
        self.own = own.take(self._rows)

    def template_in(self, paper: int) -> Mask:
        return Ragged(self._template, self._tokens.bounds)[self._rows[paper]]

    def _blocks(self, authors: I64) -> list[tuple[Block, I64]]:
        """Each with the positions of its tokens among all papers'."""
        if len(distinct(authors)) < FEWEST_AUTHORS:
            return []
        found = list(SharedText(self._tokens, authors, self._line_starts))
        template = self._tokens_at([positions for block, positions in found if block.is_template])
        if template.any():
            is_shared = self._tokens_at([positions for _, positions in found])
            remnants = Remnants(self._tokens, authors, template, self._line_starts, self._instructs)
            found += [(block, positions) for block, positions in remnants if not is_shared[positions].all()]
        return found

    def _tokens_at(self, positions: Sequence[I64]) -> Mask:
        chosen = np.zeros(len(self._tokens.values), np.bool_)
        for each in positions:
            chosen[each] = True
        return chosen

    def _line_starts(self, row: int) -> I64:
        placed = self._placed(row)
        return placed.starts.searchsorted([found.start() for found in re.finditer("\n", placed.text)])

    def _instructs(self, start: int, stop: int) -> bool:
        row = int(self._tokens.bounds.searchsorted(start, "right")) - 1
        placed, first = self._placed(row), self._tokens.bounds[row]
        return is_an_instruction(placed.text[placed.starts[start - first] : placed.ends[stop - first - 1] + 1])

    def _shown(self, number: int, block: Block, positions: I64, is_counted: bool) -> SharedBlock:
        """As a typical paper has it, with a blank for what that has filled in, such as its author's name."""
        by_paper = Ragged(positions, positions.searchsorted(self._tokens.bounds))
        holders = np.flatnonzero(by_paper.lengths)
        row = int(holders[np.argsort(by_paper.lengths[holders], kind="stable")[len(holders) // 2]])
        placed, tokens = self._placed(row), by_paper[row] - self._tokens.bounds[row]
        runs = pairwise(run_bounds(tokens - np.arange(len(tokens))).tolist())
        pieces = (placed.text[placed.starts[tokens[start]] : placed.ends[tokens[stop - 1]]] for start, stop in runs)
        return SharedBlock(
            number, _BLANK.join(pieces), len(tokens), block.authors, block.is_template and not is_counted
        )


def _tokens_of(texts: Sequence[str]) -> Ragged:
    chunks = [(chunk.values.copy(), chunk.lengths) for chunk in tokenize_in_chunks(string_array(texts))]
    values, lengths = map(np.concatenate, zip(*chunks, strict=True))
    return Ragged(values, bounds_of(lengths))


def _chosen(wanted: Sequence[str], count: int) -> set[int]:
    if EVERY_BLOCK in wanted:
        return set(range(1, count + 1))
    for number in wanted:
        if not 1 <= int(number) <= count:
            raise OptionError(f"--count-block {number}: the blocks that most of these papers share are {count}")
    return set(map(int, wanted))
