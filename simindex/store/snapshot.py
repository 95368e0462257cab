"""One committed state of an index, which stays readable whatever writers do."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from simindex.lookup.hamming import HammingIndex
from simindex.native.kernel import I64, U8, U64
from simindex.store.arrays import Arrays
from simindex.store.collection import Collection
from simindex.store.ledger import Ledger, decode_ledger
from simindex.store.manifest import Manifest, SourceEntry, read_manifest
from simindex.store.mapped import MappedFile
from simindex.store.segment import Segment

BAND_ARRAYS = ("codes", "directory", "banded", "rows")


class Snapshot(Collection):
    """`folder` is the index's own. `storage` holds the files: the same, or a migrated copy of a read-only index."""

    def __init__(self, folder: Path, storage: Path, manifest: Manifest, known: Sequence[Segment] = ()) -> None:
        """Segments that are `known` keep their mappings, and what was checked of them."""
        unchanged = {segment.info: segment for segment in known}
        super().__init__([unchanged.get(info) or Segment(storage, info) for info in manifest.segments])
        self.folder, self.storage, self.manifest, self.recipe = folder, storage, manifest, manifest.recipe
        self.files = {name: file for segment in self.segments for name, file in segment.files.items()}
        self.files |= {info.name: MappedFile(storage, info) for info in manifest.files() if info.name not in self.files}

    @classmethod
    def open(cls, folder: Path, known: Sequence[Segment] = ()) -> "Snapshot":
        while True:
            snapshot = cls(folder, folder, read_manifest(folder), known)
            # A writer may have committed, and cleared away files, between the two reads.
            if not any(file.missing for file in snapshot.files.values()) or read_manifest(folder) == snapshot.manifest:
                return snapshot

    def ledger(self, source: SourceEntry) -> Ledger:
        return decode_ledger(self.folder, source.ledger, self.files[source.ledger.name].buffer())

    def search(self, codes: U64, distance: int) -> tuple[I64, I64, U8]:
        """Every live document within the distance of a code: (query, document, distance)."""
        found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.uint8))]
        for base, table, arrays in self.tables:
            for name in BAND_ARRAYS[:1] if table.scans(distance) else BAND_ARRAYS[1:]:
                arrays.whole(name)
            offsets, rows, distances = table.search(codes, distance)
            if len(rows):
                found.append((np.repeat(np.arange(len(codes)), offsets[1:] - offsets[:-1]), rows + base, distances))
        queries, documents, distances = map(np.concatenate, zip(*found, strict=True))
        live = self.are_live(documents)
        return queries[live], documents[live], distances[live]

    def nearest(self, code: U64) -> int | None:
        """The least distance to a live document."""
        live, found = np.concatenate([np.empty(0, np.bool_), *(each.live for each in self.segments)]), []
        for base, table, arrays in self.tables:
            arrays.whole("codes")
            found.append(table.nearest(code, live[base : base + len(table)]))
        return min((distance for distance in found if distance is not None), default=None)

    @functools.cached_property
    def tables(self) -> list[tuple[int, HammingIndex, Arrays]]:
        """Each band table, after the number of its first document. The manifest lists segments in table order."""
        tables, base = [], 0
        for info in self.manifest.tables:
            arrays = Arrays(self.files[info.bands.name])
            table = HammingIndex(self.recipe.words, *(arrays.unchecked[name] for name in BAND_ARRAYS))
            tables.append((base, table, arrays))
            base += len(table)
        return tables
