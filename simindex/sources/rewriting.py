"""Copy a file without some of its documents, in its own format."""

import shutil
from collections.abc import Container, Mapping
from typing import IO

from simindex.sources import archives
from simindex.sources.documents import Entry
from simindex.sources.formats import ARCHIVES, ending_of, record_reader
from simindex.sources.streams import COMPRESSIONS, decompressed

# The rows to leave out of each part; row 0 is the whole part.
Dropped = Mapping[str, Container[int]]


def copy_without(entry: Entry, target: IO[bytes], dropped: Dropped) -> None:
    ending = ending_of(entry)
    if ending in COMPRESSIONS:
        with decompressed(entry, ending) as inner, COMPRESSIONS[ending](target, "wb") as packed:
            copy_without(inner, packed, dropped)
    elif ending in ARCHIVES:
        holding = {part[:at] for part in dropped for at, mark in enumerate(part + "/") if mark == "/"}

        def rewrite(member: archives.Member, content: IO[bytes]) -> bool:
            if 0 in dropped.get(member.id, ()):
                return False
            if member.id in holding:
                copy_without(member.open(), content, dropped)
            else:
                shutil.copyfileobj(member.open().stream, content)
            return True

        (archives.copy_zip if ending == ".zip" else archives.copy_tar)(entry, target, rewrite)
    elif reader := record_reader(ending):
        reader.copy(entry, target, dropped[entry.id])
