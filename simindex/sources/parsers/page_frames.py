"""What stands around the body of printed pages: running headers and footers, page numbers and line numbers."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from simindex.sources.parsers.contract import Line
from simindex.sources.parsers.table_headings import heads_a_table

_TEXT_MARGIN, _NUMBER_MARGIN, _SIDE_MARGIN = 0.14, 0.19, 0.07  # of the page
_MOST_ROWS = 4
_SAME_PLACE = 5  # points
_SET_APART = 1.2  # times the distance between the next two rows
_HEADING_TYPE = 1.25  # times the height of the body's lines
_FIGURE = re.compile(r"\d{1,6}")
_NUMBERED_PART = re.compile(
    r"(?:\b(?:chapter|section|part|appendix|unit|lesson|lecture|week|day|question|q|problem|exercise|task|step|case"
    r"|example|experiment|table|figure|fig\.)|题|实验|练习|案例|任务|表|图|第(?!\s*\d+\s*页))\s*(\d+)",
    re.I,
)
_PAGE_NUMBER = re.compile(
    r"(?:page|p\.|第)?[\W_]*(?:\d{1,4}|[ivxⅠ-Ⅻⅰ-ⅻ]{1,6})(?:[\W页]*(?:of|/|共)\s*\d+)?[\W_页]*", re.I
)
_LEADING_NUMBER, _TRAILING_NUMBER = re.compile(r"\A(\d{1,5})(?:\s+|$)"), re.compile(r"(?<!\S)(\d{1,5})$")
_FEWEST_NUMBERED = 8  # lines
_LIKE_A_YEAR = 1000


@dataclass
class Sheet:
    lines: list[Line]
    width: float
    height: float


@dataclass(eq=False)
class _Row:
    """The lines at one distance from the top or the bottom edge."""

    page: int
    distance: float
    lines: list[Line]
    is_apart: bool = False
    is_heading: bool = False
    repeats: bool = False
    place_repeats: bool = False
    place_is_apart: bool = False

    @property
    def is_page_number(self) -> bool:
        return len(self.lines) == 1 and bool(_PAGE_NUMBER.fullmatch(self.lines[0].text))

    @property
    def height(self) -> float:
        return max(line.bottom - line.top for line in self.lines)


def remove_frames(sheets: Sequence[Sheet], words_of: Callable[[int], Sequence[Line]] | None = None) -> None:
    """`words_of` gives the words of a sheet, by its position. Without it, a table's heading may pass for a header."""
    headers, footers = (_frame_rows(sheets, from_top) for from_top in (True, False))
    table_headings = _table_headings(headers, sheets, words_of) if words_of else set()
    frames: list[set[Line]] = [set() for _ in sheets]
    for row in (*headers, *footers):
        if row not in table_headings:
            frames[row.page].update(row.lines)
    at_the_sides = [_at_the_sides(sheet) for sheet in sheets]
    stamps = Counter(text for lines in at_the_sides for text in {line.text for line in lines})
    has_line_numbers = False
    for sheet, frame, at_a_side in zip(sheets, frames, at_the_sides, strict=True):
        frame.update(line for line in at_a_side if stamps[line.text] > max(len(sheets) / 2, 1))
        sheet.lines = [line for line in sheet.lines if line.text and line not in frame]
        has_line_numbers |= _remove_line_numbers(sheet, has_line_numbers)


