"""Where a source or an output is: a path on this machine, or an address in object storage."""

import os
import re
from pathlib import Path, PurePosixPath

from simindex.errors import OptionError, require
from simindex.sources.storage import Address

Location = Path | Address

STANDARD_STREAM = Path("-")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://?")  # a `Path` keeps one slash of the two


def location(value: object) -> Location:
    """What a user gave."""
    if isinstance(value, Address):
        return value
    if not isinstance(value, str | os.PathLike):
        raise OptionError(f"a path must be a string or a path object, not {type(value).__name__}")
    name = os.fsdecode(value)
    require("\0" not in name, "a path cannot hold a zero character")
    if not (start := _SCHEME.match(name)):
        return Path(name)
    scheme, rest = start[1].lower(), name[start.end() :]
    require(scheme not in ("http", "https"), f"{scheme}:// addresses are not supported: `simindex collect` saves pages")
    return _of_file_url(rest) if scheme == "file" else Address.parse(scheme, rest)


def local_path(value: object) -> Path:
    """For what must be on this machine, such as an index."""
    if isinstance(path := location(value), Address):
        raise OptionError(f"{path.store.scheme}:// addresses are not supported here: give a path on this machine")
    return path


def printable(name: str | os.PathLike[str] | Address) -> str:
    """A file name as valid text: bytes that are not UTF-8 become escapes."""
    return str(name) if isinstance(name, Address) else os.fsencode(name).decode("utf-8", "backslashreplace")


def name_of(path: str | Location) -> str:
    name = path.name if isinstance(path, Address) else printable(os.path.basename(os.path.abspath(path)))
    return name or "root"


def path_below(inner: Location, outer: Location) -> PurePosixPath | None:
    """The way from one resolved location to another, unless that lies outside it."""
    depth = len(outer.parts)
    return PurePosixPath(*inner.parts[depth:]) if inner.parts[:depth] == outer.parts else None


def size_of(path: Location) -> int | None:
    """None unless it is a file."""
    if not path.is_file():
        return None
    return path.stat().st_size if isinstance(path, Path) else path.size()


def _of_file_url(rest: str) -> Path:
    from urllib.request import url2pathname

    return Path(url2pathname("/" + rest.removeprefix("localhost/").lstrip("/")))
