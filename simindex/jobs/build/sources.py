"""What changed in a source since the index last saw it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from simindex.errors import InputError, require
from simindex.jobs.runner import log
from simindex.results import Skip
from simindex.sources.decoding import check_encoding
from simindex.sources.documents import UNREADABLE, ReadOptions
from simindex.sources.walk import SourceFile, glob_matcher, is_hidden, name_of, printable, walk
from simindex.store.ledger import FileState, Ledger, read_ledger
from simindex.store.manifest import SourceSettings
from simindex.store.writer import Writer


@dataclass
class SourceChanges:
    """`ledger` starts with the files that need no reading, and grows into the source's next ledger."""

    name: str
    path: Path
    settings: SourceSettings
    before: Ledger
    ledger: Ledger = field(default_factory=dict)
    to_read: list[SourceFile] = field(default_factory=list)
    vanished: list[str] = field(default_factory=list)
    unchanged: int = 0


def read_options(settings: SourceSettings, html: str) -> ReadOptions:
    return ReadOptions(settings.text_field, settings.id_field, settings.encoding, html)


def name_sources(paths: list[Path], name: str | None) -> dict[str, Path]:
    """Each source's resolved path, by name."""
    require(bool(paths), "name at least one source")
    require(name is None or len(paths) == 1, "--name names one source: build the others in separate runs")
    require(name is None or (name != "" and "/" not in name), "--name must be a single name, without a slash")
    named: dict[str, Path] = {}
    for path in paths:
        if not (path.is_dir() or path.is_file()):
            problem = "is not a file or folder" if os.path.exists(path) else "does not exist"
            raise InputError(f"{printable(path)} {problem}: check the path")
        own, resolved = printable(name) if name else name_of(path), path.resolve()
        if named.setdefault(own, resolved) != resolved:
            raise InputError(f"two sources are named {own!r}: build them one at a time, one with --name")
    return named


def find_changes(writer: Writer, name: str, path: Path, asked: Mapping[str, Any], prune: bool) -> SourceChanges:
    known = writer.sources.get(name)
    if known and path not in known.locations(writer.folder):
        raise InputError(
            f"the index has a source named {name!r} at {printable(known.location(writer.folder))}: "
            f"give this one another name with --name, or first run `simindex remove --source {name}`"
        )
    earlier = known.settings if known else SourceSettings()
    settings = msgspec.structs.replace(earlier, **{key: value for key, value in asked.items() if value is not None})
    check_encoding(settings.encoding)
    for option in ("include", "exclude"):
        if option not in asked and getattr(settings, option) not in ((), ("*",)):
            log.info(f"{name} keeps its earlier --{option} {' '.join(getattr(settings, option))}")
    read_anew = read_options(settings, "") != read_options(earlier, "")
    changes = SourceChanges(name, path, settings, read_ledger(writer.folder, known.ledger) if known else {})
    unlisted = []
    for found in walk(path, name, settings.include, settings.exclude):
        if isinstance(found, Skip):
            old = changes.before.get(found.file, FileState(-1, 0))
            changes.ledger[found.file] = FileState(-1, 0, old.documents, (found,), stale=True)
            unlisted += [f"{found.file}/"] if found.kind == UNREADABLE else []
            continue
        state = changes.before.get(found.id)
        if state and (state.size, state.modified) == (found.size, found.modified) and not (state.stale or read_anew):
            changes.ledger[found.id] = state
            changes.unchanged += 1
        else:
            changes.to_read.append(found)
    for id in changes.before.keys() - changes.ledger.keys() - {file.id for file in changes.to_read}:
        if id.startswith(tuple(unlisted)):  # below a folder that cannot be listed
            changes.ledger[id] = changes.before[id]
        else:
            changes.vanished.append(id)
    lost = sum(changes.before[id].documents for id in changes.vanished)
    if not prune and 2 * lost > (had := sum(state.documents for state in changes.before.values())):
        raise InputError(
            f"{lost:,} of the {had:,} documents of {name!r} would be removed: "
            "check that it is mounted and the filters are right, then give --prune"
        )
    return changes


def refuse_overlaps(writer: Writer, named: Mapping[str, Path]) -> None:
    """A file that is in two sources would be its own duplicate."""
    places = {name: source.location(writer.folder) for name, source in writer.sources.items()} | dict(named)
    owners: dict[Path, str] = {}
    for name, path in sorted(places.items(), key=lambda place: len(place[1].parts)):
        outer = next((owners[each] for each in (path, *path.parents) if each in owners), None)
        if outer is not None and (name in named or outer in named) and _covers(writer, outer, places[outer], path):
            advice = next(
                (f", or run `simindex remove --source {each}`" for each in (outer, name) if each in writer.sources),
                "",
            )
            raise InputError(
                f"the source {outer!r} holds the source {name!r}: build only one, use another --index{advice}"
            )
        owners[path] = name


def _covers(writer: Writer, name: str, root: Path, path: Path) -> bool:
    below = path.relative_to(root)
    excluded = writer.sources[name].settings.exclude if name in writer.sources else ()
    return not any(map(is_hidden, below.parts)) and not glob_matcher(excluded)(below.as_posix())
