"""What a parser returns. It is called with a file's content and its `ReadSettings`."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simindex.messages import Note


@dataclass(frozen=True)
class Parsed:
    """`notes` tell what could not be read, and `hidden` counts the characters that were left out for being unseen."""

    text: str
    notes: tuple[Note, ...] = ()
    hidden: int = 0


class Line(NamedTuple):
    """Its edges are in points from the top left of the upright page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class NeedsOcr:
    """Each of the `pictures` is a call for a parser process. `finish` makes the document of their lines."""

    pictures: Sequence[Callable[[int], list[Line]]]  # they take a number of threads
    finish: Callable[[Sequence[list[Line]]], Parsed]


def page_ranges(numbers: Iterable[int]) -> str:
    """Such as 1-3, 7."""
    pairs = enumerate(sorted(set(numbers)))
    runs = ([number for _, number in run] for _, run in itertools.groupby(pairs, lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
