"""A record's fields to a document, for every format of records."""

from collections.abc import Iterable, Iterator
from typing import Any

from simindex.results import Skip
from simindex.sources.documents import BAD_RECORD, EMPTY, NO_FIELD, Document, Entry, Item, RefusedError

_PATIENCE = 10_000  # records that may lack the text field before the whole file is taken to

# A record's number, its line, and its fields or else the error that reading them gave.
Row = tuple[int, int, Any]


def documents_of(entry: Entry, rows: Iterable[Row]) -> Iterator[Item]:
    text_field, id_field = entry.options.text_field, entry.options.id_field
    lacking: list[Skip] | None = [] if entry.first_line == 1 else None  # held back until a record has the field
    names: dict[str, None] = {}
    for number, line, record in rows:
        item: Document | Skip
        if not isinstance(record, dict):
            detail = record if isinstance(record, Exception) else "not an object with fields"
            yield Skip(entry.id, line, BAD_RECORD, f"bad record: {detail}")
            continue
        text = record.get(text_field)
        if type(text) is not str and (found := _values(record, text_field)):
            strings = [value for value in found if type(value) is str]
            text = "\n".join(strings) if strings or all(value is None for value in found) else found
        if type(text) is str:
            key, url = record.get(id_field), record.get("url")
            if key is None and "." in id_field:
                key = next(iter(_values(record, id_field)), None)
            key = number if key is None or key == "" else key
            item = entry.record(key, number, text, url if type(url) is str else None)
            if not text or text.isspace():
                item = Skip(entry.id, line, EMPTY, "has no text")
        else:
            fields = dict.fromkeys(_field_names(record))
            item = Skip(entry.id, line, BAD_RECORD, missing_field(text_field, fields))
            if lacking is not None:
                names |= fields
                lacking.append(item)
                if len(lacking) == _PATIENCE:
                    break
                continue
        if lacking is not None:
            yield from lacking
            lacking = None
        yield item
    if lacking:
        raise RefusedError(NO_FIELD, missing_field(text_field, names))


def missing_field(wanted: str, names: Iterable[str]) -> str:
    listed = ", ".join(name[:60] for name in list(names)[:30]) or "none"
    return f"has no text in a field {wanted!r}: choose --text-field from its fields ({listed})"


def _values(value: Any, path: str) -> list[Any]:
    """What a dotted path leads to. It passes through every item of a list, or a numbered one."""
    head, _, rest = path.partition(".")
    if isinstance(value, list):
        if head.isdecimal():
            return _values(value[int(head)], rest) if int(head) < len(value) else []
        return [found for item in value for found in _values(item, path)]
    if not path:
        return [value]
    if not isinstance(value, dict):
        return []
    if path in value:
        return _values(value[path], "")
    return _values(value[head], rest) if head in value else []


def _field_names(value: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict) and prefix.count(".") < 4:
        for name, inner in value.items():
            yield from _field_names(inner, f"{prefix}{name}.")
    elif prefix:
        yield prefix[:-1]
