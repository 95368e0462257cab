"""ZIP archives."""

import contextlib
import copy
import functools
import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from simindex.sources import limits
from simindex.sources.containers import Member, MemberIds, Pack, Write, symlink_target
from simindex.sources.decoding import names_encoding
from simindex.sources.entries import Entry
from simindex.sources.refusals import RefusedError
from simindex.sources.streams import peek, seekable, unpacked

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_ZIP64_SIZES, _UNICODE_PATH = 0x1, 0x7075  # extra fields
_LONGEST_LINK = 4096
_READABLE = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_METHOD_NAMES = {9: "Deflate64", 93: "Zstandard", 95: "XZ", 98: "PPMd"}


class _CopiedHeader(zipfile.ZipInfo):
    """`zipfile` would write the name in UTF-8, and so make a wrong guess at its encoding last."""

    def __init__(self, old: zipfile.ZipInfo) -> None:
        super().__init__(old.filename, old.date_time)
        self.external_attr, self.create_system, self.comment = old.external_attr, old.create_system, old.comment
        self.compress_type = old.compress_type if old.compress_type in _READABLE else zipfile.ZIP_STORED
        fields = ((kind, body) for kind, body in _extra_fields(old) if kind != _ZIP64_SIZES)
        self.extra = b"".join(struct.pack("<HH", kind, len(body)) + body for kind, body in fields)
        self._old = old

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        return _raw_name(self._old), self.flag_bits | self._old.flag_bits & _UTF8_NAME


def members(entry: Entry) -> Iterator[Member]:
    begins_with_a_member = peek(entry.stream, 4) == b"PK\x03\x04"
    with zipfile.ZipFile(seekable(entry.stream)) as archive:
        infos = archive.infolist()
        _check_directory(infos, begins_with_a_member)
        copy.copy(entry.allowance).spend(sum(info.file_size for info in infos))  # a bomb is refused unopened
        ids = MemberIds(entry.id)
        encoding = names_encoding(b"\n".join(_raw_name(info) for info in infos if not _unicode_name(info)))
        for info in infos:
            name, link_to = _unicode_name(info) or _raw_name(info).decode(encoding, "replace"), None
            id, path = ids.next(name)
            if info.compress_type in _READABLE and not info.flag_bits & _ENCRYPTED:
                archive.open(info).close()  # compares its header with the directory, even if nobody reads it
                if stat.S_ISLNK(info.external_attr >> 16) and info.file_size <= _LONGEST_LINK:
                    link_to = symlink_target(path, archive.read(info).decode(encoding, "replace"))
            opener = functools.partial(_open, entry, archive, info, id, path)
            yield Member(id, path, None if name.endswith(("/", "\\")) else opener, (info, archive.comment), link_to)


@contextlib.contextmanager
def packer(entry: Entry, target: IO[bytes]) -> Iterator[Pack]:
    def pack(member: Member, write: Write | None) -> None:
        old, archive.comment = member.header
        with archive.open(_CopiedHeader(old), "w", force_zip64=old.file_size > zipfile.ZIP64_LIMIT // 4) as stream:
            if write:
                write(stream)
            elif member.open:
                shutil.copyfileobj(member.open().stream, stream, limits.MIB)

    with zipfile.ZipFile(target, "w") as archive:
        yield pack


def _check_directory(infos: list[zipfile.ZipInfo], begins_with_a_member: bool) -> None:
    """The directory has no checksum, and `zipfile` believes it."""
    first = min((info.header_offset for info in infos), default=-1)
    # What ends a cut archive may be the directory of another that is stored inside it.
    if begins_with_a_member and first != 0:
        raise zipfile.BadZipFile("its directory does not match its content")
    if any(b"PK\x01\x02" in info.extra + info.comment for info in infos):
        raise zipfile.BadZipFile("an entry of its directory runs into the next")


def _open(entry: Entry, archive: zipfile.ZipFile, info: zipfile.ZipInfo, id: str, path: str) -> Entry:
    if info.flag_bits & _ENCRYPTED:
        raise RefusedError("locked_member")
    if info.compress_type not in _READABLE:
        raise RefusedError("zip_method", _METHOD_NAMES.get(info.compress_type, f"method {info.compress_type}"))
    return entry.inner(id, path, unpacked(archive.open(info).read, entry.allowance))


def _raw_name(info: zipfile.ZipInfo) -> bytes:
    return info.orig_filename.encode("utf-8" if info.flag_bits & _UTF8_NAME else "cp437")


def _unicode_name(info: zipfile.ZipInfo) -> str | None:
    """The name, if the archive gives it in UTF-8: by a flag, or in Info-ZIP's extra field."""
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    for kind, body in _extra_fields(info):
        if kind == _UNICODE_PATH and body[:5] == struct.pack("<BI", 1, zlib.crc32(_raw_name(info))):
            return body[5:].decode("utf-8", "replace")
    return None


def _extra_fields(info: zipfile.ZipInfo) -> Iterator[tuple[int, bytes]]:
    extra = info.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        yield kind, extra[4 : 4 + size]
        extra = extra[4 + size :]
