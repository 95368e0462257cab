"""The values of the field that `--keep max:FIELD` or `min:FIELD` goes by. They are read from the sources."""

import contextlib
import email.utils
import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from datetime import UTC, date, datetime
from decimal import Decimal

import msgspec
import numpy as np

from simindex.errors import InputError
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.presence import is_at_hand
from simindex.jobs.runner import Runner, current_task
from simindex.native.kernel import I32, I64
from simindex.sources.documents import Document, Item
from simindex.sources.entries import ReadSettings
from simindex.sources.files import SourceFile
from simindex.sources.reading import FileReading
from simindex.store.passing import table_behind
from simindex.store.snapshot import Snapshot

Place = tuple[str, int]  # a part and a row
Value = int | float | Decimal

_MISSING = {"", "nan", "nat", "null", "none", "n/a", "na", "-"}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,4})?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)(?:[-/.月](\d\d?)日?|月)?(?:\s*(\d\d?):(\d\d)(?::(\d\d))?)?")


def ranks_by_field(
    index: Snapshot, participants: Participants, documents: I32, field: str, greatest_first: bool, runner: Runner
) -> I64:
    """For each of the rising documents, a number to sort by. Those without a value come last."""
    positions = _positions_by_file(participants, documents)
    readings: dict[str, Iterable[Item]] = {
        file.id: FileReading(file, msgspec.structs.replace(settings, value_field=field))
        for file, settings in _files(index, positions.keys() - {""})
    }
    if (table := table_behind(index)) is not None:
        readings[""] = table
    tasks = [(reading, field, set(positions.get(id, ()))) for id, reading in readings.items()]
    values: dict[int, Value] = {}
    results = runner.run(f"Reading {field}", read_values, tasks)
    for id, (found, _) in zip(readings, results, strict=True):
        values |= {positions[id][place]: value for place, value in found.items()}
    if (documents >= participants.first_judged).any() and not any(has_field for _, has_field in results):
        raise InputError(f"the duplicates are not records with a field {field!r}: check --keep")
    rank_of = {value: rank for rank, value in enumerate(sorted(set(values.values()), reverse=greatest_first))}
    ranks = np.full(len(documents), len(rank_of))
    ranks[list(values)] = [rank_of[value] for value in values.values()]
    return ranks


def read_values(reading: Iterable[Item], field: str, wanted: Container[Place]) -> tuple[dict[Place, Value], bool]:
    """The values at these places, and whether any record of the file has one."""
    values, has_field = {}, False
    for item in reading:
        current_task().advance()
        if not isinstance(item, Document) or item.value is None:
            continue
        has_field = True
        if (item.part, item.row) in wanted and (value := _comparable(item, field)) is not None:
            values[item.part, item.row] = value
    return values, has_field


def _positions_by_file(participants: Participants, documents: I32) -> dict[str, dict[Place, int]]:
    positions: defaultdict[str, dict[Place, int]] = defaultdict(dict)
    first = int(documents.searchsorted(participants.first_judged))
    for segment, rows, place in participants.by_segment(documents[first:]):
        columns = segment.documents(rows, ["file", "part", "row"]).to_pydict().values()
        for position, (file, part, row) in enumerate(zip(*columns, strict=True), first + place.start):
            if row:
                positions[file][part, row] = position
    return dict(positions)


def _files(index: Snapshot, ids: Collection[str]) -> list[tuple[SourceFile, ReadSettings]]:
    files = []
    for source in index.manifest.sources_named({id.partition("/")[0] for id in ids}):
        if not is_at_hand(index, source):
            raise InputError(f"the source {source.name!r} does not exist, and --keep reads its field from there")
        found = source.walk(index.folder)
        files += [(file, source.settings) for file in found if isinstance(file, SourceFile) and file.id in ids]
    return files


def _comparable(document: Document, field: str) -> Value | None:
    """A number; for a date, its seconds since 1970. None for what stands for a missing value."""
    value = document.value
    if isinstance(value, str):
        text = value.strip()
        if text.lower() in _MISSING:
            return None
        value = Decimal(text) if _NUMBER.fullmatch(text) else _as_date(text)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if isinstance(value, int | float | Decimal):
        return value if value == value else None
    raise InputError(
        f"{document.id}: {field} is {str(document.value)[:60]!r}, but --keep needs a number such as 1200.5 "
        "or a date such as 2024-05-31"
    )


def _as_date(text: str) -> datetime | None:
    """Only forms that leave no doubt about day and month: ISO 8601, others with the year first, and mail's."""
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    with contextlib.suppress(ValueError, OverflowError):
        if found := _YEAR_FIRST.fullmatch(text):
            year, month, day, hour, minute, second = (int(number or 0) for number in found.groups())
            return datetime(year, month, day or 1, hour, minute, second)
        return email.utils.parsedate_to_datetime(text)
    return None
