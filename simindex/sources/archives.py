"""ZIP and tar archives, read without unpacking to disk."""

import copy
import io
import tarfile
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from resiliparse.parse.encoding import bytes_to_str

from simindex.sources import limits
from simindex.sources.documents import PASSWORD, Entry, RefusedError
from simindex.sources.streams import metered, seekable

_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800


@dataclass(frozen=True)
class Member:
    """A file or folder in an archive. Its `id` is unique even where its `path` is not."""

    id: str
    path: str
    is_file: bool
    open: Callable[[], Entry]
    header: Any


# Writes a member's content to a stream, or returns False to leave the member out.
Rewrite = Callable[[Member, IO[bytes]], bool]


def zip_members(entry: Entry) -> Iterator[Member]:
    with zipfile.ZipFile(seekable(entry)) as archive:
        copy.copy(entry.allowance).spend(sum(info.file_size for info in archive.infolist()))
        seen: Counter[str] = Counter()
        for info in archive.infolist():

            def content(info: zipfile.ZipInfo = info) -> IO[bytes]:
                if info.flag_bits & _ZIP_ENCRYPTED:
                    raise RefusedError(PASSWORD, "is protected by a password: unpack the archive first")
                return archive.open(info)

            path = info.filename if info.flag_bits & _ZIP_UTF8 else _name(info.orig_filename.encode("cp437"))
            yield _member(entry, seen, path, not info.is_dir(), content, info)


def tar_members(entry: Entry) -> Iterator[Member]:
    with tarfile.open(fileobj=entry.stream, mode="r|", encoding="utf-8") as archive:
        seen: Counter[str] = Counter()
        for info in archive:

            def content(info: tarfile.TarInfo = info) -> Any:
                return archive.extractfile(info)

            path = _name(info.name.encode("utf-8", "surrogateescape"))
            yield _member(entry, seen, path, info.isfile(), content, info)


def copy_zip(entry: Entry, target: IO[bytes], rewrite: Rewrite) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for member, content, size in _rewritten(zip_members(entry), rewrite):
            info = zipfile.ZipInfo(member.path, member.header.date_time)
            info.compress_type, info.external_attr = member.header.compress_type, member.header.external_attr
            info.file_size = size
            with archive.open(info, "w") as stream:
                while block := content.read(limits.MIB):
                    stream.write(block)


def copy_tar(entry: Entry, target: IO[bytes], rewrite: Rewrite) -> None:
    with tarfile.open(fileobj=target, mode="w|", encoding="utf-8") as archive:
        for member, content, size in _rewritten(tar_members(entry), rewrite):
            info = copy.copy(member.header)
            info.size, info.pax_headers = size, {}
            archive.addfile(info, content)


def _rewritten(members: Iterator[Member], rewrite: Rewrite) -> Iterator[tuple[Member, IO[bytes], int]]:
    """Both formats want a member's size before its content."""
    for member in members:
        with tempfile.SpooledTemporaryFile(limits.TEXT_BYTES) as content:
            if not member.is_file or rewrite(member, content):
                size = content.seek(0, io.SEEK_END)
                content.seek(0)
                yield member, content, size


def _member(
    entry: Entry, seen: Counter[str], path: str, is_file: bool, content: Callable[[], Any], header: Any
) -> Member:
    path = path.replace("\\", "/").removeprefix("./")
    seen[path] += 1
    id = f"{entry.id}/{path}" + (f"~{seen[path]}" if seen[path] > 1 else "")
    return Member(id, path, is_file, lambda: entry.inner(id, path, metered(content(), entry.allowance)), header)


def _name(raw: bytes) -> str:
    # A name is too short to detect its encoding.
    return str(bytes_to_str(raw, "utf-8", fallback_encodings=("gb18030", "cp437")))
