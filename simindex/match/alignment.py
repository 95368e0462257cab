"""The passages that a paper shares with one original.

Exact runs are placed first, which makes the guarantee. Passages then grow from those runs, and from
pairs of short matches on one diagonal. Each token looks for a counterpart near where the original should be
by now, which sees through insertions, deletions, replacements and local shuffles alike. A match scores
by how unlikely it is by chance, so common phrases add up to little, and a passage ends at its best score.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simindex.native.hashing import GOLDEN
from simindex.native.kernel import F64, I32, I64, U64, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged, bounds_of, spread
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

    @property
    def covered(self) -> I64:
        """The paper's tokens within its passages, matched or not."""
        starts, stops = self.matched[self.bounds[:-1]], self.matched[self.bounds[1:] - 1] + 1
        return spread(starts, stops - starts)


NOTHING_ALIGNED = Alignment(np.empty(0, np.int32), np.empty(0, np.int32), np.zeros(1, np.int64))


@dataclass(frozen=True)
class Alignments:
    """Several in one set of arrays. Alignment i owns the passages `first_passages[i]:first_passages[i + 1]`."""

    matched: I32
    counterparts: I32
    bounds: I64
    first_passages: I64

    @classmethod
    def of(cls, alignments: Sequence[Alignment]) -> "Alignments":
        nothing = np.empty(0, np.int32)
        matched = np.concatenate([nothing, *(each.matched for each in alignments)])
        counterparts = np.concatenate([nothing, *(each.counterparts for each in alignments)])
        passages = np.array([len(each.bounds) - 1 for each in alignments], np.int64)
        first_entries = bounds_of(np.array([len(each.matched) for each in alignments], np.int64))[:-1]
        stops = np.concatenate([nothing, *(each.bounds[1:] for each in alignments)]) + first_entries.repeat(passages)
        return cls(matched, counterparts, np.append(0, stops), bounds_of(passages))

    def count(self, tokens: Mask) -> I64:
        """How many of these tokens of the paper each alignment matches."""
        return np.diff(bounds_of(self.count_by_passage(tokens))[self.first_passages])

    def count_by_passage(self, tokens: Mask) -> I64:
        counts: I64 = np.add.reduceat(tokens.take(self.matched), self.bounds[:-1], dtype=np.int64)
        return counts

    @property
    def sizes(self) -> I64:
        return np.diff(self.bounds[self.first_passages])

    def __len__(self) -> int:
        return len(self.first_passages) - 1

    def __getitem__(self, row: int) -> Alignment:
        bounds = self.bounds[self.first_passages[row] : self.first_passages[row + 1] + 1]
        entries = slice(bounds[0], bounds[-1])
        return Alignment(self.matched[entries], self.counterparts[entries], bounds - entries.start)


class Aligner:
    """A paper, ready to be aligned with any number of originals. Every shared run of `run` tokens is found.

    Only the paper has hash tables, so an original costs a few passes over its tokens. With `bounds` the tokens are
    those of several papers, which saves the calls for each. A run is then no longer than the shortest of them.
    """

    def __init__(self, tokens: U64, run: int = GUARANTEED_RUN, bounds: I64 | None = None) -> None:
        self._papers = Ragged(tokens, np.array([0, len(tokens)]) if bounds is None else bounds)
        self._run = max(1, min(run, int(self._papers.lengths.min())))

    def __len__(self) -> int:
        return len(self._papers.values)

    def shared_runs(self, originals: Ragged) -> Ragged:
        """Where the exact runs that each original has begin in the paper. It costs less than aligning."""
        places = self._runs.places_of(originals, np.zeros(len(originals), np.int64))
        shared = np.flatnonzero(places >= 0)
        return Ragged(places[shared], shared.searchsorted(originals.bounds))

    def align(self, original: U64) -> Alignment | None:
        alignments = self.align_each(Ragged.of_rows([original]))
        return alignments[0] if len(alignments.matched) else None

    def align_each(self, originals: Ragged, paper_rows: I64 | None = None) -> Alignments:
        """Each with the paper, or with the one in its row. An original that shares nothing gets an empty alignment."""
        papers, rows = self._papers, np.zeros(len(originals), np.int64) if paper_rows is None else paper_rows
        lengths = papers.lengths[rows]
        matched, counterparts = np.empty((2, lengths.sum()), np.int32)
        bounds, first_passages = np.empty(len(matched) + 1, np.int64), np.zeros(len(originals) + 1, np.int64)
        of_papers = (papers.values, papers.bounds, self._frequencies, self._seeds.firsts, self._runs.firsts, self._run)
        of_originals = (originals.values, originals.bounds, rows, _frequencies(originals))
        shared = (self._seeds.places_of(originals, rows), self._runs.places_of(originals, rows))
        room = _Room.for_texts(int(lengths.max(initial=0)), int(originals.lengths.max(initial=0)))
        arguments = (*of_papers, *of_originals, *shared, *room, matched, counterparts, bounds, first_passages)
        _align_each(*arguments)
        bounds = bounds[: first_passages[-1] + 1]
        return _joined(matched[: bounds[-1]].copy(), counterparts[: bounds[-1]].copy(), bounds, first_passages)

    @functools.cached_property
    def _seeds(self) -> "_Grams":
        return _Grams(self._papers, min(_SEED, self._run))

    @functools.cached_property
    def _runs(self) -> "_Grams":
        return _Grams(self._papers, self._run)

    @functools.cached_property
    def _frequencies(self) -> F64:
        return _frequencies(self._papers)


