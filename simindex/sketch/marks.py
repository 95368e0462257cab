"""Passage marks: sampled shingle hashes that two texts share wherever they share a passage.

Long marks carry the guarantee: every run of `GUARANTEED_RUN` tokens holds one. They are winnowed by
mod-sampling (Groot Koerkamp and Pibiri), which needs 31 marks for 100 tokens where plain winnowing
needs 40. Short marks survive heavy editing, but count only where several rare ones lie together.
"""

from dataclasses import dataclass

import numpy as np

from simindex.native.kernel import I64, U32, U64, Mask, Out, kernel, signed
from simindex.native.ragged import Ragged
from simindex.text.shingles import gram_hashes, hash_run

GUARANTEED_RUN = 13
LONG_MARK = 10
SHORT_MARK = 4  # characters; of words, three say as much
_WINDOW = GUARANTEED_RUN - LONG_MARK + 1


@dataclass(frozen=True)
class Marks:
    """Each mark's hash, its token's position among the tokens of all the texts, and its kind."""

    hashes: U64
    positions: U32
    long: Mask


def passage_marks(tokens: Ragged) -> Marks:
    room = 2 * len(tokens.values) + 1
    hashes, positions, long = np.empty(room, np.uint64), np.empty(room, np.uint32), np.zeros(room, np.bool_)
    pairs, threes, fours, longs = (gram_hashes(tokens.values, size) for size in (2, 3, SHORT_MARK, LONG_MARK))
    longs_end = _long_marks(tokens.values, tokens.bounds, pairs, longs, hashes, positions)
    end = _short_marks(tokens.values, tokens.bounds, threes, fours, longs_end, hashes, positions)
    long[:longs_end] = True
    return Marks(hashes[:end], positions[:end], long[:end])


@kernel
def _long_marks(tokens: U64, bounds: I64, least: Out[U64], grams: U64, hashes: Out[U64], positions: Out[U32]) -> int:
    # Turn the pair hashes into the least of every four, with its position in the low half.
    for at in range(len(least)):
        least[at] = least[at] >> np.uint64(32) << np.uint64(32) | np.uint64(at)
    for at in range(len(least) - 1):
        least[at] = min(least[at], least[at + 1])
    for at in range(len(least) - 2):
        least[at] = min(least[at], least[at + 2])
    count = 0
    for text in range(len(bounds) - 1):
        start, stop = bounds[text], bounds[text + 1]
        if 0 < stop - start < GUARANTEED_RUN:
            hashes[count], positions[count] = hash_run(tokens, start, stop), start
            count += 1
        last = -1
        for at in range(start, stop - GUARANTEED_RUN + 1):
            # The least of the run's twelve pairs chooses among its four long shingles.
            pair = min(least[np.uintp(at)], least[np.uintp(at + 4)], least[np.uintp(at + 8)])
            chosen = at + ((signed(np.uint32(pair)) - at) & (_WINDOW - 1))
            hashes[np.uintp(count)], positions[np.uintp(count)] = grams[np.uintp(chosen)], chosen
            count += chosen != last
            last = chosen
    return count


@kernel
def _short_marks(
    tokens: U64, bounds: I64, threes: U64, fours: U64, count: int, hashes: Out[U64], positions: Out[U32]
) -> int:
    for text in range(len(bounds) - 1):
        for position in range(bounds[text], bounds[text + 1] - SHORT_MARK + 1):
            at = np.uintp(position)
            single = tokens[at] & np.uint64(1)
            gram = fours[at] if single else threes[at]
            hashes[np.uintp(count)], positions[np.uintp(count)] = gram, position
            count += signed(gram) & 255 < (56 if single else 96)  # of 256: words are fewer for their bytes
    return count
