"""The manifest: the one file that says what an index is. Renaming it into place is the commit."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import msgspec

from simindex.errors import IndexDamagedError, IndexNotFoundError, IndexVersionError
from simindex.recipe import Recipe
from simindex.store.files import FileInfo, checksum, replace_file

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
UNFINISHED = "unfinished"  # present until the first commit, so that a lost manifest is not taken for none


class SegmentInfo(msgspec.Struct, frozen=True):
    rows: int
    text_bytes: int
    documents: FileInfo
    texts: FileInfo
    sketch: FileInfo
    marks: FileInfo | None
    deleted: FileInfo | None = None
    deleted_rows: int = 0

    @property
    def name(self) -> str:
        return self.texts.name

    @property
    def live_rows(self) -> int:
        return self.rows - self.deleted_rows

    @property
    def live_bytes(self) -> int:
        """An estimate, once rows are deleted."""
        return self.text_bytes * self.live_rows // self.rows

    def files(self) -> list[FileInfo]:
        return [file for file in (self.documents, self.texts, self.sketch, self.marks, self.deleted) if file]


class TableInfo(msgspec.Struct, frozen=True):
    """Band tables over the rows of some segments, in this order."""

    segments: tuple[str, ...]
    bands: FileInfo


class SourceSettings(msgspec.Struct, frozen=True):
    """Which of a source's files are read, and how."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    text_field: str = "text"
    id_field: str = "id"
    encoding: str | None = None


class SourceEntry(msgspec.Struct, frozen=True):
    """`path` is absolute and `relative_path` starts at the index. Both are percent-encoded."""

    name: str
    path: str
    relative_path: str
    settings: SourceSettings
    files: int
    unreadable: int
    ledger: FileInfo

    def locations(self, folder: Path) -> list[Path]:
        """Where the source was, and where it is if it moved together with the index."""
        absolute, relative = (os.fsdecode(unquote_to_bytes(each)) for each in (self.path, self.relative_path))
        return [Path(absolute), Path(os.path.normpath(folder / relative))]

    def location(self, folder: Path) -> Path:
        recorded, moved = self.locations(folder)
        return moved if not os.path.exists(recorded) and os.path.exists(moved) else recorded


def encode_path(path: str | Path) -> str:
    return quote(os.fsencode(path), safe="/\\: ")


class Manifest(msgspec.Struct, frozen=True):
    recipe: Recipe
    segments: tuple[SegmentInfo, ...] = ()
    tables: tuple[TableInfo, ...] = ()
    sources: tuple[SourceEntry, ...] = ()

    @property
    def documents(self) -> int:
        return sum(segment.live_rows for segment in self.segments)

    @property
    def passages(self) -> bool:
        return all(segment.marks for segment in self.segments)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files())

    def files(self) -> Iterator[FileInfo]:
        for segment in self.segments:
            yield from segment.files()
        yield from (table.bands for table in self.tables)
        yield from (source.ledger for source in self.sources)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        if (folder / UNFINISHED).exists():
            raise IndexNotFoundError(f"the first build of {folder} has not finished: run it again") from None
        raise IndexNotFoundError(
            f"there is no index at {folder}: run `simindex build SOURCE`, or name one with --index"
        ) from None
    try:
        fields = msgspec.json.decode(data, type=dict)
        if (version := fields["format_version"]) > FORMAT_VERSION:
            raise IndexVersionError(
                f"the index {folder} has format version {version}, and this simindex reads up to version "
                f"{FORMAT_VERSION}: upgrade simindex"
            )
        if fields.pop("checksum") != _checksum(fields):
            raise ValueError
        return msgspec.convert(fields, Manifest)
    except (ValueError, KeyError, TypeError):
        raise IndexDamagedError(
            f"{path} is damaged, or is not simindex's: restore it from a backup, or build a new index"
        ) from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    fields = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(manifest)}
    replace_file(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(fields | {"checksum": _checksum(fields)})))


def _checksum(fields: dict[str, object]) -> str:
    return checksum(msgspec.json.encode(fields, order="sorted"))
