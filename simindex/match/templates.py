"""What most authors of a class share, and is therefore presumed to be the assignment."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simindex.match.repeats import POSITION, held_by_most
from simindex.native.kernel import I64, Mask
from simindex.native.ragged import Ragged, distinct, run_bounds, run_starts, spread

FEWEST_AUTHORS = 3

WINDOW = 5  # tokens; few, since a form has blanks between its words
_BLANK = 12  # tokens between two stretches of one block
_APART = _BLANK + WINDOW  # the same between the starts of their windows
_NAME = 30  # tokens at the top of a paper, which differ even between its copies
SHORTEST = 13
_NEARLY_ALL = 0.8
_LARGEST_RING = 11


@dataclass(frozen=True)
class Block:
    """How many authors have it."""

    authors: int
    is_template: bool


class Windows(NamedTuple):
    """Each place of a window that most authors have: its first token among all papers', its paper and its block."""

    positions: I64
    papers: I64
    blocks: I64

    def take(self, rows: Mask) -> "Windows":
        return Windows(*(column[rows] for column in self))

    def begin_stretches(self) -> Mask:
        return run_starts(self.papers) | (np.diff(self.positions, prepend=0) > _APART)


class SharedText:
    """The `blocks` that over half of the authors have, in the order of the papers. Those are sorted by author."""

    def __init__(self, papers: Ragged, authors: I64, line_starts: Callable[[int], I64]) -> None:
        self._papers, self._authors, self._count = papers, authors, len(distinct(authors))
        positions, origins = self._held_by_most()
        owners = papers.bounds.searchsorted(positions, "right") - 1
        firsts, holders = np.unique(distinct(origins << 32 | authors[owners]) >> 32, return_counts=True)
        begins = self._block_starts(firsts, holders, line_starts)
        windows = Windows(positions, owners, (np.cumsum(begins) - 1)[firsts.searchsorted(origins)])
        self._windows = _with_phrases_in_place(_in_long_stretches(windows))
        self._numbers = distinct(self._windows.blocks)
        bounds = np.append(np.flatnonzero(begins), len(begins))
        ranges = [slice(bounds[number], bounds[number + 1]) for number in self._numbers]
        self.blocks = self._judged([Block(int(np.median(holders[each])), True) for each in ranges])

    def __iter__(self) -> Iterator[tuple[Block, I64]]:
        """Each block, with the positions of its tokens among all papers'."""
        order = np.argsort(self._windows.blocks, kind="stable")
        for block, (start, stop) in zip(
            self.blocks, pairwise(run_bounds(self._windows.blocks[order]).tolist()), strict=False
        ):
            yield block, _tokens_of(self._windows.positions[order[start:stop]])

    def _held_by_most(self) -> tuple[I64, I64]:
        """Where each such window stands, rising, and where it stands first."""
        if self._papers.lengths.max() < WINDOW:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        found = held_by_most(self._papers, self._authors, self._count, WINDOW, FEWEST_AUTHORS)
        lengths = found.stops - found.starts
        return spread(found.starts & POSITION, lengths), spread(found.origins & POSITION, lengths)

    def _block_starts(self, firsts: I64, holders: I64, line_starts: Callable[[int], I64]) -> Mask:
        """A block ends at a long gap, and with a line if the next has other holders."""
        owners, lines = self._papers.bounds.searchsorted(firsts, "right") - 1, np.zeros(len(firsts), np.int64)
        for start, stop in pairwise(run_bounds(owners).tolist()):
            first_token = self._papers.bounds[owners[start]]
            lines[start:stop] = first_token + line_starts(int(owners[start])).searchsorted(
                firsts[start:stop] - first_token, "right"
            )
        begins = run_starts(owners) | (np.diff(firsts, prepend=0) > _APART)
        bounds = np.append(np.flatnonzero(run_starts(lines) | begins), len(firsts))
        counts = np.array([np.median(holders[start:stop]) for start, stop in pairwise(bounds)])
        begins[bounds[1:-1]] |= np.abs(np.diff(counts)) > self._count // 20
        return begins

    def _judged(self, blocks: list[Block]) -> list[Block]:
        """In a small class a ring can be the majority. Then it has to look like an assignment too."""
        if not blocks:
            return []
        windows, bounds = self._windows, self._papers.bounds
        shared, after_name = _tokens_of(windows.positions), np.minimum(bounds[:-1] + _NAME, bounds[1:])
        own = bounds[1:] - after_name - (shared.searchsorted(bounds[1:]) - shared.searchsorted(after_name))
        if 2 * (own[distinct(windows.papers)] < WINDOW).sum() > len(distinct(windows.papers)):  # copies of one paper
            return [replace(block, is_template=False) for block in blocks]
        opens = self._mostly(windows.positions - bounds[windows.papers] <= 2 * _BLANK)
        closes = self._mostly(bounds[windows.papers + 1] - windows.positions <= _BLANK)
        follows_another = self._mostly(run_starts(windows.blocks) & ~windows.begin_stretches())
        holders = len(distinct(self._authors[windows.papers]))
        is_a_class_with_one = self._count > FEWEST_AUTHORS and holders >= _NEARLY_ALL * self._count
        has_one = is_a_class_with_one or bool(opens.any())

        def is_template(at: int, block: Block) -> bool:
            if (
                block.authors > _LARGEST_RING
                or opens[at]
                or block.authors >= max(_NEARLY_ALL * self._count, FEWEST_AUTHORS + 1)
            ):
                return True
            is_placed_like_one = has_one and bool(follows_another[at] or not closes[at])
            return is_placed_like_one and not self._stands_for_an_answer(int(self._numbers[at]))

        return [replace(block, is_template=is_template(at, block)) for at, block in enumerate(blocks)]

    def _stands_for_an_answer(self, block: int) -> bool:
        """Whether it is all that its holders put under a question which the others answer in their own words."""
        windows = self._windows
        lasts = run_bounds(windows.papers << 32 | windows.blocks)[1:] - 1
        papers, blocks = windows.papers[lasts], windows.blocks[lasts]
        next_shared = np.append(windows.positions, len(self._papers.values))[lasts + 1]
        own_text_follows = np.minimum(next_shared, self._papers.bounds[papers + 1]) - windows.positions[lasts] > _APART
        held = np.flatnonzero((blocks == block) & ~run_starts(papers))
        held = held[~own_text_follows[held - 1] & ~own_text_follows[held]]
        holders = distinct(papers[blocks == block])
        if 2 * len(held) <= len(holders):
            return False
        elsewhere = (blocks == np.bincount(blocks[held - 1]).argmax()) & ~np.isin(papers, holders)
        return bool(2 * own_text_follows[elsewhere].sum() > elsewhere.sum())

    def _mostly(self, holds: Mask) -> Mask:
        """For each block, whether that holds for some window of it in most of the papers that have it."""
        pairs = self._windows.blocks << 32 | self._windows.papers
        some, every = (
            np.bincount(distinct(each) >> 32, minlength=self._numbers[-1] + 1) for each in (pairs[holds], pairs)
        )
        mostly: Mask = (2 * some > every)[self._numbers]
        return mostly


