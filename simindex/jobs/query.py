"""`query`: the indexed documents near a text. Fingerprints propose, and exact Jaccard confirms."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from simindex.errors import InputError
from simindex.jobs.papers import Paper, log_notes, read_papers
from simindex.jobs.runner import Runner
from simindex.match.jaccard import JACCARD_FLOOR, chance_floor, jaccards
from simindex.native.kernel import F64, I64
from simindex.native.ragged import Ragged, bounds_of, distinct, slices, string_array
from simindex.options import QueryFilesOptions, QueryOptions
from simindex.results import Match, QueryBatch, QueryResult
from simindex.sketch.signatures import may_reach, signatures
from simindex.sketch.simhash import simhashes, to_hex
from simindex.store.snapshot import Snapshot
from simindex.text.shingles import distinct_shingles
from simindex.text.tokens import tokenize

_BATCH_CHARACTERS, _BATCH_PAPERS = 1 << 20, 256
_TEXT_BYTES_AT_ONCE = 4 << 20


def query_files(snapshot: Snapshot, paths: Sequence[Path], options: QueryFilesOptions) -> QueryBatch:
    with Runner(options.jobs, progress=options.progress) as runner:
        papers, skipped = read_papers(paths, options.read_settings(snapshot.recipe), runner.processes)
        log_notes(papers)
        bounds = bounds_of(np.array([len(paper.text) for paper in papers], np.int64))
        batches = slices(bounds, _BATCH_CHARACTERS, _BATCH_PAPERS)
        results = runner.run("Searching", query, [(snapshot, papers[start:stop], options) for start, stop in batches])
    return QueryBatch(tuple(result for batch in results for result in batch), tuple(skipped))


def query(snapshot: Snapshot, papers: Sequence[Paper], options: QueryOptions) -> list[QueryResult]:
    recipe = snapshot.recipe
    texts = string_array([paper.text for paper in papers])
    tokens = tokenize(texts)
    if not tokens.lengths.all():
        raise InputError(f"{papers[int(tokens.lengths.argmin())].id} has no text")
    codes, shingles = simhashes(texts, tokens, recipe), distinct_shingles(tokens, recipe.shingle)
    radius = recipe.default_distance if options.distance is None else options.distance
    asking, documents, distances = snapshot.search(codes, radius)

    by_default = options.distance is None and options.min_jaccard is None
    if least := JACCARD_FLOOR if by_default else options.min_jaccard:
        asked = signatures(shingles, recipe.minhash_seed)
        likely = may_reach(asked[asking], snapshot.gather("signatures", documents), least) if len(asking) else asking
        asking, documents, distances = asking[likely], documents[likely], distances[likely]
    similarities = _confirm(snapshot, shingles, asking, documents)
    if by_default:
        sizes = np.minimum(shingles.lengths[asking], snapshot.gather("shingles", documents))
        confirmed = similarities >= chance_floor(sizes)
    else:
        confirmed = similarities >= (least or 0)

    matches: list[list[Match]] = [[] for _ in papers]
    columns = (column[confirmed].tolist() for column in (asking, distances, similarities))
    for (id, url), paper, distance, jaccard in zip(snapshot.names(documents[confirmed]), *columns, strict=True):
        matches[paper].append(Match(id, distance, jaccard, url))
    results = []
    for paper, code, found in zip(papers, codes, matches, strict=True):
        found.sort(key=lambda match: (-match.jaccard, match.distance, match.id))
        result = QueryResult(paper.id, to_hex(code), tuple(found[: options.top]), radius)
        if options.explain and not found:
            from simindex.jobs.check.search import shares_passages

            result = replace(
                result, nearest=snapshot.nearest(code), shares_passages=shares_passages(snapshot, paper.text)
            )
        results.append(result)
    return results


def _confirm(snapshot: Snapshot, shingles: Ragged, asking: I64, documents: I64) -> F64:
    """The Jaccard of each pair, from the stored texts, a few megabytes at a time."""
    similarities = np.empty(len(documents))
    order = np.argsort(documents, kind="stable")
    needed = distinct(documents)
    for start, stop in slices(bounds_of(snapshot.gather("bytes", needed)), _TEXT_BYTES_AT_ONCE):
        batch = needed[start:stop]
        sets = distinct_shingles(tokenize(snapshot.texts(batch)), snapshot.recipe.shingle)
        pairs = order[documents[order].searchsorted(batch[0]) : documents[order].searchsorted(batch[-1], "right")]
        similarities[pairs] = jaccards(sets, batch.searchsorted(documents[pairs]), shingles, asking[pairs])
    return similarities
