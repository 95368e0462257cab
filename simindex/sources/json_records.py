"""JSON Lines, and files that are one JSON text. The content says which a file is, whatever its ending."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

import msgspec
import numpy as np

from simindex.native.kernel import I64
from simindex.sources.batches import Batch, runs_of, wanted_rows
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry, Stretch
from simindex.sources.json_layouts import layout_of
from simindex.sources.json_scanning import Paths, scan_lines
from simindex.sources.json_text import LENIENT, Number, with_fields, with_nulls
from simindex.sources.lines import Block, LineFile
from simindex.sources.records import Row, documents_of, have_the_fields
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
        file.copy_whole(target, lambda text: layout_of(text, entry.settings).edited(edits))
        return
    file.begin_copy(target)
    done = 0
    for block in file:
        is_dropped = edits.drops_from(done + 1, len(block))
        if edits.only_drops:
            file.write(target, block.without(block.bounds, is_dropped))
        else:
            kept = np.flatnonzero(~is_dropped).tolist()
            file.write(target, b"".join([_edited(block, block.line(at), edits, done + 1 + at) for at in kept]))
        done += len(block)


def can_split(entry: Entry) -> bool:
    file = LineFile(entry)
    if file.converted_from or b"\n" not in file.head or not _holds_lines(entry.name, file.head):
        return False
    # Only the whole file could tell that a text field is in none of its records.
    return have_the_fields(_rows(entry, [next(iter(file))]), entry.settings.text_fields)


def read_stretch(entry: Entry, stretch: Stretch) -> Iterator[Item]:
    entry.stream.seek(stretch.start)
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
        return RefusedError("bad_json", error.msg, error.pos + 1)
    except (ValueError, RecursionError):
        return RefusedError("json_too_deep")


def _edited(block: Block, line: bytes, edits: Edits, row: int) -> bytes:
    try:
        encoding = block.encoding_of(line)
    except RefusedError:  # it was not read, so it has no changes
        return line
    record = line.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    edited = with_fields(with_nulls(record, edits.new_fields), edits.changed.get(row, {}))
    return line if edited == record else edited.encode(encoding, "surrogateescape")
