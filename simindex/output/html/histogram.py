"""How similar the duplicates are, as bars that filter the list."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simindex.native.kernel import F64, I64

_TALLEST = 110  # pixels


class Bar(NamedTuple):
    label: str
    pairs: int
    on_page: int
    from_here_up: int
    height: int


@dataclass(frozen=True)
class Histogram:
    """`lows` are where its bars begin. The last is for identical wording alone."""

    lows: F64

    @classmethod
    def from_least(cls, least: float) -> "Histogram":
        step = 2 if least >= 0.6 else 5
        round_ones = [hundredths / 100 for hundredths in range(0, 101, step) if hundredths / 100 > least]
        return cls(np.array([least, *round_ones]))

    def bars_of(self, jaccards: F64) -> I64:
        return self.lows.searchsorted(jaccards, "right") - 1

    def bars(self, jaccards: F64, listed: F64) -> list[Bar]:
        """`listed` are those of the pairs on the page, which may be fewer."""
        counts, on_page = (np.bincount(self.bars_of(values), minlength=len(self.lows)) for values in (jaccards, listed))
        bars = []
        for bar, (low, count) in enumerate(zip(self.lows.tolist(), counts.tolist(), strict=True)):
            height = math.sqrt(count / max(counts.max(), 1)) * _TALLEST  # the identical ones would dwarf the rest
            label = f"{low:.2f}" if low == round(low, 2) else f"{low:g}"
            bars.append(Bar(label, count, int(on_page[bar]), int(counts[bar:].sum()), round(height)))
        return bars
