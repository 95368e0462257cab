"""Word documents: the body with its tables and text boxes, then footnotes and endnotes."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any

from simindex.sources import limits
from simindex.sources.documents import Parsed
from simindex.sources.refusals import RefusedError, check_size

# A text box is stored twice, the second time as a Fallback. `tabs` are tab stops, and `rt` a ruby's reading.
_LEFT_OUT = {"del", "moveFrom", "Fallback", "tabs", "rt"}
_WRITTEN_AS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "txbxContent": "\n"}


def parse(data: bytes) -> Parsed:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        body = next(_related(archive, "", "officeDocument"), None)
        root = None if body is None else _xml(archive, body)
        if body is None or root is None or not root.tag.endswith("}document"):
            raise RefusedError("not_word")
        pieces: list[str] = []
        _gather(root, pieces)
        for kind in ("footnotes", "endnotes"):
            for part in _related(archive, body, kind):
                _gather(_xml(archive, part), pieces)
        text = "".join(pieces).strip()
        if not text and any(_related(archive, body, "image")):
            raise RefusedError("only_pictures")
    return Parsed(text)


def _xml(archive: zipfile.ZipFile, part: str) -> Any:
    from lxml import etree

    check_size(archive.getinfo(part).file_size, limits.TEXT_BYTES)
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(archive.read(part), parser)


def _related(archive: zipfile.ZipFile, part: str, kind: str) -> Iterator[str]:
    folder, name = posixpath.split(part)
    if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) in archive.NameToInfo:
        for relation in _xml(archive, listing):
            if relation.get("Type", "").endswith(f"/{kind}"):
                yield posixpath.normpath(posixpath.join(folder, relation.get("Target"))).lstrip("/")


def _gather(root: Any, pieces: list[str]) -> None:
    from lxml import etree

    walk = etree.iterwalk(root, ("start", "end"), [f"{{*}}{tag}" for tag in ("t", "p", *_LEFT_OUT, *_WRITTEN_AS)])
    for event, element in walk:
        tag = element.tag.rpartition("}")[2]
        if event == "end":
            pieces.append("\n" if tag == "p" else "")
        elif tag in _LEFT_OUT:
            walk.skip_subtree()
        else:
            pieces.append(element.text or "" if tag == "t" else _WRITTEN_AS.get(tag, ""))
