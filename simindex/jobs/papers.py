"""Reading the texts that are asked about, as opposed to the ones that are indexed."""

import codecs
import contextlib
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

import msgspec

from simindex.errors import InputError, require
from simindex.isolation import ProcessPool
from simindex.jobs.runner import log
from simindex.messages import PARTIAL, Note
from simindex.native.ragged import string_array
from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.documents import Deferred, Document, split_sections
from simindex.sources.entries import Entry, ReadSettings
from simindex.sources.files import InMemory, SourceFile, Stamp
from simindex.sources.formats import Role
from simindex.sources.locations import Location, location, name_of, printable
from simindex.sources.parsing import parsed
from simindex.sources.pipes import is_pipe, open_pipe
from simindex.sources.reading import FileReading, format_of_entry, no_text, unpacked_entry
from simindex.sources.refusals import RefusedError, skip_for
from simindex.sources.storage import Address
from simindex.sources.streams import read_whole
from simindex.sources.walk import Identity, identity_of, walk
from simindex.text.tokens import tokenize_in_chunks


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


class Submissions(NamedTuple):
    """`folders` are the ids of some, among them every empty one."""

    papers: Sequence[Paper]
    skipped: Sequence[Skip] = ()
    folders: Collection[str] = ()


def as_paper(text: object, name: str, settings: ReadSettings, processes: ProcessPool | None = None) -> Paper:
    """A string is the text itself, bytes are a file of that name, and a path object is a file to read."""
    if isinstance(text, str):
        return Paper(name, text)
    is_content = isinstance(text, bytes | bytearray | memoryview)
    require(
        is_content or isinstance(text, os.PathLike), f"{name} must be a string or a path, not {type(text).__name__}"
    )
    paper = _in_memory(name, name, bytes(cast(bytes, text))) if is_content else location(text)
    with contextlib.closing(ProcessPool(1)) as own_processes:
        papers, skipped = read_papers([paper], settings, processes or own_processes)
    if len(papers) + len(skipped) > 1:
        raise InputError(f"{_shown(paper)} holds {len(papers) + len(skipped):,} documents: name a single one")
    return papers[0]


def read_papers(
    paths: Sequence[Location | SourceFile],
    settings: ReadSettings,
    processes: ProcessPool,
    folders: set[str] | None = None,
) -> tuple[list[Paper], list[Skip]]:
    """The papers that have text, and the rest. It is an error if none has. `folders` gathers those of `Submissions`."""
    require(bool(paths), "name at least one paper")
    papers: list[Paper] = []
    skipped: list[Skip] = []
    files: dict[str, SourceFile] = {}
    for item in parsed(_items(paths, settings, files, folders), processes):
        if isinstance(item, Document):
            papers.append(Paper(item.id, item.text, files.get(item.file), item, _notes_on(item)))
        elif item.kind == PARTIAL and papers and papers[-1].id == item.file:
            papers[-1].notes.append(Note.of(item.code, item.details))
        else:
            skipped.append(item)
    papers = _with_tokens(papers, skipped)
    if not papers:
        if skipped:
            raise InputError(Note.of(skipped[0].code, skipped[0].details, about=skipped[0].place))
        raise InputError(f"{_shown(paths[0])} holds no papers: check the path")
    _tell_repeated_ids_apart(papers)
    return papers, skipped


def read_submissions(paths: Sequence[Location], settings: ReadSettings, processes: ProcessPool) -> Submissions:
    folders: set[str] = set()
    papers, skipped = read_papers(paths, settings, processes, folders)
    return Submissions(papers, skipped, folders)


def _notes_on(document: Document) -> list[Note]:
    hidden = [Note.of("hidden_text", (f"{document.hidden:,}",))] if document.hidden else []
    return [*hidden, *document.notes]


def log_notes(papers: Sequence[Paper]) -> None:
    for paper in papers:
        for note in paper.notes:
            log.warning(Note.of(note.code, note.details, about=paper.id))


def _items(
    paths: Sequence[Location | SourceFile],
    settings: ReadSettings,
    files: dict[str, SourceFile],
    folders: set[str] | None,
) -> Iterator[Document | Deferred | Skip]:
    """What the paths hold. Fills `files` by their ids."""
    paths = list(dict.fromkeys(paths))
    names = Counter(name_of(path) for path in paths if not isinstance(path, SourceFile))
    seen: set[Identity] = set()
    for path in paths:
        if isinstance(path, SourceFile):
            yield from FileReading(path, settings)
            continue
        name = name_of(path) if names[name_of(path)] == 1 else printable(path.as_posix())
        if isinstance(path, Path) and is_pipe(path):
            yield from _piped(path, name, settings)
            continue
        for found in sorted(walk(path, name, settings.include, settings.exclude, folders), key=_id_of):
            if isinstance(found, Skip):
                yield found
            elif (identity := identity_of(found.content.path)) not in seen:  # named twice, it would copy itself
                seen.add(identity)
                files[found.id] = found
                yield from FileReading(found, settings, folders=folders)


def _id_of(found: SourceFile | Skip) -> str:
    return found.file if isinstance(found, Skip) else found.id


def _piped(path: Path, id: str, settings: ReadSettings) -> Iterator[Document | Deferred | Skip]:
    """One paper; or records, if its first line is a JSON object."""
    try:
        with open_pipe(path) as pipe:
            data = read_whole(pipe, limits.FILE_BYTES)
    except (RefusedError, OSError) as error:
        yield skip_for(id, error)
        return
    file = _in_memory(id, path.name, data)
    yield from FileReading(_in_memory(id, "records.jsonl", data) if _begins_with_a_record(file) else file, settings)


def _begins_with_a_record(file: SourceFile) -> bool:
    try:
        entry = Entry.of(file, file.open(), ReadSettings())
        while (format := format_of_entry(entry)).role is Role.COMPRESSION:
            entry = unpacked_entry(entry, format)
        lines = (line.removeprefix(codecs.BOM_UTF8).strip() for line in entry.stream)
        msgspec.json.decode(next(filter(None, lines), b""), type=dict)
    except (ValueError, RecursionError, RefusedError):
        return False
    return True


def _in_memory(id: str, name: str, data: bytes) -> SourceFile:
    return SourceFile(id, name, Stamp(len(data), 0), InMemory(id, data))


def _shown(path: Location | SourceFile) -> str:
    return path.id if isinstance(path, SourceFile) else printable(path)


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


def files_among(texts: Sequence[object]) -> list[Location]:
    return [location(text) for text in texts if isinstance(text, os.PathLike | Address)]
