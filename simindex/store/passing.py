"""Indexes that serve one run and have no sources, so they need neither a lock nor a manifest on disk."""

from collections.abc import Sequence
from pathlib import Path

from simindex.recipe import Recipe
from simindex.sources.tables import Table
from simindex.store.files import KINDS
from simindex.store.manifest import Manifest
from simindex.store.pending import Receipt
from simindex.store.snapshot import Snapshot


def make_segment_folders(folder: Path) -> Path:
    for kind in ("documents", "texts", "sketch"):
        (folder / KINDS[kind][0]).mkdir(parents=True)
    return folder


class PassingIndex(Snapshot):
    """`table` is the data in memory that it was read from, if any."""

    def __init__(
        self, folder: Path, recipe: Recipe, receipts: Sequence[Receipt], label: str, table: Table | None = None
    ) -> None:
        segments = tuple(info for receipt in receipts for info in receipt.segments)
        super().__init__(folder, folder, Manifest(recipe, segments))
        self.label, self.table_in_memory = label, table


def table_behind(index: Snapshot | None) -> Table | None:
    return index.table_in_memory if isinstance(index, PassingIndex) else None
