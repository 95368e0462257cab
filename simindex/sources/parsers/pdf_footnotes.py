"""Taking the footnotes out of a page, where they would split the sentence that runs on to the next."""

import re
import statistics
from collections.abc import Sequence

from simindex.sources.parsers.contract import Line
from simindex.sources.parsers.pdf_characters import Characters

_MARK = re.compile("[0-9]{1,9}|[①-⑳]")
_SMALLER, _RAISED = 0.93, 0.8  # of the height of the body's lines


def split_footnotes(characters: Characters, page_height: float) -> tuple[list[Line], list[Line]]:
    """The body without the notes' marks, and the notes. A note is in smaller type, below a raised mark like its own."""
    spans = characters.line_spans()
    lines = characters.lines(spans)
    numbered = [at for at, line in enumerate(lines) if line.top > page_height / 3 and _MARK.match(line.text)]
    if not numbered:
        return lines, []
    body_height = statistics.median_high([_height(line) for line in lines[: max(numbered[0], 3)]])
    numbered = [at for at in numbered if _height(lines[at]) < _SMALLER * body_height]
    starts = _starts_of_notes(characters, spans, lines, numbered, body_height)
    if not starts:
        return lines, []
    in_notes = _lines_of_notes(lines, starts)
    characters.leave_out([position for positions in starts.values() for position in positions])
    lines = [line._replace(text=characters.text[start:stop]) for line, (start, stop) in zip(lines, spans, strict=True)]
    return [line for at, line in enumerate(lines) if at not in in_notes], [lines[at] for at in sorted(in_notes)]


def _starts_of_notes(
    characters: Characters,
    spans: Sequence[tuple[int, int]],
    lines: Sequence[Line],
    numbered: list[int],
    body_height: float,
) -> dict[int, list[int]]:
    """For the first line of each note, the positions of its two marks."""
    marks = _raised_marks(characters, spans[numbered[-1]][0], body_height) if numbered else []
    starts = {}
    for at in numbered:
        start = spans[at][0]
        for mark in marks:
            if mark.stop < start and lines[at].text.startswith(characters.text[mark.start : mark.stop]):
                starts[at] = [*mark, *range(start, start + len(mark))]
                marks.remove(mark)
                break
    return starts


def _raised_marks(characters: Characters, stop: int, body_height: float) -> list[range]:
    """Small figures that follow a word of the body. One may also follow a larger figure."""
    marks = []
    found = list(_MARK.finditer(characters.text, 2, stop))
    for figure, last in zip(found, characters.boxes([each.end() - 1 for each in found]), strict=True):
        if last[3] - last[1] < _RAISED * body_height:
            before = len(characters.text[: figure.start()].rstrip()) - 1
            boxes = characters.boxes([max(before, 0), *range(*figure.span())])
            small = sum(abs(box[3] - last[3]) < 0.5 for box in boxes[1:])
            word = boxes[-small - 1]
            if word[3] - word[1] > (last[3] - last[1]) / _SMALLER and word[1] < last[3] < word[3] - 1:
                marks.append(range(figure.end() - small, figure.end()))
    return marks


def _lines_of_notes(lines: Sequence[Line], starts: dict[int, list[int]]) -> set[int]:
    """A note goes on as long as lines of its size follow closely."""
    in_notes = set(starts)
    for at in range(min(starts) + 1, len(lines)):
        before, line = lines[at - 1], lines[at]
        is_alike = _height(line) < 1.15 * _height(before) and -_height(line) < line.top - before.top < 1.8 * _height(
            before
        )
        if at - 1 in in_notes and is_alike:
            in_notes.add(at)
    return in_notes


def _height(line: Line) -> float:
    return line.bottom - line.top
