"""Changes to an index that read no source: adding texts, removing documents, compacting, repairing."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simindex.errors import InputError
from simindex.jobs.build.shards import Target, in_batches, ingest
from simindex.jobs.runner import Runner
from simindex.recipe import settle_recipe
from simindex.results import Damage
from simindex.sketch.keys import keys_of
from simindex.sources.documents import Document
from simindex.store import verify
from simindex.store.segment import Segment
from simindex.store.segment_writer import SEGMENT_BYTES
from simindex.store.snapshot import Snapshot
from simindex.store.writer import open_writer


def create(folder: Path, recipe: Mapping[str, Any], runner: Runner) -> None:
    with open_writer(folder, runner, create=True) as writer:
        writer.recipe = settle_recipe(writer.stored.recipe if writer.stored else None, **recipe)
        writer.commit()


def add(folder: Path, pairs: Iterable[tuple[object, str]], passages: bool | None, runner: Runner) -> int:
    """Add texts that have no file. Each replaces the document that has its id."""
    with open_writer(folder, runner) as writer:
        marked = all(each.marks for each in writer.segments) if passages is None else passages
        target = Target(folder, writer.recipe, marked)
        batches = in_batches((_document(id, text) for id, text in pairs), SEGMENT_BYTES // 2, 1 << 17)
        with runner.progress("Indexing", None, " texts") as show:
            receipts = runner.run_weighted(ingest, ((len(batch), (target, batch)) for batch in batches), show)
        for receipt in receipts:
            for skip in receipt.skipped:
                raise InputError(f"{skip}; nothing was added")
        new = [info for receipt in receipts for info in receipt.segments]
        if new:
            writer.delete("id_keys", np.concatenate([Segment(folder, info).sketch.whole("id_keys") for info in new]))
        new = writer.without_superseded(new)
        writer.segments += new
        writer.commit()
    return sum(info.live_rows for info in new)


def _document(id: object, text: str) -> Document:
    if not isinstance(text, str) or id is None or id == "":
        raise InputError(f"{id!r}: a document is an id and a string, not {type(text).__name__}; nothing was added")
    return Document(str(id), text, "", str(id))


def remove(folder: Path, ids: Sequence[str], sources: Sequence[str], runner: Runner) -> int:
    """Remove documents by their id or their file's, and whole sources. Returns how many documents went."""
    with open_writer(folder, runner) as writer:
        before = sum(info.live_rows for info in writer.segments)
        keys = keys_of(ids)
        unknown = np.ones(len(ids), np.bool_)
        for segment in (Segment(folder, info) for info in writer.segments):
            for name in ("id_keys", "file_keys"):
                unknown &= ~np.isin(keys, segment.sketch.whole(name)[segment.rows_with(name, keys)])
        for id, missing in zip(ids, unknown, strict=True):
            if missing or not id:
                raise InputError(f"the index has no document {id!r}, so nothing was removed: `export` lists the ids")
        for name in sources:
            if writer.sources.pop(name, None) is None:
                raise InputError(f"the index has no source {name!r}, so nothing was removed: `info` lists them")
        writer.delete("id_keys", keys)
        writer.delete("file_keys", keys)
        writer.delete("source_keys", keys_of(sources))
        return before - writer.commit().documents


def compact(folder: Path, runner: Runner) -> None:
    with open_writer(folder, runner) as writer:
        writer.commit(compact=True)


def add_passages(folder: Path, runner: Runner) -> None:
    with open_writer(folder, runner) as writer:
        writer.commit(passages=True)


def check_health(folder: Path, repair: bool, runner: Runner) -> list[Damage]:
    if not repair:
        return verify.find_damage(Snapshot.open(folder))
    with open_writer(folder, runner) as writer:
        return verify.repair(writer, verify.find_damage(Snapshot.open(folder)))