def _in_long_stretches(windows: Windows) -> Windows:
    """Without the phrases that most authors happen to use in their own text."""
    steps, begins = np.diff(windows.positions, prepend=0), windows.begin_stretches()
    stretches = np.cumsum(begins) - 1
    covered = np.bincount(stretches, np.where(begins, WINDOW, np.minimum(steps, WINDOW)))
    return windows.take(covered[stretches] >= SHORTEST)


def _with_phrases_in_place(windows: Windows) -> Windows:
    """A window has the block of its first place. But a phrase that recurs in another block is a part of that one."""
    stretches, blocks, rows = np.cumsum(windows.begin_stretches()), windows.blocks, np.arange(len(windows.blocks))
    lengths = np.diff(run_bounds(stretches << 32 | blocks))
    long = rows[np.repeat(lengths + WINDOW > SHORTEST, lengths)]
    if not len(long):
        return windows
    before = long[(long.searchsorted(rows, "right") - 1).clip(0)]
    after = long[long.searchsorted(rows).clip(max=len(long) - 1)]
    is_enclosed = (before < after) & (stretches[before] == stretches[after]) & (blocks[before] == blocks[after])
    beside = np.where(stretches[before] == stretches, before, after)
    moves = (stretches[beside] == stretches) & (is_enclosed | np.isin(blocks, blocks[long]))
    return windows._replace(blocks=np.where(moves, blocks[beside], blocks))


def _tokens_of(windows: I64) -> I64:
    """From the rising positions of their first tokens."""
    return spread(windows, np.minimum(np.diff(windows, append=windows[-1] + WINDOW), WINDOW))
