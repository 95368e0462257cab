"""The functions for data in memory."""

import os
from collections.abc import Sequence
from typing import Any

from simindex.api.arguments import explained
from simindex.api.index import Index, comparing_against
from simindex.errors import OptionError, require
from simindex.native.kernel import Mask
from simindex.options import DedupTableOptions
from simindex.results import RowDuplicates
from simindex.sources.data import table_of
from simindex.sources.tables import Table
from simindex.workflows.deduplicating import dedup_table


def duplicated(
    data: Any, columns: str | Sequence[str] | None = None, against: Any = None, keep: str = "longest", **options: Any
) -> Mask:
    """Which rows `dedup` would drop, as NumPy booleans by position: `frame[~simindex.duplicated(frame)]`.

    `data` is a list, an Arrow array or table, a pandas or Polars frame or series, or a Hugging Face dataset.
    `columns` hold the text: by default the only one, or `text`. `against` is other such data, an index, or the path
    of files. Takes the options of `dedup`. A missing or empty text is never a duplicate, and ties go to the first row.
    """
    mask: Mask = duplicates(data, columns, against, keep, **options).duplicated
    return mask


@explained
def duplicates(
    data: Any, columns: str | Sequence[str] | None = None, against: Any = None, keep: str = "longest", **options: Any
) -> RowDuplicates:
    """The same, with the position of the row that stays for each duplicate, and their similarity."""
    is_data = against is not None and not _are_paths(against)
    columns = options.pop("text_field", columns)
    chosen = DedupTableOptions(columns=columns, against=(against,) if is_data else against, keep=keep, **options)
    table = table_of(data, chosen.columns, chosen.id_field, chosen.keep_field)
    if is_data:
        require(not chosen.add, "add=True needs an index as `against`")
        return dedup_table(table, _table_against(against, chosen), chosen)
    with comparing_against(chosen) as named:
        return dedup_table(table, named, chosen)


def _are_paths(against: Any) -> bool:
    """Strings in a list are texts here."""
    if isinstance(against, list | tuple):
        return bool(against) and all(isinstance(each, os.PathLike | Index) for each in against)
    return isinstance(against, str | os.PathLike | Index)


def _table_against(data: Any, options: DedupTableOptions) -> Table:
    try:
        return table_of(data, options.against_field or options.columns, None)
    except OptionError as error:
        raise OptionError(f"against: {error}".replace("`columns`", "`against_field`")) from None
