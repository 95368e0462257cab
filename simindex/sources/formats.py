"""Which reader an ending stands for. Readers are imported when their format turns up."""

import importlib
from types import ModuleType

from simindex.sources import limits
from simindex.sources.documents import TOO_LARGE, Entry, RefusedError
from simindex.sources.streams import COMPRESSIONS

JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
# Each of these modules has `read(entry)` and `copy(entry, target, dropped_rows)`.
_RECORD_READERS = {
    **dict.fromkeys(JSON_ENDINGS, "json_records"),
    **dict.fromkeys((".csv", ".tsv"), "csv_records"),
    **dict.fromkeys((".warc", ".wet"), "warc"),
    ".parquet": "parquet_records",
}
ARCHIVES = (".zip", ".tar")
_SHORT_FORMS = {".tgz": ".tar.gz", ".txz": ".tar.xz", ".tbz2": ".tar.bz2"}


def ending_of(entry: Entry) -> str:
    """The entry's last ending, in lower case. Spells out a short form such as .tgz in its name."""
    if entry.depth > limits.NESTING:
        raise RefusedError(TOO_LARGE, f"is packed more than {limits.NESTING} levels deep: unpack it")
    stem, dot, ending = entry.name.lower().rpartition(".")
    entry.name = stem + _SHORT_FORMS.get(dot + ending, dot + ending)
    return entry.name[entry.name.rfind(".") :] if dot else ""


def is_container(name: str) -> bool:
    """Whether a file may hold many documents."""
    return name.lower().endswith((*_RECORD_READERS, *ARCHIVES, *_SHORT_FORMS, *COMPRESSIONS))


def record_reader(ending: str) -> ModuleType | None:
    name = _RECORD_READERS.get(ending)
    return importlib.import_module(f"simindex.sources.{name}") if name else None
