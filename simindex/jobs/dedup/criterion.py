"""How near two documents must be, and the band keys that propose such pairs."""

from dataclasses import dataclass

import numpy as np

from simindex.native.hashing import GOLDEN
from simindex.native.kernel import U8, U32, Array, Out, kernel
from simindex.native.vectors import PERMUTATIONS
from simindex.options import DedupOptions
from simindex.sketch.signatures import choose_bands, least_agreeing

DEFAULT_THRESHOLDS = {"copy": 0.5, "jaccard": 0.7}
_MOST_CODE_BANDS = 16
_CROWDED = 1_000_000  # documents


@dataclass(frozen=True)
class Criterion:
    """Jaccard at least `threshold`, or else fingerprints within `distance`. Either way bands propose.

    Under the `rule` "copy", the document must also say nothing of its own.
    """

    rule: str
    threshold: float
    distance: int | None
    documents: int = 0

    @classmethod
    def of(cls, options: DedupOptions, documents: int = 0) -> "Criterion":
        return cls(options.rule, options.threshold or DEFAULT_THRESHOLDS[options.rule], options.distance, documents)

    def as_options(self) -> tuple[str, str]:
        bound = f"--threshold {self.threshold}" if self.distance is None else f"--distance {self.distance}"
        return f"--rule {self.rule}", bound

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
            return self._bands_and_rows[0]
        return self.distance + 1 if self.distance < _MOST_CODE_BANDS else 1

    @property
    def _bands_and_rows(self) -> tuple[int, int]:
        """Bands of three bytes meet by chance among millions, which would make the copy rule's default quadratic."""
        bands, rows = choose_bands(self.threshold)
        is_default_or_stricter = self.rule == "copy" and self.threshold >= DEFAULT_THRESHOLDS["copy"]
        if is_default_or_stricter and self.documents > _CROWDED and rows < 4:
            return PERMUTATIONS // 4, 4
        return bands, rows

    def band_keys(self, sketches: Array) -> U32:
        """Shape (bands, n). Codes within a distance K agree on one of K + 1 bands."""
        keys = np.zeros((self.bands, len(sketches)), np.uint32)
        if self.distance is None:
            _hash_bands(sketches.reshape(-1), self.bands, self._bands_and_rows[1], keys.reshape(-1))
        elif self.distance < _MOST_CODE_BANDS:
            words = sketches.shape[1]
            owners = np.arange(64 * words).reshape(words, 64) % self.bands
            weights = np.multiply.accumulate(np.full(words, GOLDEN))
            for band in range(self.bands):
                bits = sketches & np.packbits(owners == band, axis=1).view(np.uint64).reshape(-1)
                keys[band] = (bits ^ bits >> np.uint64(31)) @ weights >> np.uint64(32)
        return keys


@kernel
def _hash_bands(signatures: U8, bands: int, rows: int, keys: Out[U32]) -> None:
    count = len(signatures) // PERMUTATIONS
    for first in range(0, count, 256):  # so many signatures stay in the cache for all bands
        for band in range(bands):
            for text in range(first, min(first + 256, count)):
                key = np.uint64(0)
                for byte in signatures[text * PERMUTATIONS + band * rows :][:rows]:
                    key = (key + np.uint64(byte)) * GOLDEN
                keys[band * count + text] = key >> np.uint64(32)
