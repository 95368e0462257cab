"""The kernels of the Hamming index.

A hit is one word: query << 40 | distance << 32 | row. Kernels count every hit, and store those that fit.
"""

from typing import Any

import numpy as np

from simindex.native.kernel import I64, U32, U64, Mask, Out, inlined, kernel, signed
from simindex.native.vectors import LANES, lowest_bit, popcount, prefetch, within_64, within_128

BAND_BITS = 16
QUERY_SHIFT, DISTANCE_SHIFT = 40, 32
_SCAN_BLOCK = 2048  # codes that stay in the first-level cache while every query passes over them
_RUNS_AHEAD = 8


@inlined
def _code(codes: U64, words: int, row: int) -> tuple[Any, Any]:
    return codes[row * words], codes[row * words + 1] if words == 2 else np.uint64(0)


@inlined
def _key(high: Any, low: Any, band: int, key_bits: int) -> Any:
    word = high if band < 4 else low
    return signed(word >> np.uint64((band & 3) * BAND_BITS)) & ((1 << key_bits) - 1)


@inlined
def _next_near(codes: U64, words: int, at: int, stop: int, high: Any, low: Any, radius: int) -> Any:
    """The first position from `at` on whose code is within the radius; `stop` or more if none is."""
    if words == 1:
        while at < stop:
            lanes = within_64(codes, at, high, low, radius)
            if lanes:
                return at + lowest_bit(lanes)
            at += LANES
    else:
        while at < stop:
            lanes = within_128(codes, 2 * at, high, low, radius)
            if lanes:
                return at + lowest_bit(lanes)
            at += LANES
    return at


@inlined
def _is_first_band(high: Any, low: Any, band: int, key_bits: int, radii: I64) -> bool:
    """Whether no earlier band reaches a pair that differs in these bits, so that it is reported once."""
    for earlier in range(band):  # noqa: SIM110
        if popcount(np.uint64(_key(high, low, earlier, key_bits))) <= radii[earlier]:
            return False
    return True


@kernel
def fill_band(
    count: int,
    words: int,
    key_bits: int,
    band: int,
    codes: U64,
    directory: Out[U32],
    banded: Out[U64],
    rows: Out[U32],
) -> None:
    """Counting-sort the codes by one band's key."""
    starts = directory[band * ((1 << key_bits) + 1) :]
    for row in range(count):
        high, low = _code(codes, words, row)
        starts[_key(high, low, band, key_bits)] += 1
    for key in range(1 << key_bits):
        starts[key + 1] += starts[key]
    for row in range(count - 1, -1, -1):
        high, low = _code(codes, words, row)
        key = _key(high, low, band, key_bits)
        starts[key] -= 1
        at = band * count + signed(starts[key])
        rows[at] = row
        banded[at * words + words - 1] = low
        banded[at * words] = high


@kernel
def scan(codes: U64, count: int, words: int, queries: U64, radius: int, hits: Out[U64]) -> int:
    found = 0
    for start in range(0, count, _SCAN_BLOCK):
        stop = min(start + _SCAN_BLOCK, count)
        for query in range(len(queries) // words):
            high, low = _code(queries, words, query)
            at = start - 1
            while True:
                at = _next_near(codes, words, at + 1, stop, high, low, radius)
                if at >= stop:
                    break
                other_high, other_low = _code(codes, words, at)
                distance = popcount(high ^ other_high) + popcount(low ^ other_low)
                if found < len(hits):
                    hits[found] = query << QUERY_SHIFT | distance << DISTANCE_SHIFT | at
                found += 1
    return found


@kernel
def probe(
    count: int,
    words: int,
    key_bits: int,
    directory: U32,
    banded: U64,
    rows: U32,
    flips: I64,
    radii: I64,
    probes: I64,
    queries: U64,
    radius: int,
    runs: Out[I64],
    hits: Out[U64],
) -> int:
    found = 0
    for query in range(len(queries) // words):
        high, low = _code(queries, words, query)
        # List the runs first, so that their memory can be fetched ahead of need.
        listed = total = 0
        for band in range(len(radii)):
            key, buckets = _key(high, low, band, key_bits), band * ((1 << key_bits) + 1)
            for flip in range(probes[band]):
                bucket = np.uintp(buckets + (key ^ flips[flip]))
                start, stop = signed(directory[bucket]), signed(directory[bucket + np.uintp(1)])
                runs[listed], runs[listed + 1] = band * count + start, band * count + stop
                listed += 2 * (stop > start)
                total += stop - start
        crowded = total > count  # skewed codes: one band, whole, is less to read
        if crowded:
            runs[0], runs[1], listed = 0, count, 2
        for run in range(-2 * _RUNS_AHEAD, listed, 2):
            ahead = run + 2 * _RUNS_AHEAD
            if ahead < listed:
                for word in range(runs[ahead] * words, min(runs[ahead + 1] * words, runs[ahead] * words + 64), 8):
                    prefetch(banded, word)
            if run < 0:
                continue
            at, stop = runs[run] - 1, runs[run + 1]
            while True:
                at = _next_near(banded, words, at + 1, stop, high, low, radius)
                if at >= stop:
                    break
                other_high, other_low = _code(banded, words, at)
                other_high, other_low = high ^ other_high, low ^ other_low
                if _is_first_band(other_high, other_low, at // count, key_bits, radii):
                    distance = popcount(other_high) + popcount(other_low)
                    if found < len(hits):
                        hits[found] = query << QUERY_SHIFT | distance << DISTANCE_SHIFT | signed(rows[at])
                    found += 1
    return found


@kernel
def join(
    count: int,
    words: int,
    key_bits: int,
    directory: U32,
    banded: U64,
    rows: U32,
    flips: I64,
    radii: I64,
    probes: I64,
    band: int,
    radius: int,
    pairs: Out[U64],
) -> int:
    """The pairs that this band is the first to reach, as lower row << 32 | higher row."""
    found, base = 0, band * count
    starts = directory[band * ((1 << key_bits) + 1) :]
    for key in range(1 << key_bits):
        for flip in range(probes[band]):
            other = key ^ flips[flip]
            if other < key:
                continue
            stop = base + signed(starts[other + 1])
            for member in range(base + signed(starts[key]), base + signed(starts[key + 1])):
                high, low = _code(banded, words, member)
                at = member if other == key else base + signed(starts[other]) - 1
                while True:
                    at = _next_near(banded, words, at + 1, stop, high, low, radius)
                    if at >= stop:
                        break
                    other_high, other_low = _code(banded, words, at)
                    if _is_first_band(high ^ other_high, low ^ other_low, band, key_bits, radii):
                        if found < len(pairs):
                            left, right = np.uint64(rows[member]), np.uint64(rows[at])
                            pairs[found] = min(left, right) << np.uint64(32) | max(left, right)
                        found += 1
    return found


@kernel
def nearest(codes: U64, words: int, query: U64, allowed: Mask) -> int:
    high, low = _code(query, words, 0)
    best, at = 64 * words + 1, -1
    while True:
        at = _next_near(codes, words, at + 1, len(allowed), high, low, best - 1)
        if at >= len(allowed):
            break
        if allowed[at]:
            other_high, other_low = _code(codes, words, at)
            best = popcount(high ^ other_high) + popcount(low ^ other_low)
    return best
