"""The passages that a paper shares with one original.

Exact runs are placed first, which makes the guarantee. Passages then grow from those runs, and from
pairs of short matches on one diagonal. Each token looks for a counterpart near where the original should be
by now, which sees through insertions, deletions, replacements and local shuffles alike. A match scores
by how unlikely it is by chance, so common phrases add up to little, and a passage ends at its best score.
"""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.native.kernel import F64, I32, I64, U64, Mask, Out, inlined, kernel, signed
from simindex.native.vectors import lowest_bit
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.text.shingles import gram_hashes

_SEED = 3  # tokens
_SEED_REACH = 48  # how far apart two seeds may lie
_SEED_PLACES = 8  # occurrences of a seed that are tried
_COMMONEST_SEED = 1e-4
_REACH = 20  # how far from its expected place a counterpart may lie
_JOIN = 24  # passages this close in both texts are one
_FREQUENCY_PRIOR = 300  # tokens, so that no word looks common only because the text is short
# Scores are natural logarithms of odds.
_IN_PLACE, _DISPLACED = math.log(0.1), math.log(0.012)
_RUN_SHARE, _MISS = 0.35, -0.75
_CLEAR_GAIN, _GIVE_UP, _CONVINCING = 2.0, 14.0, 45.0


@dataclass(frozen=True)
class Alignment:
    """`matched` holds the paper's tokens that have a counterpart, rising, and `counterparts` those.

    Passage i owns the entries `bounds[i]:bounds[i + 1]` of both.
    """

    matched: I32
    counterparts: I32
    bounds: I64


class Aligner:
    """A paper, ready to be aligned with any number of originals. Every shared run of `run` tokens is found."""

    def __init__(self, tokens: U64, run: int = GUARANTEED_RUN) -> None:
        self._tokens, self._run = tokens, max(1, min(run, len(tokens)))
        self._seeds = gram_hashes(tokens, min(_SEED, self._run))
        self._runs = gram_hashes(tokens, self._run)
        self._frequencies = _frequencies(tokens)

    def shared_runs(self, original: U64) -> I32:
        """Where the exact runs that the original has begin in the paper. It costs far less than aligning."""
        runs = gram_hashes(original, self._run)
        _look_up(self._run_table, self._runs, runs, places := np.empty(len(runs), np.int32))
        return places[places >= 0]

    @functools.cached_property
    def _run_table(self) -> I32:
        return _table_of(self._runs)[0]

    def align(self, original: U64) -> Alignment | None:
        paper = self._tokens
        seeds, runs = gram_hashes(original, min(_SEED, self._run)), gram_hashes(original, self._run)
        table, following = _table_of(seeds)
        _look_up(table, seeds, self._seeds, places := np.empty(len(self._seeds), np.int32))
        counterparts = np.full(len(paper), -1, np.int32)
        _place_runs(paper, original, self._runs, runs, self._run, places, _table_of(runs)[0], counterparts)
        stops = np.empty(len(paper) + 1, np.int64)
        count = _grow_passages(
            *(paper, original, self._frequencies, _frequencies(original), places, following),
            counterparts >= 0,
            np.full(((len(paper) + len(original)) >> 4) + 3, -_SEED_REACH - 1, np.int32),
            np.full(len(original), -1, np.int32),
            counterparts,
            stops,
        )
        if not count:
            return None
        matched = np.flatnonzero(counterparts >= 0).astype(np.int32)
        bounds = np.append(0, matched.searchsorted(stops[:count]))
        return Alignment(matched, counterparts[matched], _joined(matched, counterparts[matched], bounds))


def _joined(matched: I32, counterparts: I32, bounds: I64) -> I64:
    """Bounds without the breaks where one passage simply goes on in the next."""
    bounds = bounds[np.append(True, bounds[1:] > bounds[:-1])]
    breaks = bounds[1:-1]
    gaps = np.minimum.reduceat(counterparts, bounds[:-1])[1:] - np.maximum.reduceat(counterparts, bounds[:-1])[:-1]
    goes_on = (matched[breaks] - matched[breaks - 1] <= _JOIN) & (gaps > -_REACH) & (gaps <= 2 * _JOIN)
    return np.concatenate([bounds[:1], breaks[~goes_on], bounds[-1:]])


