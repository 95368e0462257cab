"""Where an index is, and where its sources are."""

import os
from pathlib import Path

from simindex.sources.locations import Location, local_path
from simindex.store.manifest import MANIFEST, read_manifest


def named_index(index: str | os.PathLike[str] | None) -> Path | None:
    """The folder that an argument or the environment names."""
    name = index or os.environ.get("SIMINDEX_INDEX")
    return local_path(name).resolve() if name else None


def index_folder(index: str | os.PathLike[str] | None) -> Path:
    return named_index(index) or Path(".simindex").resolve()


def source_paths(folder: Path) -> list[Location]:
    """Where the sources of an index are, if there is one yet."""
    if not (folder / MANIFEST).exists():
        return []
    return [source.location(folder) for source in read_manifest(folder).sources]
