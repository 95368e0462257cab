"""CSV and TSV as spreadsheets save them: any usual delimiter, perhaps with title rows above the header."""

import csv
import io
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple

from simindex.sources import limits
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry
from simindex.sources.lines import Block, LineFile
from simindex.sources.records import documents_of, missing_field
from simindex.sources.refusals import RefusedError

_HEADER_WITHIN = 30  # lines


class _Line(NamedTuple):
    text: str
    data: bytes
    block: Block


class _Row(NamedTuple):
    """`number` is 0 for a blank row. `cells` is the error of a row that cannot be read."""

    number: int
    first_line: int
    lines: list[_Line]
    cells: list[str] | RefusedError


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    names: list[str]


def read(entry: Entry) -> Iterator[Item]:
    table = _Table(entry)
    names = table.header.names
    rows = (
        (number, line, dict(zip(names, cells, strict=False)) if isinstance(cells, list) else cells)
        for number, line, _, cells in table.rows()
        if number
    )
    return documents_of(entry, rows)


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    table = _Table(entry)
    file, header = table.file, table.header
    added = [name for name in edits.new_fields if name not in header.names]
    file.begin_copy(target)
    file.write(target, b"".join(line.data for line in table.above[:-1]))
    file.write(target, _with_more_cells(table.above[-1:], added, header))
    for row in table.rows():
        if row.number and edits.drops(row.number):
            continue
        if row.number and isinstance(row.cells, list) and (added or row.number in edits.changed):
            file.write(target, _edited(row.lines, row.cells, edits.changed.get(row.number, {}), added, header))
        else:
            file.write(target, b"".join([line.data for line in row.lines]))


class _Table:
    """`above` holds the lines down to the header."""

    def __init__(self, entry: Entry) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))
        self.file = LineFile(entry)
        lines = (_Line(block.text(line), line, block) for block in self.file for line in block.lines)
        head = list(itertools.islice(lines, _HEADER_WITHIN))
        if not any(line.text.strip() for line in head):
            raise RefusedError("empty")
        self.header = _find_header(entry, [line.text for line in head])
        self.above, self._lines = head[: self.header.line], itertools.chain(head[self.header.line :], lines)
        self._taken: list[_Line] = []

    def rows(self) -> Iterator[_Row]:
        header, number = self.header, 0
        reader = csv.reader(self._texts(), delimiter=header.delimiter, strict=True, skipinitialspace=True)
        while True:
            first_line, self._taken = header.line + reader.line_num + 1, []
            cells: list[str] | RefusedError
            try:
                cells = self._fitted(next(reader))
            except StopIteration:
                return
            except csv.Error as error:
                cells = RefusedError("stray_quote", header.line + reader.line_num, error)
            number += bool(cells)
            yield _Row(number if cells else 0, first_line, self._taken, cells)

    def _fitted(self, cells: list[str]) -> list[str] | RefusedError:
        """No cells for a blank row, and none beyond the header's."""
        width = len(self.header.names)
        if not any(map(str.strip, cells)):
            return []
        if width == 1:
            return [self.header.delimiter.join(cells)]
        return RefusedError("extra_cells", len(cells), width) if any(cells[width:]) else cells

    def _texts(self) -> Iterator[str]:
        if self.header.delimiter != "\t":
            for line in self._lines:
                self._taken.append(line)
                yield line.text
            return
        # Much TSV is never quoted, and there a quotation mark is just text.
        for line, following in itertools.zip_longest(*_and_the_next(self._lines)):
            text, begins_a_row = line.text, not self._taken
            self._taken.append(line)
            if begins_a_row and '"' in text and _is_unquoted(text, following, len(self.header.names) - 1):
                text = "\t".join('"' + cell.replace('"', '""') + '"' for cell in text.rstrip("\r\n").split("\t"))
            yield text


def _and_the_next(lines: Iterator[_Line]) -> tuple[Iterator[_Line], Iterator[_Line]]:
    current, following = itertools.tee(lines)
    return current, itertools.islice(following, 1, None)


def _is_unquoted(line: str, following: _Line | None, tabs: int) -> bool:
    """Whether a full row breaks the rules of quoting, other than by a cell that goes on in the next line."""
    try:
        next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error as error:
        goes_on = "end of data" in str(error) and following and not (tabs and following.text.count("\t") == tabs)
        return line.count("\t") == tabs and not goes_on
    return False


def _find_header(entry: Entry, head: list[str]) -> _Header:
    """The first line that names the text fields, whatever their case and padding."""
    fields = entry.settings.text_fields
    wanted = {name.casefold(): name for name in (entry.settings.id_field, *fields, "url")}
    candidates = [
        _Header(number, delimiter, [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])])
        for number, line in enumerate(head, 1)
        for delimiter in ("\t,;|" if entry.name.lower().endswith(".tsv") else ",;\t|")
    ]
    for candidate in candidates:
        cells = candidate.names
        names = [cell if wanted.get(cell.casefold()) in cells else wanted.get(cell.casefold(), cell) for cell in cells]
        if fields[0] not in names or _is_data(candidate, candidates):
            continue
        for field in fields:
            if names.count(field) != 1:
                raise RefusedError("two_columns", repr(field)) if field in names else missing_field(field, names)
        return _Header(candidate.line, candidate.delimiter, names)
    likely = next((candidate for candidate in candidates if _filled(candidate) > 1), candidates[0])
    raise missing_field(fields[0], likely.names)


def _is_data(row: _Header, candidates: list[_Header]) -> bool:
    """Whether a row only happens to hold a field's name: one as wide is above it, with no blank row between."""
    above = [_filled(other) for other in candidates if other.line < row.line and other.delimiter == row.delimiter]
    return bool(above and above[-1] and max(above) >= _filled(row))


def _filled(row: _Header) -> int:
    return sum(map(bool, row.names))


def _edited(
    lines: list[_Line], cells: list[str], fields: Mapping[str, str], added: Sequence[str], header: _Header
) -> bytes:
    """A row that only gains cells keeps its bytes."""
    new_cells, width = [fields.get(name, "") for name in added], len(header.names)
    cells_are_as_written = len(cells) <= width and (width > 1 or header.delimiter not in cells[0])
    if cells_are_as_written and all(name in added for name in fields):
        return _with_more_cells(lines, [""] * (width - len(cells)) + new_cells, header)
    padded = itertools.zip_longest(header.names, cells[:width], fillvalue="")
    changed = [fields.get(name, cell) for name, cell in padded]
    return _encoded(changed + new_cells, lines, header) + _line_end(lines[-1].data)


def _with_more_cells(lines: list[_Line], cells: Sequence[str], header: _Header) -> bytes:
    data = b"".join(line.data for line in lines)
    if not cells:
        return data
    return data.rstrip(b"\r\n") + _encoded(["", *cells], lines, header) + _line_end(data)


def _encoded(cells: Sequence[str], lines: list[_Line], header: _Header) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=header.delimiter).writerow(cells)
    return text.getvalue().removesuffix("\r\n").encode(lines[0].block.encoding_of(lines[0].data))


def _line_end(data: bytes) -> bytes:
    return data[len(data.rstrip(b"\r\n")) :]
