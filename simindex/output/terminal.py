"""Figures and tables for a terminal. Columns line up in any script."""

import unicodedata
from collections.abc import Iterator, Sequence

from simindex.escaping import harmless


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Figures right-aligned, and the last column, the name, left as long as it is."""
    cells = [[harmless(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(_width(row[column]) for row in cells) for column in range(len(headings) - 1)]
    for *figures, name in cells:
        padded = (" " * (width - _width(cell)) + cell for cell, width in zip(figures, widths, strict=True))
        yield "  ".join(["", *padded, name])


def opening(text: str, most: int) -> str:
    """Its first characters, on one line."""
    text = " ".join(text[: 8 * most].split())
    return text if len(text) <= most else f"{text[:most]} …"


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} TB"


def percent(share: float) -> str:
    """Never 0.0% for something, nor 100.0% for less than all."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def similarity(jaccard: float) -> str:
    return f"{min(jaccard, 0.999) if jaccard < 1 else jaccard:.3f}"


def named(id: str, url: str | None) -> str:
    return f"{id} <{url}>" if url and url not in id else id


def _width(cell: str) -> int:
    """Han characters take two columns."""
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else not unicodedata.combining(each) for each in cell)
