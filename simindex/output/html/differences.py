"""Two texts with what differs highlighted, and what they share cut short."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from simindex.match.copy_rule import Judgement
from simindex.match.differences import differences
from simindex.output.html.rendering import fragment
from simindex.output.terminal import opening
from simindex.output.wording import Wording
from simindex.results import Span

_CONTEXT, _LONGEST_SIDE = 160, 5000  # characters
_GAP = " [⋯] "


Piece = tuple[str, str]  # some text, and how it is shown: plainly, or as "differs", "caret" or "matched"


class Sides(NamedTuple):
    """With `shown` of the differences that were `found`. Without any, `same` is how both begin."""

    left: Sequence[Piece]
    right: Sequence[Piece]
    shown: int = 0
    found: int = 0
    same: str | None = None


def compared(titles: tuple[str, str], kept: str, judged: str, words: Wording, in_full: bool = False) -> Markup:
    """The kept text beside the other. Unless `in_full`, it ends when a side is full, and says how much follows."""
    found = [] if kept == judged else differences(judged, kept)
    if not found:
        return fragment("compared", words, titles, Sides((), (), same=opening(kept, 2 * _CONTEXT)))
    sides = [
        (kept, [(each.other_start, each.other_end) for each in found]),
        (judged, [(each.start, each.end) for each in found]),
    ]
    count = len(found) if in_full else min(_how_many_fit(spans) for _, spans in sides)
    left, right = (_highlighted(text, spans[:count], count == len(found), in_full) for text, spans in sides)
    return fragment("compared", words, titles, Sides(left, right, count, len(found)))


def in_context(text: str, start: int, end: int) -> list[Piece]:
    """A matched span, highlighted among what stands around it."""
    before = _GAP * (start > _CONTEXT) + text[max(0, start - _CONTEXT) : start]
    after = text[end : end + _CONTEXT] + _GAP * (end + _CONTEXT < len(text))
    return [(before, ""), (_shortened(text[start:end], 3 * _CONTEXT), "matched"), (after, "")]


def verdict(judgement: Judgement, kept: str, judged: str, words: Wording) -> Markup:
    """Why the copy rule keeps a text, with the difference that decided."""
    excerpts = []
    if decisive := judgement.difference:
        texts = judged[decisive.start : decisive.end], kept[decisive.other_start : decisive.other_end]
        excerpts = [_shortened(" ".join(text.split()), 40) for text in texts]
    return fragment("verdict", words, judgement.reason.word, excerpts)


def _shortened(text: str, at_each_end: int) -> str:
    return text if len(text) <= 3 * at_each_end else text[:at_each_end] + _GAP + text[-at_each_end:]


def _how_many_fit(spans: Sequence[Span]) -> int:
    shown = done = 0
    for count, (start, end) in enumerate(spans, 1):
        shown, done = shown + min(start - done, 3 * _CONTEXT) + min(end - start, 9 * _CONTEXT) + 16, end
        if shown > _LONGEST_SIDE:
            return count
    return len(spans)


def _highlighted(text: str, spans: Sequence[Span], to_the_end: bool, in_full: bool) -> list[Piece]:
    """A caret shows where only the other text has something."""
    pieces, done = [], 0
    for start, end in spans:
        differing = text[start:end] if in_full else _shortened(text[start:end], 3 * _CONTEXT)
        pieces += [(_shortened(text[done:start], _CONTEXT), ""), (differing, "differs" if differing else "caret")]
        done = end
    return [*pieces, (_shortened(text[done:], _CONTEXT) if to_the_end else _GAP, "")]
