"""A folder for a job's intermediate files."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from simindex.errors import OutputError
from simindex.native.kernel import Array
from simindex.store.files import SCRATCH


@contextlib.contextmanager
def scratch_folder(index: Path) -> Iterator[Path]:
    """Inside the index, which is private and which a cluster shares; if that is read-only, a temporary one."""
    try:
        (index / SCRATCH).mkdir(exist_ok=True)
        clear_abandoned(index)
        folder = Path(tempfile.mkdtemp(dir=index / SCRATCH))
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="simindex-"))
    try:
        with filelock.FileLock(folder / "in-use"):
            (folder / "locked").touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_scratch(path: Path, *arrays: Array) -> None:
    """The file is never truncated, so a repeated task, which writes the same bytes, disturbs no reader."""
    with open(path, "ab"), open(path, "r+b") as file:
        for array in arrays:
            file.write(array.data)


def clear_abandoned(index: Path) -> None:
    """Delete the scratch folders of jobs that were killed."""
    for tag in (index / SCRATCH).glob("*/locked"):
        with contextlib.suppress(OSError):
            with filelock.FileLock(tag.with_name("in-use"), timeout=0):
                pass
            shutil.rmtree(tag.parent)


def require_space(folder: Path, needed: int, purpose: str) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise OutputError(
            f"{purpose} needs about {needed / 1e6:,.0f} MB of disk at {folder}, and {free / 1e6:,.0f} MB is free: "
            "make room, or use --index on another disk"
        )
