"""The one writer of an index: its lock, its changes, and the commit."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import filelock
import msgspec
import numpy as np

from simindex.errors import IndexDamagedError, IndexLockedError, OutputError, SimindexError
from simindex.native.kernel import I64, U64
from simindex.native.ragged import bounds_of, distinct, run_starts
from simindex.recipe import Recipe
from simindex.sources.walk import INDEX_MARK
from simindex.store import segment_writer, upkeep
from simindex.store.arrays import write_arrays
from simindex.store.files import FOLDERS, sync_folder
from simindex.store.manifest import MANIFEST, UNFINISHED, Manifest, SegmentInfo, read_manifest, write_manifest
from simindex.store.scratch import clear_abandoned
from simindex.store.segment import Segment


class Workers(Protocol):
    @property
    def task_memory(self) -> int: ...

    def run(self, label: str, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> list[Any]: ...


class Writer:
    """A draft of the next state. Nothing is visible to readers until `commit`."""

    def __init__(self, folder: Path, stored: Manifest | None, workers: Workers) -> None:
        self.folder, self.stored, self._workers = folder, stored, workers
        draft = stored or Manifest(Recipe())
        self.recipe = draft.recipe
        self.segments, self.tables = list(draft.segments), list(draft.tables)
        self.sources = {source.name: source for source in draft.sources}

    def uncommitted_bytes(self) -> int:
        """What an interrupted build has already written."""
        on_disk = sum(file.stat().st_size for name in FOLDERS for file in (self.folder / name).iterdir())
        return on_disk - (self.stored.size if self.stored else 0)

    def without(self, segments: Iterable[SegmentInfo], name: str, keys: U64) -> list[SegmentInfo]:
        """The segments, less their rows whose key of this name is among `keys`."""
        if not len(keys):
            return list(segments)
        less = (self._less(info, Segment(self.folder, info).rows_with(name, keys)) for info in segments)
        return [info for info in less if info.live_rows]

    def without_superseded(self, new: list[SegmentInfo]) -> list[SegmentInfo]:
        """The segments, less the documents whose id comes again later."""
        return [info for info in map(self._less, new, self._repeats(new, keep_last=True)) if info.live_rows]

    def delete(self, name: str, keys: U64) -> None:
        self.segments = self.without(self.segments, name, keys)

    def append(self, new: list[SegmentInfo]) -> None:
        """Add segments. A document whose id repeats an earlier one gets its row number appended."""
        while tasks := {at: (self.folder, new[at], rows) for at, rows in enumerate(self._repeats(new)) if len(rows)}:
            renamed = self._workers.run("Renaming repeated ids", segment_writer.rename, list(tasks.values()))
            new = list((dict(enumerate(new)) | dict(zip(tasks, renamed, strict=True))).values())
        self.segments += new

    def commit(self, passages: bool = False, compact: bool = False) -> Manifest:
        """Bring the derived files up to date and make the draft the index. `passages` adds missing marks."""
        self._merge(passages, compact)
        if passages:
            lacking = [(self.folder, info) for info in self.segments if not info.marks]
            marked = self._workers.run("Marking passages", segment_writer.with_marks, lacking)
            self.segments = [info for info in self.segments if info.marks] + marked
        tables, groups = upkeep.plan_tables(self.segments, self.tables, self._workers.task_memory)
        tables += self._workers.run("Building band tables", upkeep.band_table, [(self.folder, each) for each in groups])
        by_name = {info.name: info for info in self.segments}
        segments = tuple(by_name[name] for table in tables for name in table.segments)
        manifest = Manifest(self.recipe, segments, tuple(tables), tuple(self.sources.values()))
        if manifest != self.stored:
            # Files are synced as they are written. Their names must be durable before the manifest
            # that lists them, and the manifest before anything that it replaces is deleted.
            for name in FOLDERS:
                sync_folder(self.folder / name)
            write_manifest(self.folder, manifest)
        sync_folder(self.folder)
        _clear_leftovers(self.folder, manifest)
        self.stored = manifest
        return manifest

    def _merge(self, passages: bool, compact: bool) -> None:
        groups = upkeep.plan_merges(self.segments, compact)
        tasks = [(self.folder, self.recipe, group, passages or all(each.marks for each in group)) for group in groups]
        merged = {info.name for group in groups for info in group}
        self.segments = [info for info in self.segments if info.name not in merged]
        self.segments += self._workers.run("Merging segments", segment_writer.rewrite, tasks)

    def _less(self, info: SegmentInfo, rows: I64) -> SegmentInfo:
        if not len(rows):
            return info
        deleted = np.concatenate([np.flatnonzero(~Segment(self.folder, info).live), rows]).astype(np.uint32)
        file = write_arrays(self.folder, "deleted", {"rows": np.sort(deleted)})
        return msgspec.structs.replace(info, deleted=file, deleted_rows=len(deleted))

    def _repeats(self, new: list[SegmentInfo], keep_last: bool = False) -> list[I64]:
        """For each segment, the live rows that share their id with the first, or the last, that has it."""
        if not new:
            return []
        segments = (Segment(self.folder, info) for info in new)
        parts = [(each.sketch.whole("id_keys").copy(), each.live) for each in segments]
        keys, live = map(np.concatenate, zip(*parts, strict=True))
        ordered = np.sort(keys[live])
        places = np.flatnonzero(np.isin(keys, distinct(ordered[~run_starts(ordered)])) & live)
        places = places[np.argsort(keys[places], kind="stable")][:: -1 if keep_last else 1]
        places, cuts = np.sort(places[~run_starts(keys[places])]), bounds_of(np.array([info.rows for info in new]))
        return [own - cut for own, cut in zip(np.split(places, places.searchsorted(cuts[1:-1])), cuts, strict=False)]


@contextlib.contextmanager
def open_writer(folder: Path, workers: Workers, create: bool = False) -> Iterator[Writer]:
    """Hold an index's lock. After an interruption or a full disk, finished shards stay for the next run."""
    existed = folder.exists()
    if create and not (folder / INDEX_MARK).exists() and not _has_manifest(folder):
        _claim(folder)
    elif not create:
        read_manifest(folder)
    lock = filelock.FileLock(folder / INDEX_MARK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise IndexLockedError(f"another writer holds the lock on {folder}: wait until it has finished") from None
    try:
        new = not (folder / MANIFEST).exists()
        if new and not (folder / UNFINISHED).exists():
            raise IndexDamagedError(f"{folder / MANIFEST} is missing: restore it, or build a new index")
        writer = Writer(folder, None if new else read_manifest(folder), workers)
        for name in FOLDERS:
            (folder / name).mkdir(exist_ok=True)
        if new:
            (folder / ".gitignore").write_text("*\n")
        try:
            yield writer
        except SimindexError:
            _clear_leftovers(folder, writer.stored)
            if writer.stored is None and not existed:
                shutil.rmtree(folder, ignore_errors=True)
            raise
    finally:
        lock.release()


def _has_manifest(folder: Path) -> bool:
    """An index whose empty lock file was lost in copying is still an index."""
    return (folder / MANIFEST).is_file() and (folder / FOLDERS[0]).is_dir()


def _claim(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or set(os.listdir(folder)) - {UNFINISHED}):
        raise OutputError(f"{folder} exists and is not a simindex index: choose another folder with --index")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with contextlib.suppress(PermissionError):  # a mount point of someone else's
        folder.chmod(0o700)
    (folder / UNFINISHED).touch()


def _clear_leftovers(folder: Path, manifest: Manifest | None) -> None:
    """Delete what the manifest does not list. Windows keeps a file that is mapped, until a later time."""
    listed = {file.name for file in manifest.files()} if manifest else set()
    found = [f"{name}/{file}" for name in FOLDERS for file in os.listdir(folder / name)]
    found += [path.name for path in folder.glob(".*.tmp")] + ([UNFINISHED] if manifest else [])
    for name in found:
        if name not in listed:
            with contextlib.suppress(OSError):
                os.unlink(folder / name)
    clear_abandoned(folder)
