"""Texts that lie inside longer ones, in either direction, found through the passage marks."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from simindex.errors import require
from simindex.jobs.check.aligning import Found, align_with
from simindex.jobs.check.search import Search, Searchable
from simindex.jobs.check.token_cache import TokenCache
from simindex.jobs.dedup.drops import Drops, Pairs
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.ranking import rank
from simindex.jobs.runner import Runner, current_task
from simindex.match.alignment import Aligner
from simindex.match.jaccard import resemblance
from simindex.native.kernel import I64, U64, Mask
from simindex.native.ragged import distinct
from simindex.options import DedupOptions
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.store.collection import Collection
from simindex.store.segment import Segment
from simindex.store.snapshot import Snapshot
from simindex.text.shingles import gram_hashes, shingles_of
from simindex.text.tokens import tokenize, tokenize_in_chunks

SHORTEST_CONTAINED = 6  # tokens; a shorter text is a phrase, and counts only if the other is the same
_BATCH = 256

Containment = tuple[int, int, float]  # two documents, and how much of one lies in the other


def find_contained(
    index: Snapshot, participants: Participants, share: float, options: DedupOptions, runner: Runner
) -> Drops:
    """Each document goes for the archive's that it shares most with, and among equals for the first in keep order."""
    require(runner.is_local, "--contained runs on one machine: leave out --scheduler")
    found = _find_pairs(participants, share, runner)
    documents = np.array(sorted({*found, *(other for pairs in found.values() for other, _ in pairs)}), np.int32)
    ranking = rank(index, participants, documents, options, runner)
    rank_of = dict(zip(ranking.in_order().tolist(), range(len(documents)), strict=True))
    best = {judged: min(pairs, key=lambda pair: (-pair[1], rank_of[pair[0]])) for judged, pairs in found.items()}
    dropped = sorted(best, key=lambda judged: (rank_of[best[judged][0]], rank_of[judged]))
    kept = [best[judged][0] for judged in dropped]
    jaccards = np.array([_pair_jaccard(participants, *pair) for pair in zip(dropped, kept, strict=True)])
    pairs = Pairs(
        documents.searchsorted(dropped).astype(np.int32), documents.searchsorted(kept).astype(np.int32), jaccards
    )
    shares = np.array([best[judged][1] for judged in dropped])
    return Drops.of(participants, ranking, pairs, sum(map(len, found.values())), shares)


def _find_pairs(participants: Participants, share: float, runner: Runner) -> dict[int, list[tuple[int, float]]]:
    """For each of our documents, the archive's that contain it or lie in it."""
    taking_part = np.zeros(len(participants), np.bool_)
    for segment, base, rows in participants.members():
        taking_part[rows + base] = base < participants.first_judged or segment.gather("partial", rows) == 0
    theirs, ours = np.split(np.flatnonzero(taking_part), [int(taking_part[: participants.first_judged].sum())])
    sizes = [int(participants.gather("bytes", side).sum(dtype=np.int64)) for side in (theirs, ours)]
    asking, asked = (ours, theirs) if sizes[1] <= sizes[0] else (theirs, ours)
    pairs: list[Containment] = []
    if len(asking) and len(asked):
        searchable = _searchable(participants, asked, taking_part)
        tasks = [(participants, searchable, asking[at : at + _BATCH], share) for at in range(0, len(asking), _BATCH)]
        pairs += [pair for found in runner.run("Searching", _search, tasks) for pair in found]
        for short, hosts in ((ours, theirs), (theirs, ours)):
            pairs += _find_short(participants, short, hosts, share, runner)
    found = defaultdict(list)
    for one, other, inside in pairs:
        found[max(one, other)].append((min(one, other), inside))
    return found


def _pair_jaccard(participants: Participants, one: int, other: int) -> float:
    tokens = tokenize(participants.texts(np.array([one, other])))
    left, right = (shingles_of(tokens[row], participants.recipe.shingle) for row in (0, 1))
    return resemblance(left, right)[1]


def _searchable(participants: Participants, asked: I64, taking_part: Mask) -> Searchable:
    first, last = participants.bases.searchsorted([asked[0], asked[-1]], "right") - 1
    side = Searchable.of_index(Collection(participants.segments[first : last + 1]))
    postings = [(base + int(participants.bases[first]), each) for base, each in side.postings]
    texts = participants.texts
    return Searchable(postings, texts, TokenCache(texts), participants.names, taking_part.__getitem__)


def _search(participants: Participants, searchable: Searchable, documents: I64, share: float) -> list[Containment]:
    pairs: list[Containment] = []
    tokens = tokenize(participants.texts(documents))
    for row, document in enumerate(documents.tolist()):
        current_task().advance()
        search = Search(searchable, tokens[row], least_share=share if document < participants.first_judged else None)
        containing = list(_containing(document, len(tokens[row]), search, share))
        if search.cut_short and not containing:  # one is reason enough to drop a document of ours, but it must be found
            search = Search(searchable, tokens[row], least_share=share)
            containing = list(itertools.islice(_containing(document, len(tokens[row]), search, share), 1))
        pairs += containing
    return pairs


def _containing(document: int, length: int, alignments: Iterable[Found], share: float) -> Iterator[Containment]:
    for found in alignments:
        alignment = found.alignment
        inside = max(len(alignment.matched) / length, len(distinct(alignment.counterparts)) / found.tokens)
        if inside >= share and (min(length, found.tokens) >= SHORTEST_CONTAINED or length == found.tokens):
            yield document, found.document, inside


def _find_short(
    participants: Participants, documents: I64, hosts: I64, share: float, runner: Runner
) -> list[Containment]:
    """Texts too short to be sure of holding a mark are looked for by reading the other side through."""
    small = documents[participants.gather("shingles", documents) < GUARANTEED_RUN]
    tokens = tokenize(participants.texts(small))
    short = np.flatnonzero((tokens.lengths >= SHORTEST_CONTAINED) & (tokens.lengths < GUARANTEED_RUN))
    if not len(short):
        return []
    openings = gram_hashes(tokens.values, SHORTEST_CONTAINED)[tokens.bounds[short]]
    wanted = distinct(openings)
    tasks = [(segment, rows, hosts[place], wanted) for segment, rows, place in participants.by_segment(hosts)]
    holders = defaultdict(set)
    for hits in runner.run("Looking for short texts", _scan, tasks):
        for opening, host in hits:
            holders[opening].add(host)
    pairs: list[Containment] = []
    host_tokens = TokenCache(participants.texts)
    for row, opening in zip(short.tolist(), openings.tolist(), strict=True):
        alignments = align_with(Aligner(tokens[row]), host_tokens, np.array(sorted(holders[opening]), np.int64))
        pairs += _containing(int(small[row]), len(tokens[row]), alignments, share)
    return pairs


def _scan(segment: Segment, rows: I64, documents: I64, wanted: U64) -> list[tuple[int, int]]:
    hits: list[tuple[int, int]] = []
    likely, done = np.zeros(1 << 22, np.bool_), 0
    likely[wanted >> np.uint64(42)] = True
    for texts in segment.text_batches(rows):
        current_task().advance()
        for tokens in tokenize_in_chunks(texts):
            grams = gram_hashes(tokens.values, SHORTEST_CONTAINED)
            places = np.flatnonzero(likely[grams >> np.uint64(42)])
            places = places[wanted[wanted.searchsorted(grams[places]) % len(wanted)] == grams[places]]
            hosts = documents[done + tokens.bounds.searchsorted(places, "right") - 1]
            hits += zip(grams[places].tolist(), hosts.tolist(), strict=True)
            done += len(tokens)
    return hits
