"""A folder for a job's intermediate files."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from simindex.errors import OutputError
from simindex.store.files import SCRATCH

_TEMPORARY_PREFIX = ".simindex-"


@contextlib.contextmanager
def scratch_folder(index: Path) -> Iterator[Path]:
    """Inside the index, which is private and which a cluster shares; if that is read-only, a temporary one."""
    if index.name.startswith(_TEMPORARY_PREFIX) and (index / "locked").exists():
        # It needs no lock of its own: it goes with the folder around it, which is held.
        folder = Path(tempfile.mkdtemp(dir=index))
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
        return
    with contextlib.ExitStack() as stack:
        try:
            (index / SCRATCH).mkdir(exist_ok=True)
            folder = stack.enter_context(_held_folder(index / SCRATCH, ""))
        except OSError:
            folder = stack.enter_context(temporary_folder())
        yield folder


def temporary_folder() -> contextlib.AbstractContextManager[Path]:
    """A private folder in the system's temporary one. If its job is killed, the next one clears it away."""
    return _held_folder(Path(tempfile.gettempdir()).resolve(), _TEMPORARY_PREFIX)


@contextlib.contextmanager
def _held_folder(parent: Path, prefix: str) -> Iterator[Path]:
    _clear_abandoned(parent, prefix)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        with filelock.FileLock(folder / "in-use"):
            (folder / "locked").touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned(index: Path) -> None:
    """Delete the scratch folders of jobs that were killed."""
    _clear_abandoned(index / SCRATCH, "")


def _clear_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.glob(f"{prefix}*"):
        with contextlib.suppress(OSError):
            is_ours = not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
            if is_ours and not folder.is_symlink() and (folder / "locked").exists():
                with filelock.FileLock(folder / "in-use", timeout=0):
                    pass
                shutil.rmtree(folder)


def require_space(folder: Path, needed: int, purpose: str) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise OutputError(
            f"{purpose} needs about {needed / 1e6:,.0f} MB of disk at {folder}, and {free / 1e6:,.0f} MB is free: "
            "make room, or use --index on another disk"
        )
