"""Reading the texts that are asked about, as opposed to the ones that are indexed."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simindex.errors import InputError, require
from simindex.isolation import ProcessPool
from simindex.native.ragged import string_array
from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.decoding import check_encoding
from simindex.sources.documents import PARTIAL, Document, Item, ReadOptions, RefusedError, refusal
from simindex.sources.reading import no_text, open_entry, parsed, read_entry, read_file
from simindex.sources.streams import read_whole
from simindex.sources.walk import SourceFile, name_of, printable, walk
from simindex.text.tokens import tokenize_in_chunks

STANDARD_INPUT = "-"


@dataclass
class Paper:
    """`path` is its file, and `inside` what its id adds to the file's, for a record or an archive's member."""

    id: str
    text: str
    path: str | None = None
    inside: str = ""
    notes: list[str] = field(default_factory=list)


def read_papers(paths: Sequence[str], options: ReadOptions, processes: ProcessPool) -> tuple[list[Paper], list[Skip]]:
    """The papers that have text, and the rest. It is an error if none has."""
    check_encoding(options.encoding)
    papers: list[Paper] = []
    skipped: list[Skip] = []
    files: dict[str, str] = {}
    documents = []
    for item in parsed(_items(paths, options, files), processes):
        if isinstance(item, Document):
            documents.append(item)
            papers.append(Paper(item.id, item.text, files.get(item.file), item.id[len(item.file) :]))
        elif item.kind == PARTIAL:
            papers[-1].notes.append(item.reason)
        else:
            skipped.append(item)
    texts = string_array([paper.text for paper in papers])
    lengths = [length for tokens in tokenize_in_chunks(texts) for length in tokens.lengths.tolist()]
    skipped += [no_text(document) for document, length in zip(documents, lengths, strict=True) if not length]
    papers = [paper for paper, length in zip(papers, lengths, strict=True) if length]
    rows = [document.row for document, length in zip(documents, lengths, strict=True) if length]
    if not papers:
        raise InputError(str(skipped[0]) if skipped else f"{printable(paths[0])} holds no papers: check the path")
    seen = set()
    for paper, row in zip(papers, rows, strict=True):
        while paper.id in seen:  # as the index tells repeated ids apart
            paper.id, paper.inside = f"{paper.id}~{row}", f"{paper.inside}~{row}"
        seen.add(paper.id)
    return papers, skipped


def read_one_paper(path: str, options: ReadOptions, processes: ProcessPool) -> Paper:
    papers, skipped = read_papers([path], options, processes)
    if len(papers) + len(skipped) > 1:
        raise InputError(f"{printable(path)} holds {len(papers) + len(skipped):,} documents: name a single one")
    return papers[0]


def _items(paths: Sequence[str], options: ReadOptions, files: dict[str, str]) -> Iterator[Item]:
    """What the paths hold. Fills `files` with the path of each file id."""
    require(bool(paths), "name at least one paper")
    paths = list(dict.fromkeys(paths))
    names = Counter(map(name_of, paths))
    seen = set()
    for path in paths:
        if path == STANDARD_INPUT:
            yield from _standard_input(options)
            continue
        name = name_of(path) if names[name_of(path)] == 1 else printable(Path(path).as_posix())
        for found in walk(Path(path), name):
            if isinstance(found, Skip):
                yield found
            elif (absolute := os.path.abspath(found.path)) not in seen:  # named twice, it would copy itself
                seen.add(absolute)
                files[found.id] = absolute
                yield from read_file(found, options)


def _standard_input(options: ReadOptions) -> Iterator[Item]:
    try:
        stream = io.BytesIO(read_whole(sys.stdin.buffer, limits.FILE_BYTES))
    except RefusedError as error:
        yield refusal(STANDARD_INPUT, error)
    else:
        yield from read_entry(open_entry(SourceFile(STANDARD_INPUT, STANDARD_INPUT, 0, 0), stream, options))
