"""Arrow's record batches with edits made."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from simindex.native.kernel import Mask
from simindex.native.ragged import run_bounds
from simindex.sources.arrow_columns import STRING_TYPES
from simindex.sources.arrow_rows import columns_holding, converted_rows
from simindex.sources.decoding import detect
from simindex.sources.edits import Edits
from simindex.sources.entries import ReadSettings
from simindex.sources.json_text import first_step
from simindex.sources.records import cut_fields


def edited_schema(schema: Any, edits: Edits) -> Any:
    for name in edits.new_fields:
        if name in schema.names:
            schema = schema.remove(schema.names.index(name))
        schema = schema.append(pa.field(name, pa.string()))
    return schema


def edited_table(batch: Any, first_row: int, schema: Any, edits: Edits, settings: ReadSettings) -> Any:
    """What is left of a batch, in the `edited_schema`."""
    changed = _changed_fields(batch, first_row, edits, settings)
    columns = [
        _edited_column(batch, field, changed, field.name in edits.new_fields, settings.encoding) for field in schema
    ]
    kept = _kept_runs(pa.record_batch(columns, schema), edits.drops_from(first_row, len(batch)))
    return pa.Table.from_batches(list(kept), schema).combine_chunks()


def _kept_runs(batch: Any, is_dropped: Mask) -> Iterator[Any]:
    """Slices, because Arrow cannot filter every type that it can read."""
    for start, stop in itertools.pairwise(run_bounds(is_dropped).tolist()):
        if not is_dropped[start]:
            yield batch.slice(start, stop - start)


def _changed_fields(batch: Any, first_row: int, edits: Edits, settings: ReadSettings) -> dict[int, Mapping[str, str]]:
    """By the rows' positions in the batch."""
    rows = range(first_row, first_row + len(batch))
    if cuts := edits.cuts_by_row(first_row, len(batch)):
        texts = batch.select(columns_holding(batch.schema.names, settings.text_fields))
        return {
            row - first_row: cut_fields(record, settings.text_fields, cuts[row])
            for row, _, record in converted_rows(texts, rows, settings.encoding)
            if row in cuts
        }
    if not edits.changed:
        return {}
    return {row - first_row: edits.changed[row] for row in rows if row in edits.changed}


def _edited_column(
    batch: Any, field: Any, changed: Mapping[int, Mapping[str, str]], is_new: bool, encoding: str | None
) -> Any:
    column = pa.nulls(len(batch), field.type) if is_new else batch[field.name]
    names = {*batch.schema.names, field.name}
    steps = ((at, *first_step(path, names), text) for at, fields in changed.items() for path, text in fields.items())
    changes = [(at, rest, text) for at, name, rest, text in steps if name == field.name]
    if not changes:
        return column
    values = (column.cast(pa.large_binary()) if field.type in STRING_TYPES else column).to_pylist()
    for at, path, text in changes:
        values[at] = _with_text(values[at], path, text, "utf-8" if field.type in STRING_TYPES else encoding)
    if field.type in STRING_TYPES:  # as bytes, so that a value that is no UTF-8 stays as it is
        return pa.array(values, pa.large_binary()).view(pa.large_string()).cast(field.type)
    return pa.array(values, field.type)


def _with_text(value: Any, path: str, text: str, encoding: str | None) -> Any:
    if not path:
        return text.encode(encoding or detect(value)) if isinstance(value, bytes) else text
    name, rest = first_step(path, value if isinstance(value, dict) else ())
    key = int(name) if isinstance(value, list) else name
    value[key] = _with_text(value[key], rest, text, encoding)
    return value
