"""What all results have in common: plain values and Arrow tables."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields, is_dataclass
from types import UnionType
from typing import Any, Protocol, TypeVar, get_args, get_origin, overload

from simindex.messages import Anonymous, Note
from simindex.recipe import Recipe

T = TypeVar("T")
SHOWN_ONLY = {"exported": False}  # a field for the HTML report, left out of `to_dict` and `to_arrow`


class Record:
    """Conversions that every result has."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `--format json` prints them."""
        return {name: _plain(getattr(self, name)) for name in _exported(type(self))}

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of one row."""
        return to_table([self], type(self))


class Listing(Record, Sequence[T]):
    """A record that is also the sequence of its main field."""

    @abstractmethod
    def _items(self) -> tuple[T, ...]: ...

    def __len__(self) -> int:
        return len(self._items())

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[T]: ...
    def __getitem__(self, at: int | slice) -> T | Sequence[T]:
        return self._items()[at]


class Tables(Protocol):
    """Duplicates and cuts may be millions, so a result holds them as arrays and makes records on demand."""

    def tables(self) -> Iterator[Any]:
        """At least one Arrow table, with the columns of its records."""


class Tabular(Record):
    """A result that lists the records of its `Tables`."""

    @abstractmethod
    def tables(self) -> Iterator[Any]:
        """Its rows as `pyarrow.Table`s, some thousands at a time."""

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a row for each record."""
        import pyarrow as pa

        return pa.concat_tables(self.tables())


def to_table(records: Sequence[Record], kind: type) -> Any:
    import pyarrow as pa

    return pa.Table.from_pylist([record.to_dict() for record in records], pa.schema(_arrow_type(kind)))


def _exported(kind: Any) -> dict[str, Any]:
    return {column.name: column.type for column in fields(kind) if not column.metadata}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Recipe):
        return asdict(value)
    if isinstance(value, Note | Anonymous):
        return str(value)
    return value.to_dict() if isinstance(value, Record) else value


def _arrow_type(hint: Any) -> Any:
    import pyarrow as pa

    if is_dataclass(hint):
        return pa.struct({name: _arrow_type(kind) for name, kind in _exported(hint).items()})
    if get_origin(hint) in (tuple, UnionType):
        inner = _arrow_type(get_args(hint)[0])
        return pa.list_(inner) if get_origin(hint) is tuple else inner
    return {str: pa.string(), Note: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}[hint]
