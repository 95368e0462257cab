"""Writing the cleaned corpus, so that an interrupted run can resume."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from simindex.drafts import DRAFT_PREFIX
from simindex.errors import InputError, OutputError
from simindex.jobs.clean.copying import write_copy
from simindex.jobs.clean.output import UNFINISHED, Kind, Output
from simindex.jobs.clean.plan import Copy, Plan
from simindex.jobs.runner import Runner, current_task
from simindex.jobs.staging import print_file, staged
from simindex.native.ragged import bounds_of, slices
from simindex.results import Skip
from simindex.sources.files import OnDisk, SourceFile, content_digest
from simindex.sources.locations import Location, printable, size_of
from simindex.sources.walk import content_at
from simindex.store.scratch import require_space, temporary_folder

_TASK_BYTES, _TASK_FILES = 32 << 20, 512


def write_cleaned(plan: Plan, output: Output, bytes_saved: int, runner: Runner) -> list[Skip]:
    """Returns why each file that could not be cleaned was carried over as it is."""
    compared = _in_tasks([file.size for file, _ in plan.compared])
    runner.run("Verifying", _verify, [(plan.compared[start:stop],) for start, stop in compared])
    if output.kind is Kind.STREAM:
        return _print(plan.copies)
    folder = output.path.parent if output.kind is Kind.FILE else output.path
    if output.is_taken():
        return _confirm_written(plan.copies, folder, output)
    if output.kind is Kind.FILE:
        return _write_all(plan.copies, folder, bytes_saved, runner)
    is_resumed = _begin_or_resume(folder, plan)
    copies = [copy for copy in plan.copies if not (is_resumed and _is_done(copy, folder))]
    uncleaned = _write_all(copies, folder, bytes_saved, runner)
    (folder / UNFINISHED).unlink()
    return uncleaned


def _in_tasks(sizes: Sequence[int]) -> Iterable[tuple[int, int]]:
    return slices(bounds_of(np.array(sizes, np.int64)), _TASK_BYTES, _TASK_FILES)


def _verify(compared: Sequence[tuple[SourceFile, str]]) -> None:
    """Not every file system shows in a file's times that it was replaced."""
    for file, digest in compared:
        current_task().advance()
        if digest and content_digest(file.content) != digest:
            raise InputError(f"{file.id} was replaced, though its size and time are the same: touch it and run again")


def _print(copies: Sequence[Copy]) -> list[Skip]:
    """Each file is finished first, so that a failure leaves none of it half printed."""
    uncleaned = []
    with temporary_folder() as scratch:
        for copy in copies:
            uncleaned.append(write_copy(copy, scratch / "records"))
            print_file(scratch / "records", len(copies) > 1)
    return list(filter(None, uncleaned))


def _confirm_written(copies: Sequence[Copy], folder: Location, output: Output) -> list[Skip]:
    """A feed that is run again finds its own output. Any other is refused."""
    uncleaned = []
    with temporary_folder() as scratch:
        for copy in copies:
            uncleaned.append(write_copy(copy, scratch / "copy"))
            there, expected = folder / copy.target, content_digest(OnDisk(str(scratch / "copy")))
            if not there.is_file() or content_digest(content_at(there)) != expected:
                raise output.refusal()
    return list(filter(None, uncleaned))


def _begin_or_resume(folder: Location, plan: Plan) -> bool:
    unfinished, checksum = folder / UNFINISHED, plan.checksum().encode()
    is_resumed = unfinished.exists()
    if is_resumed and unfinished.read_bytes() not in (checksum, b""):
        raise OutputError(
            f"{printable(folder)} holds an interrupted run with other options or files: choose a new folder"
        )
    with staged(unfinished) as path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(checksum)
        for draft in path.parent.rglob(f"{DRAFT_PREFIX}*"):
            draft.unlink()
    return is_resumed


def _is_done(copy: Copy, folder: Location) -> bool:
    """A file that had to be carried over is tried again, so that a resumed run counts it too."""
    size = size_of(folder / copy.target)
    return size is not None and not ((copy.edits or copy.damage) and size == copy.file.size)


def _write_all(copies: Sequence[Copy], folder: Location, bytes_saved: int, runner: Runner) -> list[Skip]:
    sizes = [copy.file.size for copy in copies]
    if isinstance(folder, Path):
        folder.mkdir(parents=True, exist_ok=True)
        require_space(folder, sum(sizes) - bytes_saved, "--output")
    tasks = list(_in_tasks(sizes))
    has_idle_workers = 2 * len(tasks) <= runner.workers
    with ThreadPoolExecutor(max(len(tasks), 1)) as spare_threads:
        spare = spare_threads if has_idle_workers else None
        uncleaned = runner.run("Writing", _write, [(copies[start:stop], folder, spare) for start, stop in tasks])
    return [skip for skips in uncleaned for skip in skips]


def _write(copies: Sequence[Copy], folder: Location, spare_thread: Executor | None) -> list[Skip]:
    uncleaned = []
    for copy in copies:
        current_task().advance()
        with staged(folder / copy.target) as path:
            uncleaned.append(write_copy(copy, path, spare_thread))
    return list(filter(None, uncleaned))
