"""Writing one file of a cleaned corpus."""

import os
import shutil
from concurrent.futures import Executor
from pathlib import Path
from typing import IO

from simindex.drafts import replacing
from simindex.errors import InputError
from simindex.jobs.clean.plan import Copy, has_changed
from simindex.results import Skip
from simindex.sources.edits import FileEdits
from simindex.sources.entries import Entry
from simindex.sources.files import Stamp
from simindex.sources.refusals import NOT_THE_FILES_FAULT, skip_for
from simindex.sources.rewriting import repack, rewrite


def write_copy(copy: Copy, target: Path, spare_thread: Executor | None = None) -> Skip | None:
    """Returns why it had to be carried over as it is, if so."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as written:
        failure = copy.damage or (_try_to_write(copy, copy.edits, written, spare_thread) if copy.edits else None)
        if failure or not copy.edits:
            _carry_over(copy, written)
        status = None if copy.file.is_remote else os.stat(copy.file.content.path)  # an object is checked as it is read
        if status and Stamp.of(status) != copy.file.stamp:
            raise has_changed(copy.file.id)
    if status:
        target.chmod(status.st_mode & 0o777)
        if failure or not copy.edits:
            os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return failure


def _try_to_write(copy: Copy, edits: FileEdits, target: IO[bytes], spare_thread: Executor | None) -> Skip | None:
    """Going on after a failure would lose what cannot be read, so the target is then empty again."""
    try:
        with copy.file.content.open() as stream:
            entry = Entry.of(copy.file, stream, copy.settings)
            entry.spare_thread = spare_thread
            if copy.compressions is None:
                rewrite(entry, target, edits)
            else:
                repack(entry, target, edits, copy.compressions)
    except NOT_THE_FILES_FAULT:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        target.truncate(target.seek(0))
        return skip_for(copy.file.id, error)
    return None


def _carry_over(copy: Copy, target: IO[bytes]) -> None:
    if copy.compressions is None:
        with copy.file.content.open() as stream:
            shutil.copyfileobj(stream, target, 1 << 20)
    elif failure := _try_to_write(copy, FileEdits(), target, None):
        raise InputError(f"{failure}; it could not be unpacked for --output")
