"""The ways in which one JSON text holds many records. Each can list them, and write itself with edits."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from simindex.sources.edits import Edits
from simindex.sources.entries import ReadSettings
from simindex.sources.json_text import (
    Element,
    edited,
    elements,
    skip_blanks,
    values_in_sequence,
    with_fields,
    with_json,
    with_nulls,
)

_SPEAKERS = {"role", "from", "speaker"}

Changed = Mapping[int, Mapping[str, str]]  # as in `Edits`


@dataclass(frozen=True)
class Rows:
    """Records one after another: at the top, or in the array at `opening`, whose path is `prefix`."""

    text: str
    settings: ReadSettings
    opening: int | None = None
    prefix: str = ""

    def records(self) -> Iterator[Any]:
        for element in self._elements():
            yield {self.settings.text_fields[0]: element.value} if type(element.value) is str else element.value

    def edited(self, edits: Edits, changed: Changed, encoding: str) -> Iterator[str]:
        def edit(row: int, record: str) -> str | None:
            fields = {name.removeprefix(self.prefix): text for name, text in changed.get(row, {}).items()}
            if fields and record.startswith('"'):
                if not edits.sets_fields:
                    return with_fields(record, {"": fields[self.settings.text_fields[0]]}, encoding)
                record = with_json("{}", self.settings.text_fields[0], record)
            return None if edits.drops(row) else with_fields(with_nulls(record, edits.new_fields), fields, encoding)

        return edited(self.text, self._elements(), edit)

    def _elements(self) -> Iterator[Element]:
        if self.opening is None:
            yield from values_in_sequence(self.text)
            return
        end = self.opening + 1
        for element in elements(self.text, self.opening):
            yield element
            end = element.end
        if not self.prefix and self.text[end:].strip(" \t\r\n,") != "]":
            raise json.JSONDecodeError("more follows the array", self.text, end)


@dataclass(frozen=True)
class Columns:
    """An object with a list for each field, or with an object of the same row labels, as pandas writes it."""

    text: str
    settings: ReadSettings
    columns: dict[str, Any]

    def records(self) -> Iterator[Any]:
        cells = (column.values() if isinstance(column, dict) else column for column in self.columns.values())
        return (dict(zip(self.columns, row, strict=True)) for row in zip(*cells, strict=True))

    def edited(self, edits: Edits, changed: Changed, encoding: str) -> Iterator[str]:
        text, first = self.text, next(iter(self.columns.values()))
        blank = json.dumps(dict.fromkeys(first) if isinstance(first, dict) else [None] * len(first))
        for name in edits.new_fields:
            text = with_json(text, name, blank)
        found = list(elements(text, skip_blanks(text, 0)))
        return edited(
            text, found, lambda number, column: _edited_column(found[number - 1].key, column, edits, changed, encoding)
        )


def layout_of(text: str, settings: ReadSettings) -> Rows | Columns:
    opening = skip_blanks(text, 0)
    if text[opening : opening + 1] == "[":
        return Rows(text, settings, opening)
    first = next(values_in_sequence(text), None)
    if first and isinstance(first.value, dict) and skip_blanks(text, first.end) == len(text):
        if wrapped := _wrapped_rows(text, opening, first.value, settings):
            return wrapped
        if _is_columns(first.value, settings):
            return Columns(text, settings, first.value)
    return Rows(text, settings)


def _wrapped_rows(text: str, opening: int, wrapper: dict[str, Any], settings: ReadSettings) -> Rows | None:
    """The list that the text fields lead into, if its items are records and not the parts of one document."""
    *names, _ = settings.text_fields[0].split(".")
    value, prefix = wrapper, ""
    for name in names:
        if not isinstance(value, dict) or name not in value:
            return None
        opening = [element.value_start for element in elements(text, opening) if element.key == name][-1]
        value, prefix = value[name], f"{prefix}{name}."
        if isinstance(value, list):
            break
    fields = tuple(field.removeprefix(prefix) for field in settings.text_fields if field.startswith(prefix))
    if not (isinstance(value, list) and value and isinstance(value[0], dict)) or fields[0][0].isdecimal():
        return None
    id_field = settings.id_field.removeprefix(prefix)
    value_field = settings.value_field and settings.value_field.removeprefix(prefix)
    is_chat = not _SPEAKERS.isdisjoint(value[0])
    is_one_document = id_field not in value[0] and (settings.id_field in wrapper or "title" in wrapper)
    if is_chat or is_one_document or len(fields) < len(settings.text_fields):
        return None
    return Rows(text, ReadSettings(text_fields=fields, id_field=id_field, value_field=value_field), opening, prefix)


def _is_columns(value: dict[str, Any], settings: ReadSettings) -> bool:
    if not all(field in value for field in settings.text_fields):
        return False
    first = value[settings.text_fields[0]]
    if isinstance(first, dict):
        return all(isinstance(column, dict) and list(column) == list(first) for column in value.values())
    return all(isinstance(column, list) and len(column) == len(first) for column in (first, *value.values()))


def _edited_column(name: str, column: str, edits: Edits, changed: Changed, encoding: str) -> str:
    def edit(row: int, cell: str) -> str | None:
        fields = changed.get(row, {})
        inside = {path[len(name) + 1 :]: text for path, text in fields.items() if f"{path}.".startswith(f"{name}.")}
        return None if edits.drops(row) else with_fields(cell, inside, encoding)

    return "".join(edited(column, elements(column, 0), edit))
