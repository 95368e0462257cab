"""CSV and TSV as spreadsheets save them: any usual delimiter, perhaps with title rows above the header."""

import contextlib
import csv
import io
import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from simindex.sources import limits
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry
from simindex.sources.lines import Block, LineFile
from simindex.sources.records import documents_of, missing_field
from simindex.sources.refusals import RefusedError

_HEADER_WITHIN = 30  # lines


# Its number, which is 0 if it is blank; its first and last line; and its cells, or the reason why it has none.
_Row = tuple[int, int, int, list[str] | RefusedError]


@dataclass(frozen=True)
class _Header:
    """`line` is its last, if a heading has several."""

    line: int
    delimiter: str
    names: list[str]


def read(entry: Entry) -> Iterator[Item]:
    table = _Table(entry, LineFile(entry))
    names = table.header.names
    rows = (
        (number, line, dict(zip(names, cells, strict=False)) if isinstance(cells, list) else cells)
        for number, line, _, cells in table.rows()
        if number
    )
    return documents_of(entry, rows)


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    file = LineFile(entry)
    written = _WrittenLines(file)
    table = _Table(entry, written.blocks())
    header = table.header
    added = [name for name in edits.new_fields if name not in header.names]
    cleared = dict.fromkeys(edits.new_fields, "")
    file.begin_copy(target)
    file.write(target, written.take(header.line - 1))
    file.write(target, _with_more_cells(written.take(1), added, header, written.encoding()))
    for number, first_line, last_line, cells in table.rows():
        data = written.take(last_line - first_line + 1)
        if number and edits.drops(number):
            continue
        if number and isinstance(cells, list) and (edits.new_fields or number in edits.changed):
            data = _edited(
                data, cells, cleared | dict(edits.changed.get(number, {})), added, header, written.encoding()
            )
        file.write(target, data)


class _WrittenLines:
    """The lines that a table has read, as bytes, until they are taken."""

    def __init__(self, file: LineFile) -> None:
        self._file = file
        self._lines: deque[tuple[Block, bytes]] = deque()
        self._taken: list[tuple[Block, bytes]] = []

    def blocks(self) -> Iterator[Block]:
        for block in self._file:
            self._lines += zip(itertools.repeat(block), block.lines)
            yield block

    def take(self, count: int) -> bytes:
        self._taken = [self._lines.popleft() for _ in range(count)]
        return b"".join([line for _, line in self._taken])

    def encoding(self) -> str:
        """Of the lines that were taken last."""
        block, line = self._taken[0]
        return block.encoding_of(line)


class _Table:
    def __init__(self, entry: Entry, blocks: Iterable[Block]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))
        self._garbled_lines: deque[int] = deque()
        lines = itertools.chain.from_iterable(self._texts(blocks))
        head = list(itertools.islice(lines, _HEADER_WITHIN))
        if not any(map(str.strip, head)):
            raise RefusedError("empty")
        if self._is_garbled(1, 1):
            raise RefusedError("unknown_encoding")
        self.header = _find_header(entry, head)
        self._lines = itertools.chain(head[self.header.line :], lines)
        self._row_begins = 0  # after so many lines below the header

    def rows(self) -> Iterator[_Row]:
        header, number = self.header, 0
        lines = self._requoted_lines() if header.delimiter == "\t" else self._lines
        reader = csv.reader(lines, delimiter=header.delimiter, strict=True, skipinitialspace=True)
        while True:
            self._row_begins = reader.line_num
            cells: list[str] | RefusedError
            try:
                cells = self._fitted(next(reader))
            except StopIteration:
                return
            except csv.Error as error:
                cells = RefusedError("stray_quote", header.line + reader.line_num, error)
            first_line, last_line = header.line + self._row_begins + 1, header.line + reader.line_num
            if self._garbled_lines and self._is_garbled(first_line, last_line):
                cells = RefusedError("unknown_encoding")
            number += bool(cells)
            yield number if cells else 0, first_line, last_line, cells

    def _texts(self, blocks: Iterable[Block]) -> Iterator[list[str]]:
        first_line = 1
        for block in blocks:
            texts, garbled = block.texts()
            self._garbled_lines += (first_line + at for at in garbled)
            first_line += len(texts)
            yield texts

    def _is_garbled(self, first_line: int, last_line: int) -> bool:
        """Ask in the order of the lines."""
        while self._garbled_lines and self._garbled_lines[0] < first_line:
            self._garbled_lines.popleft()
        return bool(self._garbled_lines) and self._garbled_lines[0] <= last_line

    def _fitted(self, cells: list[str]) -> list[str] | RefusedError:
        """No cells for a blank row, and none beyond the header's."""
        width = len(self.header.names)
        if not any(map(str.strip, cells)):
            return []
        if width == 1:
            return [self.header.delimiter.join(cells)]
        return RefusedError("extra_cells", len(cells), width) if any(cells[width:]) else cells

    def _requoted_lines(self) -> Iterator[str]:
        """Much TSV is never quoted, and there a quotation mark is just text."""
        tabs = len(self.header.names) - 1
        for done, (line, following) in enumerate(itertools.pairwise(itertools.chain(self._lines, [""]))):
            if done == self._row_begins and '"' in line and _is_unquoted(line, following, tabs):
                line = "\t".join('"' + cell.replace('"', '""') + '"' for cell in line.rstrip("\r\n").split("\t"))
            yield line


