"""The documents that take part in a dedup."""

from collections.abc import Iterator, Sequence

import numpy as np

from simindex.jobs.dedup.presence import Presence
from simindex.native.kernel import I32, I64
from simindex.sketch.keys import keys_of
from simindex.sources.locations import printable
from simindex.store.collection import Collection
from simindex.store.passing import table_behind
from simindex.store.segment import Segment
from simindex.store.snapshot import Snapshot


class Participants(Collection):
    """The archive's documents, if there is one to compare against, and from `first_judged` on those that may go.

    Beside an archive they are not compared with each other, unless they are about to join it.
    """

    def __init__(
        self,
        index: Snapshot,
        sources: Sequence[str] | None,
        presence: Presence,
        archive: Snapshot | None,
        joining: bool = False,
    ) -> None:
        archived = archive.segments if archive else []
        super().__init__([*archived, *index.segments])
        self.recipe, self.has_archive = index.recipe, archive is not None
        self.among_themselves = archive is None or joining
        self.presence = presence
        self.archive_is_in_memory = table_behind(archive) is not None
        self.corpus_is_in_memory = table_behind(index) is not None
        self.archive_options = () if archive is None else (f"--against {printable(archive.label)}",)
        self.has_codes = not any(segment.info.place for segment in self.segments)
        self.text_bytes = sum(segment.info.text_bytes for segment in self.segments)
        self.first_judged = int(self.bases[len(archived)])
        self.damaged_keys, self._absent_keys = keys_of(presence.damaged), keys_of(presence.absent)
        manifest = index.manifest
        are_all = not manifest.texts_added and len(manifest.sources_named(sources)) == len(manifest.sources)
        self._source_keys = None if sources is None or are_all else keys_of(sources)

    def members(self) -> Iterator[tuple[Segment, int, I64]]:
        """Each segment, the number of its first document, and its rows that take part."""
        for segment, base in zip(self.segments, self.bases.tolist(), strict=False):
            segment = segment.transient()
            rows = segment.live_rows()
            if base >= self.first_judged and self._source_keys is not None:
                rows = segment.rows_with("source_keys", self._source_keys)
            if base >= self.first_judged and len(self._absent_keys):
                rows = rows[~np.isin(segment.gather("file_keys", rows), self._absent_keys)]
            yield segment, base, rows

    def documents(self) -> I32:
        """All that take part, rising."""
        rows = [(rows + base).astype(np.int32) for _, base, rows in self.members()]
        return np.concatenate([np.empty(0, np.int32), *rows])

    def count_judged(self) -> int:
        return sum(len(rows) for _, base, rows in self.members() if base >= self.first_judged)
