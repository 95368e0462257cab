"""From whatever a caller gives to values of the declared types."""

import functools
import numbers
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, cast, dataclass_transform, get_args, get_origin, get_type_hints

from simindex.errors import InputError, OptionError, require
from simindex.sources.decoding import decode
from simindex.sources.locations import Location, local_path, location, printable
from simindex.sources.refusals import RefusedError

_SURROGATE = re.compile("[\ud800-\udfff]")


def several(values: Any) -> tuple[Any, ...]:
    """One value, or each of several."""
    return tuple(values) if isinstance(values, Iterable) and not isinstance(values, str | bytes) else (values,)


def locations(values: Any) -> tuple[Location, ...]:
    return tuple(map(location, several(values)))


def dictionary_lines(dictionary: Any) -> tuple[str, ...]:
    """From a jieba user dictionary's path, or from its lines."""
    if isinstance(dictionary, str | os.PathLike):
        try:
            dictionary = decode(local_path(dictionary).read_bytes()).splitlines()
        except OSError as error:
            raise InputError(f"the dictionary {printable(dictionary)} cannot be read: {error.strerror}") from None
        except RefusedError:
            raise InputError(f"the dictionary {printable(dictionary)} cannot be read: save it as UTF-8") from None
    return tuple(filter(None, map(str.strip, _strings(dictionary or ()))))


def _string(value: Any) -> str:
    require(isinstance(value, str) and not _SURROGATE.search(value), "must be a string")
    return str(value)


def _strings(values: Any) -> tuple[str, ...]:
    return tuple(_string(os.fspath(value) if isinstance(value, os.PathLike) else value) for value in several(values))


def _integer(value: Any) -> int:
    require(isinstance(value, numbers.Integral), "must be a whole number")
    return int(value)


def _number(value: Any) -> float:
    require(isinstance(value, numbers.Real), "must be a number")
    return float(value)


_CONVERTERS: dict[Any, Callable[[Any], Any]] = {
    str: _string,
    int: _integer,
    float: _number,
    bool: bool,
    Path: local_path,
}
Strings = Annotated[tuple[str, ...], _strings]


@functools.cache
def _converters(record: type) -> dict[str, Callable[[Any], Any]]:
    converters = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        if type(None) in get_args(hint):
            hint = get_args(hint)[0]
        converters[name] = get_args(hint)[1] if get_origin(hint) is Annotated else _CONVERTERS.get(hint, lambda x: x)
    return converters


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class Options:
    """A subclass is a frozen dataclass that brings each value to its declared type. None stands for the default."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        record: Any = type(self)
        converters = _converters(record)
        for option in fields(record):
            value = getattr(self, option.name)
            if value is option.default:
                continue
            try:
                value = option.default if value is None else converters[option.name](value)
            except OptionError as error:
                if not str(error).startswith("must"):
                    raise
                raise OptionError(f"{option.name} {error}, not {value!a:.60}") from None
            object.__setattr__(self, option.name, value)

    def values_of(self, record: "type[Options]") -> dict[str, Any]:
        """The values of one of its parts that are not None."""
        values = {option.name: getattr(self, option.name) for option in fields(cast(Any, record))}
        return {name: value for name, value in values.items() if value is not None}
