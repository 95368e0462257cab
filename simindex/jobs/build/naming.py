"""The names of sources, and which may stand side by side in an index."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from simindex.errors import InputError, require
from simindex.sources.filters import glob_matcher, is_passed_over
from simindex.sources.walk import name_of, printable
from simindex.store.writer import Writer


def name_sources(paths: Sequence[Path], name: str | None) -> dict[str, Path]:
    """Each source's resolved path, by name."""
    require(bool(paths), "name at least one source")
    require(name is None or len(paths) == 1, "--name names one source: build the others in separate runs")
    named: dict[str, Path] = {}
    for path in paths:
        if not (path.is_dir() or path.is_file()):
            problem = "is not a file or folder" if os.path.exists(path) else "does not exist"
            raise InputError(f"{printable(path)} {problem}: check the path")
        source, resolved = name or name_of(path), path.resolve()
        if named.setdefault(source, resolved) != resolved:
            raise InputError(f"two sources are named {source!r}: build them one at a time, one with --name")
    return named


def refuse_clashes(writer: Writer, named: Mapping[str, Path]) -> None:
    for name, path in named.items():
        known = writer.sources.get(name)
        if known and path not in known.locations(writer.folder):
            raise InputError(
                f"the index has a source named {name!r} at {printable(known.location(writer.folder))}: "
                f"give this one another name with --name, or first run `simindex remove --source {name}`"
            )
    _refuse_overlaps(writer, named)


def _refuse_overlaps(writer: Writer, named: Mapping[str, Path]) -> None:
    """A file that is in two sources would be its own duplicate."""
    places = {name: source.location(writer.folder) for name, source in writer.sources.items()} | dict(named)
    owners: dict[Path, str] = {}
    for name, path in sorted(places.items(), key=lambda place: len(place[1].parts)):
        outer = next((owners[folder] for folder in (path, *path.parents) if folder in owners), None)
        if outer is not None and (name in named or outer in named) and _covers(writer, outer, places[outer], path):
            indexed = [source for source in (outer, name) if source in writer.sources]
            advice = f", or run `simindex remove --source {indexed[0]}`" if indexed else ""
            raise InputError(
                f"the source {outer!r} holds the source {name!r}: build only one, use another --index{advice}"
            )
        owners[path] = name


def _covers(writer: Writer, name: str, root: Path, path: Path) -> bool:
    below = path.relative_to(root)
    excluded = writer.sources[name].settings.exclude if name in writer.sources else ()
    return not any(map(is_passed_over, below.parts)) and not glob_matcher(excluded)(below.as_posix())
