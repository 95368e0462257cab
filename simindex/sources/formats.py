"""The table of formats. A reader is imported when its format turns up."""

import enum
import functools
import pkgutil
import posixpath
import re
from dataclasses import dataclass
from typing import Any

from simindex.sources import limits


class Role(enum.Enum):
    COMPRESSION = enum.auto()  # a `Container` of one file
    ARCHIVE = enum.auto()  # a `Container` of many
    RECORDS = enum.auto()  # a `RecordFormat`
    DOCUMENT = enum.auto()  # a parser, as `parsers.contract` has it
    REFUSED = enum.auto()


@dataclass(frozen=True)
class Format:
    """One row of the table.

    Attributes:
        signature: A pattern for its first bytes, which count for more than the ending.
        reader: Where the code is, within this package; for a refused format, the code of the advice.
        version: Raise it when the reader changes what it gives. The next build then reads such files again.
        seconds: What a parser process gets for one document.
        most_bytes: The limit for one document.
        text_ratio: The text that such a file usually holds for its size, to estimate the disk that a build needs.
        is_quick: Whether reading it a second time costs less than storing its text.
        takes_text: Whether its parser gets the file decoded.
        has_pictures: Whether `--ocr` can change what is read.
    """

    name: str
    role: Role
    endings: tuple[str, ...]
    signature: bytes | None
    reader: str
    version: int = 1
    seconds: float = 120.0
    most_bytes: int = limits.FILE_BYTES
    text_ratio: float = 1.0
    is_quick: bool = False
    takes_text: bool = False
    has_pictures: bool = False

    @property
    def versioned_name(self) -> str:
        return f"{self.name}:{self.version}"

    @functools.cached_property
    def code(self) -> Any:
        return pkgutil.resolve_name(f"simindex.sources.{self.reader}")


_ZIP, _COMPOUND_FILE = rb"PK\x03\x04", rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

TEXT = Format("text", Role.DOCUMENT, (), None, "whole_files:plain_text", 2, most_bytes=limits.TEXT_BYTES, is_quick=True)
HTML = Format(
    "html",
    Role.DOCUMENT,
    (".html", ".htm", ".xhtml", ".shtml"),
    None,
    "parsers.html:parse",
    version=2,
    most_bytes=limits.PAGE_BYTES,
    text_ratio=0.05,
)
JSON = Format("json", Role.RECORDS, (".jsonl", ".ndjson", ".json"), None, "json_records", is_quick=True)
PARQUET = Format("parquet", Role.RECORDS, (".parquet",), rb"PAR1\x15", "parquet_records", text_ratio=1.5, is_quick=True)
CSV = Format("csv", Role.RECORDS, (".csv", ".tsv"), None, "csv_records", version=2, is_quick=True)
EXCEL = Format("xlsx", Role.RECORDS, (".xlsx", ".xlsm"), _ZIP, "workbooks", text_ratio=2.5)
SAVED_DATASET = Format("saved data set", Role.RECORDS, (), None, "saved_datasets")
OLD_OFFICE = Format(
    "office",
    Role.DOCUMENT,
    (".doc", ".dot", ".wps", ".ppt", ".pps", ".dps"),
    _COMPOUND_FILE,
    "parsers.office:parse",
    text_ratio=0.1,
    has_pictures=True,
)
PICTURE = Format(
    "picture",
    Role.DOCUMENT,
    (),
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|BM.{4}\0{4}.{4}[\x0c\x28\x38\x40\x6c\x7c]\0{3}",
    "parsers.ocr:parse",
    text_ratio=0.001,
    has_pictures=True,
)

