"""The parts of a document that is a ZIP file."""

import io
import posixpath
import zipfile
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from simindex.sources import limits
from simindex.sources.entries import Allowance
from simindex.sources.refusals import check_size

_PLAYED = (".mp4", ".m4v", ".mov", ".wmv", ".avi", ".mp3", ".m4a", ".wav", ".wma")


class Relation(NamedTuple):
    kind: str
    part: str


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive, self._allowance = zipfile.ZipFile(io.BytesIO(data)), Allowance.for_size(len(data))

    def __contains__(self, part: str) -> bool:
        return part in self._archive.NameToInfo

    def read(self, part: str) -> bytes:
        check_size(size := self._archive.getinfo(part).file_size, limits.TEXT_BYTES)
        self._allowance.spend(size)
        return self._archive.read(part)

    def read_if_there(self, part: str | None) -> bytes:
        return self.read(part) if part and part in self else b""

    def xml(self, part: str) -> Any:
        return xml_of(self.read(part))

    def relations_of(self, part: str) -> dict[str, Relation]:
        """By their ids, as Office lists them. Those of "" are the package's own."""
        folder, _, name = part.rpartition("/")
        if (listing := f"{folder}/_rels/{name}.rels".lstrip("/")) not in self:
            return {}
        return {
            each.get("Id", str(at)): Relation(
                each.get("Type", "").rpartition("/")[2], part_at(each.get("Target", ""), part)
            )
            for at, each in enumerate(self.xml(listing))
        }

    def rewritten(self, roots: dict[str, Any]) -> bytes:
        """The same file with other XML in some parts. Films and sounds, which may be huge, are left empty."""
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for part in self._archive.NameToInfo:
                if part in roots:
                    archive.writestr(part, etree.tostring(roots[part], encoding="utf-8"))
                else:
                    archive.writestr(part, b"" if part.lower().endswith(_PLAYED) else self.read(part))
        return data.getvalue()

    def check_size(self) -> None:
        """For a library that will unpack it."""
        self._allowance.spend(sum(each.file_size for each in self._archive.infolist()))


def xml_of(data: bytes) -> Any:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def part_at(reference: str, origin: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(reference))).lstrip("/")


def part_of_kind(relations: dict[str, Relation], kind: str) -> str | None:
    return next((each.part for each in relations.values() if each.kind == kind), None)


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def attributes_of(element: Any) -> dict[str, str]:
    """Without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}
