"""Where a report may be written: never over a user's file."""

import os
from collections.abc import Iterable
from pathlib import Path

from simindex.errors import OutputError
from simindex.sources.files import OnDisk
from simindex.sources.own_reports import holds_report
from simindex.sources.walk import is_index, printable


def check_place(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a path that cannot be a file, lies inside an index, or is a file that was named as an input."""
    if not path.absolute().parent.is_dir() or path.is_dir():
        raise OutputError(f"{printable(path)} is a folder, or its folder does not exist: choose another path")
    places = {path.resolve(), path.absolute().parent.resolve() / path.name, Path(os.path.abspath(path))}
    if any(is_index(folder) for place in places for folder in place.parents):
        raise OutputError(f"{printable(path)} is inside an index: choose another path")
    if path.exists() and any(file.is_file() and path.samefile(file) for file in inputs):
        raise OutputError(f"{printable(path)} is one of the inputs, which are never replaced: choose another name")


def is_report_file(path: Path) -> bool:
    return path.is_file() and holds_report(OnDisk(str(path)))


def refuse_unless_replaceable(path: Path) -> None:
    """A JSON Lines report of nothing is empty, and an empty file has nothing to lose."""
    is_empty = path.is_file() and path.stat().st_size == 0
    if path.exists() and not is_empty and not is_report_file(path):
        raise OutputError(
            f"{printable(path)} is not a simindex report, and other files are never replaced: choose another name"
        )