FORMATS = (
    Format(
        "gzip", Role.COMPRESSION, (".gz", ".tgz"), rb"\x1f\x8b\x08", "compression:GZIP", text_ratio=2.5, is_quick=True
    ),
    Format(
        "zstd",
        Role.COMPRESSION,
        (".zst", ".zstd"),
        rb"\x28\xb5\x2f\xfd",
        "compression:ZSTD",
        text_ratio=2.5,
        is_quick=True,
    ),
    Format("bzip2", Role.COMPRESSION, (".bz2", ".tbz2"), rb"BZh[1-9]1AY&SY", "compression:BZIP2", text_ratio=3),
    Format("xz", Role.COMPRESSION, (".xz", ".txz"), rb"\xfd7zXZ\x00", "compression:XZ", text_ratio=3),
    Format(
        "docx",
        Role.DOCUMENT,
        (".docx", ".docm", ".dotx"),
        _ZIP,
        "parsers.docx:parse",
        2,
        has_pictures=True,
        text_ratio=0.05,
    ),
    Format("zip", Role.ARCHIVE, (".zip",), _ZIP, "zip_archive", text_ratio=0.05),
    Format("tar", Role.ARCHIVE, (".tar",), None, "tar_archive", text_ratio=0.05),
    JSON,
    CSV,
    PARQUET,
    Format(
        "arrow", Role.RECORDS, (".arrow", ".arrows", ".feather", ".ipc"), rb"ARROW1\x00", "arrow_records", is_quick=True
    ),
    SAVED_DATASET,
    Format("warc", Role.RECORDS, (".warc",), None, "warc", text_ratio=0.08),
    Format("wet", Role.RECORDS, (".wet",), None, "warc"),
    Format("pdf", Role.DOCUMENT, (".pdf",), rb"%PDF-", "parsers.pdf:parse", 2, has_pictures=True, text_ratio=0.05),
    HTML,
    TEXT,
    OLD_OFFICE,
    EXCEL,
    Format("xls", Role.RECORDS, (".xls",), _COMPOUND_FILE, "workbooks"),
    Format("pptx", Role.DOCUMENT, (".pptx", ".ppsx"), _ZIP, "parsers.office:parse", text_ratio=0.01, has_pictures=True),
    Format("odt", Role.DOCUMENT, (".odt",), _ZIP, "parsers.odt:parse", text_ratio=0.1, has_pictures=True),
    Format("epub", Role.DOCUMENT, (".epub",), _ZIP, "parsers.epub:parse"),
    Format("rtf", Role.DOCUMENT, (), rb"\s*\{\\rtf", "parsers.rtf:parse", text_ratio=0.1, has_pictures=True),
    Format("mail", Role.DOCUMENT, (".eml", ".mht", ".mhtml"), None, "parsers.mail:parse", text_ratio=0.2),
    Format("notebook", Role.DOCUMENT, (".ipynb",), None, "parsers.notebook:parse", text_ratio=0.1, takes_text=True),
    Format(
        "latex", Role.DOCUMENT, (".tex",), None, "parsers.latex:parse", most_bytes=limits.PAGE_BYTES, takes_text=True
    ),
    Format(
        "subtitles",
        Role.DOCUMENT,
        (".srt", ".vtt"),
        None,
        "parsers.subtitles:parse",
        most_bytes=limits.PAGE_BYTES,
        takes_text=True,
    ),
    PICTURE,
    Format("caj", Role.REFUSED, (".caj", ".kdh"), rb"CAJ\0|KDH 2\.00", "caj"),
    Format("rar", Role.REFUSED, (), rb"Rar!\x1a\x07", "rar"),
    Format("7z", Role.REFUSED, (), rb"7z\xbc\xaf\x27\x1c", "7z"),
)
CURRENT_READERS = frozenset(format.versioned_name for format in FORMATS)
READERS_OF_PICTURES = frozenset(format.versioned_name for format in FORMATS if format.has_pictures)
HEAD_BYTES = 4096

_BY_ENDING = {ending: format for format in FORMATS for ending in format.endings}
_DESCRIPTIONS = {"state.json": b'"_data_files"', "dataset_info.json": b'"citation"', "dataset_dict.json": b'"splits"'}
_SIGNED = [format for format in FORMATS if format.signature]
_SIGNATURES = re.compile(b"|".join(b"(%s)" % format.signature for format in _SIGNED), re.DOTALL)


def format_of(name: str, head: bytes = b"") -> Format:
    """By the first bytes; by the ending where those say nothing, or fit several formats."""
    by_ending = _BY_ENDING.get(name[name.rfind(".") :].lower(), TEXT)
    if by_ending is JSON and (key := _DESCRIPTIONS.get(name.rpartition("/")[2])) and key in head:
        return SAVED_DATASET
    if signature := _SIGNATURES.match(head):
        by_signature = _SIGNED[(signature.lastindex or 1) - 1]
        return by_ending if by_ending.signature == by_signature.signature else by_signature
    if head and by_ending.signature == _COMPOUND_FILE:  # sites export a page or a mail under such an ending
        return _BY_ENDING[".eml"] if head.lstrip().lower().startswith(b"mime-version:") else TEXT
    return by_ending


def layers_of(name: str) -> list[Format]:
    """The formats that a name speaks of, from the outside in: for a.tgz, gzip and tar."""
    format = format_of(name)
    return [format, *layers_of(name_within(name))] if format.role is Role.COMPRESSION else [format]


def name_within(name: str) -> str:
    """The name of a compressed file's content."""
    if format_of(name).role is not Role.COMPRESSION:
        return name
    stem, _, ending = name.lower().rpartition(".")
    return f"{stem}.tar" if ending.startswith("t") else stem


def inner_ending(name: str) -> str:
    """The ending of what a file holds, apart from any compression."""
    while (within := name_within(name)) != name:
        name = within
    return posixpath.splitext(name)[1].lower().replace(".ndjson", ".jsonl")
