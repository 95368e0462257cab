"""Changes to an index that read no source: removing documents, compacting, repairing."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from simindex.errors import InputError
from simindex.jobs.runner import Runner
from simindex.options import RecipeOptions
from simindex.results import Damage
from simindex.sketch.keys import keys_of
from simindex.store import verify
from simindex.store.locking import open_writer
from simindex.store.segment import Segment
from simindex.store.snapshot import Snapshot
from simindex.store.writer import Writer


def create(folder: Path, options: RecipeOptions, runner: Runner) -> None:
    with open_writer(folder, runner, create=True) as writer:
        writer.recipe = options.recipe(writer.stored.recipe if writer.stored else None)
        writer.commit()


def remove(folder: Path, ids: Sequence[str], sources: Sequence[str], runner: Runner) -> int:
    """Remove documents by their id or their file's, and whole sources. Returns how many documents went."""
    with open_writer(folder, runner) as writer:
        before = sum(info.live_rows for info in writer.segments)
        _refuse_unknown(writer, ids, sources)
        _keep_out(writer, ids)
        for name in set(sources):
            del writer.sources[name]
        writer.delete("id_keys", keys_of(ids))
        writer.delete("file_keys", keys_of(ids))
        writer.delete("source_keys", keys_of(sources))
        return before - writer.commit().documents


def compact(folder: Path, runner: Runner) -> None:
    with open_writer(folder, runner) as writer:
        writer.commit(compact=True)


def add_passages(folder: Path, runner: Runner) -> None:
    with open_writer(folder, runner) as writer:
        writer.commit(passages=True)


def repair(folder: Path, runner: Runner) -> list[Damage]:
    with open_writer(folder, runner) as writer:
        return verify.repair(writer, verify.find_damage(Snapshot.open(folder)))


def _refuse_unknown(writer: Writer, ids: Sequence[str], sources: Sequence[str]) -> None:
    keys, unknown = keys_of(ids), np.ones(len(ids), np.bool_)
    for segment in (Segment(writer.folder, info) for info in writer.segments):
        for name in ("id_keys", "file_keys"):
            unknown &= ~np.isin(keys, segment.gather(name, segment.rows_with(name, keys)))
    for id, missing in zip(ids, unknown, strict=True):
        if missing or not id:
            raise InputError(f"the index has no document {id!r}, so nothing was removed: `export` lists the ids")
    for name in sources:
        if name not in writer.sources:
            raise InputError(f"the index has no source {name!r}, so nothing was removed: `info` lists them")


def _keep_out(writer: Writer, ids: Sequence[str]) -> None:
    """Enter the removals in the ledgers, so that neither a build nor a cleaned corpus brings them back."""
    places, keys = defaultdict(list), keys_of(ids)
    for segment in (Segment(writer.folder, info) for info in writer.segments):
        if len(rows := segment.rows_with("id_keys", keys)):
            columns = segment.documents(rows, ["file", "part", "row"]).to_pydict().values()
            for file, part, row in zip(*columns, strict=True):
                places[file].append((part, row))
    whole_files = set(ids)
    for name in {id.partition("/")[0] for id in (*ids, *places)} & writer.sources.keys():
        ledger = writer.ledger(name)
        for file in (whole_files | places.keys()) & ledger.files.keys():
            if file in whole_files:
                ledger.remove_file(file)
            else:
                ledger.remove_rows(file, places[file])
        writer.put_source(writer.sources[name], ledger)
