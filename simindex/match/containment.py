"""How much of an item lies in a host, by aligning the two."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simindex.match.alignment import Aligner
from simindex.match.item_samples import Proposals
from simindex.match.items import Items
from simindex.native.kernel import F64, I64, Array
from simindex.native.ragged import Ragged, bounds_of, distinct, run_bounds, slices
from simindex.sketch.marks import GUARANTEED_RUN

_ALIGNED_TOKENS = 1 << 16  # at once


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
    def joined(cls, parts: Sequence["Containments"]) -> "Containments":
        return cls._make(map(np.concatenate, zip(NO_CONTAINMENTS, *parts, strict=True)))

    def take(self, rows: Array) -> "Containments":
        return Containments._make(column[rows] for column in self)

    def reversed_where(self, is_reversed: Array) -> "Containments":
        """With the two documents exchanged in those rows."""
        other = (self.hosts, self.inner, self.host_starts, self.host_stops, self.starts, self.stops, self.shares)
        return Containments._make(np.where(is_reversed, *pair) for pair in zip(other, self, strict=True))


NO_CONTAINMENTS = Containments._make([*np.empty((6, 0), np.int64), np.empty(0)])


def confirm_items(items: Items, proposed: Proposals, hosts: Ragged, documents: I64, least_share: float) -> Containments:
    """`documents` are those of the hosts."""
    lengths = items.bounds[proposed.items + 1] - items.bounds[proposed.items]
    runs, found = np.minimum(lengths, GUARANTEED_RUN), []
    for run in distinct(runs):  # a short item is one run, and those that are aligned together have runs of one size
        alike = np.flatnonzero(runs == run)
        room = lengths[alike] + hosts.lengths[proposed.hosts[alike]]
        for start, stop in slices(bounds_of(room), _ALIGNED_TOKENS):
            its_items, its_hosts = proposed.items[alike[start:stop]], proposed.hosts[alike[start:stop]]
            some = distinct(its_items)
            pairs = some.searchsorted(its_items), hosts.take(its_hosts), documents[its_hosts]
            found.append(_confirm_pairs(items.take(some), *pairs, least_share))
    return Containments.joined(found)


def _confirm_pairs(items: Items, rows: I64, hosts: Ragged, documents: I64, least_share: float) -> Containments:
    """Each host with the item in its row."""
    alignments = Aligner(items.tokens, bounds=items.bounds).align_each(hosts, rows)
    pair_of = np.repeat(np.arange(len(rows)), alignments.sizes)
    matched = alignments.matched + items.bounds[rows][pair_of]
    shares, of_telling = (
        np.bincount(pair_of, mask[matched], len(rows)) / np.add.reduceat(mask, items.bounds[:-1], dtype=np.int64)[rows]
        for mask in (items.own, items.telling)
    )
    is_inside = (shares >= least_share) & (of_telling >= np.where(items.exact[rows], 1, least_share))

    counts = items.own[matched] & is_inside[pair_of]
    here, there, bounds = alignments.matched[counts], alignments.counterparts[counts], run_bounds(pair_of[counts])
    inner, firsts = rows[is_inside], bounds[:-1]
    in_item = items.offsets[inner] + here[firsts], items.offsets[inner] + here[bounds[1:] - 1] + 1
    in_host = np.minimum.reduceat(there, firsts), np.maximum.reduceat(there, firsts) + 1
    return Containments(items.documents[inner], documents[is_inside], *in_item, *in_host, shares[is_inside])
