"""The manifest: the one file that says what an index is. Renaming it into place is the commit."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import quote, unquote, unquote_to_bytes

import msgspec

from simindex.drafts import replace_file
from simindex.errors import IndexDamagedError, IndexNotFoundError, IndexVersionError, OptionError
from simindex.recipe import TOKENIZER, Recipe
from simindex.results import Skip
from simindex.sources.entries import ReadSettings
from simindex.sources.files import SourceFile
from simindex.sources.locations import Location, printable
from simindex.sources.pipes import is_spool
from simindex.sources.storage import Address
from simindex.sources.walk import walk
from simindex.store.files import FileInfo, checksum

if TYPE_CHECKING:
    from simindex.sources.places import Place

FORMAT_VERSION = 2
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
    def place(self) -> "Place | None":
        """Where the text is, if it is not stored."""
        return None

    @property
    def live_rows(self) -> int:
        return self.rows - self.deleted_rows

    @property
    def live_bytes(self) -> int:
        """An estimate, once rows are deleted."""
        return self.text_bytes * self.live_rows // self.rows

    def files(self) -> list[FileInfo]:
        return [
            file for file in (self.documents, self.texts, self.sketch, self.marks, self.deleted) if file and file.name
        ]


class PassingSegmentInfo(SegmentInfo, frozen=True, kw_only=True):
    """A segment that no manifest on disk lists. It lacks text and fingerprints, and counts repeated shingles too."""

    read_from: Any

    @property
    def place(self) -> "Place | None":
        return cast("Place", self.read_from)


class TableInfo(msgspec.Struct, frozen=True):
    """Band tables over the rows of some segments, in this order."""

    segments: tuple[str, ...]
    bands: FileInfo


class SourceEntry(msgspec.Struct, frozen=True):
    """`path` is absolute and `relative_path` starts at the index. Both are percent-encoded.
    A source in object storage has its address as `path`, and no `relative_path`.

    `has_links` says whether any of its files has another name, which may lie outside it.
    """

    name: str
    path: str
    relative_path: str
    settings: ReadSettings
    ledger: FileInfo
    files: int = 0
    unreadable: int = 0
    has_links: bool = False

    @property
    def is_piped(self) -> bool:
        """If so, its file lasted for one run, and the index has the only copy of its text."""
        return bool(self.relative_path) and is_spool(_decode_path(self.path))

    def locations(self, folder: Path) -> list[Location]:
        """Where the source was, and where it is if it moved together with the index."""
        if not self.relative_path:
            scheme, _, rest = unquote(self.path).partition("://")
            return [Address.parse(scheme, rest).with_credentials_in_use()]
        return [_decode_path(self.path), Path(os.path.normpath(folder / _decode_path(self.relative_path)))]

    def location(self, folder: Path) -> Location:
        recorded, *moved = self.locations(folder)
        return moved[0] if moved and not os.path.exists(str(recorded)) and os.path.exists(str(moved[0])) else recorded

    def shown_location(self, folder: Path) -> str:
        return "a pipe" if self.is_piped else printable(self.location(folder))

    def walk(self, folder: Path) -> Iterator[SourceFile | Skip]:
        """Its files as they are now, under the filters that it was built with."""
        return walk(self.location(folder), self.name, self.settings.include, self.settings.exclude)


def encode_path(path: str | Location) -> str:
    return quote(os.fsencode(str(path)), safe="/\\: ")


def _decode_path(path: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(path)))


class Manifest(msgspec.Struct, frozen=True):
    """`texts_added` counts all that `add` was ever given, and so numbers them in order.

    `feeds` has the latest batches that `--add` was given, by their checksums, and that count before each.
    """

    recipe: Recipe
    segments: tuple[SegmentInfo, ...] = ()
    tables: tuple[TableInfo, ...] = ()
    sources: tuple[SourceEntry, ...] = ()
    texts_added: int = 0
    format_version: int = FORMAT_VERSION
    feeds: tuple[tuple[str, int], ...] = ()

    @property
    def is_current(self) -> bool:
        return self.format_version == FORMAT_VERSION

    def sources_named(self, names: Collection[str] | None) -> list[SourceEntry]:
        """All of them, for None."""
        if unknown := set(names or ()) - {source.name for source in self.sources}:
            raise OptionError(f"the index has no source {min(unknown)!r}")
        return [source for source in self.sources if names is None or source.name in names]

    def settings(self, names: Collection[str] | None = None) -> tuple[str, ...]:
        """How the documents of these sources were read and sketched, as options."""
        return (*self.reading_settings(names), *self.recipe.as_options())

    def reading_settings(self, names: Collection[str] | None) -> tuple[str, ...]:
        sources = self.sources_named(names)
        return tuple(dict.fromkeys(option for source in sources for option in source.settings.as_options()))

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
    """The manifest, in today's shape. One that is not `is_current` lists files that only a migration can read."""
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
        return _decoded(data, folder)
    except (ValueError, KeyError, TypeError):
        raise IndexDamagedError(
            f"{path} is damaged, or is not simindex's: restore it from a backup, or build a new index"
        ) from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    fields = msgspec.to_builtins(manifest)
    data = msgspec.json.format(msgspec.json.encode(fields | {"checksum": _checksum(fields)}))
    _decoded(data, folder)  # what cannot be read again must never replace what can
    replace_file(folder / MANIFEST, data)


def _decoded(data: bytes, folder: Path) -> Manifest:
    fields = msgspec.json.decode(data, type=dict)
    _refuse_newer(folder, "format", fields["format_version"], FORMAT_VERSION)
    if fields.pop("checksum") != _checksum(fields):
        raise ValueError
    if fields["format_version"] == 1:
        _fill_in_format_1(fields)
    _refuse_newer(folder, "tokenizer", fields["recipe"]["tokenizer"], TOKENIZER)
    return msgspec.convert(fields, Manifest)


def _refuse_newer(folder: Path, what: str, version: int, ours: int) -> None:
    if version > ours:
        raise IndexVersionError(
            f"the index {folder} has {what} version {version}, and this simindex reads up to version {ours}: "
            "upgrade simindex"
        )


def _fill_in_format_1(fields: dict[str, Any]) -> None:
    fields["recipe"]["tokenizer"] = 1
    for source in fields["sources"]:
        source["settings"] |= {"text_fields": [source["settings"]["text_field"]], "html": fields["recipe"]["html"]}


def _checksum(fields: dict[str, object]) -> str:
    return checksum(msgspec.json.encode(fields, order="sorted"))
