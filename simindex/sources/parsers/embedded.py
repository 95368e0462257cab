"""A file that another holds as a part of its text."""

from simindex.sources.decoding import decode
from simindex.sources.entries import ReadSettings
from simindex.sources.formats import HEAD_BYTES, TEXT, format_of
from simindex.sources.parsers.contract import Parsed
from simindex.sources.parsers.html import whole_text


def parse_embedded(data: bytes, name: str) -> Parsed:
    format = format_of(name, data[:HEAD_BYTES])
    if format.name in ("rtf", "mail"):
        parsed: Parsed = format.code(data, ReadSettings())
        return parsed
    text = decode(data)
    return Parsed(text) if format is TEXT and not text.lstrip().startswith("<") else whole_text(text)
