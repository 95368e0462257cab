"""Opening an index of any released format."""

import contextlib
import weakref
from collections.abc import Sequence
from pathlib import Path

import msgspec

from simindex.errors import IndexDamagedError, IndexLockedError
from simindex.jobs.runner import Runner, log
from simindex.messages import Note
from simindex.store.manifest import Manifest, read_manifest
from simindex.store.segment import Segment
from simindex.store.snapshot import Snapshot


def open_snapshot(folder: Path, known: Sequence[Segment] = ()) -> Snapshot:
    while not (snapshot := Snapshot.open(folder, known)).manifest.is_current:
        with Runner() as runner:
            if _migrate_in_place(folder, runner):
                continue
            try:
                return _migrated_copy(folder, snapshot.manifest, runner)
            except IndexDamagedError:
                if read_manifest(folder) == snapshot.manifest:  # otherwise another writer has just replaced its files
                    raise
    return snapshot


def _migrate_in_place(folder: Path, runner: Runner) -> bool:
    from simindex.store.locking import open_writer

    log.info(Note.of("migrating"))
    try:
        with open_writer(folder, runner):
            return True
    except (IndexLockedError, OSError):
        log.info(Note.of("temporary_copy"))
        return False


def _migrated_copy(folder: Path, manifest: Manifest, runner: Runner) -> Snapshot:
    from simindex.store.locking import open_writer
    from simindex.store.migration import migrate
    from simindex.store.scratch import temporary_folder

    with contextlib.ExitStack() as stack:
        storage = stack.enter_context(temporary_folder()) / "index"
        with open_writer(storage, runner, create=True) as writer:
            migrate(folder, manifest, writer)
        migrated = msgspec.structs.replace(read_manifest(storage), format_version=manifest.format_version)
        snapshot = Snapshot(folder, storage, migrated)  # `info` shows the version that the index itself has
        weakref.finalize(snapshot, stack.pop_all().close)
    return snapshot
