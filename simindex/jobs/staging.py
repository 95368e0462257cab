"""Writing to where a file cannot be drafted and renamed: object storage, and standard output."""

import codecs
import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from simindex.escaping import harmless
from simindex.sources.locations import Location
from simindex.store.scratch import temporary_folder


@contextlib.contextmanager
def staged(target: Location) -> Iterator[Path]:
    """A path to write. For an address it is a temporary one, which is then uploaded with all that is beside it."""
    if isinstance(target, Path):
        yield target
        return
    with temporary_folder() as scratch:
        (folder := scratch / "staged").mkdir()
        yield folder / target.name
        for file in sorted(folder.rglob("*"), key=lambda file: -len(file.parts)):  # an overview after its pages
            if file.is_file():
                (target.parent / file.relative_to(folder).as_posix()).upload(file)


def print_file(path: Path, is_one_of_several: bool) -> None:
    """One of several files of lines loses its byte order mark, and ends its last line."""
    with open(path, "rb") as file:
        if is_one_of_several and file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        start = file.tell()
        if sys.stdout.isatty():
            sys.stdout.writelines(harmless(line.decode("utf-8", "replace"), lines=True) for line in file)
            sys.stdout.flush()
        else:
            shutil.copyfileobj(file, sys.stdout.buffer, 1 << 20)
        if is_one_of_several and file.tell() > start:
            file.seek(-1, os.SEEK_CUR)
            if file.read(1) != b"\n":
                sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()
