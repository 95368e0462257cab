"""One committed state of an index, which stays readable whatever writers do."""

import functools
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from simindex.lookup.hamming import HammingIndex
from simindex.lookup.postings import Postings
from simindex.lookup.samples import find_near_any, find_sharing, sample_postings, samples_needed
from simindex.native.kernel import I64, U8, U64
from simindex.native.ragged import distinct
from simindex.sketch.signatures import Signed, may_reach, scan
from simindex.store.arrays import Arrays
from simindex.store.collection import Collection
from simindex.store.ledger import Ledger, decode_ledger
from simindex.store.manifest import Manifest, SourceEntry, read_manifest
from simindex.store.mapped import MappedFile
from simindex.store.segment import Segment

BAND_ARRAYS = ("codes", "directory", "banded", "rows")
SAMPLE_PREFIX = "sample_"
_NARROWING_LOSS = 1e-3  # of the pairs right at the threshold, where bands lose ten times as many
_MOST_SCANNING = 256  # texts; for more, a small table's samples are sorted on the spot


class Snapshot(Collection):
    """`folder` is the index's own. `storage` holds the files: the same, or a migrated copy of a read-only index."""

    def __init__(self, folder: Path, storage: Path, manifest: Manifest, known: Sequence[Segment] = ()) -> None:
        """Segments that are `known` keep their mappings, and what was checked of them."""
        unchanged = {segment.info: segment for segment in known}
        super().__init__([unchanged.get(info) or Segment(storage, info) for info in manifest.segments])
        self.folder, self.storage, self.manifest, self.recipe = folder, storage, manifest, manifest.recipe
        self.label = folder.name  # for reports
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
            offsets, rows, distances = table.search(codes, distance, jobs=1)
            if len(rows):
                found.append((np.repeat(np.arange(len(codes)), offsets[1:] - offsets[:-1]), rows + base, distances))
        queries, documents, distances = map(np.concatenate, zip(*found, strict=True))
        live = self.are_live(documents)
        return queries[live], documents[live], distances[live]

    def resembling(self, asked: Signed, jaccard: float) -> Iterator[tuple[I64, I64]]:
        """Pairs of a text and a live document, with 99% of those at this Jaccard among them, and more above it."""
        samples, needed = asked.samples(), samples_needed(jaccard)
        for (base, table, _), postings in zip(self.tables, self._sample_postings, strict=True):
            if postings and needed:
                found = ((texts, rows + base) for texts, rows in find_sharing(postings, samples, needed))
            else:
                found = self._scanned(asked.signatures, jaccard, base, base + len(table))
            for texts, documents in found:
                live = self.are_live(documents)
                yield texts[live], documents[live]

    def near_any(self, asked: Signed, jaccard: float, table: int) -> I64:
        """The live documents of one table that may reach this Jaccard with any of the texts. Two samples must do."""
        (base, codes, _), postings = self.tables[table], self._sample_postings[table]
        if postings is None and len(asked.signatures) <= _MOST_SCANNING:
            found = [documents for _, documents in self._scanned(asked.signatures, jaccard, base, base + len(codes))]
        else:
            segments = self.segments[slice(*self.bases.searchsorted([base, base + len(codes)]))]
            pairs, crowd = find_near_any(postings or postings_of_samples(segments), asked.samples(), jaccard)
            found = [crowd + base]
            for texts, rows in pairs:
                theirs = self.gather("signatures", rows + base)
                found.append(rows[may_reach(asked.signatures[texts], theirs, jaccard, _NARROWING_LOSS)] + base)
        documents = distinct(np.concatenate([np.empty(0, np.int64), *found]))
        return documents[self.are_live(documents)]

    def nearest(self, code: U64) -> int | None:
        """The least distance to a live document."""
        live, found = np.concatenate([np.empty(0, np.bool_), *(each.live for each in self.segments)]), []
        for base, table, arrays in self.tables:
            arrays.whole("codes")
            found.append(table.nearest(code, live[base : base + len(table)]))
        return min((distance for distance in found if distance is not None), default=None)

    def _scanned(self, signatures: U8, jaccard: float, first: int, stop: int) -> Generator[tuple[I64, I64], None, None]:
        for at in range(*self.bases.searchsorted([first, stop])):
            for texts, rows in scan(signatures, self.segments[at].sketch.whole("signatures"), jaccard):
                yield texts, rows + self.bases[at]

    @functools.cached_property
    def _sample_postings(self) -> list[Postings | None]:
        """For each table, unless it is small."""

        def postings(arrays: Arrays, rows: int) -> Postings | None:
            def touch(name: str, starts: I64, stops: I64) -> None:
                arrays.touch(SAMPLE_PREFIX + name, starts, stops)

            if SAMPLE_PREFIX + "entries" not in arrays.unchecked:
                return None
            directory, entries = (arrays.unchecked[SAMPLE_PREFIX + name] for name in ("directory", "entries"))
            return Postings(directory, entries, np.array([0, rows], np.uint32), touch)

        return [postings(arrays, len(table)) for _, table, arrays in self.tables]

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


def postings_of_samples(segments: Iterable[Segment]) -> Postings:
    sketches = (segment.sketch for segment in segments)
    return sample_postings([Signed(each.whole("signatures"), each.whole("further")).samples() for each in sketches])
