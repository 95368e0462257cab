"""What a program holds in memory, as a `Table`. No library of data frames is imported for that."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from simindex.errors import require
from simindex.native.ragged import string_array
from simindex.sources.arrow_rows import columns_holding
from simindex.sources.entries import ReadSettings
from simindex.sources.tables import Table

Column = Any  # an Arrow array, or a list of what Arrow cannot hold in one type
_PORTION_CHARACTERS, _PORTION_ITEMS = 16 << 20, 1 << 17


def is_frame_or_array(data: object) -> bool:
    return any(hasattr(data, name) for name in ("__arrow_c_stream__", "__arrow_c_array__", "column_names"))


def table_of(data: Any, columns: Sequence[object] | None, id_field: str, value_field: str | None = None) -> Table:
    """Without `columns`, the text is in the only column, or else in `text`."""
    is_several = is_frame_or_array(data) or (isinstance(data, Iterable) and not isinstance(data, str | bytes))
    require(is_several, f"give several texts, such as a list or a data frame, and not a {type(data).__name__}")
    found, labels = _columns_or_records(data, str(columns[0]).partition(".")[0] if columns else "text")
    names = list(found.keys()) if isinstance(found, _Columns) else ["text"]
    fields = tuple(map(str, columns or (names if len(names) == 1 else ["text"])))
    if isinstance(found, _Columns) and found.is_one_array:  # it stands for all the columns of the other side
        fields = tuple(field for field in fields if columns_holding(names, [field]))
    settings = ReadSettings(text_fields=tuple(dict.fromkeys(fields)), id_field=id_field, value_field=value_field)
    if isinstance(found, list):
        has_ids = any(id_field in record for record in found)
        return Table(found, _ids([record.get(id_field) for record in found]) if has_ids else None, settings)
    for field in fields:
        require(
            bool(columns_holding(names, [field])), f"the data has no column {field!r}: choose `columns` from {names}"
        )
    wanted = {name: found[name] for name in columns_holding(names, [*fields, "url", value_field or "url"])}
    ids = found[id_field] if id_field in names and id_field not in fields else labels
    return Table(_records(wanted), None if ids is None else _ids(ids), settings)


def tables_of(data: Any, columns: Sequence[object] | None, id_field: str) -> Iterator[Table]:
    """The same, and also for (id, text) pairs. What is only iterable is taken a portion at a time."""
    if is_frame_or_array(data) or hasattr(data, "items") or isinstance(data, str | bytes | os.PathLike):
        yield table_of(data, columns, id_field)
        return
    for items in _portions(data):
        if not isinstance(items[0], tuple | list):
            yield table_of(items, columns, id_field)
            continue
        are_pairs = all(isinstance(item, tuple | list) and len(item) == 2 for item in items)
        require(are_pairs, "documents must be (id, text) pairs")
        yield table_of(dict(zip((id_field, "text"), map(list, zip(*items, strict=True)), strict=True)), None, id_field)


class _Columns:
    """Only those that are asked for are converted, since another may hold anything."""

    def __init__(self, names: Iterable[object], get: Callable[[Any], Any], is_one_array: bool = False) -> None:
        self._names, self._get = {str(name): name for name in names}, get
        self.is_one_array = is_one_array

    def keys(self) -> Iterable[str]:
        return self._names

    def __getitem__(self, name: str) -> Column:
        return _column(self._get(self._names[name]))


def _columns_or_records(data: Any, name: str) -> tuple[_Columns | list[dict[str, Any]], Column | None]:
    """And the labels, where the data maps those to texts. A single array becomes the column `name`."""
    if hasattr(data, "with_format") and hasattr(data, "__len__"):  # Hugging Face: its own table ignores a shuffle
        require(not isinstance(data, Mapping), "choose one split of the data set, such as data['train']")
        return _Columns(data.column_names, lambda key: data.select_columns(key).with_format("arrow")[:][key]), None
    if hasattr(data, "iloc"):  # pandas
        if hasattr(data, "columns"):
            return _Columns(data.columns, data.__getitem__), None if data.index.name is None else data.index.tolist()
        return _only_column(data, name), data.index.tolist()
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        values = pa.chunked_array(data if hasattr(data, "__arrow_c_stream__") else [pa.array(data)])
        if pa.types.is_struct(values.type):
            table = pa.Table.from_arrays(values.flatten(), [field.name for field in values.type])
            return _Columns(table.column_names, table.column), None
        return _only_column(values, name), None
    if isinstance(data, Mapping):
        if data and all(isinstance(values, list) for values in data.values()):
            return _Columns(data, data.__getitem__), None
        return _only_column(list(data.values()), name), list(data)
    items = list(data)
    if any(isinstance(item, Mapping) for item in items[:100]):
        return [dict(item) if isinstance(item, Mapping) else {} for item in items], None
    return _only_column(items, name), None


def _only_column(values: Any, name: str) -> _Columns:
    return _Columns([name], lambda _: values, is_one_array=True)


def _column(values: Any) -> Column:
    if isinstance(values, pa.ChunkedArray):
        return values
    if hasattr(values, "iloc"):
        require(values.ndim == 1, "two columns of the data have one name: rename one")
        try:
            array = pa.array(values)
        except (pa.ArrowException, UnicodeError, OverflowError):
            values = values.tolist()
        else:
            return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    if set(map(type, values)) - {str}:
        values = [None if _is_missing(value) else str(value) if isinstance(value, str) else value for value in values]
        if not all(value is None or type(value) is str for value in values):
            return values
        values = [value or "" for value in values]
    return pa.chunked_array([string_array(values)])


def _is_missing(value: object) -> bool:
    return (
        value is None or (isinstance(value, float) and value != value) or type(value).__name__ in ("NAType", "NaTType")
    )


def _records(columns: Mapping[str, Column]) -> Any:
    require(len({len(column) for column in columns.values()}) == 1, "the columns differ in length")
    if not any(isinstance(column, list) for column in columns.values()):
        return pa.Table.from_arrays(list(columns.values()), list(columns))
    return [dict(zip(columns, row, strict=True)) for row in zip(*map(_listed, columns.values()), strict=True)]


def _ids(column: Column) -> Any:
    """Empty where there is none."""
    if not isinstance(column, list) and (pa.types.is_integer(column.type) or "string" in str(column.type)[:12]):
        return pc.coalesce(column.cast(pa.large_string()).combine_chunks(), string_array([""])[0])
    return string_array(["" if _is_missing(value) else str(value) for value in _listed(column)])


def _listed(column: Column) -> list[Any]:
    return column if isinstance(column, list) else list(column.to_pylist())


def _portions(items: Iterable[Any]) -> Iterator[list[Any]]:
    portion, size = [], 0
    for item in items:
        portion.append(item)
        values = item.values() if isinstance(item, Mapping) else item if isinstance(item, tuple | list) else [item]
        size += sum(len(value) for value in values if isinstance(value, str))
        if size >= _PORTION_CHARACTERS or len(portion) >= _PORTION_ITEMS:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion
