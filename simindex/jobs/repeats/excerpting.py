"""Reading the candidates again, and writing their tokens out in the order of their owners."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simindex.jobs.passes import Chunk, Pass, in_lots
from simindex.jobs.repeats.proposing import Candidates
from simindex.match.repeats import PLACE_SHIFT, Excerpts
from simindex.native.kernel import I32, I64, U32
from simindex.native.ragged import Ragged, bounds_of, distinct, run_starts
from simindex.store.spills import Spill, between, rows_between
from simindex.text.sentences import sentence_starts
from simindex.text.shingles import hash_ranges
from simindex.text.tokens import SectionTokens

SENTENCE_KEY = 2  # a long sentence goes by two hashes, which stand in for tokens

_MOST_SPILLED_TOKENS = 1 << 22


class _Owned(NamedTuple):
    owners: U32
    places: I64
    tokens: Ragged


class Written(NamedTuple):
    """Files of excerpts: those of windows, and the keys of the sentences that are longer than one."""

    windows: list[Spill]
    sentences: list[Spill]


def write_excerpts(
    texts: Pass, ranks: I32, tables: Sequence[Spill], size: int, with_sentences: bool, prefix: Path, memory: int
) -> Written:
    """`ranks` has the number by which each document of the pass goes in a place."""
    candidates = _candidates_in(texts, tables)

    def excerpts_of(chunk: Chunk) -> list[_Owned]:
        rows = between(candidates.documents, chunk.documents[0], chunk.documents[-1])
        its_ranks = ranks[texts.documents.searchsorted(chunk.documents.astype(texts.documents.dtype))]
        return _excerpts(chunk, its_ranks, Candidates._make(each[rows] for each in candidates), size, with_sentences)

    written, excerpts = Written([], []), map(excerpts_of, texts.only(distinct(candidates.documents)).chunks())
    for lot in in_lots(excerpts, lambda kinds: len(kinds[0].tokens.values), min(_MOST_SPILLED_TOKENS, memory // 32)):
        for kind, spills, parts in zip(Written._fields, written, zip(*lot, strict=True), strict=False):
            spills.append(_spill(Path(f"{prefix}-{kind}-{len(spills)}"), parts))
    return written


def read_excerpts(spills: Sequence[Spill], least_owner: int, most_owner: int) -> Iterator[Excerpts]:
    for spill in spills:
        owners, places, bounds, tokens = spill.arrays()
        rows = between(owners, least_owner, most_owner)
        step = 1 << 12  # excerpts, so that one passage of a million documents is taken a part at a time
        for start in range(rows.start, rows.stop, step):
            stop = min(start + step, rows.stop)
            yield Excerpts(Ragged(tokens, bounds[start : stop + 1]), places[start:stop])


def count_tokens(spills: Sequence[Spill], least_owner: int, most_owner: int) -> int:
    return sum(int(each.tokens.lengths.sum()) for each in read_excerpts(spills, least_owner, most_owner))


def _candidates_in(texts: Pass, tables: Sequence[Spill]) -> Candidates:
    """In the order of their places."""
    columns = rows_between(tables, texts.documents[0], texts.documents[-1])
    order = np.argsort(columns[0].astype(np.int64) << PLACE_SHIFT | columns[1])
    return Candidates(*(column[order] for column in columns))


def _excerpts(chunk: Chunk, ranks: I32, candidates: Candidates, size: int, with_sentences: bool) -> list[_Owned]:
    tokens = chunk.tokens(placed=with_sentences)
    shifts = (ranks.astype(np.int64) << PLACE_SHIFT) - tokens.text_bounds[:-1]  # from a token to its place
    texts = chunk.documents.searchsorted(candidates.documents)
    starts = tokens.text_bounds[texts] + candidates.starts
    stops = starts + candidates.windows
    begins = run_starts(candidates.owners)
    begins[1:] |= starts[1:] != stops[:-1]
    excerpts = Ragged.of_ranges(tokens.tokens.values, starts[begins], stops[np.roll(begins, -1)] + size - 1)
    windows = _Owned(candidates.owners[begins], (starts + shifts[texts])[begins], excerpts)
    return [windows, _long_sentences(tokens, shifts, starts, stops, size)] if with_sentences else [windows]


def _long_sentences(tokens: SectionTokens, shifts: I64, starts: I64, stops: I64, size: int) -> _Owned:
    """Those that are longer than a window, and whose windows all start within the ranges."""
    bounds = np.append(np.flatnonzero(sentence_starts(tokens)), len(tokens.tokens.values))
    firsts, ends = bounds[:-1], bounds[1:]
    stretch_begins = np.append(True, starts[1:] != stops[:-1])
    stretches = starts[stretch_begins].searchsorted(firsts, "right") - 1
    is_covered = (stretches >= 0) & (ends - size < stops[np.roll(stretch_begins, -1)][stretches])
    firsts, ends = (column[is_covered & (ends - firsts > size)] for column in (firsts, ends))
    hashes = hash_ranges(tokens.tokens.values, firsts, ends)
    keys = np.column_stack([hashes, hash_ranges(tokens.tokens.values, firsts, firsts + size)]).reshape(-1)
    places = firsts + shifts[tokens.text_bounds.searchsorted(firsts, "right") - 1]
    return _Owned(hashes.astype(np.uint32), places, Ragged(keys, np.arange(0, len(keys) + 1, SENTENCE_KEY)))


def _spill(path: Path, parts: Sequence[_Owned]) -> Spill:
    owners, places = np.concatenate([part.owners for part in parts]), np.concatenate([part.places for part in parts])
    lengths = np.concatenate([part.tokens.lengths for part in parts])
    order = np.argsort(owners, kind="stable")
    tokens = Ragged(np.concatenate([part.tokens.values for part in parts]), bounds_of(lengths)).take(order)
    return Spill.write(path, [owners[order], places[order], tokens.bounds, tokens.values])
