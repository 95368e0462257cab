"""Any file to documents: the one way in for every command."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, cast

from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.containers import Member
from simindex.sources.documents import Deferred, Document, Item
from simindex.sources.entries import Entry, ReadSettings, Stretch
from simindex.sources.files import SourceFile, digest_of
from simindex.sources.filters import PathFilter, is_passed_over
from simindex.sources.formats import HEAD_BYTES, JSON, PARQUET, Format, Role, format_of
from simindex.sources.own_reports import is_report
from simindex.sources.refusals import NOT_THE_FILES_FAULT, RefusedError, check_size, skip_for
from simindex.sources.streams import drain, peek, read_whole
from simindex.sources.whole_files import read_document, refuse_unread


@dataclass
class FileReading:
    """Iterate over it for what a file holds, and pass the items through `parsing.parsed`.

    Attributes:
        stretch: If given, only that is read.
        digest: A checksum of the whole file. Unless it is given, it is taken before a local file is read.
        readers: The readers that were needed, with their versions.
        wanted_rows, folders: As in `Entry`.
        position: About how far into the file the reading is.
    """

    file: SourceFile
    settings: ReadSettings
    stretch: Stretch | None = None
    digest: str | None = None
    readers: set[str] = field(default_factory=set)
    wanted_rows: Any = None
    position: int = 0
    folders: set[str] | None = None

    def __iter__(self) -> Iterator[Document | Deferred | Skip]:
        return cast(Iterator[Document | Deferred | Skip], self._guarded_items(False))

    def in_batches(self) -> Iterator[Item]:
        """The same documents, but plain records come many at a time."""
        return self._guarded_items(True)

    def _guarded_items(self, in_batches: bool) -> Iterator[Item]:
        try:
            with self.file.open() as stream:
                entry = Entry.of(self.file, stream, self.settings)
                entry.readers, entry.in_batches, entry.wanted_rows = self.readers, in_batches, self.wanted_rows
                entry.folders = self.folders
                for count, item in enumerate(self._items(entry)):
                    if count % 256 == 255 or not isinstance(item, Document):
                        self.position = max(self.position, stream.tell())
                    yield item
        except NOT_THE_FILES_FAULT:
            raise
        except Exception as error:
            yield skip_for(self.file.id, error)

    def _items(self, entry: Entry) -> Iterator[Item]:
        if self.digest is None:
            self.digest = "" if self.file.is_remote else digest_of(entry.stream)
        return _read(entry) if self.stretch is None else _read_stretch(entry, self.stretch)


def format_to_split(file: SourceFile, settings: ReadSettings) -> Format | None:
    """The file's format, if stretches of it, read apart, give what the whole gives. A compression must hold lines."""
    try:
        with file.content.open() as stream:
            entry = Entry.of(file, stream, settings)
            format = format_of_entry(entry)
            is_packed = format.role is Role.COMPRESSION
            if is_packed:
                entry = unpacked_entry(entry, format)
            inner, head = format_of_entry(entry), peek(entry.stream, HEAD_BYTES)
            is_data = (inner is JSON or (inner is PARQUET and not is_packed)) and not is_report(head, entry.stream)
            return format if is_data and inner.code.can_split(entry) else None
    except NOT_THE_FILES_FAULT:
        raise
    except Exception:  # reading it whole will say what is wrong
        return None


def format_of_entry(entry: Entry) -> Format:
    if entry.depth > limits.NESTING:
        raise RefusedError("too_deep", limits.NESTING)
    format = format_of(entry.name, peek(entry.stream, HEAD_BYTES))
    entry.readers.add(format.versioned_name)
    return format


def no_text(id: str, part: str, row: int) -> Skip:
    """For a document that turns out to have no tokens."""
    return Skip.of(part, row or None, "no_text") if part else Skip.of(id, None, "no_text")


def _read(entry: Entry) -> Iterator[Item]:
    format, head = format_of_entry(entry), peek(entry.stream, HEAD_BYTES)
    if is_report(head, entry.stream):
        return
    if not head and format.role is not Role.DOCUMENT:
        raise RefusedError("empty")
    if format.role is Role.ARCHIVE:
        yield from _read_archive(entry, format)
    elif format.role is Role.COMPRESSION:
        for member in format.code.members(entry):
            yield from _read_member(member)
    elif format.role is Role.RECORDS:
        yield from format.code.read(entry)
    else:
        refuse_unread(format, entry.settings)
        if entry.depth == 0:
            check_size(entry.file.size, format.most_bytes)
        yield read_document(entry, entry.document(), format, read_whole(entry.stream, format.most_bytes))


def _read_stretch(entry: Entry, stretch: Stretch) -> Iterator[Item]:
    format = format_of_entry(entry)
    if stretch.frame is not None:
        entry.stream.seek(stretch.frame)
        entry, format = unpacked_entry(entry, format), JSON
        entry.readers.add(JSON.versioned_name)
    yield from format.code.read_stretch(entry, stretch)


def unpacked_entry(entry: Entry, compression: Format) -> Entry:
    (member,) = compression.code.members(entry)
    return cast(Entry, member.open())


def _read_archive(entry: Entry, format: Format) -> Iterator[Item]:
    """A member that cannot be read costs only itself, as long as the archive can go on."""
    wanted = PathFilter(entry.settings.include, entry.settings.exclude)
    for member in format.code.members(entry):
        hidden = any(is_passed_over(name) for name in member.path.split("/") if name not in (".", ".."))
        below = f"{entry.below}/{member.path}"
        if hidden or member.link_to is not None:
            continue
        if entry.folders is not None and member.open is None and not wanted.excludes(below):
            entry.folders.add(posixpath.normpath(member.id))
        if not wanted.admits(below):
            continue
        try:
            yield from _read_member(member)
        except NOT_THE_FILES_FAULT:
            raise
        except Exception as error:
            entry.allowance.spend(0)  # one that is used up ends the whole file
            yield skip_for(member.id, error)


def _read_member(member: Member) -> Iterator[Item]:
    """Whatever its reader makes of it, it is read to its end: damage found there is the true reason."""
    if member.open is None:
        return
    entry = member.open()
    try:
        yield from _read(entry)
    except Exception:
        drain(entry.stream)
        raise
    drain(entry.stream)
