"""Exact search for codes within a Hamming distance.

A code is cut into bands of 16 bits. Two codes within r bits differ in at most about r / bands bits on
some band, so probing the buckets that near the query's finds them all. Each band keeps the codes in
bucket order, so a probe reads one run of memory.
"""

import functools
import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.errors import SimindexError, require
from simindex.isolation import available_cores
from simindex.lookup import probing
from simindex.lookup.probing import BAND_BITS, DISTANCE_SHIFT, QUERY_SHIFT
from simindex.native.hashing import bits_apart
from simindex.native.kernel import I64, U8, U32, U64, Array, Mask
from simindex.native.ragged import bounds_of
from simindex.native.vectors import LANES

# Costs, in codes scanned: of reaching a bucket, and of a code read from one.
_PROBE_COST, _PROBED_CODE_COST = 150, 8
_FEWEST_FOR_BANDS = 1024
_WORK_FOR_A_THREAD = 4_000_000
_MOST_QUERIES = 1 << 20  # in one call of a kernel

Hits = tuple[I64, I64, U8]


class TooManyHitsError(SimindexError):
    """A search found more than its `most_hits`."""


@dataclass(frozen=True, eq=False, repr=False)
class HammingIndex:
    """An exact index of 64- or 128-bit codes. Make one with `HammingIndex.build`.

    The fields are flat arrays, so that they can be mapped from a file. `codes` and `banded` end in a few
    zeros, because codes are read several at a time.
    """

    words: int
    codes: U64
    directory: U32
    banded: U64
    rows: U32

    @classmethod
    def build(cls, codes: Any, *, jobs: int | None = None) -> "HammingIndex":
        """Index uint64 codes of shape (n,) or (n, 2). A code's row is its position. Many take `jobs` threads."""
        table = _as_codes(codes)
        count, words = table.shape
        require(count < 1 << 32, "a HammingIndex holds fewer than 2**32 codes")
        bands = words * 64 // BAND_BITS if count >= _FEWEST_FOR_BANDS else 0
        key_bits = min(BAND_BITS, count.bit_length() - 2) if bands else 0
        index = cls(
            words,
            np.concatenate([table.reshape(-1), np.zeros(LANES * words, np.uint64)]),
            np.zeros(bands * ((1 << key_bits) + 1), np.uint32),
            np.zeros((bands * count + LANES) * words, np.uint64),
            np.empty(bands * count, np.uint32),
        )
        arrays = (index.directory, index.banded, index.rows)
        _run(
            lambda band: probing.fill_band(*index._shape, band, index.codes, *arrays),
            range(bands),
            jobs if count > 1e5 else 1,
        )
        return index

    def __len__(self) -> int:
        return len(self.codes) // self.words - LANES

    def search(self, queries: Any, distance: int, *, jobs: int | None = None, most_hits: int | None = None) -> Hits:
        """Find every code within `distance` bits of each query.

        Returns (offsets, rows, distances). Query i owns `offsets[i]:offsets[i + 1]`, nearest first and
        then by row. Large batches use `jobs` threads, by default one a core. A thread that finds more than
        `most_hits` raises `TooManyHitsError` rather than hold them.
        """
        table = self._as_queries(queries)
        distance = self._as_radius(distance)
        cost = min(self._probing_cost(distance), len(self))
        threads = max(1, min(jobs or available_cores(), len(table), int(len(table) * cost // _WORK_FOR_A_THREAD)))
        step = min(max(1, math.ceil(len(table) / threads)), _MOST_QUERIES)
        parts = _run(
            lambda start: self._search(table[start : start + step], distance, most_hits),
            range(0, max(len(table), 1), step),
            threads,
        )
        counts, rows, distances = map(np.concatenate, zip(*parts, strict=True))
        return bounds_of(counts), rows, distances

    def pairs(self, distance: int, *, jobs: int | None = None) -> Hits:
        """Find every pair of rows within `distance` bits.

        Returns (left, right, distances) with `left < right`, sorted by left and then right.
        """
        distance = self._as_radius(distance)
        table = self.codes.reshape(-1, self.words)[: len(self)]
        if self.scans(distance):
            offsets, right, distances = self.search(table, distance, jobs=jobs)
            left = np.repeat(np.arange(len(self)), np.diff(offsets))
            packed = (left.astype(np.uint64) << 32 | right.astype(np.uint64))[left < right]
        else:
            bands = range(min(self._bands, distance + 1))
            packed = np.concatenate(_run(lambda band: self._join(band, distance), bands, jobs))
        packed.sort()
        left, right = (packed >> 32).astype(np.int64), (packed & 0xFFFFFFFF).astype(np.int64)
        distances = bits_apart(table[left], table[right])
        return left, right, distances

    def nearest(self, query: U64, allowed: Mask) -> int | None:
        """The least distance from one code to an allowed row, if there is one."""
        distance = probing.nearest(self.codes, self.words, query, allowed)
        return distance if distance <= 64 * self.words else None

    def scans(self, distance: int) -> bool:
        """Whether reading every code is cheaper than probing, so that only `codes` is read."""
        return self._probing_cost(distance) >= len(self)

    @property
    def _bands(self) -> int:
        return len(self.rows) // max(len(self), 1)

    @functools.cached_property
    def _shape(self) -> tuple[int, int, int]:
        """Codes, words in a code, and bits in a bucket's key."""
        buckets = len(self.directory) // self._bands - 1 if self._bands else 1
        return len(self), self.words, buckets.bit_length() - 1

    def _probing_cost(self, distance: int) -> float:
        if not self._bands:
            return math.inf
        key_bits = self._shape[2]
        probes = int(_probe_plan(key_bits, self._bands, distance)[2].sum())
        return probes * (_PROBE_COST + _PROBED_CODE_COST * (len(self) >> key_bits))

    def _as_radius(self, distance: int) -> int:
        require(isinstance(distance, int | np.integer) and distance >= 0, "distance must be a whole number >= 0")
        return min(int(distance), 64 * self.words)

    def _as_queries(self, queries: Any) -> U64:
        if self.words == 2 and np.shape(queries) in ((2,), (0,)):
            queries = np.asarray(queries, np.uint64).reshape(-1, 2)
        table = _as_codes(queries)
        require(table.shape[1] == self.words, f"the index holds {64 * self.words}-bit codes; the queries differ")
        return table

    def _search(self, queries: U64, distance: int, most: int | None) -> Hits:
        flat = queries.reshape(-1)
        if self.scans(distance):
            hits = _collect(
                lambda out: probing.scan(self.codes, *self._shape[:2], flat, distance, out), len(flat), most
            )
        else:
            plan = _probe_plan(self._shape[2], self._bands, distance)
            runs = np.empty(2 * int(plan[2].sum()), np.int64)
            tables = (self.directory, self.banded, self.rows)
            hits = _collect(
                lambda out: probing.probe(*self._shape, *tables, *plan, flat, distance, runs, out),
                len(flat),
                most,
            )
        hits.sort()
        counts = np.bincount((hits >> QUERY_SHIFT).astype(np.int64), minlength=len(queries))
        return counts, (hits & 0xFFFFFFFF).astype(np.int64), (hits >> DISTANCE_SHIFT).astype(np.uint8)

    def _join(self, band: int, distance: int) -> U64:
        plan = _probe_plan(self._shape[2], self._bands, distance)
        tables = (self.directory, self.banded, self.rows)
        return _collect(lambda out: probing.join(*self._shape, *tables, *plan, band, distance, out), len(self))


def _as_codes(codes: Any) -> U64:
    array = codes if isinstance(codes, np.ndarray) else np.array(codes, np.uint64, ndmin=1)
    shaped = array.ndim == 1 or (array.ndim == 2 and array.shape[1] in (1, 2))
    require(shaped and array.dtype.kind in "ui", "codes must be uint64, of shape (n,) or (n, 2)")
    return np.ascontiguousarray(array if array.ndim == 2 else array[:, None], np.uint64)


@functools.cache
def _probe_plan(key_bits: int, bands: int, distance: int) -> tuple[I64, I64, I64]:
    """Bit flips by rising weight; and for each band its radius and how many of the flips that allows.

    A pair that exceeds every band's radius differs in at least distance + 1 bits. Radius -1 skips a band.
    """
    radii = (distance - np.arange(bands)) // bands
    weights = np.bitwise_count(np.arange(1 << key_bits))
    flips = np.flatnonzero(weights <= radii[0])
    flips = flips[np.argsort(weights[flips], kind="stable")]
    return flips, radii, np.searchsorted(weights[flips], radii, "right")


def _collect(fill: Callable[[U64], int], expected: int, most: int | None = None) -> U64:
    """Run a kernel that returns how many hits it had, again if they did not fit."""
    hits = np.empty(4 * expected + (1 << 16), np.uint64)
    count = fill(hits)
    if most is not None and count > most:
        raise TooManyHitsError(f"the search has {count:,} hits, more than {most:,}")
    if count > len(hits):
        fill(hits := np.empty(count, np.uint64))
    return hits[:count]


def _run(function: Callable[[int], Array | Hits | None], items: Iterable[int], jobs: int | None) -> list[Any]:
    if jobs == 1:
        return list(map(function, items))
    with ThreadPoolExecutor(jobs or available_cores()) as pool:
        return list(pool.map(function, items))
