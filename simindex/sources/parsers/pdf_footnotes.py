"""Taking the footnotes out of a page, where they would split the sentence that runs on to the next."""

import re
from collections.abc import Sequence
from itertools import takewhile

from simindex.sources.parsers.contract import Line
from simindex.sources.parsers.pdf_characters import Characters

Span = tuple[int, int]

_MARK = re.compile("[0-9]{1,9}|[①-⑳]")
_SMALLER, _RAISED = 0.95, 0.85  # of the size of the body's type
_SAMPLED_LINES = 5


def split_footnotes(characters: Characters, page_height: float) -> tuple[list[Line], list[Line]]:
    """The body without the notes' marks, and the notes. A note is in smaller type, below a raised mark like its own."""
    spans = characters.line_spans()
    lines = characters.lines(spans)
    numbered = [at for at, line in enumerate(lines) if line.text[0].isdigit() and line.top > page_height / 3]
    if not numbered:
        return lines, []
    sample = spans[: numbered[-1] + 1 : numbered[-1] // _SAMPLED_LINES + 1]
    body_size = sorted(_sizes(characters, sample))[len(sample) * 2 // 3]
    sizes = _sizes(characters, [spans[at] for at in numbered])
    numbered = [
        at
        for at, size in zip(numbered, sizes, strict=True)
        if size < _SMALLER * body_size and not lines[at].text.isdigit()
    ]
    starts = _starts_of_notes(characters, spans, numbered, body_size) if numbered else {}
    if not starts:
        return lines, []
    in_notes = _lines_of_notes(lines, _sizes(characters, spans), starts)
    characters.leave_out([position for positions in starts.values() for position in positions])
    lines = [line._replace(text=characters.text[start:stop]) for line, (start, stop) in zip(lines, spans, strict=True)]
    return [line for at, line in enumerate(lines) if at not in in_notes], [lines[at] for at in sorted(in_notes)]


def lines_that_end_a_note(earlier_notes: Sequence[Line], body: Sequence[Line]) -> int:
    """How many of a page's last lines are the rest of a note that the page before left in mid-sentence."""
    if not earlier_notes or len(body) < 3 or earlier_notes[-1].text.rstrip('"”’)）')[-1:] in ".!?。！？":
        return 0
    heights = [line.bottom - line.top for line in body]
    usual = sorted(heights)[len(heights) // 2]
    count = len(list(takewhile(lambda height: height < 0.9 * usual, reversed(heights))))
    stands_apart = count and body[-count].top - body[-count - 1].bottom > heights[-count] / 2
    return count if stands_apart else 0


def _sizes(characters: Characters, spans: Sequence[Span]) -> list[float]:
    """Of the type of these lines, which may begin or end with a mark."""
    middles = [(start + stop) // 2 for start, stop in spans]
    return characters.sizes([at - (characters.text[at] == " ") for at in middles])


def _starts_of_notes(
    characters: Characters, spans: Sequence[Span], numbered: list[int], body_size: float
) -> dict[int, list[int]]:
    """For the first line of each note, the positions of its two marks."""
    text, starts = characters.text, {}
    endings = tuple({text[spans[at][0] : spans[at][0] + digits] for at in numbered for digits in (1, 2, 3)})
    figures = [found for found in _MARK.finditer(text, 1, spans[numbered[-1]][0]) if found[0].endswith(endings)]
    marks = _raised_marks(characters, figures, body_size)
    for at in numbered:
        start = spans[at][0]
        number = _leading_number(characters, start)
        if mark := next((each for each in marks if each.stop < start and text[each.start : each.stop] == number), None):
            marks.remove(mark)
            starts[at] = [*mark, *range(start, start + len(mark))]
    return starts


def _leading_number(characters: Characters, start: int) -> str:
    """As far as its figures are of one size: a note's text may begin with a year, right after its number."""
    if not (figures := _MARK.match(characters.text, start)):
        return ""
    sizes = characters.sizes(range(*figures.span()))
    return figures[0][: len(list(takewhile(lambda size: abs(size - sizes[0]) < 0.1, sizes)))]


def _raised_marks(characters: Characters, found: Sequence[re.Match[str]], body_size: float) -> list[range]:
    """Small figures that follow a word of the body, or a larger figure."""
    marks, text = [], characters.text
    for figure, size in zip(found, characters.sizes([each.end() - 1 for each in found]), strict=True):
        if size < _RAISED * body_size:
            near = max(figure.start() - 4, 0)
            positions = [max(near + len(text[near : figure.start()].rstrip()) - 1, 0), *range(*figure.span())]
            sizes = characters.sizes(positions)
            small = sum(each < size + 0.1 for each in sizes[1:])
            word, mark = characters.boxes([positions[-small - 1], positions[-1]])
            if sizes[-small - 1] > _SMALLER * body_size and (mark[3] < word[3] - 1 or mark[1] > word[3]):
                marks.append(range(figure.end() - small, figure.end()))
    return marks


def _lines_of_notes(lines: Sequence[Line], sizes: Sequence[float], starts: dict[int, list[int]]) -> set[int]:
    """A note goes on as long as lines of its size follow closely. Those above the first go on from the page before."""

    def goes_on(at: int) -> bool:
        return (
            abs(sizes[at] - sizes[at - 1]) < 0.6
            and -sizes[at] < lines[at].bottom - lines[at - 1].bottom < 2.8 * sizes[at]
        )

    first = min(starts)
    while first > 0 and goes_on(first):
        first -= 1
    in_notes = {*starts, first}
    for at in range(first + 1, len(lines)):
        if at - 1 in in_notes and goes_on(at) and not lines[at].text.strip("-– ").isdigit():
            in_notes.add(at)
    return in_notes
