"""Where a report may be written: never over a user's file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from simindex.errors import OutputError, require
from simindex.sources.locations import Location, printable, size_of
from simindex.sources.own_reports import holds_report
from simindex.sources.walk import content_at, is_index

_REPORT_ENDINGS = (".html", ".csv", ".jsonl", ".parquet")


def refuse_bad_reports(
    paths: Sequence[Location], inputs: Sequence[Location], endings: Sequence[str] = _REPORT_ENDINGS
) -> None:
    """Refuse before the work is done, not after."""
    for path in paths:
        require(path.suffix.lower() in endings, f"{path.name}: the name must end in {' or '.join(endings)}")
        check_place(path, inputs)
        refuse_unless_replaceable(path)


def check_place(path: Location, inputs: Iterable[Location]) -> None:
    """Refuse a path that cannot be a file, lies inside an index, or is a file that was named as an input."""
    if path.is_dir() or (isinstance(path, Path) and not path.absolute().parent.is_dir()):
        raise OutputError(f"{printable(path)} is a folder, or its folder does not exist: choose another path")
    if isinstance(path, Path) and _is_inside_an_index(path):
        raise OutputError(f"{printable(path)} is inside an index: choose another path")
    if path.exists() and any(_are_one_file(path, file) for file in inputs):
        raise OutputError(f"{printable(path)} is one of the inputs, which are never replaced: choose another name")


def is_report_file(path: Location) -> bool:
    return path.is_file() and holds_report(content_at(path))


def refuse_unless_replaceable(path: Location) -> None:
    """A JSON Lines report of nothing is empty, and an empty file has nothing to lose."""
    if path.exists() and size_of(path) != 0 and not is_report_file(path):
        raise OutputError(
            f"{printable(path)} is not a simindex report, and other files are never replaced: choose another name"
        )


def _is_inside_an_index(path: Path) -> bool:
    places = {path.resolve(), path.absolute().parent.resolve() / path.name, Path(os.path.abspath(path))}
    return any(is_index(folder) for place in places for folder in place.parents)


def _are_one_file(path: Location, other: Location) -> bool:
    if isinstance(path, Path) and isinstance(other, Path):
        return other.is_file() and path.samefile(other)
    return path == other
