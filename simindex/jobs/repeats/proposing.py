"""Which windows may repeat: those whose anchor enough documents hold."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simindex.jobs.passes import Chunk, Pass, in_lots
from simindex.jobs.runner import Runner
from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I32, U32, Array
from simindex.native.ragged import have_an_equal, run_bounds, run_starts, stable_order
from simindex.sketch.anchors import find_anchors
from simindex.store.spills import Spill, key_ranges, rows_between

_BYTES_PER_ANCHOR = 96  # while a partition is sorted
_MOST_PARTITION_ANCHORS = _MOST_SPILLED_ANCHORS = 1 << 18  # more sort more slowly
_KEY_BITS = 40
_OWNER_SHIFT = 14  # so many bits of a position do not count, and a long passage stays together


class Wanted(NamedTuple):
    """Windows of `size` tokens that `least_holders` documents hold.

    With an archive, which is the documents below `first_judged`, they must stand on both sides.
    """

    size: int
    least_holders: int
    first_judged: int


class Candidates(NamedTuple):
    """Runs of windows with one anchor. Equal windows have the same owner: a hash of the anchor's first place."""

    documents: I32
    starts: I32
    windows: I32
    owners: U32


def propose(
    passes: Sequence[Pass], text_bytes: int, wanted: Wanted, scratch: Path, runner: Runner
) -> tuple[list[Spill], int]:
    """Tables of `Candidates` that are sorted by document, and the windows in all."""
    tasks = [(each, wanted.size, scratch / f"anchors-{each.base}") for each in passes]
    written = runner.run("Anchoring", runner.spread(write_anchors, text_bytes), tasks)
    anchors = [spill for spills in written for spill in spills]
    most = min(_MOST_PARTITION_ANCHORS * max(1, len(anchors) // 32), runner.task_memory // _BYTES_PER_ANCHOR)
    count = sum(spill.layout[0][1] for spill in anchors)
    partitions = max(math.ceil(count / most), min(runner.workers, count >> 16), 1) if anchors else 0
    joins = [(anchors, keys, wanted, scratch / f"candidates-{keys[0]}") for keys in key_ranges(partitions, _KEY_BITS)]
    results = runner.run("Joining anchors", join_anchors, joins)
    for spill in anchors:
        spill.path.unlink()
    return [spill for spill, windows in results if windows], sum(windows for _, windows in results)


def write_anchors(texts: Pass, size: int, prefix: Path) -> list[Spill]:
    tables = (_anchors_in(chunk, size) for chunk in texts.chunks())
    return [
        Spill.write_sorted(Path(f"{prefix}-{number}"), list(map(np.concatenate, zip(*lot, strict=True))), _KEY_BITS)
        for number, lot in enumerate(in_lots(tables, lambda columns: len(columns[0]), _MOST_SPILLED_ANCHORS))
    ]


def _anchors_in(chunk: Chunk, size: int) -> list[Array]:
    """Each one's key, document, first window and count of windows."""
    tokens = chunk.tokens()
    anchors, bounds = find_anchors(tokens.tokens, size), tokens.text_bounds
    rows = np.repeat(np.arange(len(bounds) - 1), np.diff(anchors.starts.searchsorted(bounds)))
    places = (chunk.documents[rows], anchors.starts - bounds[rows], anchors.windows)
    return [anchors.hashes >> np.uint64(64 - _KEY_BITS), *(column.astype(np.int32) for column in places)]


def join_anchors(anchors: Sequence[Spill], keys: tuple[int, int], wanted: Wanted, path: Path) -> tuple[Spill, int]:
    hashes, documents, starts, windows = rows_between(anchors, *keys)
    order = stable_order(hashes, _KEY_BITS)  # equal ones stay in the order of their places
    order = order[have_an_equal(hashes[order])]
    hashes, documents, starts, windows = (column[order] for column in (hashes, documents, starts, windows))
    bounds = run_bounds(hashes)
    firsts, sizes = bounds[:-1], np.diff(bounds)
    holders = np.add.reduceat(run_starts(hashes) | run_starts(documents), firsts, dtype=np.int64)
    is_wanted = holders >= wanted.least_holders
    if wanted.first_judged:
        is_wanted &= (documents[firsts] < wanted.first_judged) & (documents[bounds[1:] - 1] >= wanted.first_judged)
    owners = np.repeat(_owners(documents[firsts], starts[firsts]), sizes)
    rows = np.repeat(is_wanted, sizes)
    candidates = Candidates(documents[rows], starts[rows], windows[rows], owners[rows])
    return Spill.write_sorted(path, candidates, 32), int(candidates.windows.sum(dtype=np.int64))


def _owners(documents: I32, starts: I32) -> U32:
    places = documents.astype(np.uint64) << np.uint64(32) | (starts >> _OWNER_SHIFT).astype(np.uint64)
    owners: U32 = (places * GOLDEN * GOLDEN >> np.uint64(32)).astype(np.uint32)
    return owners