def _frequencies(tokens: U64) -> F64:
    """How common each position's token is in its own text."""
    slots = (tokens >> np.uint64(8) & np.uint64((1 << (4 * len(tokens)).bit_length()) - 1)).astype(np.intp)
    return np.bincount(slots)[slots] / (len(tokens) + _FREQUENCY_PRIOR)


def _table_of(grams: U64) -> tuple[I32, I32]:
    """A hash table of each gram's first place; and for each place, the next of its gram."""
    # Most lookups miss, and a sparse table tells so without a mispredicted branch.
    table = np.full(1 << min(32 * len(grams), 2 * len(grams) + (1 << 16)).bit_length(), -1, np.int32)
    _fill_table(grams, table, following := np.empty(len(grams), np.int32))
    return table, following


@inlined
def _slot(table: I32, grams: U64, gram: Any) -> Any:
    """The slot that holds a position of `gram`, or else the empty one for it."""
    mask = np.uint64(len(table) - 1)
    slot = gram & mask
    while table[slot] >= 0 and grams[table[slot]] != gram:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _fill_table(grams: U64, table: Out[I32], following: Out[I32]) -> None:
    for at in range(len(grams) - 1, -1, -1):
        slot = _slot(table, grams, grams[at])
        following[at], table[slot] = table[slot], at


@kernel
def _look_up(table: I32, grams: U64, wanted: U64, places: Out[I32]) -> None:
    for at in range(len(wanted)):
        places[at] = table[_slot(table, grams, wanted[at])]


@kernel
def _place_runs(
    paper: U64,
    original: U64,
    paper_runs: U64,
    original_runs: U64,
    run: int,
    seeded: I32,
    table: I32,
    counterparts: Out[I32],
) -> None:
    at = last_start = last_stop = 0
    while at < len(paper_runs):
        place = table[_slot(table, original_runs, paper_runs[at])] if seeded[at] >= 0 else -1
        if place >= 0:
            shift, start, stop = place - at, at, at + run
            while stop < min(len(paper), len(original) - shift) and paper[stop] == original[stop + shift]:
                stop += 1
            # If the run before is only this one's beginning, found elsewhere in the original, take it over.
            while start > max(last_start, -shift, at - 256) and paper[start - 1] == original[start - 1 + shift]:
                start -= 1
            start = start if start == last_start else max(start, last_stop)
            for token in range(start, stop):
                counterparts[token] = token + shift
            at, last_start, last_stop = stop - run, start, stop
        at += 1


@inlined
def _best_place(
    paper: U64, original: U64, at: int, expected: int, step: int, floor: int, owners: I32, counterparts: I32
) -> tuple[int, int]:
    """The equal token near `expected` that begins the longest run, the nearest of those; and that run."""
    best, best_run, best_value = -1, 0, 0
    first, equal = max(0, expected - _REACH), 0
    near = original[first : max(0, expected + _REACH + 1)]
    for offset in range(len(near)):
        equal |= (near[offset] == paper[at]) << offset
    while equal:
        place, equal = first + lowest_bit(equal), equal & equal - 1
        run = 1
        while run < 4:
            here, other = at + run * step, place + run * step
            if not (0 <= here < len(paper) and 0 <= other < len(original) and paper[here] == original[other]):
                break
            run += 1
        taken = owners[place] >= floor and counterparts[owners[place]] == place
        value = 2 * _REACH * run - abs(place - expected) - _REACH * taken
        if value > best_value and not (taken and run == 1):
            best, best_run, best_value = place, run, value
    return best, best_run


