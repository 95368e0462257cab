"""JSON Lines, and files that are one JSON text. The content says which a file is, whatever its ending."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

import msgspec
import numpy as np

from simindex.native.kernel import I64
from simindex.sources.batches import Batch, runs_of, wanted_rows
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry, ReadSettings, Stretch
from simindex.sources.json_cutting import bytes_to_cut
from simindex.sources.json_layouts import layout_of
from simindex.sources.json_scanning import Paths, scan_lines
from simindex.sources.json_text import LENIENT, Number, with_fields, with_nulls
from simindex.sources.lines import Block, LineFile
from simindex.sources.records import Row, cut_fields, documents_of, have_the_fields
from simindex.sources.refusals import RefusedError, as_refusal

_decode_record = msgspec.json.Decoder(float_hook=Number).decode


def read(entry: Entry) -> Iterator[Item]:
    file = LineFile(entry)
    if _holds_lines(entry.name, file.head):
        return documents_of(entry, _rows(entry, file))
    try:
        layout = layout_of(file.whole_text(), entry.settings)
        records = layout.records()
        first = list(itertools.islice(records, 1))
    except json.JSONDecodeError as error:  # nothing is read short, so an archive around it can still be cleaned
        raise as_refusal(error, "broken") from None
    rows = ((number, number, record) for number, record in enumerate(itertools.chain(first, records), 1))
    return documents_of(msgspec.structs.replace(entry, settings=layout.settings), rows)


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    file = LineFile(entry)
    if not _holds_lines(entry.name, file.head):
        file.copy_whole(target, lambda text, encoding: _edited_whole(text, encoding, entry.settings, edits))
        return
    file.begin_copy(target)
    first_row, paths = 1, Paths.of(entry.settings)
    for block in file:
        file.write(target, _edited_block(block, first_row, edits, entry.settings.text_fields, paths))
        first_row += len(block)


def can_split(entry: Entry) -> bool:
    file = LineFile(entry)
    if file.converted_from or b"\n" not in file.head or not _holds_lines(entry.name, file.head):
        return False
    # Only the whole file could tell that a text field is in none of its records.
    return have_the_fields(_rows(entry, [next(iter(file))]), entry.settings.text_fields)


def read_stretch(entry: Entry, stretch: Stretch) -> Iterator[Item]:
    if stretch.frame is None:
        entry.stream.seek(stretch.start)
    else:
        entry.stream.read(stretch.start)
    entry.first_line, entry.size = stretch.first_row, stretch.stop - stretch.start
    file = LineFile(entry)
    return documents_of(entry, _rows(entry, file), has_the_fields=True)


def _holds_lines(name: str, head: bytes) -> bool:
    """Whether a file that begins so has a record on each line, rather than one value in all."""
    first, second = (*head.lstrip().split(b"\n", 2), b"")[:2]
    first = first.strip()
    if first.startswith(b"["):
        return first.endswith(b"]") and second.strip()[:1] not in (b"", b",", b"]", b"}")
    if first == b"{" and second.lstrip().startswith(b'"'):  # indented records, such as jq writes
        return False
    if not name.lower().endswith(".json"):
        return True
    if first.endswith(b"}"):
        return b"\n" in head.strip()
    return second.startswith(b"{") and not first.endswith((b"[", b","))


def _rows(entry: Entry, blocks: Iterable[Block]) -> Iterator[Row | Batch]:
    first_row = entry.first_line
    paths = Paths.of(entry.settings) if entry.in_batches else None
    for block in blocks:
        lines = wanted_rows(entry, first_row, len(block)) - first_row
        if paths and len(lines) and block.is_utf8:
            yield from _scanned_rows(entry, block, lines, first_row, paths)
        else:
            yield from _decoded_rows(block, lines, first_row)
        first_row += len(block)


def _scanned_rows(entry: Entry, block: Block, lines: I64, first_row: int, paths: Paths) -> Iterator[Row | Batch]:
    is_plain, spans = scan_lines(block.array, block.bounds[lines], block.bounds[lines + 1], paths)
    for start, stop, are_plain in runs_of(is_plain):
        if are_plain:
            yield Batch.of_records(entry, lines[start:stop] + first_row, spans.fields(start, stop))
        else:
            yield from _decoded_rows(block, lines[start:stop], first_row)


def _decoded_rows(block: Block, lines: I64, first_row: int) -> Iterator[Row]:
    for at in lines.tolist():
        if not (line := block.line(at)).isspace():
            try:
                record = _decode_record(line) if block.may_be_utf8 else _lenient(block, line)
            except (ValueError, RecursionError):
                record = _lenient(block, line)
            yield first_row + at, first_row + at, record


def _lenient(block: Block, line: bytes) -> Any:
    try:
        return LENIENT.decode(block.text(line).removeprefix("\ufeff"))
    except RefusedError as error:
        return error
    except json.JSONDecodeError as error:
        return RefusedError("bad_json" if line.endswith((b"\n", b"\r")) else "cut_json", error.msg, error.pos + 1)
    except (ValueError, RecursionError):
        return RefusedError("json_too_deep")


def _edited_whole(text: str, encoding: str, settings: ReadSettings, edits: Edits) -> Iterator[str]:
    """Cuts are made in the values as they were read, in which a bad byte is a replacement character."""
    changed: dict[int, Mapping[str, str]] = edits.changed
    if edits.cuts:
        read = layout_of(text.encode(encoding, "surrogateescape").decode(encoding, "replace"), settings)
        rows = ((row, record, edits.cuts_of(row)) for row, record in enumerate(read.records(), 1))
        changed = {row: cut_fields(record, read.settings.text_fields, cuts) for row, record, cuts in rows if cuts}
    return layout_of(text, settings).edited(edits, changed, encoding)


def _edited_block(block: Block, first_row: int, edits: Edits, fields: Sequence[str], paths: Paths | None) -> Any:
    is_dropped, cuts = edits.drops_from(first_row, len(block)), edits.cuts_from(first_row, len(block))
    starts, stops = block.bounds[:-1][is_dropped], block.bounds[1:][is_dropped]
    if cuts and paths and block.is_utf8:
        cut_starts, cut_stops, is_found = bytes_to_cut(block, first_row, cuts, paths)
        starts, stops = np.append(starts, cut_starts[is_found]), np.append(stops, cut_stops[is_found])
        by_line = np.unique(cuts.rows[~is_found]) - first_row
    elif cuts:
        by_line = np.unique(cuts.rows) - first_row
    elif edits.sets_fields:
        by_line = np.flatnonzero(~is_dropped)
    else:
        by_line = np.empty(0, np.int64)
    lines = {at: _edited_line(block, block.line(at), edits, first_row + at, fields) for at in by_line.tolist()}
    return block.edited(block.bounds, starts, stops, lines)


def _edited_line(block: Block, line: bytes, edits: Edits, row: int, text_fields: Sequence[str]) -> bytes:
    try:
        encoding = block.encoding_of(line)
    except RefusedError:  # it was not read, so it has no changes
        return line
    fields = dict(edits.changed.get(row, {}))
    if cuts := edits.cuts_of(row):
        fields |= cut_fields(_lenient(block, line), text_fields, cuts)
    record = line.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    edited = with_fields(with_nulls(record, edits.new_fields), fields, encoding)
    return line if edited == record else edited.encode(encoding, "surrogateescape")
