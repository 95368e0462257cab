"""EPUB books: the chapters in their order."""

import re

from simindex.sources.decoding import decode
from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed
from simindex.sources.parsers.html import whole_text
from simindex.sources.parsers.packages import Package, part_at
from simindex.sources.refusals import RefusedError

_EMPTY_ELEMENT = re.compile(r"<(title|script|style|textarea|a|span|div)\b([^<>]*)/>")  # HTML would leave these open


def parse(data: bytes, settings: ReadSettings) -> Parsed:
    package = Package(data)
    listing = package.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book, locked = package.xml(listing), package.read_if_there("META-INF/encryption.xml").decode(errors="replace")
    parts = {
        item.get("id"): part_at(item.get("href", ""), listing)
        for item in book.iter("{*}item")
        if "nav" not in item.get("properties", "").split()
    }
    names = [parts[each.get("idref")] for each in book.iter("{*}itemref") if each.get("idref") in parts]
    if any(name in locked for name in names):
        raise RefusedError("password")
    chapters = [
        whole_text(_EMPTY_ELEMENT.sub(r"<\1\2></\1>", decode(package.read(name)))) for name in dict.fromkeys(names)
    ]
    return Parsed("\n".join(each.text for each in chapters).strip(), hidden=sum(each.hidden for each in chapters))
