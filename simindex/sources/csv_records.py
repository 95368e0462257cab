"""CSV and TSV as spreadsheets save them: any usual delimiter, perhaps with title rows above the header."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from simindex.native.kernel import I64
from simindex.sources import limits
from simindex.sources.batches import FEWEST_ROWS, Batch, wanted_rows
from simindex.sources.csv_editing import quoted, with_cells
from simindex.sources.csv_header import HEADER_WITHIN, Header, find_header
from simindex.sources.csv_scanning import scan_rows
from simindex.sources.cuts import Cuts
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry, ReadSettings
from simindex.sources.line_cursor import LineCursor
from simindex.sources.lines import Block, LineFile
from simindex.sources.records import Row, cut_fields, documents_of
from simindex.sources.refusals import RefusedError
from simindex.sources.spans import Spans

# Its number, which is 0 if it is blank; its first line; and its cells, or the reason why it has none.
_Row = tuple[int, int, list[str] | RefusedError]


class _PlainRows(NamedTuple):
    """Consecutive rows of one block."""

    numbers: I64
    block: Block
    bounds: I64
    spans: Spans


def read(entry: Entry) -> Iterator[Item]:
    table = _Table(entry, LineFile(entry))
    return documents_of(entry, _records(entry, table))


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    file = LineFile(entry)
    table = _Table(entry, file)
    header, lines = table.header, table.lines
    added = [name for name in edits.new_fields if name not in header.names]
    editor = _Editor(header, {name: at for at, name in enumerate([*header.names, *added])}, entry.settings, edits)
    file.begin_copy(target)
    file.write(target, table.titles)
    file.write(target, _with_more_names(lines.taken(), added, header, lines.encoding))
    for row in table.rows(not edits.sets_fields):
        if isinstance(row, _PlainRows):
            file.write(target, editor.edited_run(row))
            continue
        number, _, cells = row
        if not (number and isinstance(cells, list)):
            file.write(target, b"" if number and edits.drops(number) else lines.taken())
        elif not edits.drops(number):
            file.write(target, editor.edited_row(number, lines.taken(), cells, edits.cuts_of(number), lines.encoding))


class _Editor(NamedTuple):
    """`columns` has the number of each name, new ones included."""

    header: Header
    columns: Mapping[str, int]
    settings: ReadSettings
    edits: Edits

    def edited_run(self, run: _PlainRows) -> Any:
        first, changed = int(run.numbers[0]), {}
        for number, cuts in self.edits.cuts_by_row(first, len(run.numbers)).items():
            data = run.block.array[slice(*run.bounds[number - first :][:2])].tobytes()
            cells = next(csv.reader([data.decode()], delimiter=self.header.delimiter, skipinitialspace=True))
            changed[number - first] = self.edited_row(number, data, cells, cuts, "utf-8")
        is_dropped = self.edits.drops_from(first, len(run.numbers))
        return run.block.edited(run.bounds, run.bounds[:-1][is_dropped], run.bounds[1:][is_dropped], changed)

    def edited_row(self, number: int, data: bytes, cells: list[str], cuts: Cuts | None, encoding: str) -> bytes:
        fields = dict.fromkeys(self.edits.new_fields, "") | dict(self.edits.changed.get(number, {}))
        fields |= cut_fields(dict(zip(self.header.names, cells, strict=False)), self.settings.text_fields, cuts)
        if not fields:
            return data
        changes = {self.columns[name]: value for name, value in fields.items()}
        text = data.rstrip(b"\r\n").decode(encoding, "surrogateescape")
        text = with_cells(text, cells, changes, self.header.delimiter, len(self.header.names))
        return text.encode(encoding, "surrogateescape") + _line_end(data)


def _records(entry: Entry, table: "_Table") -> Iterator[Row | Batch]:
    for row in table.rows(entry.in_batches):
        if isinstance(row, _PlainRows):
            numbers = wanted_rows(entry, int(row.numbers[0]), len(row.numbers))
            spans = row.spans if len(numbers) == len(row.numbers) else row.spans.only(numbers - row.numbers[0])
            if len(numbers):
                yield Batch.of_records(entry, numbers, spans.fields(0, len(numbers)))
        elif row[0]:
            number, line, cells = row
            yield number, line, dict(zip(table.header.names, cells, strict=False)) if isinstance(cells, list) else cells


class _Table:
    def __init__(self, entry: Entry, blocks: Iterable[Block]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))
        self.lines = LineCursor(blocks)
        head = self.lines.peek(HEADER_WITHIN)
        if not any(map(str.strip, head)):
            raise RefusedError("empty")
        next(self.lines)
        if self.lines.is_garbled:
            raise RefusedError("unknown_encoding")
        self.header = find_header(entry, head)
        self.titles = b""  # the lines above the header's last
        for _ in range(self.header.line - 1):
            self.titles += self.lines.taken()
            self.lines.begin_taking()
            next(self.lines)
        self._fields_of_columns = _fields_of_columns(self.header.names, entry.settings)
        self._row_begins = 0  # after so many lines

    def rows(self, in_runs: bool) -> Iterator[_Row | _PlainRows]:
        lines, delimiter = self.lines, self.header.delimiter
        texts = self._requoted_lines() if delimiter == "\t" else lines
        reader = csv.reader(texts, delimiter=delimiter, strict=True, skipinitialspace=True)
        number = next_scan = 0
        while block := lines.block():
            if in_runs and lines.count >= next_scan and block.is_utf8 and self._fields_of_columns is not None:
                bounds, spans = scan_rows(block.array, lines.position, delimiter, self._fields_of_columns)
                if len(bounds) > 1:
                    lines.skip_to(bounds[-1])
                    yield _PlainRows(np.arange(number + 1, number + len(bounds)), block, bounds, spans)
                    number += len(bounds) - 1
                if lines.block() is block:  # the next row is not plain; and if few were, more may not be
                    next_scan = lines.count + (1 if len(bounds) > FEWEST_ROWS else FEWEST_ROWS)
                continue
            lines.begin_taking()
            self._row_begins = lines.count
            cells = self._next_cells(reader)
            number += bool(cells)
            yield number if cells else 0, self._row_begins + 1, cells

    def _next_cells(self, reader: Iterator[list[str]]) -> list[str] | RefusedError:
        cells: list[str] | RefusedError
        try:
            cells = self._fitted(next(reader))
        except csv.Error as error:
            cells = RefusedError("stray_quote", self.lines.count, error)
        return RefusedError("unknown_encoding") if self.lines.is_garbled else cells

    def _fitted(self, cells: list[str]) -> list[str] | RefusedError:
        """No cells for a blank row, and none beyond the header's."""
        width = len(self.header.names)
        if not any(map(str.strip, cells)):
            return []
        if width == 1:
            if len(cells) == 1 or self.lines.is_garbled or self.lines.taken().lstrip().startswith(b'"'):
                return [self.header.delimiter.join(cells)]
            return [self.lines.taken().decode(self.lines.encoding, "replace").rstrip("\r\n").lstrip(" ")]
        return RefusedError("extra_cells", len(cells), width) if any(cells[width:]) else cells

    def _requoted_lines(self) -> Iterator[str]:
        """Much TSV is never quoted, and there a quotation mark is just text."""
        tabs = len(self.header.names) - 1
        for line in self.lines:
            is_first = self.lines.count == self._row_begins + 1
            if is_first and '"' in line and _is_unquoted(line, "".join(self.lines.peek(1)), tabs):
                line = "\t".join(map(quoted, line.rstrip("\r\n").split("\t")))
            yield line


def _fields_of_columns(names: list[str], settings: ReadSettings) -> I64 | None:
    """None if there are more fields than bits."""
    fields = (settings.id_field, "url", *settings.text_fields)
    last_columns = {name: at for at, name in enumerate(names)}
    if len(fields) > 63:
        return None
    bits = np.zeros(len(names), np.int64)
    for number, field in enumerate(fields):
        if field in last_columns:
            bits[last_columns[field]] |= 1 << number
    return bits


def _is_unquoted(line: str, following: str, tabs: int) -> bool:
    """Whether a full row breaks the rules of quoting, other than by a cell that goes on in the next line."""
    try:
        next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error as error:
        goes_on = "end of data" in str(error) and following and not (tabs and following.count("\t") == tabs)
        return line.count("\t") == tabs and not goes_on
    return False


def _with_more_names(data: bytes, names: Sequence[str], header: Header, encoding: str) -> bytes:
    more = "".join(header.delimiter + name for name in names)
    return data.rstrip(b"\r\n") + more.encode(encoding) + _line_end(data)


def _line_end(data: bytes) -> bytes:
    return data[len(data.rstrip(b"\r\n")) :]
