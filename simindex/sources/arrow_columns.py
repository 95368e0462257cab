"""The wanted values of plain rows of Arrow, without a Python object for each.

A row is plain if each text field leads to at least one string. The general reader takes the others.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simindex.native.kernel import I64, Mask
from simindex.native.ragged import Ragged, number_array, numbers_of, string_scalar
from simindex.sources import limits
from simindex.sources.batches import Fields
from simindex.sources.byte_scanning import is_utf8
from simindex.sources.entries import ReadSettings

STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view())


@dataclass(frozen=True)
class PlainColumns:
    """`sections` go row by row, and `owners` has the position of the row of each."""

    is_plain: Mask
    sections: Any
    owners: I64
    keys: Any
    urls: Any

    @classmethod
    def of(cls, batch: Any, settings: ReadSettings) -> "PlainColumns | None":
        """None if the columns are not of the usual types, or some value is too large or is no UTF-8."""
        found = [_strings_at(batch, field) for field in settings.text_fields]
        texts = [each for each in found if each]
        keys = _single_strings(batch, settings.id_field, may_be_number=True)
        urls = _single_strings(batch, "url", may_be_number=False)
        if len(texts) < len(found) or keys is None or urls is None or batch.nbytes > limits.TEXT_BYTES:
            return None
        if not all(map(_are_utf8, (keys, urls, *(strings for strings, _ in texts)))):
            return None
        is_plain = np.logical_and.reduce([np.bincount(owners, minlength=len(batch)) > 0 for _, owners in texts])
        sections, owners = texts[0]
        if len(texts) > 1:
            owners = np.concatenate([owners for _, owners in texts])
            order = np.argsort(owners, kind="stable")
            sections = pa.concat_arrays([strings for strings, _ in texts]).take(number_array(order))
            owners = owners[order]
        return cls(is_plain, sections, owners, keys, urls)

    def fields(self, start: int, stop: int) -> Fields:
        first, last = self.owners.searchsorted([start, stop]).tolist()
        counts = np.bincount(self.owners[first:last] - start)
        return Fields(self.sections[first:last], counts, self.keys[start:stop], self.urls[start:stop])


def _strings_at(batch: Any, path: str) -> tuple[Any, I64] | None:
    """As `records.values_at`: the strings that are not null, and the position of the row of each."""
    name, _, rest = (path, "", "") if path in batch.schema.names else path.partition(".")
    values, owners = batch[name], np.arange(len(batch))
    while rest or _is_list(values.type):
        if _is_list(values.type):
            owners = np.repeat(owners, _list_lengths(values))
            values = values.flatten()
            continue
        names = [field.name for field in values.type] if pa.types.is_struct(values.type) else []
        name, _, rest = (rest, "", "") if rest in names else rest.partition(".")
        if name not in names or name.isdecimal():
            return None
        values = pc.struct_field(values, [names.index(name)])
    if not _is_text(values.type):
        return None
    strings = values.cast(pa.large_string())
    if strings.null_count:
        present = pc.indices_nonzero(strings.is_valid())
        strings, owners = strings.take(present), owners[numbers_of(present)]
    return strings, owners


def _list_lengths(lists: Any) -> I64:
    """0 for a null."""
    zero = number_array(np.zeros(1, np.int64))[0]
    return numbers_of(pc.coalesce(pc.list_value_length(lists).cast(pa.int64()), zero))


def _single_strings(batch: Any, name: str, may_be_number: bool) -> Any:
    """A string for each row, which is empty where there is no value."""
    nothing = string_scalar("")
    if name not in batch.schema.names:
        return None if "." in name else pa.repeat(nothing, len(batch))
    kind = batch[name].type
    is_usual = _is_text(kind) or pa.types.is_null(kind) or (may_be_number and pa.types.is_integer(kind))
    return pc.coalesce(batch[name].cast(pa.large_string()), nothing) if is_usual else None


def _are_utf8(strings: Any) -> bool:
    utf8 = Ragged.of_strings(strings)
    first_bytes = utf8.values[utf8.bounds[:-1][utf8.lengths > 0]]
    return is_utf8(utf8.values[utf8.bounds[0] : utf8.bounds[-1]]) and not (first_bytes & 0xC0 == 0x80).any()


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def _is_text(kind: Any) -> bool:
    return (kind.value_type if pa.types.is_dictionary(kind) else kind) in STRING_TYPES
