"""`query`: the indexed documents near a text. Sketches propose, and exact Jaccard confirms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from simindex.errors import InputError
from simindex.jobs.papers import Paper, log_notes, read_papers
from simindex.jobs.runner import Runner
from simindex.match.jaccard import JACCARD_FLOOR, chance_floor, jaccards
from simindex.native.hashing import bits_apart
from simindex.native.kernel import F64, I64, U64, Array
from simindex.native.ragged import Ragged, bounds_of, distinct, numbers_of, slices, string_array
from simindex.options import QueryFilesOptions, QueryOptions
from simindex.results import Match, QueryBatch, QueryResult
from simindex.sketch.signatures import may_reach, sign
from simindex.sketch.simhash import simhashes, to_hex
from simindex.sources.locations import Location
from simindex.store.snapshot import Snapshot
from simindex.text.shingles import distinct_shingles
from simindex.text.tokens import tokenize

_BATCH_CHARACTERS, _BATCH_PAPERS = 1 << 20, 256
_TEXT_BYTES_AT_ONCE = 4 << 20
_PAIRS_AT_ONCE = 1 << 17

Pairs = tuple[I64, I64]  # positions of papers, and documents


class _Hits(NamedTuple):
    papers: I64
    documents: I64
    distances: I64
    jaccards: F64

    def take(self, rows: Array) -> "_Hits":
        return _Hits(*(column[rows] for column in self))  # type: ignore[arg-type]


_NO_HITS = _Hits(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


def query_files(
    snapshot: Snapshot, paths: Sequence[Location], options: QueryFilesOptions, runner: Runner
) -> QueryBatch:
    papers, skipped = read_papers(paths, options.read_settings(snapshot.recipe), runner.processes)
    log_notes(papers)
    bounds = bounds_of(np.array([len(paper.text) for paper in papers], np.int64))
    batches = slices(bounds, _BATCH_CHARACTERS, min(_BATCH_PAPERS, -(-len(papers) // runner.workers)))
    results = runner.run("Searching", query, [(snapshot, papers[start:stop], options) for start, stop in batches])
    return QueryBatch(tuple(result for batch in results for result in batch), tuple(skipped))


def query(snapshot: Snapshot, papers: Sequence[Paper], options: QueryOptions) -> list[QueryResult]:
    recipe = snapshot.recipe
    texts = string_array([paper.text for paper in papers])
    tokens = tokenize(texts)
    if not tokens.lengths.all():
        raise InputError(f"{papers[int(tokens.lengths.argmin())].id} has no text")
    codes, shingles = simhashes(Ragged.of_strings(texts), tokens, recipe), distinct_shingles(tokens, recipe.shingle)
    radius = recipe.default_distance if options.distance is None and options.min_jaccard == 0 else options.distance

    found = [_NO_HITS]
    for pairs in _in_portions(_candidates(snapshot, codes, shingles, radius, options)):
        found.append(_confirmed(snapshot, codes, shingles, pairs, options))
        if options.top:
            found = [_best(snapshot, _joined(found), options.top)]

    results = []
    for paper, code, matches in zip(papers, codes, _matches(snapshot, _joined(found), len(papers)), strict=True):
        result = QueryResult(paper.id, to_hex(code), tuple(matches), recipe.bits if radius is None else radius)
        if options.explain and not matches:
            from simindex.jobs.check.search import shares_passages

            result = replace(
                result, nearest=snapshot.nearest(code), shares_passages=shares_passages(snapshot, paper.text)
            )
        results.append(result)
    return results


def _candidates(
    snapshot: Snapshot, codes: U64, shingles: Ragged, radius: int | None, options: QueryOptions
) -> Iterator[Pairs]:
    least = options.min_jaccard or (JACCARD_FLOOR if radius is None else 0)
    signed = sign(shingles, snapshot.recipe.minhash_seed)
    proposed = snapshot.resembling(signed, least) if radius is None else iter([snapshot.search(codes, radius)[:2]])
    for papers, documents in _in_portions(proposed):
        if least:
            likely = may_reach(signed.signatures[papers], snapshot.gather("signatures", documents), least)
            papers, documents = papers[likely], documents[likely]
        yield papers, documents


def _in_portions(pairs: Iterator[Pairs]) -> Iterator[Pairs]:
    """Of an even size, since each costs some time and each pair some memory."""
    waiting: list[Pairs] = []
    count = 0
    for some in pairs:
        waiting.append(some)
        if (count := count + len(some[0])) >= _PAIRS_AT_ONCE:
            papers, documents = map(np.concatenate, zip(*waiting, strict=True))
            order = np.argsort(documents, kind="stable")  # so that a text is read for all its papers at once
            yield from ((papers[rows], documents[rows]) for rows in np.array_split(order, count // _PAIRS_AT_ONCE))
            waiting, count = [], 0
    if count:
        papers, documents = map(np.concatenate, zip(*waiting, strict=True))
        yield papers, documents


def _confirmed(snapshot: Snapshot, codes: U64, shingles: Ragged, pairs: Pairs, options: QueryOptions) -> _Hits:
    papers, documents = pairs
    distances = bits_apart(codes[papers], snapshot.gather("codes", documents)).astype(np.int64)
    hits = _Hits(papers, documents, distances, _jaccards(snapshot, shingles, papers, documents))
    if options.distance is None and options.min_jaccard is None:
        sizes = np.minimum(shingles.lengths[papers], snapshot.gather("shingles", documents))
        return hits.take(hits.jaccards >= chance_floor(sizes))
    return hits.take(hits.jaccards >= (options.min_jaccard or 0))


def _jaccards(snapshot: Snapshot, shingles: Ragged, papers: I64, documents: I64) -> F64:
    """From the stored texts, a few megabytes at a time."""
    similarities = np.empty(len(documents))
    order = np.argsort(documents, kind="stable")
    needed, ordered = distinct(documents), documents[order]
    for start, stop in slices(bounds_of(snapshot.gather("bytes", needed)), _TEXT_BYTES_AT_ONCE):
        batch = needed[start:stop]
        sets = distinct_shingles(tokenize(snapshot.texts(batch)), snapshot.recipe.shingle)
        pairs = order[ordered.searchsorted(batch[0]) : ordered.searchsorted(batch[-1], "right")]
        similarities[pairs] = jaccards(sets, batch.searchsorted(documents[pairs]), shingles, papers[pairs])
    return similarities


def _joined(found: Sequence[_Hits]) -> _Hits:
    return _Hits(*map(np.concatenate, zip(*found, strict=True)))


def _best(snapshot: Snapshot, hits: _Hits, top: int) -> _Hits:
    """Each paper's first hits, in the order of `_matches`. Only those that may be among them have their ids read."""
    hits = hits.take(np.lexsort((hits.distances, -hits.jaccards, hits.papers)))
    last = np.minimum(hits.papers.searchsorted(hits.papers) + top - 1, np.arange(len(hits.papers)))
    hits = hits.take((hits.jaccards == hits.jaccards[last]) & (hits.distances == hits.distances[last]))
    if np.bincount(hits.papers, minlength=1).max() <= top:
        return hits
    documents, places = np.unique(hits.documents, return_inverse=True)
    id_ranks = numbers_of(pc.rank(snapshot.table(documents, ["id"])["id"].combine_chunks()))[places]
    hits = hits.take(np.lexsort((id_ranks, hits.distances, -hits.jaccards, hits.papers)))
    return hits.take(np.arange(len(hits.papers)) - hits.papers.searchsorted(hits.papers) < top)


def _matches(snapshot: Snapshot, hits: _Hits, papers: int) -> list[list[Match]]:
    matches: list[list[Match]] = [[] for _ in range(papers)]
    columns = (column.tolist() for column in (hits.papers, hits.distances, hits.jaccards))
    for (id, url), paper, distance, jaccard in zip(snapshot.names(hits.documents), *columns, strict=True):
        matches[paper].append(Match(id, distance, jaccard, url))
    return [sorted(each, key=lambda match: (-match.jaccard, match.distance, match.id)) for each in matches]
