"""Results as JSON, JSON Lines and CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import msgspec

from simindex.escaping import harmless
from simindex.results import CheckResult, Comparison, QueryResult, Record, Tabular

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_C1_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")
# A check's headings, each with whose field it is. A new one goes last, so that the others keep their places.
_CHECK_COLUMNS = {
    **{
        name: ("paper", name)
        for name in ("query", "copied", "largest_source", "without_quotations", "boilerplate", "tokens")
    },
    "source": ("source", "id"),
    "source_copied": ("source", "copied"),
    "source_overlap": ("source", "overlap"),
    "url": ("source", "url"),
    **{name: ("passage", name) for name in ("start", "end", "source_start", "source_end", "page", "source_page")},
    **{name: ("paper", name) for name in ("author", "template", "raw", "reworded")},
    "source_reworded": ("source", "reworded"),
    "kind": ("passage", "kind"),
}

Results = Tabular | Sequence[Record]


def write_rows(results: Results, format: str, file: IO[bytes]) -> None:
    """`json` is an array of the lines of `jsonl`."""
    if format == "csv":
        text = io.TextIOWrapper(file, "utf-8", newline="")
        try:
            csv.writer(text).writerows(map(_as_text, row) for row in _flat(results))
        finally:
            text.detach()
        return
    lines = (_C1_CONTROL.sub(_escape, msgspec.json.encode(row)) for row in _nested(results))
    if format == "jsonl":
        file.writelines(line + b"\n" for line in lines)
    else:
        file.write(b"[")
        file.writelines((b",\n" if number else b"\n") + line for number, line in enumerate(lines))
        file.write(b"\n]\n")


def write_object(record: Record, format: str, file: IO[bytes]) -> None:
    """A command's single result: in `json` an object, not an array."""
    write_rows([record], "jsonl" if format == "json" else format, file)


def _escape(control: re.Match[bytes]) -> bytes:
    return b"\\u%04x" % ord(control[1])


def _as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, list | dict):
        cell = msgspec.json.encode(cell).decode()
    if not isinstance(cell, str):
        return cell
    return ("'" if _FORMULA.match(cell) else "") + harmless(cell, lines=True)


def _nested(results: Results) -> Iterator[dict[str, Any]]:
    if isinstance(results, Tabular):
        return (row for table in results.tables() for row in table.to_pylist())
    return (record.to_dict() for record in results)


def _flat(results: Results) -> Iterator[Iterable[Any]]:
    """The headings, then a row for each duplicate, cut, match or passage; a paper without any still has a row."""
    if isinstance(results, Tabular):
        yield next(results.tables()).column_names
        yield from (row.values() for row in _nested(results))
        return
    for number, record in enumerate(results):
        headings, *rows = _table_of(record)
        if number == 0:
            yield headings
        yield from rows


def _table_of(record: Record) -> list[list[Any]]:
    if isinstance(record, QueryResult):
        matches: list[list[Any]] = [[each.id, each.distance, each.jaccard, each.url] for each in record.matches]
        rows = [[record.query, record.simhash, *match] for match in matches or [[None] * 4]]
        return [["query", "simhash", "id", "distance", "jaccard", "url"], *rows]
    if isinstance(record, CheckResult):
        found = [{"source": source, "passage": each} for source in record.sources for each in source.passages]
        owners = [{"paper": record, **each} for each in found or [{}]]
        rows = [[getattr(each.get(whose), name, None) for whose, name in _CHECK_COLUMNS.values()] for each in owners]
        return [list(_CHECK_COLUMNS), *rows]
    fields = record.to_dict()
    if isinstance(record, Comparison):
        del fields["passages"]
    return [list(fields), list(fields.values())]
