"""The corpus without its duplicates, in its own layout and formats."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from simindex.errors import InputError, OutputError
from simindex.jobs.build.sources import read_options
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.runner import Runner, current_task, log
from simindex.native.ragged import bounds_of, slices
from simindex.output.targets import DRAFT_PREFIX, replacing
from simindex.results import Skip
from simindex.sources.documents import ReadOptions
from simindex.sources.reading import open_entry
from simindex.sources.rewriting import copy_without
from simindex.sources.walk import INDEX_MARK, SourceFile, printable, walk
from simindex.store.files import checksum
from simindex.store.manifest import SourceEntry
from simindex.store.scratch import require_space
from simindex.store.snapshot import Snapshot

UNFINISHED = ".simindex-unfinished"  # holds a checksum of the plan, and is removed last
_TASK_BYTES, _TASK_FILES = 32 << 20, 512

Copy = tuple[SourceFile, Path, ReadOptions, dict[str, "_Rows"]]


class _Rows:
    """A set of row numbers, at a byte a row: a file may lose millions."""

    def __init__(self) -> None:
        self.flags = bytearray()

    def add(self, row: int) -> None:
        self.flags += bytes(max(0, row + 1 - len(self.flags)))
        self.flags[row] = 1

    def __contains__(self, row: Any) -> bool:
        return bool(row < len(self.flags) and self.flags[row])


def check_output_folder(folder: Path, sources: Iterable[Path]) -> None:
    place = folder.resolve()
    if any(place.is_relative_to(source.resolve()) for source in sources):
        raise OutputError(f"{printable(folder)} lies inside a source: choose an --output beside it")
    if any((each / INDEX_MARK).exists() for each in (place, *place.parents)):
        raise OutputError(f"{printable(folder)} lies inside an index: choose another --output")
    if folder.exists() and not (folder / UNFINISHED).exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{printable(folder)} is not empty: choose a new folder for --output")


def write_cleaned(drops: Drops, folder: Path, runner: Runner) -> None:
    """One source is mirrored in `folder` itself; several each get a folder of their name."""
    index = drops.index
    sources = [each for each in index.manifest.sources if drops.sources is None or each.name in drops.sources]
    dropped = _dropped_by_file(drops)
    if "" in dropped or (index.manifest.documents and not sources):
        raise OutputError("documents that were added without files cannot be written to --output: use a --report")
    copies: list[Copy] = []
    for source in sources:
        root, options = source.location(index.folder), read_options(source.settings, index.recipe.html)
        base = folder / source.name if len(sources) > 1 and (root.is_dir() or source.name != root.name) else folder
        for file in _unchanged_files(index, source):
            if 0 not in (own := dropped.get(file.id, {})).get(file.id, ()):
                below = root.name if file.id == source.name else os.path.relpath(file.path, root)
                copies.append((file, base / below, options, own))

    plan = checksum(b"".join(checksum(_describe(copy, folder)).encode() for copy in copies))
    folder.mkdir(parents=True, exist_ok=True)
    if (marker := folder / UNFINISHED).exists() and marker.read_text() not in (plan, ""):
        raise OutputError(
            f"{printable(folder)} holds an interrupted run with other options or files: choose a new folder"
        )
    marker.write_text(plan)
    for draft in folder.rglob(f"{DRAFT_PREFIX}*"):
        draft.unlink()
    copies = [copy for copy in copies if not copy[1].exists()]
    bounds = bounds_of(np.array([copy[0].size for copy in copies], np.int64))
    require_space(folder, int(bounds[-1]) - int(drops.bytes.sum(dtype=np.int64)), "--output")
    runner.run("Writing", _copy, [(copies[start:stop],) for start, stop in slices(bounds, _TASK_BYTES, _TASK_FILES)])
    marker.unlink()


def _describe(copy: Copy, folder: Path) -> bytes:
    file, target, _, dropped = copy
    rows = [(part, checksum(dropped[part].flags)) for part in sorted(dropped)]
    return ascii((file.id, file.size, file.modified, target.relative_to(folder), rows)).encode()


def _dropped_by_file(drops: Drops) -> dict[str, dict[str, _Rows]]:
    dropped: defaultdict[str, dict[str, _Rows]] = defaultdict(lambda: defaultdict(_Rows))
    for segment, rows, _ in drops.field.by_segment(np.sort(drops.documents[drops.dropped])):
        for file, part, row in zip(*segment.documents(rows, ["file", "part", "row"]).to_pydict().values(), strict=True):
            dropped[file][part].add(row)
    return {file: dict(parts) for file, parts in dropped.items()}


def _unchanged_files(index: Snapshot, source: SourceEntry) -> Iterator[SourceFile]:
    ledger = index.ledger(source)
    for found in walk(source.location(index.folder), source.name, source.settings.include, source.settings.exclude):
        if isinstance(found, Skip):
            ledger.pop(found.file, None)
            log.warning(f"Not carried over: {found}")
            continue
        state = ledger.pop(found.id, None)
        if not state or (state.size, state.modified) != (found.size, found.modified):
            raise _changed(found.id)
        yield found
    for id in ledger:
        raise _changed(id)


def _changed(id: str) -> InputError:
    return InputError(f"{id} has changed since it was indexed: run `simindex build` on its source")


def _copy(copies: list[Copy]) -> None:
    for file, target, options, dropped in copies:
        current_task().advance()
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(file.path, "rb") as stream, replacing(target) as written:
            if dropped:
                try:
                    copy_without(
                        open_entry(file, stream, options),
                        written,
                        dropped,
                    )
                except Exception as error:
                    if isinstance(error, OSError) and error.errno:
                        raise
                    # Rewriting would lose what cannot be read.
                    log.warning(f"{file.id} cannot be read whole, so it is carried over with its duplicates.")
                    dropped = {}
                    stream.seek(0)
                    written.truncate(written.seek(0))
            if not dropped:
                shutil.copyfileobj(stream, written, 1 << 20)
            status = os.fstat(stream.fileno())
            if (status.st_size, status.st_mtime_ns) != (file.size, file.modified):
                raise _changed(file.id)
        target.chmod(status.st_mode & 0o777)
        if not dropped:
            os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
