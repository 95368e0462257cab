"""The draft of an index's next state, and its commit."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

import msgspec
import numpy as np

from simindex.errors import InputError
from simindex.native.kernel import I64, U64
from simindex.native.ragged import bounds_of, distinct, run_starts
from simindex.recipe import Recipe
from simindex.sketch.keys import keys_of
from simindex.store import marking, merging, segment_writer
from simindex.store.arrays import write_arrays
from simindex.store.files import FOLDERS, sync_folder
from simindex.store.ledger import Ledger, failures_among, read_ledger, write_ledger
from simindex.store.leftovers import clear_leftovers
from simindex.store.manifest import Manifest, SegmentInfo, SourceEntry, write_manifest
from simindex.store.segment import Segment
from simindex.store.spills import between, key_ranges

_IDS_AT_ONCE = 1 << 20
_FEEDS_REMEMBERED = 1000


class Workers(Protocol):
    @property
    def task_memory(self) -> int: ...

    def run(self, label: str, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> list[Any]: ...


class Writer:
    """Nothing is visible to readers until `commit`. `locking.open_writer` gives one."""

    def __init__(self, folder: Path, stored: Manifest | None, workers: Workers) -> None:
        self.folder, self.stored, self.workers = folder, stored, workers
        draft = stored or Manifest(Recipe())
        self.recipe, self.texts_added = draft.recipe, draft.texts_added
        self.segments, self.tables = list(draft.segments), list(draft.tables)
        self.sources = {source.name: source for source in draft.sources}
        self.feeds = dict(draft.feeds)

    @property
    def has_marks(self) -> bool:
        return all(info.marks for info in self.segments)

    def uncommitted_bytes(self) -> int:
        """What an interrupted build has already written."""
        on_disk = sum(file.stat().st_size for name in FOLDERS for file in (self.folder / name).iterdir())
        return on_disk - (self.stored.size if self.stored else 0)

    def ledger(self, source: str) -> Ledger:
        return read_ledger(self.folder, self.sources[source].ledger) if source in self.sources else Ledger()

    def put_source(self, source: SourceEntry, ledger: Ledger) -> None:
        self.sources[source.name] = msgspec.structs.replace(
            source,
            files=len(ledger.files),
            unreadable=sum(len(failures_among(state.skipped)) for state in ledger.files.values() if state.skipped),
            ledger=write_ledger(self.folder, ledger),
        )

    def without(self, segments: Iterable[SegmentInfo], name: str, keys: U64) -> list[SegmentInfo]:
        """The segments, less their rows whose key of this name is among `keys`."""
        if not len(keys):
            return list(segments)
        less = (self._less(info, Segment(self.folder, info).rows_with(name, keys)) for info in segments)
        return [info for info in less if info.live_rows]

    def delete(self, name: str, keys: U64) -> None:
        self.segments = self.without(self.segments, name, keys)

    def append_from_files(self, new: list[SegmentInfo]) -> None:
        """A document whose id repeats an earlier one gets its row number appended. It replaces an added text."""
        new = self._renamed(new, self._repeats)
        if new and self.texts_added:
            added = self._ids_of_added_texts()
            self.delete("id_keys", added[np.isin(added, self._ids_in(new))])
        self.segments += new

    def refuse_repeats(self, new: list[SegmentInfo]) -> None:
        for info, rows in zip(new, self._repeats(new), strict=True):
            if len(rows):
                id = Segment(self.folder, info).documents(rows[:1], ["id"])[0][0].as_py()
                raise InputError(f"the id {id!r} is given twice; nothing was added (after pd.concat, reset the index)")

    def replace_with(self, new: list[SegmentInfo]) -> None:
        """Each text replaces whatever has its id."""
        self.delete("id_keys", self._ids_in(new))
        self.segments += new

    def append_beside(self, new: list[SegmentInfo], opened: Sequence[Segment] = ()) -> None:
        """A text whose id is taken gets its number appended. The index's segments may be `opened` already."""
        known = {segment.info: segment for segment in opened}
        old = [known.get(info) or Segment(self.folder, info) for info in self.segments]
        self.segments += self._renamed(new, lambda infos: self._clashes(infos, old))

    def commit(self, passages: bool = False, compact: bool = False) -> Manifest:
        """Bring the derived files up to date and make the draft the index. `passages` adds missing marks."""
        self._merge_segments(passages, compact)
        if passages:
            self._add_missing_marks()
        self._update_band_tables()
        manifest = self._manifest()
        self._publish(manifest)
        clear_leftovers(self.folder, manifest)
        self.stored = manifest
        return manifest

    def draft(self) -> Manifest:
        """The state as it stands, without band tables, for a run that will not commit it."""
        return Manifest(self.recipe, tuple(self.segments), (), tuple(self.sources.values()), self.texts_added)

    def _merge_segments(self, passages: bool, compact: bool) -> None:
        groups = merging.plan_merges(self.segments, compact)
        tasks = [(self.folder, self.recipe, group, passages or all(info.marks for info in group)) for group in groups]
        merged = {info.name for group in groups for info in group}
        self.segments = [info for info in self.segments if info.name not in merged]
        self.segments += self.workers.run("Merging segments", segment_writer.rewrite, tasks)

    def _add_missing_marks(self) -> None:
        lacking = [(self.folder, info) for info in self.segments if not info.marks]
        marked = self.workers.run("Marking passages", marking.with_marks, lacking)
        self.segments = [info for info in self.segments if info.marks] + marked

    def _update_band_tables(self) -> None:
        kept, groups = merging.plan_tables(self.segments, self.tables, self.workers.task_memory)
        tasks = [(self.folder, group) for group in groups]
        self.tables = kept + self.workers.run("Building band tables", merging.band_table, tasks)

    def _manifest(self) -> Manifest:
        """It lists the segments in the tables' order, so that a table's rows are consecutive documents."""
        by_name = {info.name: info for info in self.segments}
        segments = tuple(by_name[name] for table in self.tables for name in table.segments)
        feeds = tuple(self.feeds.items())[-_FEEDS_REMEMBERED:]
        return msgspec.structs.replace(self.draft(), segments=segments, tables=tuple(self.tables), feeds=feeds)

    def _publish(self, manifest: Manifest) -> None:
        # Files are synced as they are written. Their names must be durable before the manifest
        # that lists them, and the manifest before anything that it replaces is deleted.
        if manifest != self.stored:
            for name in FOLDERS:
                sync_folder(self.folder / name)
            write_manifest(self.folder, manifest)
        sync_folder(self.folder)

    def _renamed(
        self, new: list[SegmentInfo], find_rows: Callable[[list[SegmentInfo]], list[I64]]
    ) -> list[SegmentInfo]:
        new = list(new)
        while tasks := {at: (self.folder, new[at], rows) for at, rows in enumerate(find_rows(new)) if len(rows)}:
            renamed = self.workers.run("Renaming repeated ids", segment_writer.rename, list(tasks.values()))
            for at, info in zip(tasks, renamed, strict=True):
                new[at] = info
        return new

    def _clashes(self, new: list[SegmentInfo], old: Sequence[Segment]) -> list[I64]:
        """For each segment, the rows whose id the index has, or an earlier one of the new rows."""
        keys = np.sort(self._ids_in(new))
        taken = np.concatenate([keys[:0], *(each.gather("id_keys", each.rows_with("id_keys", keys)) for each in old)])
        return [
            np.union1d(Segment(self.folder, info).rows_with("id_keys", taken), repeats)
            for info, repeats in zip(new, self._repeats(new), strict=True)
        ]

    def _less(self, info: SegmentInfo, rows: I64) -> SegmentInfo:
        if not len(rows):
            return info
        deleted = np.concatenate([np.flatnonzero(~Segment(self.folder, info).live), rows]).astype(np.uint32)
        file = write_arrays(self.folder, "deleted", {"rows": np.sort(deleted)})
        return msgspec.structs.replace(info, deleted=file, deleted_rows=len(deleted))

    def _ids_in(self, infos: list[SegmentInfo]) -> U64:
        ids = (Segment(self.folder, info).sketch.whole("id_keys") for info in infos)
        return np.concatenate([np.empty(0, np.uint64), *ids])

    def _ids_of_added_texts(self) -> U64:
        segments, no_file = (Segment(self.folder, info) for info in self.segments), keys_of([""])
        ids = (segment.gather("id_keys", segment.rows_with("file_keys", no_file)) for segment in segments)
        return np.concatenate([np.empty(0, np.uint64), *ids])

    def _repeats(self, new: list[SegmentInfo]) -> list[I64]:
        """For each segment, the live rows that share their id with an earlier one."""
        partitions = -(-sum(info.rows for info in new) // _IDS_AT_ONCE)
        tasks = [(self.folder, new, least, most) for least, most in key_ranges(partitions, 64)]
        repeated = np.concatenate([np.empty(0, np.uint64), *self.workers.run("Comparing ids", repeated_ids, tasks)])
        if not len(repeated):
            return [np.empty(0, np.int64)] * len(new)
        keys, live = self._ids_in(new), np.concatenate([Segment(self.folder, info).live for info in new])
        sharing = np.flatnonzero(np.isin(keys, repeated) & live)
        by_id = sharing[np.argsort(keys[sharing], kind="stable")]
        repeats, bases = np.sort(by_id[~run_starts(keys[by_id])]), bounds_of(np.array([info.rows for info in new]))
        by_segment = np.split(repeats, repeats.searchsorted(bases[1:-1]))
        return [places - base for places, base in zip(by_segment, bases, strict=False)]


def repeated_ids(folder: Path, infos: Sequence[SegmentInfo], least: int, most: int) -> U64:
    """The keys in one range that several rows have, deleted ones included."""
    parts = []
    for info in infos:
        keys = Segment(folder, info).sketch.unchecked["sorted_id_keys"]  # just written, or checked with its receipt
        parts.append(keys[between(keys, least, most)].copy())
    ordered = np.sort(np.concatenate(parts))
    return distinct(ordered[~run_starts(ordered)])
