"""The contract of record formats, and what a writer is to do with each row."""

from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any, Protocol

import xxhash

from simindex.sources.cuts import Cuts, RowCuts
from simindex.sources.documents import Item
from simindex.sources.entries import Entry

WHOLE = 0  # the row that stands for a whole part


class Edits:
    """What happens to the rows of one part. A row is kept as it is, dropped, cut, or kept with fields set.

    Attributes:
        changed: For a row, the new text of some fields. A dotted path leads into objects and numbered items.
        new_fields: The fields that `changed` may add. Formats with columns must know them before the first row.
            What another row already has in one is cleared.
        cuts: What to take out of the rows' texts.
    """

    def __init__(self, new_fields: Sequence[str] = ()) -> None:
        self.dropped = bytearray()  # a byte a row, since a file may lose millions
        self.changed: dict[int, Mapping[str, str]] = {}
        self.new_fields = new_fields
        self.cuts: RowCuts | None = None

    def drop(self, row: int) -> None:
        self.dropped += bytes(max(0, row + 1 - len(self.dropped)))
        self.dropped[row] = 1

    def drop_all(self, rows: Any) -> None:
        """The same for a NumPy array."""
        import numpy as np  # late, so that `info` starts at once

        self.dropped += bytes(max(0, int(rows.max()) + 1 - len(self.dropped)))
        np.frombuffer(self.dropped, np.uint8)[rows] = 1

    def drops_from(self, first_row: int, count: int) -> Any:
        """A NumPy mask."""
        import numpy as np

        known = self.dropped[first_row : first_row + count]
        return np.frombuffer(known + bytes(count - len(known)), np.bool_)

    @property
    def sets_fields(self) -> bool:
        return bool(self.changed or self.new_fields)

    def cuts_of(self, row: int) -> Cuts | None:
        return self.cuts_by_row(row, 1).get(row)

    def cuts_by_row(self, first_row: int, count: int) -> dict[int, Cuts]:
        return self.cuts.between(first_row, first_row + count).by_row() if self.cuts else {}

    def cuts_from(self, first_row: int, count: int) -> RowCuts | None:
        cuts = self.cuts and self.cuts.between(first_row, first_row + count)
        return cuts if cuts and len(cuts.rows) else None

    def drops(self, row: int) -> bool:
        return row < len(self.dropped) and self.dropped[row] == 1


class RecordFormat(Protocol):
    """Rows are numbered from 1, and the same in both directions. Neither holds more of a file than its format needs."""

    def read(self, entry: Entry) -> Iterator[Item]: ...

    def write(self, entry: Entry, target: IO[bytes], edits: Edits) -> None:
        """Copy the file with the edits made. Rows that could not be read stay. Raises unless it was read whole."""


class FileEdits:
    """The edits of each part of one file.

    Parts go by the keys of their ids, so that an index can keep out a removed document without keeping its name.
    """

    def __init__(self, new_fields: Sequence[str] = ()) -> None:
        self.parts: dict[str, Edits] = {}
        self._new_fields = new_fields

    def __bool__(self) -> bool:
        return bool(self.parts)

    def of(self, id: str) -> Edits | None:
        """None if nothing changes in that part, or inside it."""
        return self.parts.get(part_key(id))

    def at_key(self, key: str) -> Edits:
        if key not in self.parts:
            self.parts[key] = Edits(self._new_fields)
        return self.parts[key]

    def to_change(self, file: str, part: str) -> Edits:
        """The part's edits. The archives around it get empty ones, which lead a writer to it."""
        for end in range(len(file), len(part)):
            if part[end] == "/":
                self.at_key(part_key(part[:end]))
        return self.at_key(part_key(part))


def part_key(id: str) -> str:
    return xxhash.xxh3_64_hexdigest(id.encode("utf-8", "replace"))
