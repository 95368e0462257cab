"""Two texts with what differs highlighted, and what they share cut short."""

from collections.abc import Sequence

from simindex.match.copy_rule import Judgement
from simindex.match.differences import Difference, differences
from simindex.output.html.markup import Content, Html, join, side_by_side, tag
from simindex.output.html.wording import Wording
from simindex.output.terminal import opening
from simindex.results import Span

_CONTEXT, _LONGEST_SIDE = 160, 5000  # characters
_GAP = " [⋯] "


def compared(titles: tuple[str, str], kept: str, judged: str, words: Wording, in_full: bool = False) -> Html:
    """The kept text beside the other. Unless `in_full`, it ends when a side is full, and says how much follows."""
    found = [] if kept == judged else differences(judged, kept)
    if not found:
        return tag("p.text", tag("span.quiet", words("same")), " ", opening(kept, 2 * _CONTEXT), dir="auto")
    sides = [
        (kept, [(each.other_start, each.other_end) for each in found]),
        (judged, [(each.start, each.end) for each in found]),
    ]
    count = len(found) if in_full else min(_how_many_fit(spans) for _, spans in sides)
    left, right = (_highlighted(text, spans[:count], count == len(found), in_full) for text, spans in sides)
    more = tag("p.note", words("more_differences", count, len(found))) if count < len(found) else None
    return join([side_by_side(titles[0], left, titles[1], right), more])


def in_context(text: str, start: int, end: int) -> Html:
    """A matched span, highlighted among what stands around it."""
    before = _GAP * (start > _CONTEXT) + text[max(0, start - _CONTEXT) : start]
    after = text[end : end + _CONTEXT] + _GAP * (end + _CONTEXT < len(text))
    return join([before, tag("span.matched", _shortened(text[start:end], 3 * _CONTEXT)), after])


def verdict(judgement: Judgement, kept: str, judged: str, words: Wording) -> Html:
    """Why the copy rule keeps a text, with the difference that decided."""
    reason = words(f"reason_{judgement.reason.name.lower()}")
    return tag("p.verdict", tag("b", reason), _deciding(judgement.difference, kept, judged, words))


def _deciding(difference: Difference | None, kept: str, judged: str, words: Wording) -> Content:
    if difference is None:
        return None
    excerpts = (judged[difference.start : difference.end], kept[difference.other_start : difference.other_end])
    here, there = (
        tag("mark", _shortened(" ".join(text.split()), 40)) if text else words("nothing") for text in excerpts
    )
    return [" ", tag("bdi", here), " ", tag("span.quiet", words("against")), " ", tag("bdi", there)]


def _shortened(text: str, at_each_end: int) -> str:
    return text if len(text) <= 3 * at_each_end else text[:at_each_end] + _GAP + text[-at_each_end:]


def _how_many_fit(spans: Sequence[Span]) -> int:
    shown = done = 0
    for count, (start, end) in enumerate(spans, 1):
        shown, done = shown + min(start - done, 3 * _CONTEXT) + min(end - start, 9 * _CONTEXT) + 16, end
        if shown > _LONGEST_SIDE:
            return count
    return len(spans)


def _highlighted(text: str, spans: Sequence[Span], to_the_end: bool, in_full: bool) -> Html:
    """A caret shows where only the other text has something."""
    parts: list[Content] = []
    done = 0
    for start, end in spans:
        differing = text[start:end] if in_full else _shortened(text[start:end], 3 * _CONTEXT)
        parts += [_shortened(text[done:start], _CONTEXT), tag("mark", differing) if differing else tag("span.caret")]
        done = end
    return join([parts, _shortened(text[done:], _CONTEXT) if to_the_end else _GAP])
