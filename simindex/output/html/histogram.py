"""How similar the duplicates are, as bars that filter the list."""

import math
from dataclasses import dataclass

import numpy as np

from simindex.native.kernel import F64, I64
from simindex.output.html.markup import Content, tag
from simindex.output.html.wording import Wording

_TALLEST = 110  # pixels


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

    def html(self, jaccards: F64, listed: F64, kind: str, words: Wording) -> Content:
        """`listed` are those of the pairs on the page, which may be fewer."""
        counts, on_page = (np.bincount(self.bars_of(values), minlength=len(self.lows)) for values in (jaccards, listed))
        bars = []
        for bar, (low, count) in enumerate(zip(self.lows.tolist(), counts.tolist(), strict=True)):
            height = math.sqrt(count / counts.max()) * _TALLEST  # the identical ones would dwarf the rest
            content = [
                tag("span", f"{count:,}"),
                tag("small", words("on_page", int(on_page[bar]))) if on_page[bar] < count else None,
                tag("i", style=f"height:{height:.0f}px"),
                tag("b", f"{low:.2f}" if low == round(low, 2) else f"{low:g}"),
                tag("small", f"{counts[bar:].sum():,}"),
            ]
            bars.append(tag("button", content, data_bar=bar, aria_pressed="false"))
        return [tag("h2", words(kind)), tag("div.histogram", bars), tag("p.quiet", words(f"{kind}_help"))]
