"""Two near-duplicates with their differences marked, and long stretches cut short."""

import numpy as np

from simindex.match.alignment import Aligner
from simindex.native.kernel import Mask
from simindex.native.ragged import run_bounds
from simindex.output.html.markup import Content, Html, join, tag
from simindex.text.tokens import PlacedTokens, place_tokens

_SHORTEST_RUN = 4  # tokens
_CONTEXT, _LONGEST_SIDE = 160, 5000  # characters


def marked_pair(left: str, right: str) -> tuple[Html, Html] | None:
    """None if the two have the same tokens."""
    one, other = place_tokens(left), place_tokens(right)
    if np.array_equal(one.tokens, other.tokens):
        return None
    return _marked(one, _matched(one, other)), _marked(other, _matched(other, one))


def opening(text: str) -> str:
    text = " ".join(text[: 8 * _CONTEXT].split())
    return text if len(text) <= 2 * _CONTEXT else f"{text[: 2 * _CONTEXT]} …"


def _matched(text: PlacedTokens, other: PlacedTokens) -> Mask:
    matched = np.zeros(len(text.tokens), np.bool_)
    if alignment := Aligner(text.tokens, min(_SHORTEST_RUN, len(other.tokens))).align(other.tokens):
        matched[alignment.matched] = True
    return matched


def _marked(text: PlacedTokens, matched: Mask) -> Html:
    bounds = run_bounds(matched)
    # A difference runs from its first token to its last; the shared stretches take the spaces between.
    cuts = np.where(matched[bounds[1:-1]], text.ends[bounds[1:-1] - 1], text.starts[bounds[1:-1]])
    parts: list[Content] = []
    shown = 0
    for start, end, shared in zip([0, *cuts], [*cuts, len(text.text)], matched[bounds[:-1]], strict=True):
        piece = text.text[start:end]
        if len(piece) > (3 if shared else 8) * _CONTEXT:
            piece = f"{piece[:_CONTEXT]} [⋯] {piece[-_CONTEXT:]}"
        parts.append(piece if shared else tag("mark", piece))
        if (shown := shown + len(piece) + 16) > _LONGEST_SIDE and end < len(text.text):
            parts.append(" [⋯]")
            break
    return join(parts)
