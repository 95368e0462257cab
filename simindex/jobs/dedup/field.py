"""The documents that take part, and the rule that they are compared by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from simindex.errors import require
from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I64, U32, Array
from simindex.native.vectors import PERMUTATIONS
from simindex.sketch.keys import keys_of
from simindex.sketch.minhash import choose_bands, least_agreeing
from simindex.store.collection import Collection
from simindex.store.segment import Segment
from simindex.store.snapshot import Snapshot

DEFAULT_THRESHOLD = 0.7
_MOST_CODE_BANDS = 16


class Field(Collection):
    """The other index's documents, if there is one, and then our own, from number `first_own` on."""

    def __init__(self, own: Snapshot, sources: Sequence[str] | None, other: Snapshot | None) -> None:
        theirs = other.segments if other else []
        super().__init__([*theirs, *own.segments])
        self.recipe, self.against = own.recipe, other is not None
        self.first_own = int(self.bases[len(theirs)])
        # A file that has become unreadable is no longer a copy of its stored text, and must not be kept for one.
        ledgers = (own.ledger(source) for source in own.manifest.sources if source.unreadable)
        self._stale_keys = keys_of(
            [id for ledger in ledgers for id, state in ledger.items() if state.stale and state.documents]
        )
        self._source_keys = None if sources is None else keys_of(sources)

    def members(self) -> Iterator[tuple[Segment, int, I64]]:
        """Each segment, the number of its first document, and its rows that take part."""
        for segment, base in zip(self.segments, self.bases.tolist(), strict=False):
            segment = segment.transient()
            rows = segment.live_rows()
            if base >= self.first_own and self._source_keys is not None:
                rows = segment.rows_with("source_keys", self._source_keys)
            if base >= self.first_own and len(self._stale_keys):
                rows = rows[~np.isin(segment.gather("file_keys", rows), self._stale_keys)]
            yield segment, base, rows


@dataclass(frozen=True)
class Rule:
    """Jaccard at least `threshold`, or else fingerprints within `distance`. Either way bands propose."""

    threshold: float
    distance: int | None

    @classmethod
    def of(cls, threshold: float | None, distance: int | None) -> "Rule":
        require(threshold is None or distance is None, "give --threshold or --distance, not both")
        require(threshold is None or 0 < threshold <= 1, "threshold must be above 0 and at most 1")
        require(distance is None or distance >= 0, "distance must be 0 or more")
        return cls(threshold or DEFAULT_THRESHOLD, distance)

    @property
    def sketch(self) -> str:
        return "signatures" if self.distance is None else "codes"

    @property
    def most_differing(self) -> int:
        """In bytes of two signatures, or bits of two codes."""
        return PERMUTATIONS - least_agreeing(self.threshold) if self.distance is None else min(self.distance, 128)

    @property
    def largest_screened(self) -> int:
        """Larger buckets become one group unscreened, because screening is quadratic."""
        return 64 if self.distance is None else 512

    @property
    def bands(self) -> int:
        if self.distance is None:
            return choose_bands(self.threshold)[0]
        return self.distance + 1 if self.distance < _MOST_CODE_BANDS else 1

    def band_keys(self, sketches: Array) -> U32:
        """Shape (bands, n). Codes within a distance K agree on one of K + 1 bands."""
        keys = np.zeros((self.bands, len(sketches)), np.uint32)
        if self.distance is None:
            rows = choose_bands(self.threshold)[1]
            weights = np.multiply.accumulate(np.full(rows, GOLDEN))
            for band in range(self.bands):
                keys[band] = sketches[:, band * rows : (band + 1) * rows] @ weights >> np.uint64(32)
        elif self.distance < _MOST_CODE_BANDS:
            words = sketches.shape[1]
            owners = np.arange(64 * words).reshape(words, 64) % self.bands
            weights = np.multiply.accumulate(np.full(words, GOLDEN))
            for band in range(self.bands):
                bits = sketches & np.packbits(owners == band, axis=1).view(np.uint64).reshape(-1)
                keys[band] = (bits ^ bits >> np.uint64(31)) @ weights >> np.uint64(32)
        return keys
