"""Many documents at once, in Arrow buffers. Readers of records make them without a Python object for each."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simindex.native.kernel import I64, Array, Mask
from simindex.native.ragged import Ragged, bitmap_of, bounds_of, number_array, run_bounds, string_array, string_scalar
from simindex.results import Skip
from simindex.sources.documents import Document
from simindex.sources.entries import Entry

ORIGIN_COLUMNS = ["id", "file", "part", "row", "url", "modified", "sections", "partial"]
SECTIONS = pa.large_list(pa.field("element", pa.int32()))  # as Parquet gives it back
FEWEST_ROWS = 32  # fewer are read faster one by one
_BATCH_BYTES, _BATCH_DOCUMENTS = 1 << 19, 8192


@dataclass(frozen=True)
class Batch:
    """`origins` is a table of the documents' `ORIGIN_COLUMNS`, and `texts` a `large_string` array."""

    origins: Any
    texts: Any

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Batch":
        origins = {
            "id": string_array([document.id for document in documents]),
            "file": string_array([document.file for document in documents]),
            "part": string_array([document.part for document in documents]),
            "row": number_array(np.array([document.row for document in documents], np.int64)),
            "url": _null_if_empty(string_array([document.url or "" for document in documents])),
            "modified": number_array(np.array([document.modified for document in documents], np.int64)),
            "sections": sections_array([document.sections for document in documents]),
            "partial": number_array(np.array([document.partial for document in documents], np.int64)),
        }
        return cls(pa.Table.from_pydict(origins), string_array([document.text for document in documents]))

    @classmethod
    def of_records(cls, entry: Entry, rows: I64, fields: "Fields") -> "Batch":
        """What `records.documents_of` makes of the same records."""
        texts, sections = _joined(fields.sections, fields.counts)
        keys = pc.coalesce(_null_if_empty(fields.keys), number_array(rows).cast(pa.large_string()))
        prefix, nothing, file, part = string_array([f"{entry.id}#", "", entry.file.id, entry.id])
        origins = {
            "id": pc.binary_join_element_wise(prefix, keys, nothing),
            "file": pa.repeat(file, len(rows)),
            "part": pa.repeat(part, len(rows)),
            "row": number_array(rows),
            "url": _null_if_empty(fields.urls),
            "modified": number_array(np.full(len(rows), entry.file.stamp.modified, np.int64)),
            "sections": sections,
            "partial": number_array(np.zeros(len(rows), np.int64)),
        }
        return cls(pa.Table.from_pydict(origins), texts)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def text_bytes(self) -> int:
        bounds = Ragged.of_strings(self.texts).bounds
        return int(bounds[-1] - bounds[0])

    def take(self, positions: Array) -> "Batch":
        return Batch(self.origins.take(number_array(positions)), self.texts.take(number_array(positions)))


Read = Document | Batch | Skip  # what is left of a reader's items once they are parsed


class Fields(NamedTuple):
    """Of some records, as `large_string` arrays: `counts` sections for each, and a key and a URL that may be empty."""

    sections: Any
    counts: I64
    keys: Any
    urls: Any


def batched(items: Iterable[Read]) -> Iterator[Batch | Skip]:
    """The documents in their order. Single ones are gathered, and a skip may overtake them."""
    for portion in in_portions(items, _BATCH_BYTES, _BATCH_DOCUMENTS):
        yield from (item for item in portion if isinstance(item, Skip))
        for are_single, run in itertools.groupby(portion, lambda item: not isinstance(item, Batch)):
            if not are_single:
                yield from cast(Iterator[Batch], run)
            elif documents := [item for item in run if isinstance(item, Document)]:
                yield Batch.of(documents)


def in_portions(items: Iterable[Read], size: int, most: int) -> Iterator[list[Read]]:
    """Lists with about `size` characters or bytes of text, or `most` documents and skips."""
    portion, filled, count = [], 0, 0
    for item in items:
        portion.append(item)
        if isinstance(item, Batch):
            filled, count = filled + item.text_bytes, count + len(item)
        else:
            filled, count = filled + (len(item.text) if isinstance(item, Document) else 0), count + 1
        if filled >= size or count >= most:
            yield portion
            portion, filled, count = [], 0, 0
    if portion:
        yield portion


def wanted_rows(entry: Entry, first_row: int, count: int) -> I64:
    """Of so many rows, those that the reader must give."""
    if (wanted := entry.wanted_rows) is None:
        return np.arange(first_row, first_row + count)
    return np.asarray(wanted[slice(*wanted.searchsorted([first_row, first_row + count]))])


def runs_of(is_plain: Mask) -> Iterator[tuple[int, int, bool]]:
    """Ranges of records, and whether each is one of plain records that is worth a batch."""
    bounds, done = run_bounds(is_plain), 0
    is_worth = is_plain[bounds[:-1]] & (np.diff(bounds) >= min(FEWEST_ROWS, len(is_plain)))
    for start, stop in zip(bounds[:-1][is_worth].tolist(), bounds[1:][is_worth].tolist(), strict=True):
        if start > done:
            yield done, start, False
        yield start, stop, True
        done = stop
    if done < len(is_plain):
        yield done, len(is_plain), False


def sections_array(sections: Sequence[Sequence[int]]) -> Any:
    counts = np.fromiter(map(len, sections), np.int64, len(sections))
    return _lists(np.fromiter(itertools.chain.from_iterable(sections), np.int32, counts.sum()), counts)


def _lists(ends: Array, counts: I64) -> Any:
    return pa.LargeListArray.from_arrays(number_array(bounds_of(counts)), number_array(ends), type=SECTIONS)


def _joined(sections: Any, counts: I64) -> tuple[Any, Any]:
    """Each record's sections on a line each, and where they end if there are several."""
    if len(sections) == len(counts):
        return sections, _lists(np.empty(0, np.int32), np.zeros(len(counts), np.int64))
    first_sections, starts = bounds_of(counts), bounds_of(Ragged.of_strings(sections).lengths + 1)
    texts = pc.binary_join(pa.LargeListArray.from_arrays(number_array(first_sections), sections), string_scalar("\n"))
    ends = starts[1:] - 1 - np.repeat(starts[first_sections[:-1]], counts)
    return texts, _lists(ends[np.repeat(counts > 1, counts)].astype(np.int32), np.where(counts > 1, counts, 0))


def _null_if_empty(strings: Any) -> Any:
    utf8 = Ragged.of_strings(strings)
    present = bitmap_of(utf8.lengths > 0)
    return pa.LargeStringArray.from_buffers(len(utf8), pa.py_buffer(utf8.bounds), pa.py_buffer(utf8.values), present)
