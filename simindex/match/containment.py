"""How much of an item lies in a host, by aligning the two."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from simindex.match.alignment import Aligner
from simindex.match.item_samples import Proposals
from simindex.match.items import Items
from simindex.native.kernel import F64, I64, Array
from simindex.native.ragged import Ragged, bounds_of, run_bounds, slices

_ALIGNED_TOKENS = 1 << 18  # at once


class Containments(NamedTuple):
    """A row for each document that has an item inside a host, with the matched range of tokens in both."""

    inner: I64
    hosts: I64
    starts: I64
    stops: I64
    host_starts: I64
    host_stops: I64
    shares: F64

    @classmethod
    def of(cls, rows: Sequence[tuple[Any, ...]]) -> "Containments":
        ranges: Any = np.array([row[:-1] for row in rows], np.int64).reshape(-1, 6).T
        return cls._make([*ranges, np.array([row[-1] for row in rows], np.float64)])

    @classmethod
    def joined(cls, parts: Sequence["Containments"]) -> "Containments":
        return cls._make(map(np.concatenate, zip(cls.of([]), *parts, strict=True)))

    def take(self, rows: Array) -> "Containments":
        return Containments._make(column[rows] for column in self)

    def reversed_where(self, is_reversed: Array) -> "Containments":
        """With the two documents exchanged in those rows."""
        other = (self.hosts, self.inner, self.host_starts, self.host_stops, self.starts, self.stops, self.shares)
        return Containments._make(np.where(is_reversed, *pair) for pair in zip(other, self, strict=True))


def confirm_items(items: Items, proposed: Proposals, hosts: Ragged, documents: I64, least_share: float) -> Containments:
    """`documents` are those of the hosts."""
    found = []
    for first, stop in pairwise(run_bounds(proposed.items).tolist()):
        item, its_hosts = proposed.items[first], proposed.hosts[first:stop]
        tokens = slice(*items.bounds[item : item + 2])
        aligner, own, offset = Aligner(items.tokens[tokens]), items.own[tokens], items.offsets[item]
        room = hosts.bounds[its_hosts + 1] - hosts.bounds[its_hosts] + len(aligner)
        for start, end in slices(bounds_of(room), _ALIGNED_TOKENS):
            alignments = aligner.align_each(hosts.take(its_hosts[start:end]))
            shares, of_telling = (alignments.count(mask) / mask.sum() for mask in (own, items.telling[tokens]))
            is_inside = (shares >= least_share) & (of_telling >= (1 if items.exact[item] else least_share))
            for row in np.flatnonzero(is_inside).tolist():
                alignment = alignments[row]
                here, there = alignment.matched[own[alignment.matched]], alignment.counterparts[own[alignment.matched]]
                ranges = (offset + here[0], offset + here[-1] + 1, there.min(), there.max() + 1)
                found.append((items.documents[item], documents[its_hosts[start + row]], *ranges, shares[row]))
    return Containments.of(found)
