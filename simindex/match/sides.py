"""The terms that one text has at a difference, and what can be asked of them."""

from typing import NamedTuple

import numpy as np

from simindex.native.kernel import inlined
from simindex.text.terms import Section
from simindex.text.traits import (
    CREDIT,
    HAN,
)
from simindex.text.zones import count_with

PASSAGE_WORDS = 8
_WITHIN_SIGHT = 300  # terms


class Side(NamedTuple):
    section: Section
    start: int
    stop: int


@inlined
def count_of(side: Side, trait: int) -> int:
    return count_with(side.section.traits, side.start, side.stop, trait)


@inlined
def words_of(side: Side, without_trait: int) -> float:
    """Two Han characters count as one word."""
    traits, halves = side.section.traits[side.start : side.stop], 0
    for at in range(len(traits)):
        halves += (traits[at] & without_trait == 0) * (1 + (traits[at] & HAN == 0))
    return halves / 2


@inlined
def is_long(side: Side) -> bool:
    return words_of(side, CREDIT) >= PASSAGE_WORDS


@inlined
def holds(side: Side, term: np.uint64, without_trait: int) -> bool:
    for at in range(max(side.start, 0), min(side.stop, len(side.section.hashes))):
        if side.section.hashes[at] == term and not side.section.traits[at] & without_trait:
            return True
    return False


@inlined
def holds_around(side: Side, term: np.uint64, without_trait: int) -> bool:
    return holds(Side(side.section, side.start - _WITHIN_SIGHT, side.start + _WITHIN_SIGHT), term, without_trait)


@inlined
def is_bounded(side: Side, gap: int) -> bool:
    """Whether it has such a gap, or an end of the text, before it and after it."""
    traits = side.section.traits
    opens = side.start == 0 or traits[side.start - 1] & gap
    return bool(opens and (side.stop == len(traits) or traits[side.stop - 1] & gap))


@inlined
def adds_clause(gained: Side, gap: int) -> bool:
    """Whether an insertion is bounded so. "The [dogs bark. The] cat" is the same one as "[The dogs bark.] The cat"."""
    kept, start, stop = gained
    while not is_bounded(Side(kept, start, stop), gap):
        if start == 0 or stop == gained.start or kept.hashes[start - 1] != kept.hashes[stop - 1]:
            return False
        start, stop = start - 1, stop - 1
    return True