class _Grams:
    """The papers' runs of one size. Each is known by the first place that has it in its paper."""

    def __init__(self, papers: Ragged, size: int) -> None:
        self._size, self._bounds, self._hashes = size, papers.bounds, gram_hashes(papers.values, size)
        count = len(self._hashes)
        # Most lookups miss, and a sparse table tells so without a mispredicted branch.
        self._table = np.full(1 << min(32 * count, 2 * count + (1 << 16)).bit_length(), -1, np.int32)
        self.firsts = np.empty(count, np.int32)
        _fill_table(self._hashes, self._bounds, size, self._table, self.firsts)

    def places_of(self, originals: Ragged, paper_rows: I64) -> I32:
        """For each token of the originals, the run of its paper that begins there, or -1."""
        grams, places = gram_hashes(originals.values, self._size), np.full(len(originals.values), -1, np.int32)
        _look_up(self._table, self._hashes, self._bounds, grams, originals.bounds, paper_rows, self._size, places)
        return places


class _Room(NamedTuple):
    """What aligning one original writes to."""

    seeds: I32  # for each of the paper's, its first place in the original, or -1
    runs: I32  # the same
    following: I32  # for a seed's place in the original, its next
    fixed: Mask  # the paper's tokens that lie in exact runs
    last_seed: I32  # on each band of diagonals
    owners: I32  # for each token of the original, the paper's that took it last
    counterparts: I32
    stops: I64  # of the passages, in the paper

    @classmethod
    def for_texts(cls, paper: int, original: int) -> "_Room":
        seeds, runs, counterparts = np.empty((3, paper), np.int32)
        following, owners = np.empty((2, original), np.int32)
        fixed, last_seed = np.empty(paper, np.bool_), np.empty(((paper + original) >> 4) + 3, np.int32)
        return cls(seeds, runs, following, fixed, last_seed, owners, counterparts, np.empty(paper + 1, np.int64))


def _joined(matched: I32, counterparts: I32, bounds: I64, first_passages: I64) -> Alignments:
    """Without the breaks where one passage simply goes on in the next."""
    breaks = bounds[1:-1]
    gaps = np.minimum.reduceat(counterparts, bounds[:-1])[1:] - np.maximum.reduceat(counterparts, bounds[:-1])[:-1]
    goes_on = np.zeros(len(bounds), np.bool_)
    goes_on[1:-1] = (matched[breaks] - matched[breaks - 1] <= _JOIN) & (gaps > -_REACH) & (gaps <= 2 * _JOIN)
    goes_on[first_passages] = False
    return Alignments(matched, counterparts, bounds[~goes_on], first_passages - np.cumsum(goes_on)[first_passages])


def _frequencies(texts: Ragged) -> F64:
    """How common each position's token is in its own text: a word among the words, a character among the characters."""
    counts, frequencies = np.empty(8 * int(texts.lengths.max(initial=0)) + 1, np.int32), np.empty(len(texts.values))
    _count_tokens(texts.values, texts.bounds, counts, frequencies)
    return frequencies


@kernel
def _count_tokens(tokens: U64, bounds: I64, counts: Out[I32], frequencies: Out[F64]) -> None:
    for text in range(len(bounds) - 1):
        its_tokens, its_frequencies, slots = tokens[bounds[text] : bounds[text + 1]], frequencies[bounds[text] :], 1
        while slots <= 4 * len(its_tokens):
            slots *= 2
        _fill(counts[:slots], 0)
        mask, singles = np.uint64(slots - 1), 0
        for token in its_tokens:
            counts[token >> np.uint64(8) & mask] += 1
            singles += signed(token & np.uint64(1))
        for at in range(len(its_tokens)):
            alike = singles if its_tokens[at] & np.uint64(1) else len(its_tokens) - singles
            its_frequencies[at] = counts[its_tokens[at] >> np.uint64(8) & mask] / (alike + _FREQUENCY_PRIOR)


@inlined
def _fill(values: I32, value: int) -> None:
    for at in range(len(values)):
        values[at] = value


