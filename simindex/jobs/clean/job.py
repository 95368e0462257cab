"""Writing the cleaned corpus, so that an interrupted run can resume."""

import os
import shutil
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import IO

import numpy as np

from simindex.drafts import DRAFT_PREFIX, replacing
from simindex.errors import InputError, OutputError
from simindex.jobs.clean.plan import Copy, Plan, has_changed
from simindex.jobs.runner import Runner, current_task
from simindex.native.ragged import bounds_of, slices
from simindex.results import Skip
from simindex.sources.entries import Entry
from simindex.sources.files import SourceFile, Stamp, content_digest
from simindex.sources.refusals import skip_for
from simindex.sources.rewriting import rewrite
from simindex.sources.walk import is_index, printable
from simindex.store.scratch import require_space

UNFINISHED = ".simindex-unfinished"  # holds a checksum of the plan, and is removed last
_TASK_BYTES, _TASK_FILES = 32 << 20, 512


def check_output_folder(folder: Path, sources: Iterable[Path]) -> None:
    place = folder.resolve()
    if any(place.is_relative_to(source.resolve()) for source in sources):
        raise OutputError(f"{printable(folder)} lies inside a source: choose an --output beside it")
    if any(map(is_index, (place, *place.parents))):
        raise OutputError(f"{printable(folder)} lies inside an index: choose another --output")
    if folder.exists() and not (folder / UNFINISHED).exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{printable(folder)} is not empty: choose a new folder for --output")


def write_cleaned(plan: Plan, folder: Path, bytes_saved: int, runner: Runner) -> list[Skip]:
    """Returns why each file that could not be cleaned was carried over as it is."""
    compared = _in_tasks([file.size for file, _ in plan.compared])
    runner.run("Verifying", _verify, [(plan.compared[start:stop],) for start, stop in compared])
    _begin_or_resume(folder, plan)
    copies = [copy for copy in plan.copies if not _is_done(copy, folder)]
    sizes = [copy.file.size for copy in copies]
    require_space(folder, sum(sizes) - bytes_saved, "--output")
    tasks = list(_in_tasks(sizes))
    has_idle_workers = 2 * len(tasks) <= runner.workers
    with ThreadPoolExecutor(max(len(tasks), 1)) as spare_threads:
        spare = spare_threads if has_idle_workers else None
        uncleaned = runner.run("Writing", _write, [(copies[start:stop], folder, spare) for start, stop in tasks])
    (folder / UNFINISHED).unlink()
    return [skip for skips in uncleaned for skip in skips]


def _in_tasks(sizes: Sequence[int]) -> Iterable[tuple[int, int]]:
    return slices(bounds_of(np.array(sizes, np.int64)), _TASK_BYTES, _TASK_FILES)


def _verify(compared: Sequence[tuple[SourceFile, str]]) -> None:
    """Not every file system shows in a file's times that it was replaced."""
    for file, digest in compared:
        current_task().advance()
        if digest and content_digest(file.content) != digest:
            raise InputError(f"{file.id} was replaced, though its size and time are the same: touch it and run again")


def _begin_or_resume(folder: Path, plan: Plan) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    unfinished, checksum = folder / UNFINISHED, plan.checksum()
    if unfinished.exists() and unfinished.read_text() not in (checksum, ""):
        raise OutputError(
            f"{printable(folder)} holds an interrupted run with other options or files: choose a new folder"
        )
    unfinished.write_text(checksum)
    for draft in folder.rglob(f"{DRAFT_PREFIX}*"):
        draft.unlink()


def _is_done(copy: Copy, folder: Path) -> bool:
    """A file that had to be carried over is tried again, so that a resumed run counts it too."""
    target = folder / copy.target
    return target.exists() and not ((copy.edits or copy.damage) and target.stat().st_size == copy.file.size)


def _write(copies: Sequence[Copy], folder: Path, spare_thread: Executor | None) -> list[Skip]:
    uncleaned = []
    for copy in copies:
        current_task().advance()
        target = folder / copy.target
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as written:
            failure = copy.damage or (_try_to_rewrite(copy, written, spare_thread) if copy.edits else None)
            if failure or not copy.edits:
                _carry_over(copy.file, written)
            status = os.stat(copy.file.content.path)
            if Stamp.of(status) != copy.file.stamp:
                raise has_changed(copy.file.id)
        target.chmod(status.st_mode & 0o777)
        if failure or not copy.edits:
            os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
        if failure:
            uncleaned.append(failure)
    return uncleaned


def _try_to_rewrite(copy: Copy, target: IO[bytes], spare_thread: Executor | None) -> Skip | None:
    """Going on after a failure would lose what cannot be read, so the target is then empty again."""
    try:
        with copy.file.content.open() as stream:
            entry = Entry.of(copy.file, stream, copy.settings)
            entry.spare_thread = spare_thread
            rewrite(entry, target, copy.edits)
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        target.truncate(target.seek(0))
        return skip_for(copy.file.id, error)
    return None


def _carry_over(file: SourceFile, target: IO[bytes]) -> None:
    with file.content.open() as stream:
        shutil.copyfileobj(stream, target, 1 << 20)
