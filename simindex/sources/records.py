"""A record's fields to a document, for every format of records."""

import itertools
import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from simindex.results import Skip
from simindex.sources.batches import Batch
from simindex.sources.cuts import Cuts
from simindex.sources.documents import Item
from simindex.sources.entries import Entry
from simindex.sources.refusals import RefusedError, skip_for

_RECORDS_SURVEYED = 1000  # for the names of fields to offer
_NAMES_OFFERED, _LONGEST_NAME = 30, 60
_CHAT_FIELDS = ("content", "value", "text")
_INSTRUCTION_FIELDS = (
    "system", "system_prompt", "instruction", "prompt", "context", "input", "question", "query",
    "output", "response", "completion", "answer", "chosen", "rejected",
)  # fmt: skip

# A record's number, its line, and its fields or else the `RefusedError` that reading them gave.
Row = tuple[int, int, Any]
_Located = tuple[tuple[str, ...], Any]  # the names and numbers that lead to a value, and that


def documents_of(entry: Entry, rows: Iterable[Row | Batch | Skip], has_the_fields: bool = False) -> Iterator[Item]:
    """A file is refused if one of the text fields is in none of its records, unless it `has_the_fields` elsewhere."""
    fields, id_field, value_field = entry.settings.text_fields, entry.settings.id_field, entry.settings.value_field
    only_field = fields[0] if len(fields) == 1 else None
    survey = _Survey(() if has_the_fields else fields)
    lacking_lines = array("q")  # held back, since a wrong field is one mistake and not millions
    is_empty = True
    for row in rows:
        is_empty = False
        if not isinstance(row, tuple):
            if isinstance(row, Batch):
                survey.unseen = []
            yield row
            continue
        number, line, record = row
        if not isinstance(record, dict):
            yield skip_for(entry.id, record if isinstance(record, RefusedError) else RefusedError("not_a_record"), line)
            continue
        if survey.unseen:
            survey.look_at(record)
        text = record.get(only_field)
        sections: tuple[int, ...] = ()
        if type(text) is not str:
            text, sections = _joined_text(record, fields)
        if text is None:
            lacking_lines.append(line)
        elif not text or text.isspace():
            yield Skip.of(entry.id, line, "no_text")
        else:
            key, url = record.get(id_field), record.get("url")
            if key is None and "." in id_field:
                key = next(iter(values_at(record, id_field)), None)
            document = entry.record(number if key is None or key == "" else key, number, text)
            document.url, document.sections = url if type(url) is str else None, sections
            if value_field:
                document.value = next(iter(values_at(record, value_field)), None)
            yield document
    if is_empty and not has_the_fields:
        raise RefusedError("empty")
    if survey.unseen and survey.records:
        raise missing_field(survey.unseen[0], list(survey.names))
    lacking = (" or ".join(map(repr, fields)),)
    yield from (Skip.of(entry.id, line, "record_lacks_field", lacking) for line in lacking_lines)


def have_the_fields(rows: Iterable[Row | Batch | Skip], fields: Sequence[str]) -> bool:
    survey = _Survey(fields)
    for row in rows:
        if isinstance(row, tuple) and isinstance(row[2], dict):
            survey.look_at(row[2])
        if isinstance(row, Batch) or not survey.unseen:
            return True
    return False


def missing_field(wanted: str, names: Sequence[str]) -> RefusedError:
    """For chats and instruction data it gives the options to use, and otherwise the fields to choose from."""
    lists = [name.removesuffix(speaker) for name in names for speaker in (".role", ".from") if name.endswith(speaker)]
    chats = [f"{messages}.{text}" for messages in lists for text in _CHAT_FIELDS if f"{messages}.{text}" in names]
    instructions = [name for name in _INSTRUCTION_FIELDS if name in names]
    if wanted == "text" and (chats or len(instructions) > 1):
        advised = [name for name in instructions + chats if name.replace(".", "_").isidentifier()]
        return RefusedError("chat_fields", repr(wanted), " ".join(f"--text-field {name}" for name in advised))
    offered = ", ".join(name[:_LONGEST_NAME] for name in names[:_NAMES_OFFERED])
    return RefusedError("no_field", repr(wanted), offered or "none")


def values_at(value: Any, path: str) -> list[Any]:
    """What a dotted path leads to. It passes through every item of a list, or a numbered one."""
    return [found for _, found in _located(value, path, ())]


def cut_fields(record: dict[str, Any], fields: Sequence[str], cuts: Cuts | None) -> dict[str, str]:
    """What is left of each string that loses something, by its path. Other values stay whole."""
    if cuts is None:
        return {}
    if len(fields) == 1 and type(text := record.get(fields[0])) is str:  # the usual case, and far quicker
        return {fields[0]: cuts.applied_to(text)}
    sections = _sections([_located(record, field, ()) for field in fields])
    left = cuts.applied_to_sections([_as_text(value) for _, value in sections])
    changed = zip(sections, left, strict=True)
    return {".".join(path): text for (path, value), text in changed if type(value) is str and text != value}


def _located(value: Any, path: str, trail: tuple[str, ...]) -> list[_Located]:
    head, _, rest = path.partition(".")
    if isinstance(value, list):
        if head.isdecimal():
            return _located(value[int(head)], rest, (*trail, str(int(head)))) if int(head) < len(value) else []
        return [found for at, item in enumerate(value) for found in _located(item, path, (*trail, str(at)))]
    if not path:
        return [(trail, value)]
    if not isinstance(value, dict):
        return []
    if path in value:
        return _located(value[path], "", (*trail, path))
    return _located(value[head], rest, (*trail, head)) if head in value else []


def _sections(found: Sequence[Sequence[_Located]]) -> list[_Located]:
    """Of each field's values those that are not null, or else an empty one."""
    sections: list[_Located] = []
    for values in found:
        sections += [(path, value) for path, value in values if value is not None] or [((), "")]
    return sections


class _Survey:
    """Which text fields no record has had so far, and which fields the first records have."""

    def __init__(self, fields: Sequence[str]) -> None:
        self.unseen, self.records = list(fields), 0
        self.names: dict[str, None] = {}
        self._wants_strings = len(fields) == 1

    def look_at(self, record: dict[str, Any]) -> None:
        self.records += 1
        self.unseen = [field for field in self.unseen if not self._has(record, field)]
        if self.unseen and self.records <= _RECORDS_SURVEYED:
            self.names |= dict.fromkeys(_field_names(record))

    def _has(self, record: dict[str, Any], field: str) -> bool:
        return _joined_text(record, [field])[0] is not None if self._wants_strings else bool(values_at(record, field))


def _joined_text(record: dict[str, Any], fields: Sequence[str]) -> tuple[str | None, tuple[int, ...]]:
    """The fields' values on a line each, and where each ends; None if there is no text among them.

    Beside text, a number or an object counts as it is written in JSON: it may be all that tells two records apart.
    """
    found = [_located(record, field, ()) for field in fields]
    values = [value for field_values in found for _, value in field_values if value is not None]
    if not any(found) or (values and not any(type(value) is str for value in values)):
        return None, ()
    sections = [_as_text(value) for _, value in _sections(found)]
    sizes = (len(section.encode("utf-8", "replace")) + 1 for section in sections)
    ends = tuple(end - 1 for end in itertools.accumulate(sizes))
    return "\n".join(sections), ends if len(sections) > 1 else ()


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _field_names(value: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict) and prefix.count(".") < 4:
        for name, inner in value.items():
            yield from _field_names(inner, f"{prefix}{name}.")
    elif prefix:
        yield prefix[:-1]
