"""Becoming the one writer of an index."""

import contextlib
import os
import shutil
import warnings
from collections.abc import Iterator
from pathlib import Path

import filelock

from simindex.errors import ClusterError, IndexDamagedError, IndexLockedError, OutputError, SimindexError
from simindex.sources.filters import INDEX_TAG
from simindex.sources.walk import is_index
from simindex.store.files import FOLDERS
from simindex.store.leftovers import clear_leftovers, data_files
from simindex.store.manifest import MANIFEST, UNFINISHED, read_manifest
from simindex.store.migration import migrate
from simindex.store.writer import Workers, Writer

LOCK = "simindex.lock"

# Without flock the lock is a file that names its holder, and is broken once that has died. That needs no warning.
warnings.filterwarnings("ignore", "flock not supported", module="filelock")


@contextlib.contextmanager
def open_writer(folder: Path, workers: Workers, create: bool = False) -> Iterator[Writer]:
    """Hold an index's lock, and first bring it to today's format.

    After an interruption, a full disk or a lost cluster, finished shards stay for the next run. A run that is
    refused takes back what it wrote, and only that.
    """
    existed = folder.exists()
    if not create:
        read_manifest(folder)
    elif not is_index(folder) and not _has_manifest(folder):
        _claim(folder)
    with _locked(folder):
        writer = _prepared_writer(folder, workers)
        found = data_files(folder)
        try:
            yield writer
        except ClusterError:
            raise
        except SimindexError:
            clear_leftovers(folder, writer.stored, spared=found)
            if writer.stored is None and not existed:
                shutil.rmtree(folder, ignore_errors=True)
            raise


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise IndexLockedError(f"another writer holds the lock on {folder}: wait until it has finished") from None
    try:
        yield
    finally:
        lock.release()


def _prepared_writer(folder: Path, workers: Workers) -> Writer:
    is_new = not (folder / MANIFEST).exists()
    if is_new and not (folder / UNFINISHED).exists():
        raise IndexDamagedError(f"{folder / MANIFEST} is missing: restore it, or build a new index")
    stored = None if is_new else read_manifest(folder)
    for name in FOLDERS:
        (folder / name).mkdir(exist_ok=True)
    (folder / INDEX_TAG).touch()
    if is_new:
        (folder / ".gitignore").write_text("*\n")
    writer = Writer(folder, stored, workers)
    if stored and not stored.is_current:
        migrate(folder, stored, writer)
    return writer


def _has_manifest(folder: Path) -> bool:
    """An index whose empty files and folders were lost in copying is still an index."""
    return (folder / MANIFEST).is_file() and (folder / FOLDERS[0]).is_dir()


def _claim(folder: Path) -> None:
    names = set(os.listdir(folder)) if folder.is_dir() else set()
    is_unfinished = UNFINISHED in names and names <= {UNFINISHED, LOCK, ".gitignore", *FOLDERS}
    if folder.exists() and (not folder.is_dir() or (names and not is_unfinished)):
        raise OutputError(f"{folder} exists and is not a simindex index: choose another folder with --index")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with contextlib.suppress(PermissionError):  # a mount point of someone else's
        folder.chmod(0o700)
    (folder / UNFINISHED).touch()
    (folder / INDEX_TAG).touch()