@inlined
def _grow(
    paper: U64,
    original: U64,
    paper_frequencies: F64,
    original_frequencies: F64,
    fixed: Mask,
    at: int,
    first_place: int,
    step: int,
    floor: int,
    owners: I32,
    counterparts: I32,
) -> tuple[int, float]:
    """Match tokens from `at` on, in one direction. Returns the first token left out, and the score."""
    end, score, best, expected, previous = at, 0.0, 0.0, float(first_place), first_place - step
    while floor <= at < len(paper) and score > best - _GIVE_UP:
        place, run, gain = signed(counterparts[at]), 2, _MISS
        if fixed[at]:
            if abs(place - expected) > 2 * _REACH:
                break
        elif 0 <= previous + step < len(original) and original[previous + step] == paper[at]:
            place = signed(previous + step)
        else:
            place, run = _best_place(paper, original, at, int(expected + 0.5), step, floor, owners, counterparts)
        if place >= 0:
            surprise = -math.log(max(paper_frequencies[at], original_frequencies[place]))
            if place == previous + step:
                gain = _RUN_SHARE * surprise
            else:
                gain = max(_MISS, surprise + (_IN_PLACE if abs(place - expected) < 1.5 else _DISPLACED))
            owner = owners[place]
            if owner >= floor and owner != at and counterparts[owner] == place and not fixed[owner]:
                counterparts[owner], gain = -1, min(gain, 0.0)  # an original token has one counterpart
            owners[place], counterparts[at] = at, place
            # A run says where the original is. A lone token only pulls that way, the more so the rarer it is.
            expected += (place - expected) * (1.0 if run > 1 or place == previous + step else max(gain, 0) / 16)
        in_a_run, previous = place == previous + step, place if place >= 0 else -9
        expected, score, at = expected + step, score + gain, at + step
        # A word or two past the end is mostly chance, so crossing a gap takes a run and a clear gain.
        if (in_a_run and score > best + (_CLEAR_GAIN if end != at - step else 0)) or fixed[at - step]:
            end, best = at, max(best, score)
            score = best
    for undone in range(end, at, step):
        counterparts[undone] = -1
    return end, best


@kernel
def _grow_passages(
    paper: U64,
    original: U64,
    paper_frequencies: F64,
    original_frequencies: F64,
    seeds: I32,
    following: I32,
    fixed: Mask,
    last_seed: Out[I32],
    owners: Out[I32],
    counterparts: Out[I32],
    stops: Out[I64],
) -> int:
    """Fill in `counterparts`, and write where each passage stops."""
    count = floor = at = 0
    short = max(len(paper), len(original)) <= _SEED_REACH  # too short to hold two seeds, or to convince
    while at < len(paper):
        while at < len(seeds) - 1 and seeds[np.uintp(at)] & counterparts[np.uintp(at)] < 0:
            at += 1
        place = signed(counterparts[at])
        if place < 0 and at < len(seeds) and seeds[at] >= 0:
            chance = 1.0
            for token in range(at, min(at + _SEED, len(paper))):
                chance *= paper_frequencies[token]
            seed = seeds[at]
            for _ in range(_SEED_PLACES if chance < _COMMONEST_SEED else 0):
                diagonal = ((seed - at + len(paper)) >> 4) + 1
                since = at - max(last_seed[diagonal - 1], last_seed[diagonal], last_seed[diagonal + 1])
                if since >= _SEED:
                    last_seed[diagonal] = at
                    if place < 0 and (since <= _SEED_REACH or short):
                        place = signed(seed)
                seed = following[seed]
                if seed < 0:
                    break
        if place >= 0:
            start, stop, score = at, at, 0.0
            for step in range(1, -2, -2):
                end, gained = _grow(
                    paper, original, paper_frequencies, original_frequencies, fixed,
                    at - (step < 0), place - (step < 0), step, floor, owners, counterparts,
                )  # fmt: skip
                start, stop, score = (start, end, gained) if step > 0 else (end + 1, stop, score + gained)
            matched, exact = 0, False
            for token in range(start, stop):
                matched += counterparts[token] >= 0
                exact |= fixed[token]
            if exact or score >= _CONVINCING or (short and 2 * matched > max(len(paper), len(original))):
                stops[count] = floor = stop
                count, at = count + 1, max(at, stop - 1)
            else:
                for token in range(start, stop):
                    counterparts[token] = -1
        at += 1
    return count
