"""JSON as text: where its values lie, so that one can change and all else keep its bytes."""

import contextlib
import json
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple


class Number(str):
    """A number as it was written, so that the id 1.50 stays 1.50."""


# It also reads what programs write though JSON forbids it: NaN, lone surrogates, control characters.
LENIENT = json.JSONDecoder(parse_float=Number, strict=False)
_BLANKS = re.compile(r"[ \t\r\n]*")


class Element(NamedTuple):
    """An item of an array, or a member of an object. From `start` to `value_start` is a member's name."""

    key: str
    start: int
    value_start: int
    end: int
    value: Any


def skip_blanks(text: str, at: int) -> int:
    return _BLANKS.match(text, at).end()  # type: ignore[union-attr]


def elements(text: str, opening: int) -> Iterator[Element]:
    """The elements of the array or object whose bracket is at `opening`. An item's key is its number, from 0."""
    closing = "]" if text[opening] == "[" else "}"
    at, number = skip_blanks(text, opening + 1), 0
    while text[at : at + 1] != closing:
        start, key = at, str(number)
        if closing == "}":
            key, at = LENIENT.raw_decode(text, at)
            at = _after(":", text, at)
        value, end = LENIENT.raw_decode(text, at)
        yield Element(key, start, at, end, value)
        at, number = skip_blanks(text, end), number + 1
        if text[at : at + 1] != closing:
            at = _after(",", text, at)


def values_in_sequence(text: str) -> Iterator[Element]:
    """The values of a text that has one after another, with only blanks between."""
    at, number = skip_blanks(text, 0), 0
    while at < len(text):
        value, end = LENIENT.raw_decode(text, at)
        yield Element(str(number), at, at, end, value)
        at, number = skip_blanks(text, end), number + 1


def edited(text: str, found: Iterable[Element], edit: Callable[[int, str], str | None]) -> Iterator[str]:
    """The pieces of `text` with each element's value replaced by `edit(row, value)`, or left out for None."""
    done, is_first = 0, True
    for row, element in enumerate(found, 1):
        if row == 1:
            yield text[: element.start]
        if (value := edit(row, text[element.value_start : element.end])) is not None:
            separator = "" if is_first else text[done : element.start]
            yield separator + text[element.start : element.value_start] + value
            is_first = False
        done = element.end
    yield text[done:]


def with_fields(record: str, fields: Mapping[str, str], encoding: str) -> str:
    """A value has escapes where the file's encoding lacks one of its characters."""
    for path, value in fields.items():
        try:
            (written := json.dumps(value, ensure_ascii=False)).encode(encoding)
        except UnicodeError:
            written = json.dumps(value)
        record = with_json(record, path, written)
    return record


def with_nulls(record: str, names: Iterable[str]) -> str:
    """The record with those of these fields cleared that it has."""
    for name in names:
        if json.dumps(name, ensure_ascii=False) in record or json.dumps(name) in record:
            with contextlib.suppress(ValueError, IndexError):  # a bad record stays as it is
                if any(element.key == name for element in elements(record, skip_blanks(record, 0))):
                    record = with_json(record, name, "null")
    return record


def first_step(path: str, names: Container[str]) -> tuple[str, str]:
    """The name with which a dotted path begins, and the rest. A name may itself have periods."""
    name = path
    while name not in names and "." in name:
        name = name.rpartition(".")[0]
    return name, path[len(name) + 1 :]


def with_json(text: str, path: str, value: str) -> str:
    """`text` with this JSON at a dotted path. A name that an object lacks is added at its end."""
    if not path:
        return value
    opening = skip_blanks(text, 0)
    found = {element.key: element for element in elements(text, opening)}
    name, rest = first_step(path, found)
    if element := found.get(name):
        inner = with_json(text[element.value_start : element.end], rest, value)
        return text[: element.value_start] + inner + text[element.end :]
    if text[opening] != "{":
        raise ValueError(f"a record has no {path!r} to change")
    end = max((element.end for element in found.values()), default=opening + 1)
    return f"{text[:end]}{', ' if found else ''}{json.dumps(path, ensure_ascii=False)}: {value}{text[end:]}"


def _after(sign: str, text: str, at: int) -> int:
    at = skip_blanks(text, at)
    if text[at : at + 1] != sign:
        raise json.JSONDecodeError(f"Expecting {sign!r}", text, at)
    return skip_blanks(text, at + 1)
