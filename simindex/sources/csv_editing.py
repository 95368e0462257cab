"""Changing some cells of a row of CSV, so that the others keep their bytes."""

import re
from collections.abc import Mapping, Sequence


def with_cells(row: str, cells: Sequence[str], changes: Mapping[int, str], delimiter: str, width: int) -> str:
    """`row` is the text that `cells` were read from, without its line end. Columns from `width` on are new."""
    if width > 1:
        written = _as_written(row, cells, delimiter)
    else:  # a table of one column has no delimiter, until it gains a second
        written = [row if max(changes) == 0 or delimiter not in cells[0] else quoted(cells[0])]
    written += [""] * (max(changes) + 1 - len(written))
    for column, value in changes.items():
        old = written[column]
        was_quoted = old.lstrip(" ").startswith('"') and old != cells[column]
        has_new_signs = any(sign in value and sign not in old for sign in (delimiter, '"', "\r", "\n"))
        has_a_new_start = value.startswith(('"', " ")) and value[0] != old[:1]
        written[column] = quoted(value) if was_quoted or has_new_signs or has_a_new_start else value
    return delimiter.join(written)


def quoted(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def _as_written(row: str, cells: Sequence[str], delimiter: str) -> list[str]:
    if (unquoted := row.split(delimiter)) == list(cells):
        return unquoted
    sign = re.escape(delimiter)
    return re.findall(rf'{sign}( *"(?:[^"]++|"")*+"(?={sign}|\Z)|[^{sign}]*)', delimiter + row)
