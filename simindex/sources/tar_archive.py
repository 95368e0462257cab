"""Tar archives, read as a stream."""

import contextlib
import copy
import functools
import tarfile
import tempfile
from collections.abc import Iterator
from typing import IO, Any

from simindex.sources import limits
from simindex.sources.containers import Member, MemberIds, Pack, Write, plain_path, symlink_target
from simindex.sources.decoding import names_encoding
from simindex.sources.entries import Entry
from simindex.sources.streams import unpacked

_MEMBER_BYTES_IN_MEMORY = 32 * limits.MIB


class _StrictHeader(tarfile.TarInfo):
    """`tarfile` takes a bad or missing header for the end. Only blocks of zeros may come last."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Any:
        after_zeros, archive.after_zeros = getattr(archive, "after_zeros", False), False
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            archive.after_zeros = type(error).__name__ == "EOFHeaderError"
            at_the_end = after_zeros and type(error).__name__ in ("EmptyHeaderError", "TruncatedHeaderError")
            if archive.after_zeros or at_the_end:
                raise
            raise tarfile.ReadError(f"{error} at byte {archive.offset:,}") from None


def members(entry: Entry) -> Iterator[Member]:
    # Reading on after zeros finds the members of archives that were joined with `cat`.
    with tarfile.open(
        fileobj=entry.stream, mode="r|", encoding="utf-8", tarinfo=_StrictHeader, ignore_zeros=True, bufsize=1 << 16
    ) as archive:
        ids = MemberIds(entry.id)
        for info in archive:
            id, path = ids.next(_decoded(info.name))
            opener = functools.partial(_open, entry, archive, info, id, path)
            yield Member(id, path, opener if info.isfile() else None, info, _link_target(info, path))


@contextlib.contextmanager
def packer(entry: Entry, target: IO[bytes]) -> Iterator[Pack]:
    def pack(member: Member, write: Write | None) -> None:
        info = copy.copy(member.header)
        if member.open is None:
            archive.addfile(info)
            return
        info.type = tarfile.REGTYPE  # a sparse file is written in full
        info.pax_headers = {key: value for key, value in info.pax_headers.items() if not _is_about_size(key)}
        if write is None:
            archive.addfile(info, member.open().stream)
            return
        with tempfile.SpooledTemporaryFile(_MEMBER_BYTES_IN_MEMORY) as content:  # the size comes first
            write(content)
            info.size = content.tell()
            content.seek(0)
            archive.addfile(info, content)

    with tarfile.open(fileobj=target, mode="w|", encoding="utf-8") as archive:
        yield pack


def _open(entry: Entry, archive: Any, info: tarfile.TarInfo, id: str, path: str) -> Entry:
    return entry.inner(id, path, unpacked(archive.extractfile(info).read, entry.allowance))


def _decoded(name: str) -> str:
    raw = name.encode("utf-8", "surrogateescape")
    return raw.decode(names_encoding(raw), "replace")


def _link_target(info: tarfile.TarInfo, path: str) -> str | None:
    target = plain_path(_decoded(info.linkname))
    if info.issym():
        return symlink_target(path, target)
    return target if info.islnk() else None


def _is_about_size(pax_key: str) -> bool:
    return pax_key == "size" or pax_key.startswith("GNU.sparse")
