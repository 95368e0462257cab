"""Finding the header of a CSV file, and with it the delimiter."""

import contextlib
import csv
from dataclasses import dataclass

from simindex.sources.entries import Entry
from simindex.sources.records import missing_field
from simindex.sources.refusals import RefusedError

HEADER_WITHIN = 30  # lines


@dataclass(frozen=True)
class Header:
    """`line` is its last, if a heading has several."""

    line: int
    delimiter: str
    names: list[str]


def find_header(entry: Entry, head: list[str]) -> Header:
    """The first line that names the text fields, whatever their case and padding."""
    fields = entry.settings.text_fields
    wanted = {name.casefold(): name for name in entry.settings.wanted_fields}
    delimiters = "\t,;|" if entry.name.lower().endswith(".tsv") else ",;\t|"
    candidates = [_row_at(head, at, delimiter) for at in range(len(head)) for delimiter in delimiters]
    for candidate in candidates:
        cells = candidate.names
        names = [cell if wanted.get(cell.casefold()) in cells else wanted.get(cell.casefold(), cell) for cell in cells]
        if fields[0] not in names or _is_data(candidate, candidates):
            continue
        for field in fields:
            if names.count(field) != 1:
                raise RefusedError("two_columns", repr(field)) if field in names else missing_field(field, names)
        return Header(candidate.line, candidate.delimiter, names)
    likely = next((candidate for candidate in candidates if _filled(candidate) > 1), candidates[0])
    raise missing_field(fields[0], likely.names)


def _row_at(head: list[str], at: int, delimiter: str) -> Header:
    """It goes on in the next lines only if it is quoted by the rules."""
    cells, count = next(csv.reader([head[at]], delimiter=delimiter), []), 1
    if head[at].count('"') % 2:
        reader = csv.reader(head[at:], delimiter=delimiter, strict=True)
        with contextlib.suppress(csv.Error):
            cells, count = next(reader), reader.line_num
    return Header(at + count, delimiter, [cell.strip() for cell in cells])


def _is_data(row: Header, candidates: list[Header]) -> bool:
    """Whether a row only happens to hold a field's name: one as wide is above it, with no blank row between."""
    above = [_filled(other) for other in candidates if other.line < row.line and other.delimiter == row.delimiter]
    return bool(above and above[-1] and max(above) >= _filled(row))


def _filled(row: Header) -> int:
    return sum(map(bool, row.names))
