"""Writing an output file: whole or not at all, and never over a user's source."""

import contextlib
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from simindex.errors import OutputError
from simindex.sources.documents import REPORT_MARK
from simindex.sources.walk import INDEX_MARK, SourceFile, printable, walk

PARQUET_MARK = "simindex.output"
DRAFT_PREFIX = ".simindex-draft-"
_OWN_TABLE = re.compile(
    rb"\xef\xbb\xbf(id,kept,jaccard,distance[,\r]|query,copied,largest_source,|copied,jaccard,distance,)"
    rb'|\{"id":"[^"]*","kept":"[^"]*","jaccard":[\d.]+,"distance":'
    rb'|\{("query":"[^"]*",)?"copied":[\d.]+,"(largest_source|jaccard)":'
)


def refuse_protected(path: Path, protected: Iterable[Path]) -> None:
    """Only a file that simindex wrote may be replaced inside a source, and nothing inside an index."""
    if not path.absolute().parent.is_dir() or path.is_dir():
        raise OutputError(f"{printable(path)} is a folder, or its folder does not exist: choose another path")
    places = {path.resolve(), path.absolute().parent.resolve() / path.name, Path(os.path.abspath(path))}
    if any((folder / INDEX_MARK).exists() for place in places for folder in place.parents):
        raise OutputError(f"{printable(path)} is inside an index: choose another path")
    for root in protected if path.exists() else ():
        if root.is_dir() and not is_own_output(path):
            linked = (each.path for each in walk(root, "") if isinstance(each, SourceFile))
            inside = any(place.is_relative_to(root.resolve()) for place in places) or any(map(path.samefile, linked))
        else:
            inside = root.is_file() and path.samefile(root)
        if inside:
            raise OutputError(f"{printable(path)} is one of the inputs, which are never replaced: choose another name")


def is_own_output(path: Path) -> bool:
    if not path.is_file():
        return False
    with open(path, "rb") as file:
        head = file.read(4096)
        file.seek(max(0, path.stat().st_size - (1 << 16)))
        if head.startswith(b"PAR1"):
            return PARQUET_MARK.encode() in file.read()
    return REPORT_MARK in head or bool(_OWN_TABLE.match(head))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_name(DRAFT_PREFIX + secrets.token_hex(8))
    try:
        with open(draft, "xb") as file:
            yield file
        os.replace(draft, path)
    except OSError as error:
        raise OutputError(f"cannot write {printable(path)}: {error.strerror or error}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
