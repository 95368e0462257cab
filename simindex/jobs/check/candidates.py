"""A document that a paper may have copied from, and which of their passages count."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from simindex.match.alignment import Alignment
from simindex.match.attribution import APART
from simindex.native.kernel import Mask
from simindex.native.ragged import bounds_of, run_bounds

_SHORTEST_PIECE = 4  # tokens
_TABLE, _SAME_TABLE = 0.8, 0.95  # shares of its tokens: figures, and matched


@dataclass(frozen=True)
class Candidate:
    """`digest` is the same for equal texts. A paper of the batch has its number, and its tokens of the template."""

    id: str
    url: str | None
    alignment: Alignment
    text: Callable[[], str]
    digest: int = 0
    paper: int | None = None
    template: Mask | None = None

    def without_own_readings(self, figures: Mask) -> "Candidate":
        """Tables of the same measurement agree in most figures by themselves. Only a copy agrees in all."""
        matched, bounds = self.alignment.matched, self.alignment.bounds
        sizes, spans = np.diff(bounds), matched[bounds[1:] - 1] - matched[bounds[:-1]] + 1
        is_a_table = np.add.reduceat(figures[matched], bounds[:-1], dtype=np.int64) > _TABLE * sizes
        stays = ~is_a_table | (sizes >= _SAME_TABLE * spans)
        if stays.all():
            return self
        entries = np.repeat(stays, sizes)
        return replace(
            self, alignment=Alignment(matched[entries], self.alignment.counterparts[entries], bounds_of(sizes[stays]))
        )

    def within(self, body: Mask, shortest: int) -> "Candidate | None":
        """Its passages in the body. One that only reaches into it by a few tokens is none."""
        matched, bounds = self.alignment.matched, self.alignment.bounds
        if len(matched) < (1 if self.paper is None else _SHORTEST_PIECE):  # two students may both write "See attached"
            return None
        sizes, counts = np.diff(bounds), body[matched]
        inside = np.add.reduceat(counts, bounds[:-1], dtype=np.int64)
        is_enough = (inside >= shortest) | ((inside == sizes) & (2 * sizes > len(body)))
        if is_enough.all() and counts.all() and (len(matched) < 2 or np.diff(matched).max() <= APART):
            return self
        entries = np.flatnonzero(counts & np.repeat(is_enough, sizes))
        pieces = np.cumsum(
            (np.diff(bounds.searchsorted(entries, "right"), prepend=0) > 0)
            | (np.diff(matched[entries], prepend=0) > APART)
        )
        is_shown = np.bincount(pieces)[pieces] >= min(_SHORTEST_PIECE, len(body))
        entries = entries[is_shown]
        if not len(entries):
            return None
        return replace(
            self,
            alignment=Alignment(matched[entries], self.alignment.counterparts[entries], run_bounds(pieces[is_shown])),
        )
