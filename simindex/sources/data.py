"""What a program holds in memory, as a `Table`. No library of data frames is imported for that."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from simindex.errors import require
from simindex.native.ragged import string_array, string_scalar
from simindex.sources.arrow_columns import STRING_TYPES
from simindex.sources.arrow_rows import columns_holding
from simindex.sources.entries import ReadSettings
from simindex.sources.tables import Table

Column = Any  # an Arrow array, or a list of what Arrow cannot hold in one type
_PORTION_CHARACTERS, _PORTION_ITEMS = 16 << 20, 1 << 17


def is_frame_or_array(data: object) -> bool:
    return any(hasattr(data, name) for name in ("__arrow_c_stream__", "__arrow_c_array__", "column_names"))


def table_of(
    data: Any, columns: Sequence[object] | None, id_field: str | None, value_field: str | None = None
) -> Table:
    """Without `columns`, the text is in the only column, or else in `text`. Ids are by default in `id`, if anywhere."""
    _require_several(data)
    found = _columns_of(data, str(columns[0]).partition(".")[0] if columns else "text")
    fields = tuple(dict.fromkeys(map(str, columns or (found.names if len(found.names) == 1 else ["text"]))))
    if found.is_one_array:  # it stands for all the columns of the other side
        fields = tuple(field for field in fields if columns_holding(found.names, [field]))
        if list(fields) != found.names and _holds_strings(found[found.names[0]]):  # strings have no fields inside
            fields = tuple(found.names)
    for field in fields:
        require(
            bool(columns_holding(found.names, [field])),
            f"the data has no column {field!r}: choose `columns` from {found.names}",
        )
    id_column = id_field or "id"
    has_ids = id_column in found.names and id_column not in fields
    require(has_ids or not id_field or found.labels is not None, f"the data has no column {id_field!r} for `id_field`")
    ids = found[id_column] if has_ids else found.labels
    wanted = {name: found[name] for name in columns_holding(found.names, [*fields, "url", value_field or "url"])}
    settings = ReadSettings(text_fields=fields, value_field=value_field)
    are_names = has_ids or (ids is not None and not found.labels_are_positions)
    return Table(_records(wanted), None if ids is None else _ids(ids), settings, ids_are_names=are_names)


def tables_of(data: Any, columns: Sequence[object] | None, id_field: str | None) -> Iterator[Table]:
    """The same, and also for (id, text) pairs. What is only iterable is taken a portion at a time."""
    _require_several(data)
    if is_frame_or_array(data) or hasattr(data, "items"):
        yield table_of(data, columns, id_field)
        return
    for items in _portions(data):
        if not isinstance(items[0], tuple | list):
            yield table_of(items, columns, id_field)
            continue
        are_pairs = all(isinstance(item, tuple | list) and len(item) == 2 for item in items)
        require(are_pairs, "documents must be (id, text) pairs")
        yield table_of({"id": [id for id, _ in items], "text": [text for _, text in items]}, None, None)


def _holds_strings(column: Column) -> bool:
    if isinstance(column, list):
        return isinstance(next(filter(None, column), None), str)
    return "string" in str(column.type) and not pa.types.is_nested(column.type)


def _require_several(data: object) -> None:
    is_several = is_frame_or_array(data) or (isinstance(data, Iterable) and not isinstance(data, str | bytes))
    require(is_several, f"give several texts, such as a list or a data frame, and not a {type(data).__name__}")


class _Columns:
    """Only those that are asked for are converted, since another may hold anything. `labels` can serve as ids."""

    def __init__(self, keys: Iterable[object], get: Callable[[Any], Any], labels: list[Any] | None = None) -> None:
        self._keys, self._get = {str(key): key for key in keys}, get
        self.names, self.labels = list(self._keys), labels
        self.is_one_array = self.labels_are_positions = False

    @classmethod
    def of_array(cls, values: Any, name: str, labels: list[Any] | None = None) -> "_Columns":
        columns = cls([name], lambda _: values, labels)
        columns.is_one_array = True
        return columns

    def __getitem__(self, name: str) -> Column:
        return _column(self._get(self._keys[name]))


def _columns_of(data: Any, name: str) -> _Columns:
    """Each library is known by what its objects can do. A single array becomes the column `name`."""
    if hasattr(data, "with_format") and hasattr(data, "__len__"):
        return _of_dataset(data)
    if hasattr(data, "iloc"):
        return _of_pandas(data, name)
    if hasattr(data, "get_column"):  # Polars
        return _Columns(data.columns, lambda key: pa.chunked_array(data.get_column(key)))
    if is_frame_or_array(data):
        return _of_arrow(pa.chunked_array(data if hasattr(data, "__arrow_c_stream__") else [pa.array(data)]), name)
    if not isinstance(data, Mapping):
        return _of_items(list(data), name)
    if data and all(
        isinstance(values, Collection) and not isinstance(values, str | bytes | Mapping) for values in data.values()
    ):
        return _Columns(data, data.__getitem__)
    return _of_items(list(data.values()), name, list(data))


def _of_dataset(data: Any) -> _Columns:
    """Hugging Face's own table knows nothing of a shuffle or a filter."""
    require(not isinstance(data, Mapping), "choose one split of the data set, such as data['train']")
    return _Columns(data.column_names, lambda key: data.select_columns(key).with_format("arrow")[:][key])


def _of_pandas(data: Any, name: str) -> _Columns:
    if data.ndim == 1:
        columns = _Columns.of_array(data, name, data.index.tolist())
        columns.labels_are_positions = data.index.name is None and data.index.inferred_type == "integer"
        return columns
    return _Columns(data.columns, data.__getitem__, data.index.tolist() if any(data.index.names) else None)


def _of_arrow(values: Any, name: str) -> _Columns:
    if not pa.types.is_struct(values.type):
        return _Columns.of_array(values, name)
    columns = dict(zip((field.name for field in values.type), values.flatten(), strict=True))
    return _Columns(columns, columns.__getitem__)


def _of_items(items: list[Any], name: str, labels: list[Any] | None = None) -> _Columns:
    """Texts, or dicts that are records."""
    if not any(issubclass(kind, Mapping) for kind in set(map(type, items))):
        return _Columns.of_array(items, name, labels)
    records = [item if isinstance(item, Mapping) else {name: item} for item in items]
    keys = dict.fromkeys(key for record in records for key in record)
    return _Columns(keys, lambda key: [record.get(key) for record in records], labels)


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
    return _column_of_objects(list(values))


def _column_of_objects(values: list[Any]) -> Column:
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
    if not isinstance(column, list) and (pa.types.is_integer(column.type) or column.type in STRING_TYPES):
        return pc.coalesce(column.cast(pa.large_string()).combine_chunks(), string_scalar(""))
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
