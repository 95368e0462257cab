"""Reading the texts that are asked about, as opposed to the ones that are indexed."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simindex.errors import InputError, require
from simindex.isolation import ProcessPool
from simindex.jobs.runner import log
from simindex.messages import PARTIAL, Note
from simindex.native.ragged import string_array
from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.documents import Deferred, Document, split_sections
from simindex.sources.entries import ReadSettings
from simindex.sources.files import InMemory, SourceFile, Stamp
from simindex.sources.parsing import parsed
from simindex.sources.reading import FileReading, no_text
from simindex.sources.refusals import RefusedError, skip_for
from simindex.sources.streams import read_whole
from simindex.sources.walk import Identity, identity_of, local_path, name_of, printable, walk
from simindex.text.tokens import tokenize_in_chunks

STANDARD_INPUT = "-"


@dataclass
class Paper:
    """One that was read from a file has that `file`, and its place in it as a `document`."""

    id: str
    text: str
    file: SourceFile | None = None
    document: Document | None = None
    notes: list[Note] = field(default_factory=list)

    def sections(self) -> list[str]:
        return split_sections(self.text, self.document.sections if self.document else ())


def as_paper(text: object, name: str, settings: ReadSettings) -> Paper:
    """A string is the text itself, and a path object a file to read."""
    if isinstance(text, str):
        return Paper(name, text)
    require(isinstance(text, os.PathLike), f"{name} must be a string or a path, not {type(text).__name__}")
    processes, path = ProcessPool(1), local_path(text)
    try:
        papers, skipped = read_papers([path], settings, processes)
    finally:
        processes.close()
    if len(papers) + len(skipped) > 1:
        raise InputError(f"{printable(path)} holds {len(papers) + len(skipped):,} documents: name a single one")
    return papers[0]


def read_papers(
    paths: Sequence[Path], settings: ReadSettings, processes: ProcessPool
) -> tuple[list[Paper], list[Skip]]:
    """The papers that have text, and the rest. It is an error if none has."""
    require(bool(paths), "name at least one paper")
    papers: list[Paper] = []
    skipped: list[Skip] = []
    files: dict[str, SourceFile] = {}
    for item in parsed(_items(paths, settings, files), processes):
        if isinstance(item, Document):
            papers.append(Paper(item.id, item.text, files.get(item.file), item))
        elif item.kind == PARTIAL and papers and papers[-1].id == item.file:
            papers[-1].notes.append(Note.of(item.code, item.details))
        else:
            skipped.append(item)
    papers = _with_tokens(papers, skipped)
    if not papers:
        raise InputError(str(skipped[0]) if skipped else f"{printable(paths[0])} holds no papers: check the path")
    _tell_repeated_ids_apart(papers)
    return papers, skipped


def log_notes(papers: Sequence[Paper]) -> None:
    for paper in papers:
        for note in paper.notes:
            log.warning(f"{paper.id}: {note}")


def _items(
    paths: Sequence[Path], settings: ReadSettings, files: dict[str, SourceFile]
) -> Iterator[Document | Deferred | Skip]:
    """What the paths hold. Fills `files` by their ids."""
    paths = list(dict.fromkeys(paths))
    names = Counter(map(name_of, paths))
    seen: set[Identity] = set()
    for path in paths:
        if str(path) == STANDARD_INPUT:
            yield from _standard_input(settings)
            continue
        name = name_of(path) if names[name_of(path)] == 1 else printable(path.as_posix())
        for found in walk(path, name):
            if isinstance(found, Skip):
                yield found
            elif (identity := identity_of(found.content.path)) not in seen:  # named twice, it would copy itself
                seen.add(identity)
                files[found.id] = found
                yield from FileReading(found, settings)


def _standard_input(settings: ReadSettings) -> Iterator[Document | Deferred | Skip]:
    try:
        data = read_whole(sys.stdin.buffer, limits.FILE_BYTES)
    except RefusedError as error:
        yield skip_for(STANDARD_INPUT, error)
    else:
        file = SourceFile(STANDARD_INPUT, STANDARD_INPUT, Stamp(len(data), 0), InMemory(STANDARD_INPUT, data))
        yield from FileReading(file, settings)


def _with_tokens(papers: list[Paper], skipped: list[Skip]) -> list[Paper]:
    """The others are added to `skipped`."""
    chunks = tokenize_in_chunks(string_array([paper.text for paper in papers]))
    lengths = [length for tokens in chunks for length in tokens.lengths.tolist()]
    empty = (paper.document for paper, length in zip(papers, lengths, strict=True) if paper.document and not length)
    skipped += [no_text(document.id, document.part, document.row) for document in empty]
    return [paper for paper, length in zip(papers, lengths, strict=True) if length]


def _tell_repeated_ids_apart(papers: list[Paper]) -> None:
    """As an index does."""
    seen = set()
    for paper in papers:
        while paper.id in seen and paper.document:
            paper.id += f"~{paper.document.row}"
        seen.add(paper.id)


def files_among(texts: Sequence[object]) -> list[Path]:
    return [Path(text) for text in texts if isinstance(text, os.PathLike)]
