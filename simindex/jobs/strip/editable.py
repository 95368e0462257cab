"""Which documents cannot be cut, because a parser made their text."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from simindex.jobs.clean.parts import by_part
from simindex.jobs.runner import Runner, current_task
from simindex.native.kernel import I32, Mask
from simindex.sources.documents import Deferred, Document
from simindex.sources.entries import ReadSettings
from simindex.sources.files import SourceFile
from simindex.sources.formats import FORMATS, TEXT, Role
from simindex.sources.reading import FileReading
from simindex.store.collection import Collection
from simindex.store.manifest import SourceEntry
from simindex.store.snapshot import Snapshot

_PARSED = {each.versioned_name for each in FORMATS if each.role is Role.DOCUMENT and each is not TEXT}
_WRAPPING = {each.versioned_name for each in FORMATS if each.name in ("warc", "xlsx", "xls")}


def are_editable(
    index: Snapshot, sources: Sequence[SourceEntry], collection: Collection, rising: I32, runner: Runner
) -> Mask:
    """Only a file that needed a parser, or is a crawl or workbook, is looked into. Nothing is parsed for that."""
    parts = list(by_part(collection, rising))
    files = {file for file, *_ in parts}
    tasks = [(file, source.settings) for source in sources for file in _in_doubt(index, source, files)]
    fixed = defaultdict(list)
    for places in runner.run("Looking into files", fixed_places, tasks):
        for part, row in places:
            fixed[part].append(row)
    editable = np.ones(len(rising), np.bool_)
    for _, part, rows, positions in parts:
        if part in fixed:
            editable[positions] = ~np.isin(rows, fixed[part])
    return editable


def _in_doubt(index: Snapshot, source: SourceEntry, files: set[str]) -> list[SourceFile]:
    states = index.ledger(source).files
    ids = {id for id in files & states.keys() if (_PARSED | _WRAPPING) & set(states[id].readers.split(","))}
    if not ids:
        return []
    return [file for file in source.walk(index.folder) if isinstance(file, SourceFile) and file.id in ids]


def fixed_places(file: SourceFile, settings: ReadSettings) -> list[tuple[str, int]]:
    places = []
    for item in FileReading(file, settings, digest="").in_batches():
        current_task().advance()
        if isinstance(item, Deferred):
            places.append((item.document.part, item.document.row))
        elif isinstance(item, Document) and item.is_wrapped:
            places.append((item.part, item.row))
    return places
