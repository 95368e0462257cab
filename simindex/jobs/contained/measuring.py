"""What a report says of each drop: the matched spans as code points, the Jaccard and the distance."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.spilling import Piece, read_pieces, spill_by_group
from simindex.jobs.runner import Runner
from simindex.match.clustering import Contest, Keepers
from simindex.match.containment import Containments
from simindex.match.jaccard import jaccards
from simindex.native.hashing import bits_apart
from simindex.native.kernel import F64, I64, U8
from simindex.native.ragged import Ragged, distinct, slices
from simindex.recipe import Recipe
from simindex.sketch.simhash import fingerprints
from simindex.store.spills import allocator, between
from simindex.text.tokens import CHUNK_BYTES, SectionTokens


class Measures(NamedTuple):
    """`spans` has four columns: start and end in the dropped document, and in the kept one."""

    jaccards: F64
    distances: U8
    spans: I64


def measure(participants: Participants, drops: Containments, scratch: Path, runner: Runner) -> Measures:
    """`drops` has the dropped documents as `inner`, and the kept ones as `hosts`."""
    count = len(drops.inner)
    whole = Measures(np.empty(count), np.empty(count, np.uint8), np.empty((count, 4), np.int64))
    if not count:
        return whole
    kept = distinct(drops.hosts)
    documents = np.append(drops.inner, kept).astype(np.int32)  # so a dropped one's position is its row
    groups = np.append(kept.searchsorted(drops.hosts), np.arange(len(kept))).astype(np.int32)
    members_of, pieces = spill_by_group(participants, documents, groups, scratch, runner)
    rows_of, tasks = [members[members < count] for members in members_of], []
    shingles = participants.gather("shingles", documents)
    for members, rows, its_pieces in zip(members_of, rows_of, pieces, strict=True):
        pairs = drops.take(rows)._replace(inner=np.arange(len(rows)), hosts=members.searchsorted(groups[rows] + count))
        its_shingles = int(shingles[members].sum(dtype=np.int64))
        tasks.append((its_pieces, pairs, its_shingles, participants.recipe, scratch, runner.task_memory))
    for rows, measures in zip(rows_of, runner.run("Measuring", measure_batch, tasks), strict=True):
        whole.jaccards[rows], whole.distances[rows], whole.spans[rows] = measures
    return whole


def measure_batch(
    pieces: Sequence[Piece], pairs: Containments, shingles: int, recipe: Recipe, scratch: Path, memory: int
) -> Measures:
    """In `pairs`, a document goes by its position in the batch."""
    allocate = allocator(scratch, memory // 2)
    texts, section_ends = read_pieces(pieces, allocate)
    contest = Contest.of_texts(texts, recipe.shingle, shingles, np.zeros(len(texts)), Keepers(), allocate)
    sets = Ragged(contest.shingles, np.append(contest.starts, contest.sizes.sum()))
    codes = fingerprints(Ragged.of_strings(texts), recipe)
    spans = [
        _spans(texts, section_ends, pairs.inner, pairs.starts, pairs.stops),
        _spans(texts, section_ends, pairs.hosts, pairs.host_starts, pairs.host_stops),
    ]
    distances = bits_apart(codes[pairs.inner], codes[pairs.hosts])
    return Measures(jaccards(sets, pairs.hosts, sets, pairs.inner), distances, np.hstack(spans))


def _spans(texts: Any, section_ends: Ragged, rows: I64, starts: I64, stops: I64) -> I64:
    """Ranges of the tokens of the texts at these rows, as code points."""
    spans, order = np.empty((len(rows), 2), np.int64), np.argsort(rows, kind="stable")
    for first, stop in slices(Ragged.of_strings(texts).bounds, CHUNK_BYTES):
        if len(some := order[between(rows[order], first, stop - 1)]):
            tokens = SectionTokens.of(texts[first:stop], section_ends.rows(first, stop), placed=True)
            its_texts = rows[some] - first
            firsts = tokens.text_bounds[its_texts]
            spans[some, 0] = tokens.characters_before(its_texts, tokens.spans[2 * (firsts + starts[some])])
            spans[some, 1] = tokens.characters_before(its_texts, tokens.spans[2 * (firsts + stops[some]) - 1])
    return spans
