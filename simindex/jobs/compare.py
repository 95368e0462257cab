"""`compare`: two texts, without an index."""

from dataclasses import replace

from simindex.errors import InputError
from simindex.jobs.check.body import Body
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.rewording import Rewording
from simindex.jobs.check.scoring import Scorer
from simindex.jobs.papers import Paper
from simindex.match.alignment import NOTHING_ALIGNED, Aligner, Alignment
from simindex.match.jaccard import resemblance
from simindex.match.subject import Subject
from simindex.messages import Note
from simindex.native.hashing import bits_apart
from simindex.native.kernel import U64
from simindex.native.ragged import Ragged, distinct
from simindex.options import CompareOptions
from simindex.recipe import Recipe
from simindex.results import CheckResult, Comparison, Searched
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.sketch.simhash import simhashes
from simindex.text.shingles import gram_hashes, shingles_of
from simindex.text.tokens import PlacedTokens, place_tokens

_SIMILAR_JACCARD, _SIMILAR_COPIED = 0.3, 0.5
_FEWEST_KEYWORDS = 3


def compare(original: Paper, copy: Paper, recipe: Recipe, options: CompareOptions) -> Comparison:
    placed_original, placed_copy = _placed(original, recipe), _placed(copy, recipe)
    aligner = Aligner(placed_copy.tokens, min(GUARANTEED_RUN, len(placed_original.tokens)))
    alignment = aligner.align(placed_original.tokens) or NOTHING_ALIGNED
    check = _checked(original, copy, Body(placed_copy), alignment, recipe.shingle)
    of_original, of_copy = (shingles_of(each.tokens, recipe.shingle) for each in (placed_original, placed_copy))
    shared, jaccard = resemblance(of_original, of_copy)
    if options.min_shared is not None:
        similar = shared >= options.min_shared
    elif options.threshold is not None:
        similar = jaccard >= options.threshold
    else:  # shuffling leaves few shingles in common, though nearly everything is copied
        enough = _SIMILAR_COPIED * len(of_copy.values)
        similar = jaccard >= _SIMILAR_JACCARD or _count_copied(placed_copy.tokens, alignment, recipe.shingle) >= enough
    return Comparison(
        copied=check.copied,
        jaccard=jaccard,
        distance=_distance(placed_original, placed_copy, recipe),
        shared_shingles=shared,
        similar=similar,
        reworded=check.reworded,
        passages=check.sources[0].passages if check.sources else (),
        check=check,
        sections=(original.sections(), copy.sections()),
    )


def _placed(paper: Paper, recipe: Recipe) -> PlacedTokens:
    """It is an error if there is too little to compare."""
    placed = place_tokens(paper.text)
    if not len(placed.tokens):
        raise InputError(f"{paper.id} has no text")
    if recipe.features == "keywords":
        from simindex.text.keywords import weighted_keywords

        if len(weighted_keywords(paper.text, recipe.dictionary)) < _FEWEST_KEYWORDS:
            raise InputError(f"{paper.id} has fewer than {_FEWEST_KEYWORDS} keywords: use --features pairs")
    return placed


def _checked(original: Paper, copy: Paper, body: Body, alignment: Alignment, shingle: int) -> CheckResult:
    """As if the original were all of an index."""
    candidate = Candidate(original.id, None, alignment, lambda: original.text)
    copied_from = [candidate] if len(alignment.matched) else []
    scorer = Scorer(body, copied_from, Rewording(body, [candidate], Subject()), shingle)
    notes = [Note.of(note.code, note.details, about=paper.id) for paper in (original, copy) for note in paper.notes]
    return replace(scorer.result(copy.id, copy.id, Searched("", 1, 0, 0, 0), notes), remainder=None)


def _count_copied(tokens: U64, alignment: Alignment, shingle: int) -> int:
    """Each shingle counts once, or padding would decide."""
    shingles = gram_hashes(tokens, shingle)
    return len(distinct(shingles[alignment.matched[alignment.matched < len(shingles)]]))


def _distance(original: PlacedTokens, copy: PlacedTokens, recipe: Recipe) -> int:
    """Between their SimHashes."""
    texts, tokens = Ragged.of_texts([original.text, copy.text]), Ragged.of_rows([original.tokens, copy.tokens])
    codes = simhashes(texts, tokens, recipe)
    return int(bits_apart(codes[0], codes[1]))
