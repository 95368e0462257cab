"""Groups of documents that sketches connect. No pair across two groups needs comparing."""

import numpy as np

from simindex.native.kernel import I32, I64, U64, Array, Out, inlined, kernel
from simindex.native.vectors import popcount

_LOW_SEVEN = np.uint64(0x7F7F7F7F7F7F7F7F)


class Groups:
    """A union-find over documents. A group goes by its lowest member."""

    def __init__(self, count: int) -> None:
        self._parents = np.arange(count, dtype=np.int32)

    def join(self, left: Array, right: Array) -> None:
        _join(self._parents, left.astype(np.int32, copy=False), right.astype(np.int32, copy=False))

    def labels(self) -> I32:
        _flatten(self._parents)
        return self._parents


def link_buckets(bounds: I64, sketches: Array, by_byte: bool, most_differing: int) -> I32:
    """For each member of the buckets, the lowest member that a chain of near sketches leads to.

    Sketches are near if they differ in at most so many bytes, or bits.
    """
    words = np.ascontiguousarray(sketches).view(np.uint64)
    parents = np.arange(len(sketches), dtype=np.int32)
    _link(bounds, words.reshape(-1), words.shape[1], by_byte, most_differing, parents)
    _flatten(parents)
    return parents


@inlined
def _root(parents: I32, member: int) -> int:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def _join(parents: Out[I32], left: I32, right: I32) -> None:
    for at in range(len(left)):
        one, other = _root(parents, left[at]), _root(parents, right[at])
        parents[max(one, other)] = min(one, other)


@kernel
def _flatten(parents: Out[I32]) -> None:
    for member in range(len(parents)):
        parents[member] = parents[parents[member]]


@kernel
def _link(bounds: I64, sketches: U64, words: int, by_byte: bool, most_differing: int, parents: Out[I32]) -> None:
    for bucket in range(len(bounds) - 1):
        for member in range(bounds[bucket], bounds[bucket + 1]):
            for earlier in range(bounds[bucket], member):
                if parents[earlier] == parents[member]:
                    continue
                differing = 0
                for word in range(words):
                    bits = sketches[member * words + word] ^ sketches[earlier * words + word]
                    if by_byte:  # leave the top bit of each byte that is not zero
                        bits = ((bits & _LOW_SEVEN) + _LOW_SEVEN | bits) & ~_LOW_SEVEN
                    differing += popcount(bits)
                if differing <= most_differing:
                    one, other = _root(parents, member), _root(parents, earlier)
                    parents[max(one, other)] = min(one, other)
