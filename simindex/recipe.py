"""The recipe: everything that decides a fingerprint. An index keeps the one it was created with."""

from dataclasses import dataclass

from simindex.errors import require

MAX_SHINGLE = 32
TOKENIZER = 2  # the version of the one in `text`; an index of an earlier one is migrated


@dataclass(frozen=True)
class Recipe:
    """How texts become sketches.

    Attributes:
        bits: Width of the SimHash, 64 or 128.
        features: What the SimHash sums: distinct token "pairs", or TF-IDF "keywords".
        shingle: Tokens in a shingle, the unit of Jaccard similarity.
        dictionary: Lines of a jieba user dictionary, for "keywords".
        html: Main-text extractor for web pages, "quality" or "fast".
        minhash_scheme: datasketch's permutation scheme.
        minhash_seed: Seed of those permutations.
        tokenizer: Version of the rules that cut a text into tokens.
    """

    bits: int = 128
    features: str = "pairs"
    shingle: int = 3
    dictionary: tuple[str, ...] = ()
    html: str = "quality"
    minhash_scheme: str = "affine32"
    minhash_seed: int = 1
    tokenizer: int = TOKENIZER

    def __post_init__(self) -> None:
        require(self.bits in (64, 128), f"bits must be 64 or 128, not {self.bits}")
        require(self.features in ("pairs", "keywords"), "features must be 'pairs' or 'keywords'")
        require(1 <= self.shingle <= MAX_SHINGLE, f"shingle must be from 1 to {MAX_SHINGLE}")
        require(self.html in ("quality", "fast"), "html must be 'quality' or 'fast'")
        require(
            not self.dictionary or self.features == "keywords",
            "a user dictionary needs --features keywords",
        )

    @property
    def words(self) -> int:
        """64-bit words in a fingerprint."""
        return self.bits // 64

    @property
    def default_distance(self) -> int:
        """What bounds a query that nothing else does. It reaches most copies with a fifth of their tokens edited."""
        return 43 if self.bits == 128 else 21

    def as_options(self) -> tuple[str, ...]:
        words = [f"--dictionary ({len(self.dictionary):,} words)"] if self.dictionary else []
        return (*(f"--{name} {getattr(self, name)}" for name in ("shingle", "bits", "features", "html")), *words)
