"""The names of sources, and which may stand side by side in an index."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from simindex.errors import InputError, require
from simindex.sources.filters import glob_matcher, is_passed_over
from simindex.sources.locations import Location, name_of, printable
from simindex.sources.pipes import is_pipe, is_spool, spool
from simindex.store.scratch import temporary_folder
from simindex.store.writer import Writer


@contextlib.contextmanager
def named_sources(paths: Sequence[Location], name: str | None, for_an_index: bool) -> Iterator[dict[str, Location]]:
    """Each source's resolved location, by name. A pipe's is a temporary file."""
    with contextlib.ExitStack() as stack:
        pipes = [path for path in dict.fromkeys(paths) if isinstance(path, Path) and is_pipe(path)]
        scratch = stack.enter_context(temporary_folder()) if pipes else Path()
        spools: dict[Location, Location] = {pipe: spool(pipe, scratch, for_an_index and name is None) for pipe in pipes}
        yield _by_name([spools.get(path, path) for path in paths], name)


def require_sources(paths: Sequence[Location]) -> None:
    require(bool(paths), "name at least one source")
    for path in paths:
        if not (is_pipe(path) or path.is_dir() or path.is_file()):
            problem = "is not a file or folder" if path.exists() else "does not exist"
            raise InputError(f"{printable(path)} {problem}: check the path")


def _by_name(paths: Sequence[Location], name: str | None) -> dict[str, Location]:
    require_sources(paths)
    require(name is None or len(paths) == 1, "--name names one source: build the others in separate runs")
    named: dict[str, Location] = {}
    for path in paths:
        source, resolved = name or name_of(path), path.resolve()
        if named.setdefault(source, resolved) != resolved:
            raise InputError(f"two sources are named {source!r}: build them one at a time, one with --name")
    return named


def refuse_clashes(writer: Writer, named: Mapping[str, Location]) -> None:
    for name, path in named.items():
        known = writer.sources.get(name)
        if known and known.is_piped and isinstance(path, Path) and is_spool(path):
            continue
        if known and path not in known.locations(writer.folder):
            raise InputError(
                f"the index has a source named {name!r} at {known.shown_location(writer.folder)}: "
                f"give this one another name with --name, or first run `simindex remove --source {name}`"
            )
    _refuse_overlaps(writer, named)


def _refuse_overlaps(writer: Writer, named: Mapping[str, Location]) -> None:
    """A file that is in two sources would be its own duplicate."""
    places = {name: source.location(writer.folder) for name, source in writer.sources.items()} | dict(named)
    owners: dict[tuple[str, ...], str] = {}
    for name, path in sorted(places.items(), key=lambda place: len(place[1].parts)):
        folders = (path.parts[:depth] for depth in range(len(path.parts), 0, -1))
        outer = next((owners[folder] for folder in folders if folder in owners), None)
        if outer is not None and (name in named or outer in named) and _covers(writer, outer, places[outer], path):
            indexed = [source for source in (outer, name) if source in writer.sources]
            advice = f", or run `simindex remove --source {indexed[0]}`" if indexed else ""
            raise InputError(
                f"the source {outer!r} holds the source {name!r}: build only one, use another --index{advice}"
            )
        owners[path.parts] = name


def _covers(writer: Writer, name: str, root: Location, path: Location) -> bool:
    below = path.parts[len(root.parts) :]
    excluded = writer.sources[name].settings.exclude if name in writer.sources else ()
    return not any(map(is_passed_over, below)) and not glob_matcher(excluded)("/".join(below))
