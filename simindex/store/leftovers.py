"""Deleting the files of an index that its manifest does not list."""

import contextlib
import os
from collections.abc import Container
from pathlib import Path

from simindex.drafts import DRAFT_PREFIX
from simindex.store.files import FOLDERS
from simindex.store.manifest import UNFINISHED, Manifest
from simindex.store.scratch import clear_abandoned


def data_files(folder: Path) -> set[str]:
    return {f"{name}/{file}" for name in FOLDERS for file in os.listdir(folder / name)}


def clear_leftovers(folder: Path, manifest: Manifest | None, spared: Container[str] = ()) -> None:
    """Windows keeps a file that is mapped, until a later time."""
    found = data_files(folder) | {path.name for path in folder.glob(f"{DRAFT_PREFIX}*")}
    if manifest:
        found = found - {file.name for file in manifest.files()} | {UNFINISHED}
    for name in found:
        if name not in spared:
            with contextlib.suppress(OSError):
                os.unlink(folder / name)
    clear_abandoned(folder)