@inlined
def _slot(table: I32, grams: U64, gram: Any) -> Any:
    """The slot that holds a position of `gram`, or else the empty one for it."""
    mask = np.uint64(len(table) - 1)
    slot = gram & mask
    while table[slot] >= 0 and grams[table[slot]] != gram:
        slot = (slot + np.uint64(1)) & mask
    return slot


@inlined
def _of_paper(gram: np.uint64, row: int) -> np.uint64:
    """So that one table serves all papers."""
    return gram + np.uint64(row) * GOLDEN


@kernel
def _fill_table(grams: Out[U64], bounds: I64, size: int, table: Out[I32], firsts: Out[I32]) -> None:
    for row in range(len(bounds) - 1):
        for at in range(bounds[row], bounds[row + 1] - size + 1):
            grams[at] = _of_paper(grams[at], row)
            slot = _slot(table, grams, grams[at])
            if table[slot] < 0:
                table[slot] = at
            firsts[at] = table[slot] - bounds[row]


@kernel
def _look_up(
    table: I32, grams: U64, paper_bounds: I64, wanted: U64, bounds: I64, rows: I64, size: int, places: Out[I32]
) -> None:
    for text in range(len(bounds) - 1):
        row, start = rows[text], paper_bounds[rows[text]]
        for at in range(bounds[text], bounds[text + 1] - size + 1):
            places[np.uintp(at)] = max(table[_slot(table, grams, _of_paper(wanted[np.uintp(at)], row))] - start, -1)


@inlined
def _locate(in_paper: I32, firsts: I32, in_original: I32, following: I32) -> None:
    """From where the original's grams are in the paper, to where the paper's are in the original."""
    _fill(in_original, -1)
    for place in range(len(in_paper) - 1, -1, -1):
        gram = in_paper[np.uintp(place)]
        if gram >= 0:
            following[place], in_original[gram] = in_original[gram], place
    for at in range(len(in_original)):
        in_original[at] = in_original[np.uintp(firsts[at])]


@inlined
def _place_runs(paper: U64, original: U64, runs: I32, counterparts: I32) -> None:
    run = len(paper) - len(runs) + 1
    at = last_start = last_stop = 0
    while at < len(runs):
        place = runs[np.uintp(at)]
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


@inlined
def _grow_passages(
    paper: U64, original: U64, paper_frequencies: F64, original_frequencies: F64, seeds: I32, room: _Room
) -> int:
    """Fill in the room's `counterparts`, and write where each passage stops."""
    _, _, following, fixed, last_seed, owners, counterparts, stops = room
    _fill(last_seed[: ((len(paper) + len(original)) >> 4) + 3], -_SEED_REACH - 1)
    _fill(owners[: len(original)], -1)
    for token in range(len(paper)):
        fixed[token] = counterparts[token] >= 0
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


@kernel
def _align_each(
    papers: U64,
    paper_bounds: I64,
    paper_frequencies: F64,
    first_seeds: I32,
    first_runs: I32,
    run: int,
    originals: U64,
    original_bounds: I64,
    paper_rows: I64,
    original_frequencies: F64,
    seeds_in_paper: I32,
    runs_in_paper: I32,
    seeds: Out[I32],
    runs: Out[I32],
    following: Out[I32],
    fixed: Out[Mask],
    last_seed: Out[I32],
    owners: Out[I32],
    counterparts: Out[I32],
    stops: Out[I64],
    all_matched: Out[I32],
    all_counterparts: Out[I32],
    bounds: Out[I64],
    first_passages: Out[I64],
) -> None:
    room = _Room(seeds, runs, following, fixed, last_seed, owners, counterparts, stops)
    entries = passages = bounds[0] = 0
    for row in range(len(original_bounds) - 1):
        first, last = paper_bounds[paper_rows[row]], paper_bounds[paper_rows[row] + 1]
        start, stop = original_bounds[row], original_bounds[row + 1]
        paper, original = papers[first:last], originals[start:stop]
        its_runs, its_seeds = runs[: max(len(paper) - run + 1, 0)], seeds[: max(len(paper) - min(_SEED, run) + 1, 0)]
        _fill(counterparts[: len(paper)], -1)
        _locate(runs_in_paper[start:stop], first_runs[first:], its_runs, following)
        _place_runs(paper, original, its_runs, counterparts)
        _locate(seeds_in_paper[start:stop], first_seeds[first:], its_seeds, following)
        count = _grow_passages(
            paper, original, paper_frequencies[first:], original_frequencies[start:], its_seeds, room
        )
        for passage in range(count):
            for token in range(stops[passage - 1] if passage else 0, stops[passage]):
                if counterparts[token] >= 0:
                    all_matched[entries], all_counterparts[entries] = token, counterparts[token]
                    entries += 1
            passages += entries > bounds[passages]
            bounds[passages] = entries
        first_passages[row + 1] = passages
