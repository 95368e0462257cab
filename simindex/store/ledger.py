"""What is known of a source's files, so that a build reads only those that changed."""

import functools
from collections.abc import Iterable
from pathlib import Path

import msgspec

from simindex.messages import EMPTY, PARTIAL
from simindex.results import Skip
from simindex.sources.edits import FileEdits, part_key
from simindex.sources.files import SourceFile, Stamp, content_digest
from simindex.sources.formats import CURRENT_READERS, READERS_OF_PICTURES
from simindex.store.files import FileInfo, checksum, damaged, write_file

# A file for which one of these was noted has more in it than was read.
_READ_SHORT = ("damaged", "long_line", "unpacks_too_far", "system_error")


class Version(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One state of a file. `digest` is a checksum of its bytes, or empty if none was taken."""

    stamp: Stamp
    digest: str = ""

    def is_still(self, file: SourceFile) -> bool:
        if file.stamp == self.stamp:
            return True
        if file.is_remote:
            return self.may_be_the_content_of(file)
        can_tell = bool(self.digest) or not self.stamp.touched  # format 1 kept neither
        return can_tell and file.stamp.modified == self.stamp.modified and self.may_be_the_content_of(file)

    def has_the_content_of(self, file: SourceFile) -> bool:
        return self.may_be_the_content_of(file) if self.digest else self.is_still(file)

    def may_be_the_content_of(self, file: SourceFile) -> bool:
        if file.stamp == self.stamp:
            return True
        if file.is_remote:
            return (file.size, file.stamp.tag) == (self.stamp.size, self.stamp.tag)
        return file.size == self.stamp.size and (not self.digest or self.digest == content_digest(file.content))


NOT_LISTED = Version(Stamp(-1, 0))


class FileState(msgspec.Struct, array_like=True, gc=False):
    """A file as it was when last read.

    Attributes:
        readers: Their names and versions, with commas between.
        stale: Whether it could not be read, and is tried again. Its `documents` are then from an earlier version.
    """

    version: Version
    readers: str = ""
    documents: int = 0
    skipped: tuple[Skip, ...] = ()
    stale: bool = False

    @property
    def has_a_better_reader(self) -> bool:
        return not _are_current(self.readers, CURRENT_READERS)

    @property
    def may_have_pictures(self) -> bool:
        return not READERS_OF_PICTURES.isdisjoint(self.readers.split(","))

    @property
    def met_a_system_error(self) -> bool:
        return any(skip.code == "system_error" for skip in self.skipped)

    @property
    def needs_another_reading(self) -> bool:
        return self.stale or self.has_a_better_reader or (bool(self.skipped) and self.met_a_system_error)

    @property
    def damage(self) -> Skip | None:
        """Why the file, or one inside it, could not be read to its end."""
        return next((skip for skip in self.skipped if skip.code in _READ_SHORT and skip.line is None), None)


class Removal(msgspec.Struct, gc=False):
    """What `remove` took out of one version of a file: rows by the keys of their parts, or all if there are none."""

    version: Version
    rows: dict[str, list[int]] = {}

    def add(self, file: str, places: Iterable[tuple[str, int]]) -> None:
        edits = FileEdits()
        for part, row in places:
            edits.to_change(file, part)
            self.rows.setdefault(part_key(part), []).append(row)
        for key in edits.parts:
            self.rows.setdefault(key, [])

    def apply_to(self, edits: FileEdits) -> FileEdits:
        for key, rows in self.rows.items():
            part = edits.at_key(key)
            for row in rows:
                part.drop(row)
        return edits


class Ledger(msgspec.Struct):
    """`files` go by their ids. `removals` go by the keys of those, so that a removed file leaves no name behind."""

    files: dict[str, FileState] = {}
    removals: dict[str, Removal] = {}

    def removal_from(self, file: SourceFile) -> Removal | None:
        """A removal holds until its file changes, which being copied or touched is not."""
        removal = self.removals.get(part_key(file.id)) if self.removals else None
        return removal if removal and removal.version.has_the_content_of(file) else None

    def remove_file(self, id: str) -> None:
        self.removals[part_key(id)] = Removal(self.files.pop(id).version)

    def remove_rows(self, id: str, places: list[tuple[str, int]]) -> None:
        state, removed = self.files[id], set(places)
        self.removals.setdefault(part_key(id), Removal(state.version)).add(id, places)
        state.documents -= len(places)
        state.skipped = tuple(skip for skip in state.skipped if (skip.file, skip.line or 0) not in removed)

    def skips(self) -> list[Skip]:
        ids = sorted(id for id, state in self.files.items() if state.skipped)
        return [skip for id in ids for skip in self.files[id].skipped]


def failures_among(skipped: Iterable[Skip]) -> list[Skip]:
    return [skip for skip in skipped if skip.kind not in (EMPTY, PARTIAL)]


def read_ledger(folder: Path, info: FileInfo) -> Ledger:
    return decode_ledger(folder, info, ledger_bytes(folder, info))


def ledger_bytes(folder: Path, info: FileInfo) -> bytes:
    try:
        return _checked(folder, info, (folder / info.name).read_bytes())
    except FileNotFoundError:
        raise damaged(folder, info, "is missing") from None


def decode_ledger(folder: Path, info: FileInfo, data: bytes) -> Ledger:
    return msgspec.json.decode(_checked(folder, info, data), type=Ledger)


def write_ledger(folder: Path, ledger: Ledger) -> FileInfo:
    return write_file(folder, "ledger", [msgspec.json.encode(ledger)])


@functools.cache
def _are_current(readers: str, current: frozenset[str]) -> bool:
    return not readers or current.issuperset(readers.split(","))


def _checked(folder: Path, info: FileInfo, data: bytes) -> bytes:
    if checksum(data) != info.checksum:
        raise damaged(folder, info)
    return data
