"""Excel workbooks. A parser process turns each sheet into CSV, so that headers and cells follow the same rules."""

import contextlib
import csv
import io
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from simindex.isolation import ProcessPool, WorkerLostError
from simindex.sources import limits
from simindex.sources.documents import Document, Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry
from simindex.sources.files import InMemory
from simindex.sources.formats import CSV, EXCEL
from simindex.sources.refusals import RefusedError, as_refusal, check_size
from simindex.sources.streams import read_whole


def read(entry: Entry) -> Iterator[Item]:
    """Sheets without the text fields are passed over. If several have them, each is a part with an id of its own."""
    entry.readers.add(CSV.versioned_name)
    sheets, refusals = {}, []
    for name, table in _parsed_sheets(read_whole(entry.stream, limits.FILE_BYTES)).items():
        try:
            _records(entry, entry.id, table)  # looks for the header
            sheets[name] = table
        except RefusedError as refusal:
            refusals.append(refusal)
    if not sheets:
        raise next((each for each in refusals if each.code != "empty"), RefusedError("empty"))
    for name, table in sheets.items():
        for item in _records(entry, entry.id if len(sheets) == 1 else f"{entry.id}/{name}", table):
            if isinstance(item, Document):
                item.is_wrapped = True
            yield item


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    raise RefusedError("workbook")


def _records(entry: Entry, id: str, table: bytes) -> Iterator[Item]:
    sheet = entry.inner(id, "sheet.csv", InMemory(id, table).open())
    sheet.settings, sheet.in_batches = msgspec.structs.replace(entry.settings, encoding="utf-8"), False
    records: Iterator[Item] = CSV.code.read(sheet)
    return records


def _parsed_sheets(data: bytes) -> dict[str, bytes]:
    with contextlib.closing(ProcessPool(1)) as processes:
        try:
            return processes.submit(EXCEL.seconds, sheets_as_csv, data).result()
        except WorkerLostError as error:
            raise RefusedError("parser_lost", error) from None


def sheets_as_csv(data: bytes) -> dict[str, bytes]:
    import python_calamine as calamine

    from simindex.sources.parsers.packages import Package

    try:
        if data.startswith(b"PK"):
            Package(data).check_size()
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        return {name: _as_csv(workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)) for name in names}
    except calamine.PasswordError:
        raise RefusedError("password") from None
    except Exception as error:
        raise as_refusal(error, "broken") from None


def _as_csv(rows: list[list[Any]]) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_ALL)
    for row in rows:
        writer.writerow([int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row])
        check_size(table.tell(), limits.FILE_BYTES)
    return table.getvalue().encode("utf-8", "replace")
