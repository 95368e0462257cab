"""Reading the documents that hold repeats once more, to place their cuts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simindex.jobs.passes import Chunk, Pass
from simindex.match.cuts import Evidence, choose_cuts, extents_of
from simindex.match.repeats import PLACE_SHIFT, POSITION, Repeats
from simindex.native.kernel import I32, I64, U64, Array, Mask
from simindex.native.ragged import spread
from simindex.store.spills import Spill
from simindex.text.sentences import sentence_starts
from simindex.text.tokens import SectionTokens

_KINDS = (np.int32, np.int32, np.int32, np.int32, np.int32, np.uint64, np.bool_)


class CutTable(NamedTuple):
    """A row for each cut. `kept` is -1 if no copy stays, and `empties` says that nothing is left of its document."""

    documents: I32
    starts: I32
    ends: I32
    kept: I32
    sizes: I32
    digests: U64
    empties: Mask

    @classmethod
    def joined(cls, parts: Sequence["CutTable"]) -> "CutTable":
        nothing = cls._make(np.empty(0, kind) for kind in _KINDS)
        return cls._make(
            np.concatenate(column, dtype=kind) for kind, *column in zip(_KINDS, nothing, *parts, strict=True)
        )

    def take(self, rows: Array) -> "CutTable":
        return CutTable._make(column[rows] for column in self)


class Rule(NamedTuple):
    size: int
    keeps_first: bool
    exact: bool


def place_cuts(texts: Pass, ranks: I32, found: Spill, rule: Rule) -> CutTable:
    """`found` has the repeated windows and sentences, and further places at which a sentence begins.

    In the result, `kept` is a rank.
    """
    *columns, edges = found.arrays()
    evidence = Evidence(Repeats(*columns[:3]), Repeats(*columns[3:]), rule.size, rule.keeps_first)
    return CutTable.joined(
        [_cuts_in(chunk, ranks[chunk.positions].astype(np.int64), evidence, edges, rule) for chunk in texts.chunks()]
    )


def _cuts_in(chunk: Chunk, ranks: I64, evidence: Evidence, edges: I64, rule: Rule) -> CutTable:
    tokens = chunk.tokens(placed=True)
    opens = np.ones(len(tokens.tokens.values), np.bool_) if rule.exact else _sentence_starts(tokens, ranks, edges)
    cuts = choose_cuts(tokens, ranks, opens, _hold_json(tokens), evidence)
    extents = extents_of(tokens, cuts, with_margins=not rule.exact)
    is_empty = np.bincount(extents.texts, cuts.stops - cuts.starts, len(ranks)) == np.diff(tokens.text_bounds)
    columns = (extents.starts, extents.ends, cuts.kept, extents.sizes, extents.digests, is_empty[extents.texts])
    return CutTable._make([chunk.documents[extents.texts], *columns]).take(extents.sizes > 0)


def _hold_json(tokens: SectionTokens) -> Mask:
    """Which sections are objects among a record's fields. They are read as their JSON, which cannot be cut."""
    counts, utf8 = np.diff(tokens.first_sections), tokens.utf8
    rows = np.flatnonzero(np.repeat(counts > 1, counts) & (utf8.lengths >= 2))
    holds = np.zeros(len(utf8), np.bool_)
    holds[rows] = (utf8.values[utf8.bounds[rows]] == ord("{")) & (utf8.values[utf8.bounds[rows] + 1] == ord('"'))
    return holds


def _sentence_starts(tokens: SectionTokens, ranks: I64, edges: I64) -> Mask:
    opens = np.append(sentence_starts(tokens), True)
    firsts, stops = edges.searchsorted(ranks << PLACE_SHIFT), edges.searchsorted(ranks + 1 << PLACE_SHIFT)
    positions = edges[spread(firsts, stops - firsts)] & POSITION
    opens[np.repeat(tokens.text_bounds[:-1], stops - firsts) + positions] = True
    return opens[:-1]
