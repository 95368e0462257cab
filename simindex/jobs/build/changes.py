"""What changed in a source since the index last saw it."""

from dataclasses import dataclass, field

import msgspec

from simindex.errors import InputError
from simindex.messages import UNREADABLE
from simindex.options import BuildOptions
from simindex.results import Skip
from simindex.sources.edits import part_key
from simindex.sources.entries import ReadSettings
from simindex.sources.files import SourceFile
from simindex.sources.filters import is_archive
from simindex.sources.locations import Location
from simindex.sources.walk import walk
from simindex.store.ledger import NOT_LISTED, FileState, Ledger, Removal, Version
from simindex.store.writer import Writer


@dataclass
class SourceChanges:
    """`ledger` starts with the files that need no reading, and grows into the source's next ledger.

    `removals` has, by their ids, those of the files to read that `remove` took documents out of.
    """

    name: str
    path: Location
    settings: ReadSettings
    before: Ledger
    ledger: Ledger
    to_read: list[SourceFile] = field(default_factory=list)
    removals: dict[str, Removal] = field(default_factory=dict)
    vanished: list[str] = field(default_factory=list)
    unchanged: int = 0
    has_links: bool = False


def find_changes(writer: Writer, name: str, path: Location, options: BuildOptions) -> SourceChanges:
    earlier = writer.sources[name].settings if name in writer.sources else ReadSettings()
    settings, before = options.read_settings(writer.recipe, earlier), writer.ledger(name)
    changes = SourceChanges(name, path, settings, before, Ledger(removals=dict(before.removals)))
    filters_changed = (settings.include, settings.exclude) != (earlier.include, earlier.exclude)
    ocr_changed = settings.ocr != earlier.ocr
    but_for_those = msgspec.structs.replace(settings, include=earlier.include, exclude=earlier.exclude, ocr=earlier.ocr)
    reading_changed = but_for_those != earlier
    unlisted_folders = []
    for found in walk(path, name, settings.include, settings.exclude):
        if isinstance(found, SourceFile):
            state = before.files.get(found.id)
            ocr_matters = ocr_changed and state is not None and state.may_have_pictures
            filters_matter = filters_changed and is_archive(found.below)
            _sort_file(changes, found, read_anyway=reading_changed or ocr_matters or filters_matter)
            continue
        _note_unlisted(changes, found)
        if found.kind == UNREADABLE:
            unlisted_folders.append(f"{found.file}/")
    _find_vanished(changes, tuple(unlisted_folders))
    if not options.prune:
        _refuse_great_loss(changes)
    return changes


def _sort_file(changes: SourceChanges, file: SourceFile, read_anyway: bool) -> None:
    """Decide whether a file needs reading."""
    changes.has_links |= file.linked
    state, removal = changes.before.files.get(file.id), changes.before.removal_from(file)
    if removal is None and changes.ledger.removals:
        changes.ledger.removals.pop(part_key(file.id), None)
    if removal and not removal.rows:
        changes.unchanged += 1
    elif state and not (read_anyway or state.needs_another_reading) and state.version.is_still(file):
        if state.version.stamp != file.stamp:
            state = msgspec.structs.replace(state, version=Version(file.stamp, state.version.digest))
        changes.ledger.files[file.id] = state
        changes.unchanged += 1
    else:
        changes.to_read.append(file)
        if removal:
            changes.removals[file.id] = removal


def _note_unlisted(changes: SourceChanges, skip: Skip) -> None:
    old = changes.before.files.get(skip.file)
    changes.ledger.files[skip.file] = FileState(NOT_LISTED, "", old.documents if old else 0, (skip,), stale=True)


def _find_vanished(changes: SourceChanges, unlisted_folders: tuple[str, ...]) -> None:
    for id in changes.before.files.keys() - changes.ledger.files.keys() - {file.id for file in changes.to_read}:
        if id.startswith(unlisted_folders):
            changes.ledger.files[id] = changes.before.files[id]
        else:
            changes.vanished.append(id)


def _refuse_great_loss(changes: SourceChanges) -> None:
    had = sum(state.documents for state in changes.before.files.values())
    lost = sum(changes.before.files[id].documents for id in changes.vanished)
    if 2 * lost > had:
        raise InputError(
            f"{lost:,} of the {had:,} documents of {changes.name!r} would be removed: "
            "check that it is mounted and the filters are right, then give --prune"
        )