def _frame_rows(sheets: Sequence[Sheet], from_top: bool) -> list[_Row]:
    heights = [line.bottom - line.top for sheet in sheets for line in sheet.lines[len(sheet.lines) // 2 :][:3]]
    body_height = statistics.median(heights or [0])
    edges = [_outer_rows(number, sheet, from_top) for number, sheet in enumerate(sheets)]
    for place in _places([row for rows in edges for row in rows]):
        _judge_place(place, len(sheets))
        _mark_headings(place, len(sheets), body_height)
    return [row for rows in edges for row in _frame_among(rows)]


def _table_headings(
    headers: Sequence[_Row], sheets: Sequence[Sheet], words_of: Callable[[int], Sequence[Line]]
) -> set[_Row]:
    """Each where its table begins, so that it is there once, as in Word."""
    counts = Counter(row.lines[0].text for row in headers)
    verdicts: dict[str, bool] = {}
    headings = set()
    for row in headers:
        text = row.lines[0].text
        if counts[text] == 1 or (row.page and any(line.text == text for line in sheets[row.page - 1].lines)):
            continue
        if text not in verdicts:
            verdicts[text] = heads_a_table(row.lines[0], words_of(row.page))
        if verdicts[text]:
            headings.add(row)
    return headings


def _outer_rows(page: int, sheet: Sheet, from_top: bool) -> list[_Row]:
    middles = [(line.top + line.bottom) / 2 for line in sheet.lines]
    distances = middles if from_top else [sheet.height - middle for middle in middles]
    rows: list[_Row] = []
    for distance, line in sorted(zip(distances, sheet.lines, strict=True)):
        if rows and distance - rows[-1].distance < _SAME_PLACE:
            rows[-1].lines.append(line)
        elif len(rows) == _MOST_ROWS + 2:
            break
        else:
            rows.append(_Row(page, distance, [line]))
    gaps = [inner.distance - outer.distance for outer, inner in pairwise(rows)]
    for at, row in enumerate(rows):
        row.is_apart = at + 1 >= len(gaps) or gaps[at] > _SET_APART * min(gaps[at + 1 : at + 3])
    return [
        row
        for row in rows[:_MOST_ROWS]
        if row.distance < sheet.height * (_NUMBER_MARGIN if row.is_page_number else _TEXT_MARGIN)
    ]


def _places(rows: list[_Row]) -> list[list[_Row]]:
    """The rows of all pages, gathered around the most frequent distances."""
    counts = Counter(round(row.distance) for row in rows)
    centres: dict[int, int] = {}
    for centre, _ in counts.most_common():
        if centre not in centres:
            centres = dict.fromkeys(range(centre - _SAME_PLACE, centre + _SAME_PLACE + 1), centre) | centres
    places = defaultdict(list)
    for row in rows:
        places[centres[round(row.distance)]].append(row)
    return list(places.values())


def _judge_place(rows: list[_Row], pages: int) -> None:
    """A table's heading or a refrain repeats too, but close to the next row, or where other pages have body."""
    keys = [[set(_keys(line.text, row.page)) for line in row.lines] for row in rows]
    counts = Counter(key for of_row in keys for key in set().union(*of_row))
    for row, of_row in zip(rows, keys, strict=True):
        row.repeats = all(max(counts[key] for key in of_line) > 1 for of_line in of_row)
    repeating = sum(row.repeats for row in rows)
    repeats = repeating >= (2 if pages < 6 else 3) and 2 * repeating >= len(rows)
    is_apart = 3 * sum(row.is_apart for row in rows) >= 2 * len(rows) or all(row.is_page_number for row in rows)
    for row in rows:
        row.place_repeats, row.place_is_apart = repeats, is_apart


def _mark_headings(rows: list[_Row], pages: int, body_height: float) -> None:
    """Such as the titles of slides: they are larger than the body, or stand once and are larger than the headers."""
    counts = Counter(row.lines[0].text for row in rows)
    header_height = max((row.height for row in rows if row.repeats), default=0)
    for row in rows:
        if row.is_page_number or 2 * counts[row.lines[0].text] > max(pages, 2):
            continue
        is_large = row.height > _HEADING_TYPE * body_height
        row.is_heading = is_large or (not row.repeats and row.height > header_height + 1)


def _keys(text: str, page: int) -> Iterator[tuple[str, int]]:
    """Two lines share one if they are the same but for a figure that counts the pages."""
    of_parts = _NUMBERED_PART.findall(text)  # with one to a page, they only seem to count the pages
    text = "".join(text.split())
    yield text, 0
    for figure in list(_FIGURE.finditer(text))[:8]:
        if figure[0] not in of_parts:
            yield f"{text[: figure.start()]}\n{text[figure.end() :]}", int(figure[0]) - page
    if not text.isdecimal() and _PAGE_NUMBER.fullmatch(text):
        yield "", 0


def _frame_among(rows: list[_Row]) -> list[_Row]:
    """Of one edge of a page. A short chapter's header stands once, but where the others do."""
    depth = int(bool(rows) and rows[0].is_page_number and rows[0].is_apart)
    for at, row in enumerate(rows):
        fits_its_place = row.place_repeats and (row.repeats or (row.is_apart and row.page > 0))
        if at >= depth and (row.is_heading or not fits_its_place):
            break
        if row.place_is_apart:
            depth = at + 1
    return rows[:depth]


def _at_the_sides(sheet: Sheet) -> list[Line]:
    """Such as a library prints up the margin of each page."""
    left, right = _SIDE_MARGIN * sheet.width, (1 - _SIDE_MARGIN) * sheet.width
    return [line for line in sheet.lines if (line.right < left or line.left > right) and len(line.text) > 10]


def _remove_line_numbers(sheet: Sheet, earlier_had_some: bool) -> bool:
    """Whether it had any. They reach the size of years only by counting on from earlier pages."""
    has_some = False
    for find_number in (_leading_number, _trailing_number):
        numbers = {at: found for at, line in enumerate(sheet.lines) if (found := find_number(line.text))}
        counting = _counting_the_lines(numbers, sheet.lines) if len(numbers) >= 3 else set()
        if counting and (earlier_had_some or int(numbers[min(counting)][1]) < _LIKE_A_YEAR):
            has_some = True
            for at in counting:
                text, (start, stop) = sheet.lines[at].text, numbers[at].span()
                sheet.lines[at] = sheet.lines[at]._replace(text=(text[:start] + text[stop:]).strip())
            sheet.lines = [line for line in sheet.lines if line.text]
    return has_some


def _leading_number(text: str) -> re.Match[str] | None:
    return _LEADING_NUMBER.match(text) if text[0].isdecimal() else None


def _trailing_number(text: str) -> re.Match[str] | None:
    return _TRAILING_NUMBER.search(text, max(len(text) - 6, 0)) if text[-1].isdecimal() else None


def _counting_the_lines(numbers: dict[int, re.Match[str]], lines: Sequence[Line]) -> set[int]:
    """Every line's or every fifth's number, beside prose that runs on. The rows of a list or table begin anew."""
    values = {at: int(found[1]) for at, found in numbers.items()}
    for step in (1, 5):
        pairs = [
            (one, other)
            for one, other in pairwise(values)
            if values[other] - values[one] == step and other - one <= 2 * step + 2
        ]
        counting = {at for pair in pairs for at in pair}
        body = [line for at, line in enumerate(lines) if at not in counting or len(line.text) > len(numbers[at][0])]
        if len(counting) * step < max(_FEWEST_NUMBERED, 0.7 * len(body)):
            continue
        texts = [line.text.strip("0123456789 ") for line in body]
        if 3 * sum(len(one.encode()) > 30 and _runs_on(one, other) for one, other in pairwise(texts)) >= len(body):
            return counting
    return set()


def _runs_on(line: str, following: str) -> bool:
    is_han = "\u3400" <= following[:1] <= "\u9fff" and " " not in line[-12:]
    return line[-1] not in ".。!！?？" and (following[:1].islower() or is_han)
