"""Finding a document by the id that a report gave it."""

import contextlib
import os
import re
from pathlib import Path

from simindex.errors import InputError
from simindex.isolation import ProcessPool
from simindex.jobs.papers import Paper, as_paper
from simindex.sources.documents import Deferred, Document
from simindex.sources.entries import ReadSettings
from simindex.sources.files import SourceFile
from simindex.sources.locations import STANDARD_STREAM, location, name_of
from simindex.sources.parsing import parsed
from simindex.sources.reading import FileReading
from simindex.sources.walk import walk
from simindex.store.manifest import MANIFEST


def paper_or_document(
    text: object, name: str, settings: ReadSettings, index_folder: Path, prefers_index: bool
) -> Paper:
    """A text or a file; or else an id, of the index or of a record or member of a file that is at hand."""
    path = location(text) if isinstance(text, os.PathLike) else None
    if not isinstance(path, Path) or os.path.exists(path) or path == STANDARD_STREAM:
        return as_paper(text, name, settings)
    id = path.as_posix()
    if prefers_index:
        paper = _in_the_index(id, index_folder) or _in_a_file(id, settings)
    else:
        paper = _in_a_file(id, settings) or _in_the_index(id, index_folder)
    if paper is None:
        raise InputError(
            f"{id} does not exist, as a file or as an id: put the folder of its source before an id, or give --index"
        )
    return paper


def _in_the_index(id: str, folder: Path) -> Paper | None:
    if not (folder / MANIFEST).exists():
        return None
    from simindex.jobs.opening import open_snapshot

    index = open_snapshot(folder)
    for spelling in _spellings(id):
        if found := index.find(spelling):
            segment, rows = found
            text = segment.texts(rows)[0].as_py()
            ends = segment.documents(rows, ["sections"])["sections"][0].as_py()
            return Paper(spelling, text, document=Document(spelling, text, "", "", sections=tuple(ends)))
    return None


def _spellings(id: str) -> list[str]:
    """A path object keeps one of the two slashes in a crawled page's id."""
    return list(dict.fromkeys([id, re.sub(r"(#https?:/)(?!/)", r"\1/", id)]))


def _in_a_file(id: str, settings: ReadSettings) -> Paper | None:
    path = next((id[: cut.start()] for cut in re.finditer("[#/]", id) if os.path.isfile(id[: cut.start()])), None)
    if path is None:
        return None
    (file,) = walk(Path(path), name_of(path))
    if not isinstance(file, SourceFile):
        return None
    wanted = Path(file.id + id[len(path) :])
    for item in FileReading(file, settings):
        document = item.document if isinstance(item, Deferred) else item
        # An id that repeats has its row appended.
        if isinstance(document, Document) and wanted in (Path(document.id), Path(f"{document.id}~{document.row}")):
            with contextlib.closing(ProcessPool(1)) as processes:
                found = next(parsed([item], processes))
            if not isinstance(found, Document):
                raise InputError(str(found))
            return Paper(id, found.text, file, found)
    return None
