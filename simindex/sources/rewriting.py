"""Copying a file with edits, in its own format."""

import functools
import shutil
from collections.abc import Sequence
from typing import IO

from simindex.sources import limits
from simindex.sources.containers import Member
from simindex.sources.edits import WHOLE, FileEdits
from simindex.sources.entries import Entry
from simindex.sources.filters import is_bookkeeping
from simindex.sources.formats import TEXT, Format, Role
from simindex.sources.lines import LineFile
from simindex.sources.reading import format_of_entry, unpacked_entry
from simindex.sources.streams import drain


def rewrite(entry: Entry, target: IO[bytes], edits: FileEdits) -> None:
    """Raises, with the target half written, if any of the file cannot be read."""
    format = format_of_entry(entry)
    part = edits.of(entry.id)
    if format.role is Role.RECORDS:
        format.code.write(entry, target, part)
    elif format is TEXT and part and (cuts := part.cuts_of(WHOLE)):
        LineFile(entry).copy_whole(target, lambda text, _: [cuts.applied_to_raw(text)])
    else:
        _rewrite_container(entry, format, target, edits)
    if entry.depth:
        drain(entry.stream)


def repack(entry: Entry, target: IO[bytes], edits: FileEdits, compressions: Sequence[Format]) -> None:
    """The same in these compressions, from the outside in, and without its own."""
    if compressions:
        with compressions[0].code.packer(entry, target) as pack:
            pack(Member(entry.id, "", None), lambda inner: repack(entry, inner, edits, compressions[1:]))
    elif (format := format_of_entry(entry)).role is Role.COMPRESSION:
        repack(unpacked_entry(entry, format), target, edits, [])
    elif edits:
        rewrite(entry, target, edits)
    else:
        shutil.copyfileobj(entry.stream, target, limits.MIB)


def _rewrite_container(entry: Entry, format: Format, target: IO[bytes], edits: FileEdits) -> None:
    def is_dropped(id: str) -> bool:
        return (inside := edits.of(id)) is not None and inside.drops(WHOLE)

    def write(member: Member, content: IO[bytes]) -> None:
        if member.open:
            rewrite(member.open(), content, edits)

    left_out: set[str] = set()
    with format.code.packer(entry, target) as pack:
        for member in format.code.members(entry):
            link = member.link_to
            dangles = link is not None and (link in left_out or is_dropped(f"{entry.id}/{link}"))
            if dangles or is_dropped(member.id) or any(map(is_bookkeeping, member.path.split("/"))):
                left_out.add(member.path)
                continue
            left_out.discard(member.path)
            changes = member.open is not None and edits.of(member.id) is not None
            pack(member, functools.partial(write, member) if changes else None)
