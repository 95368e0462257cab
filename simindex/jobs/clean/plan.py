"""Which file goes where, and with which edits."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from simindex.errors import InputError, OutputError
from simindex.jobs.clean.output import Kind, Output
from simindex.jobs.dedup.presence import is_at_hand
from simindex.jobs.runner import log
from simindex.messages import Note
from simindex.results import Skip
from simindex.sources.edits import WHOLE, FileEdits
from simindex.sources.entries import ReadSettings
from simindex.sources.files import SourceFile
from simindex.sources.formats import SAVED_DATASET, Format, Role, inner_ending, layers_of
from simindex.sources.locations import Location
from simindex.sources.own_reports import holds_report
from simindex.sources.saved_datasets import FINGERPRINT
from simindex.store.files import checksum
from simindex.store.ledger import FileState, Ledger
from simindex.store.manifest import SourceEntry
from simindex.store.snapshot import Snapshot


class Changes(NamedTuple):
    """The edits by the ids of their files, and the files that hold what those take out of others."""

    edits: Mapping[str, FileEdits]
    keeping: set[str]
    new_fields: Sequence[str] = ()


@dataclass(frozen=True)
class Copy:
    """`target` is below the output folder. A file with `damage` cannot be rewritten without loss.

    `compressions`, if given, take the place of the file's own.
    """

    file: SourceFile
    target: str
    settings: ReadSettings
    edits: FileEdits
    damage: Skip | None
    compressions: Sequence[Format] | None = None


@dataclass(frozen=True)
class Plan:
    """`compared` has the files on which a drop rests, and the checksum that each had when it was read."""

    copies: list[Copy]
    compared: list[tuple[SourceFile, str]]

    def checksum(self) -> str:
        return checksum(b"".join(checksum(_describe(copy)).encode() for copy in self.copies))


def plan_cleaning(index: Snapshot, names: Sequence[str] | None, changes: Changes, output: Output) -> Plan:
    """One source is mirrored in the output folder itself; several each get a folder of their name."""
    sources, plan, descriptions = _sources_at_hand(index, names), Plan([], []), []
    for source in sources:
        root, ledger = source.location(index.folder), index.ledger(source)
        base = f"{source.name}/" if len(sources) > 1 and (root.is_dir() or source.name != root.name) else ""
        for file, state in _indexed_files(index.folder, source, ledger):
            if file.id in changes.edits or file.id in changes.keeping:
                _require_current_reading(file, state)
                plan.compared.append((file, state.version.digest))
            edits = _edits_of(file, changes, ledger)
            if not _drops_whole(edits, file):
                plan.copies.append(Copy(file, base + _path_in(root, file), source.settings, edits, state.damage))
            if state.readers == SAVED_DATASET.versioned_name:
                descriptions.append(plan.copies[-1])
    if descriptions:
        _renew_fingerprints(descriptions, plan.checksum())
    return plan if output.kind is Kind.FOLDER else Plan(_for_one_target(plan.copies, output), plan.compared)


def has_changed(id: str) -> InputError:
    return InputError(f"{id} has changed since it was indexed: run `simindex build` on its source")


def _require_current_reading(file: SourceFile, state: FileState) -> None:
    if state.has_a_better_reader:  # its rows may be numbered otherwise now, or have been read short
        raise InputError(f"{file.id} was read by an earlier simindex: run `simindex build` on its source")


def _edits_of(file: SourceFile, changes: Changes, ledger: Ledger) -> FileEdits:
    """Those of this run, and what `remove` took out of the file."""
    edits = changes.edits.get(file.id, FileEdits(changes.new_fields))
    if removal := ledger.removal_from(file):
        removal.apply_to(edits)
    return edits


def _drops_whole(edits: FileEdits, file: SourceFile) -> bool:
    part = edits.of(file.id)
    return bool(part and part.drops(WHOLE))


def _renew_fingerprints(descriptions: Sequence[Copy], fingerprint: str) -> None:
    """Of saved datasets, whose caches would otherwise take the cleaned rows for the old ones."""
    for copy in descriptions:
        copy.edits.to_change(copy.file.id, copy.file.id).changed[WHOLE] = {FINGERPRINT: fingerprint}


def _path_in(root: Location, file: SourceFile) -> str:
    """As the system spells it, which an id does not if the name is no UTF-8."""
    if "/" not in file.id:
        return root.name
    return os.path.relpath(file.content.path, root) if isinstance(root, Path) else file.below


def _for_one_target(copies: Sequence[Copy], output: Output) -> list[Copy]:
    if output.kind is Kind.STREAM:
        _require_printable([copy.file for copy in copies])
    wanted = layers_of(output.path.name)[:-1]
    return [
        replace(
            copy, target=output.path.name, compressions=None if layers_of(copy.file.below)[:-1] == wanted else wanted
        )
        for copy in copies
    ]


def _require_printable(files: Sequence[SourceFile]) -> None:
    for file in files:
        is_the_only_one = len(files) == 1 and layers_of(file.below)[-1].role is Role.RECORDS
        if not (is_the_only_one or inner_ending(file.below) == ".jsonl"):
            raise OutputError(
                f"--output - takes one file of records, or several of JSON Lines, and not {file.id}: name a folder"
            )


def _sources_at_hand(index: Snapshot, names: Sequence[str] | None) -> list[SourceEntry]:
    sources = index.manifest.sources_named(names)
    if index.manifest.documents and not sources:
        raise OutputError("documents that were added without files cannot be written to --output: use a --report")
    at_hand = [source for source in sources if is_at_hand(index, source)]
    if sources and not at_hand:
        raise InputError(f"{sources[0].shown_location(index.folder)} does not exist, and --output needs it")
    for source in sources:
        if source.is_piped and source not in at_hand:
            log.warning(Note.of("piped_source", (source.name,)))
    return at_hand


def _indexed_files(folder: Path, source: SourceEntry, ledger: Ledger) -> Iterator[tuple[SourceFile, FileState]]:
    """A file that is new, or changed, was not compared, so no corpus with it can be called clean."""
    for found in source.walk(folder):
        if isinstance(found, Skip):
            log.warning(Note.of("not_carried", (str(found),)))
            continue
        state, removal = ledger.files.get(found.id), ledger.removal_from(found)
        if (removal and not removal.rows) or (not (state and state.documents) and holds_report(found.content)):
            continue
        if state is None or not state.version.is_still(found):
            raise has_changed(found.id)
        yield found, state


def _describe(copy: Copy) -> bytes:
    parts = [
        (key, checksum(edits.dropped), edits.changed, edits.new_fields, [checksum(each) for each in edits.cuts or ()])
        for key, edits in sorted(copy.edits.parts.items())
    ]
    return ascii((copy.file.id, copy.file.size, copy.file.stamp.modified, copy.target, parts)).encode()