def _is_unquoted(line: str, following: str, tabs: int) -> bool:
    """Whether a full row breaks the rules of quoting, other than by a cell that goes on in the next line."""
    try:
        next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error as error:
        goes_on = "end of data" in str(error) and following and not (tabs and following.count("\t") == tabs)
        return line.count("\t") == tabs and not goes_on
    return False


def _find_header(entry: Entry, head: list[str]) -> _Header:
    """The first line that names the text fields, whatever their case and padding."""
    fields = entry.settings.text_fields
    wanted = {
        name.casefold(): name for name in (entry.settings.id_field, *fields, "url", entry.settings.value_field or "url")
    }
    candidates = [
        _row_at(head, at, delimiter)
        for at in range(len(head))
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


def _row_at(head: list[str], at: int, delimiter: str) -> _Header:
    """It goes on in the next lines only if it is quoted by the rules."""
    cells, count = next(csv.reader([head[at]], delimiter=delimiter), []), 1
    if head[at].count('"') % 2:
        reader = csv.reader(head[at:], delimiter=delimiter, strict=True)
        with contextlib.suppress(csv.Error):
            cells, count = next(reader), reader.line_num
    return _Header(at + count, delimiter, [cell.strip() for cell in cells])


def _is_data(row: _Header, candidates: list[_Header]) -> bool:
    """Whether a row only happens to hold a field's name: one as wide is above it, with no blank row between."""
    above = [_filled(other) for other in candidates if other.line < row.line and other.delimiter == row.delimiter]
    return bool(above and above[-1] and max(above) >= _filled(row))


def _filled(row: _Header) -> int:
    return sum(map(bool, row.names))


def _edited(
    data: bytes, cells: list[str], fields: Mapping[str, str], added: Sequence[str], header: _Header, encoding: str
) -> bytes:
    """A row that only gains cells keeps its bytes."""
    new_cells, width = [fields.get(name, "") for name in added], len(header.names)
    cells_are_as_written = len(cells) <= width and (width > 1 or header.delimiter not in cells[0])
    if cells_are_as_written and all(name in added for name in fields):
        return _with_more_cells(data, [""] * (width - len(cells)) + new_cells, header, encoding)
    padded = itertools.zip_longest(header.names, cells[:width], fillvalue="")
    changed = [fields.get(name, cell) for name, cell in padded]
    return _joined(changed + new_cells, header).encode(encoding) + _line_end(data)


def _with_more_cells(data: bytes, cells: Sequence[str], header: _Header, encoding: str) -> bytes:
    if not cells:
        return data
    return data.rstrip(b"\r\n") + _joined(["", *cells], header).encode(encoding) + _line_end(data)


def _joined(cells: Sequence[str], header: _Header) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=header.delimiter).writerow(cells)
    return text.getvalue().removesuffix("\r\n")


def _line_end(data: bytes) -> bytes:
    return data[len(data.rstrip(b"\r\n")) :]
