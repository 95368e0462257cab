"""CSV and TSV as spreadsheets save them: any usual delimiter, perhaps with title rows above the header."""

import csv
import itertools
from collections.abc import Container, Iterator
from typing import IO

import msgspec

from simindex.sources import limits
from simindex.sources.decoding import decode
from simindex.sources.documents import NO_FIELD, Entry, Item, RefusedError
from simindex.sources.records import Row, documents_of, missing_field
from simindex.sources.streams import LineBlocks, copy_lines, seekable, split_lines

_HEADER_WITHIN = 30  # lines


def read(entry: Entry) -> Iterator[Item]:
    return documents_of(entry, (row for row, _ in _rows(entry)))


def copy(entry: Entry, target: IO[bytes], dropped: Container[int]) -> None:
    entry = msgspec.structs.replace(entry, stream=seekable(entry))
    lines = {at for (row, first, _), last in _rows(entry) if row in dropped for at in range(first, last + 1)}
    entry.stream.seek(0)
    copy_lines(entry, target, lines)


def _rows(entry: Entry) -> Iterator[tuple[Row, int]]:
    """Each row, and its last line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))
    blocks = (decode(block).encode() for block in LineBlocks(entry))
    lines = (line.decode() for block in blocks for line in split_lines(block))
    head = list(itertools.islice(lines, _HEADER_WITHIN))
    if not any(line.strip() for line in head):
        return
    above, delimiter, names = _find_header(entry, head)

    def requoted() -> Iterator[str]:
        """Much TSV is never quoted, and there a quotation mark is just text."""
        for line, following in itertools.pairwise(itertools.chain(head[above:], lines, [""])):
            begins_a_row = above + reader.line_num + 1 == first
            if delimiter == "\t" and begins_a_row and '"' in line and _is_unquoted(line, following, len(names) - 1):
                line = "\t".join('"' + cell.replace('"', '""') + '"' for cell in line.rstrip("\r\n").split("\t"))
            yield line

    reader = csv.reader(requoted(), delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 0
    while True:
        first = above + reader.line_num + 1
        record: object
        try:
            cells = next(reader)
            if not any(cell.strip() for cell in cells):
                continue
            record = dict(zip(names, cells, strict=False))
            if len(names) == 1:
                record = {names[0]: delimiter.join(cells)}
            elif any(cells[len(names) :]):
                record = ValueError(f"{len(cells)} cells under {len(names)} headings: quote the text")
        except StopIteration:
            return
        except csv.Error as error:
            record = ValueError(f"a quotation mark is out of place by line {above + reader.line_num} ({error})")
        number += 1
        yield (number, first, record), above + reader.line_num


def _is_unquoted(line: str, following: str, tabs: int) -> bool:
    """Whether a full row breaks the rules of quoting, other than by a cell that goes on in the next line."""
    try:
        next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error as error:
        goes_on = "end of data" in str(error) and following and not (tabs and following.count("\t") == tabs)
        return line.count("\t") == tabs and not goes_on
    return False


def _find_header(entry: Entry, head: list[str]) -> tuple[int, str, list[str]]:
    """The line that names the text field, whatever its case and padding; its delimiter; and its names."""
    wanted = {name.casefold(): name for name in (entry.options.id_field, entry.options.text_field, "url")}
    delimiters = "\t,;|" if entry.name.lower().endswith(".tsv") else ",;\t|"
    candidates = [
        (number, delimiter, [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])])
        for number, line in enumerate(head, 1)
        for delimiter in delimiters
    ]
    for number, delimiter, cells in candidates:
        above = [sum(map(bool, each)) for at, own, each in candidates if at < number and own == delimiter]
        if above and above[-1] and max(above) >= sum(map(bool, cells)):
            continue  # a row of data that happens to hold the field's name
        names = [cell if wanted.get(cell.casefold()) in cells else wanted.get(cell.casefold(), cell) for cell in cells]
        if names.count(entry.options.text_field) > 1:
            raise RefusedError(NO_FIELD, f"has two columns named {entry.options.text_field!r}: rename one")
        if entry.options.text_field in names:
            return number, delimiter, names
    likely = next((cells for _, _, cells in candidates if sum(map(bool, cells)) > 1), candidates[0][2])
    raise RefusedError(NO_FIELD, missing_field(entry.options.text_field, likely))
