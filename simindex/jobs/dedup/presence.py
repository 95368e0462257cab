"""Which indexed files are still there, and sound. Nothing may be dropped for a copy that is not."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simindex.jobs.runner import log
from simindex.messages import Note
from simindex.sources.files import SourceFile
from simindex.sources.walk import Identity, identity_of
from simindex.store.ledger import Ledger
from simindex.store.manifest import SourceEntry
from simindex.store.snapshot import Snapshot


@dataclass
class Presence:
    """The ids of files. `absent` ones take no part, and `damaged` ones are kept only for want of a sound copy.

    `piped` ones came through a pipe in an earlier run, and like added texts have only their stored text.
    """

    absent: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)
    piped: list[str] = field(default_factory=list)
    cut_short: list[str] = field(default_factory=list)  # in the middle of their last line


def survey_files(index: Snapshot, sources: Sequence[SourceEntry], just_built: bool) -> Presence:
    """An index that has none of its sources at hand answers from its stored text alone."""
    presence = Presence()
    may_share_files = len(sources) > 1 and any(source.has_links for source in sources)
    looks = (may_share_files or not just_built) and any(is_at_hand(index, source) for source in index.manifest.sources)
    present: list[SourceFile] = []
    for source in sources:
        if source.is_piped and not is_at_hand(index, source):
            presence.piped.append(source.name)
        if not (looks or source.unreadable):
            continue
        ledger = index.ledger(source)
        presence.absent += [id for id, state in ledger.files.items() if state.stale and state.documents]
        presence.damaged += [id for id, state in ledger.files.items() if state.damage]
        presence.cut_short += [skip.file for skip in ledger.skips() if skip.code == "cut_json"]
        if looks and not source.is_piped:
            unchanged, gone = _compare(index, source, ledger)
            present += unchanged
            presence.absent += gone
    if may_share_files:
        presence.absent += _other_names(present)
    return presence


def is_at_hand(index: Snapshot, source: SourceEntry) -> bool:
    path = source.location(index.folder)
    return os.path.exists(path) if isinstance(path, Path) else path.exists()


def _compare(index: Snapshot, source: SourceEntry, ledger: Ledger) -> tuple[list[SourceFile], list[str]]:
    """The files that are as they were indexed, and the ids of the others that have documents."""
    unchanged = []
    if is_at_hand(index, source):
        for found in source.walk(index.folder):
            state = ledger.files.get(found.id) if isinstance(found, SourceFile) else None
            if isinstance(found, SourceFile) and state and state.version.may_be_the_content_of(found):
                unchanged.append(found)
    ids = {file.id for file in unchanged}
    gone = [id for id, state in ledger.files.items() if state.documents and id not in ids]
    if gone:
        log.warning(Note.of("changed_files", (source.name, f"{len(gone):,}", gone[0])))
    return unchanged, gone


def _other_names(files: Sequence[SourceFile]) -> list[str]:
    """A file that several sources lead to counts once, under its real name if it can."""
    first_names: dict[Identity, str] = {}
    in_order = sorted(files, key=lambda file: file.linked)
    return [file.id for file in in_order if first_names.setdefault(identity_of(file.content.path), file.id) != file.id]
