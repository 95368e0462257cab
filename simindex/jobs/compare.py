"""`compare`: two texts, without an index."""

from dataclasses import replace

from simindex.errors import InputError
from simindex.jobs.check.body import Body
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.rewording import Rewording
from simindex.jobs.check.scoring import Scorer
from simindex.jobs.papers import Paper
from simindex.match.alignment import NOTHING_ALIGNED, Aligner
from simindex.match.jaccard import resemblance
from simindex.match.subject import Subject
from simindex.messages import Note
from simindex.native.hashing import bits_apart
from simindex.native.ragged import Ragged, distinct
from simindex.options import CompareOptions
from simindex.recipe import Recipe
from simindex.results import Comparison, Searched
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.sketch.simhash import simhashes
from simindex.text.keywords import weighted_keywords
from simindex.text.shingles import gram_hashes, shingles_of
from simindex.text.tokens import place_tokens

_SIMILAR_JACCARD, _SIMILAR_COPIED = 0.3, 0.5
_FEWEST_KEYWORDS = 3


def compare(original: Paper, copy: Paper, recipe: Recipe, options: CompareOptions) -> Comparison:
    placed_original, placed_copy = place_tokens(original.text), place_tokens(copy.text)
    for paper, placed in ((original, placed_original), (copy, placed_copy)):
        if not len(placed.tokens):
            raise InputError(f"{paper.id} has no text")
        if recipe.features == "keywords" and len(weighted_keywords(paper.text, recipe.dictionary)) < _FEWEST_KEYWORDS:
            raise InputError(f"{paper.id} has fewer than {_FEWEST_KEYWORDS} keywords: use --features pairs")

    alignment = Aligner(placed_copy.tokens, min(GUARANTEED_RUN, len(placed_original.tokens))).align(
        placed_original.tokens
    )
    candidate, body = (
        Candidate(original.id, None, alignment or NOTHING_ALIGNED, lambda: original.text),
        Body(placed_copy),
    )
    notes = [Note.of(note.code, note.details, about=paper.id) for paper in (original, copy) for note in paper.notes]
    scorer = Scorer(body, [candidate] if alignment else [], Rewording(body, [candidate], Subject()), recipe.shingle)
    check = scorer.result(copy.id, copy.id, Searched("", 1, 0, 0, 0), notes)
    check = replace(check, remainder=None)

    left, right = (shingles_of(paper.tokens, recipe.shingle) for paper in (placed_original, placed_copy))
    shared, jaccard = resemblance(left, right)
    tokens = Ragged.of_rows([placed_original.tokens, placed_copy.tokens])
    codes = simhashes(Ragged.of_texts([original.text, copy.text]), tokens, recipe)
    if options.min_shared is not None:
        similar = shared >= options.min_shared
    elif options.threshold is not None:
        similar = jaccard >= options.threshold
    else:  # shuffling leaves few shingles in common, though nearly everything is copied
        grams = gram_hashes(placed_copy.tokens, recipe.shingle)  # counted once each, or padding would decide
        copied = distinct(grams[alignment.matched[alignment.matched < len(grams)]]) if alignment else ()
        similar = jaccard >= _SIMILAR_JACCARD or len(copied) >= _SIMILAR_COPIED * len(right.values)
    distance = int(bits_apart(codes[0], codes[1]))
    passages = check.sources[0].passages if check.sources else ()
    return Comparison(
        check.copied,
        jaccard,
        distance,
        shared,
        similar,
        check.reworded,
        passages,
        check,
        (original.sections(), copy.sections()),
    )
