"""Which of the passages that were found for a paper count."""

from collections.abc import Sequence

import numpy as np

from simindex.jobs.check.body import Body
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.scoring import holders_of_tokens
from simindex.match.attribution import credit_originals
from simindex.native.kernel import Mask

_FORMULA_HOLDERS = 3
_RING_SHARE = 0.15
_LONGEST_PHRASE = 20  # tokens


def leave_out_formulas(body: Body, candidates: Sequence[Candidate]) -> None:
    """And set phrases. What classmates share beside much else is no set phrase."""
    if len(candidates) < _FORMULA_HOLDERS:
        return
    counts, tokens = body.counts, len(body.paper.tokens)
    ring = _RING_SHARE * counts.sum()
    strangers = [each for each in candidates if each.paper is None or counts[each.alignment.matched].sum() < ring]
    held_by_strangers = holders_of_tokens(strangers, tokens) >= _FORMULA_HOLDERS
    is_a_phrase = held_by_strangers & ~_in_long_passages(candidates, tokens)
    body.leave_out_formulas(holders_of_tokens(candidates, tokens) >= _FORMULA_HOLDERS, is_a_phrase)


def in_body(candidates: Sequence[Candidate], body: Body, shortest: int) -> list[Candidate]:
    counts = body.counts
    within = (each.without_own_readings(body.figures).within(counts, shortest) for each in candidates)
    return list(filter(None, within))


def raw_share(body: Body, candidates: Sequence[Candidate], known_as_shared: Mask) -> float:
    """Of all but what is ignored."""
    counted, copied = ~body.left_out_as("ignored"), known_as_shared.copy()
    alignments = [each.alignment for each in sorted(candidates, key=lambda each: each.id)]
    credits = credit_originals(alignments, counted, np.zeros_like(counted)) if alignments else []
    for credit in credits:
        copied[alignments[credit.original].matched[credit.credited]] = True
    return int((copied & counted).sum()) / max(1, int(counted.sum()))


def _in_long_passages(candidates: Sequence[Candidate], tokens: int) -> Mask:
    """A passage that is most of a short paper is long too."""
    inside = np.zeros(tokens, np.bool_)
    for each in candidates:
        sizes = np.diff(each.alignment.bounds)
        inside[each.alignment.matched[np.repeat(sizes > min(_LONGEST_PHRASE, tokens // 4), sizes)]] = True
    return inside
