"""`compare`: two texts, without an index."""

import numpy as np

from simindex.errors import InputError, require
from simindex.jobs.check.findings import Candidate, Findings
from simindex.jobs.papers import Paper
from simindex.match.alignment import Aligner
from simindex.match.jaccard import resemblance
from simindex.native.ragged import Ragged, distinct, string_array
from simindex.recipe import Recipe
from simindex.results import Comparison, Searched
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.sketch.simhash import simhashes
from simindex.text.keywords import weighted_keywords
from simindex.text.shingles import gram_hashes, shingles_of
from simindex.text.tokens import place_tokens

_SIMILAR_JACCARD, _SIMILAR_COPIED = 0.3, 0.5
_FEWEST_KEYWORDS = 3


def compare(
    original: Paper, copy: Paper, recipe: Recipe, threshold: float | None, min_shared: int | None
) -> Comparison:
    require(threshold is None or min_shared is None, "give --threshold or --min-shared, not both")
    require(threshold is None or 0 <= threshold <= 1, "threshold must be from 0 to 1")
    require(min_shared is None or min_shared >= 0, "min_shared must be 0 or more")
    source, paper = place_tokens(original.text), place_tokens(copy.text)
    for each, placed in ((original, source), (copy, paper)):
        if not len(placed.tokens):
            raise InputError(f"{each.id} has no text")
        if recipe.features == "keywords" and len(weighted_keywords(each.text, recipe.dictionary)) < _FEWEST_KEYWORDS:
            raise InputError(f"{each.id} has fewer than {_FEWEST_KEYWORDS} keywords: use --features pairs")

    alignment = Aligner(paper.tokens, min(GUARANTEED_RUN, len(source.tokens))).align(source.tokens)
    candidates = [Candidate(original.id, None, alignment, lambda: original.text)] if alignment else []
    notes = [f"{each.id}: {note}" for each in (original, copy) for note in each.notes]
    findings = Findings(paper, np.ones(len(paper.tokens), np.bool_), recipe.shingle)
    check = findings.result(copy.id, candidates, 0, Searched("", 1, 0, 0, 0), notes)

    left, right = (shingles_of(each.tokens, recipe.shingle) for each in (source, paper))
    shared, jaccard = resemblance(left, right)
    tokens = Ragged.of_rows([source.tokens, paper.tokens])
    codes = simhashes(string_array([original.text, copy.text]), tokens, recipe)
    if min_shared is not None:
        similar = shared >= min_shared
    elif threshold is not None:
        similar = jaccard >= threshold
    else:  # shuffling leaves few shingles in common, though nearly everything is copied
        grams = gram_hashes(paper.tokens, recipe.shingle)  # counted once each, or padding would decide
        copied = distinct(grams[alignment.matched[alignment.matched < len(grams)]]) if alignment else ()
        similar = jaccard >= _SIMILAR_JACCARD or len(copied) >= _SIMILAR_COPIED * len(right.values)
    distance = int(np.bitwise_count(codes[0] ^ codes[1]).sum())
    passages = check.sources[0].passages if check.sources else ()
    return Comparison(check.copied, jaccard, distance, shared, similar, passages, check)
