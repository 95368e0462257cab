"""Finding a paper's own file in the index, so that it is not taken for what it copied."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from simindex.jobs.papers import Paper
from simindex.sketch.keys import keys_of
from simindex.sources.files import SourceFile
from simindex.sources.locations import Location, location, printable
from simindex.sources.walk import Identity, identity_of
from simindex.store.snapshot import Snapshot

Place = tuple[str, int]  # what a part's id adds to its file's, and a row


def ids_in_index(index: Snapshot, papers: Sequence[Paper]) -> list[list[str]]:
    """The ids that each paper has, or would have, in the index."""
    files = {paper.file.id: paper.file for paper in papers if paper.file}
    of_records = {paper.file.id for paper in papers if paper.file and paper.document and paper.document.row}
    file_ids = _file_ids(index, list(files.values()))
    records = {id: _records(index, id, files[file]) for file in of_records for id in file_ids[file]}

    def ids_of(paper: Paper) -> list[str]:
        if not paper.file or not paper.document:
            return []
        start, ids = len(paper.file.id), []
        for file in file_ids[paper.file.id]:
            if not records.get(file):
                ids.append(file + paper.id[start:])
            elif id := records[file].get((paper.document.part[start:], paper.document.row)):
                ids.append(id)
        return ids

    return list(map(ids_of, papers))


def _file_ids(index: Snapshot, files: Sequence[SourceFile]) -> dict[str, list[str]]:
    """For each file, by its id as a paper, its ids in the index."""
    if not files:
        return {}
    roots = defaultdict(list)
    for source in index.manifest.sources:
        for place in dict.fromkeys(source.locations(index.folder)):
            roots[place.parts].append(source.name)
    linked = _files_behind_links(index, {file.size for file in files})
    found = {}
    for file in files:
        ids = [
            "/".join([source, *map(printable, place.parts[depth:])])
            for place in _spellings(file)
            for depth in range(len(place.parts), 0, -1)
            for source in roots.get(place.parts[:depth], ())
        ]
        found[file.id] = list(dict.fromkeys(linked.get(identity_of(file.content.path), []) + ids))
    return found


def _spellings(file: SourceFile) -> list[Location]:
    if file.is_remote:
        return [location(file.content.path)]
    path = os.path.abspath(file.content.path)
    folder, name = os.path.split(path)
    return list(map(Path, (path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path))))


def _files_behind_links(index: Snapshot, sizes: set[int]) -> dict[Identity, list[str]]:
    """The ids of the indexed files of these sizes, by identity, in sources whose files may lie elsewhere too."""
    found = defaultdict(list)
    for source in index.manifest.sources:
        if source.has_links:
            root = source.location(index.folder)
            for id, state in index.ledger(source).files.items():
                if state.version.stamp.size in sizes:
                    found[identity_of(str(root / id.partition("/")[2]))].append(id)
    return dict(found)


def _records(index: Snapshot, file_id: str, file: SourceFile) -> dict[Place, str]:
    """The ids of a file's records by place, which holds whatever field gave the ids. Empty if it has changed."""
    ids = {}
    for segment in index.segments:
        if len(rows := segment.rows_with("file_keys", keys_of([file_id]))):
            columns = segment.documents(rows, ["id", "part", "row", "modified"]).to_pydict().values()
            for id, part, row, modified in zip(*columns, strict=True):
                if modified == file.stamp.modified:
                    ids[part[len(file_id) :], row] = id
    return ids
