"""The functions that need no index."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.api.arguments import Dictionary, PathLike, Text, explained
from simindex.errors import require
from simindex.native.kernel import U32, U64
from simindex.native.ragged import Ragged, string_array
from simindex.options import CollectOptions, CompareOptions, ReadingOptions, dictionary_lines, several
from simindex.recipe import Recipe
from simindex.results import CollectSummary, Comparison
from simindex.sketch.minhash import minhashes
from simindex.sketch.simhash import fingerprints
from simindex.sources.locations import local_path, location
from simindex.text.shingles import distinct_shingles
from simindex.text.tokens import tokenize, tokenize_in_chunks

_ARROW = (pa.Array, pa.ChunkedArray)
_recipe = functools.lru_cache(8, typed=True)(lambda bits, features, words: Recipe(bits, features, dictionary=words))
_BATCH = 256  # strings: their bytes are still in the cache when the kernels come to them


def fingerprint(texts: Any, bits: int = 128, features: str = "pairs", *, dictionary: Dictionary = None) -> U64:
    """The SimHashes of a list or Arrow array of strings.

    Returns uint64 of shape (n,) for 64 bits, and (n, 2) for 128, the high word first. A null or a text
    without tokens gives 0.
    """
    recipe = _recipe(bits, features, () if dictionary is None else dictionary_lines(dictionary))
    parts = [fingerprints(each, recipe) for each in _as_utf8(texts)]
    codes = parts[0] if len(parts) == 1 else np.concatenate([np.empty((0, recipe.words), np.uint64), *parts])
    return codes if bits == 128 else codes.reshape(-1)


def minhash(texts: Any, shingle: int = 3) -> list[Any]:
    """A `datasketch.LeanMinHash` of 128 permutations for each text, ready for a `MinHashLSH`."""
    from datasketch import LeanMinHash

    recipe = Recipe(shingle=shingle)
    return [
        LeanMinHash(seed=recipe.minhash_seed, hashvalues=values, scheme=recipe.minhash_scheme)
        for utf8 in _as_utf8(texts)
        for tokens in tokenize_in_chunks(utf8.as_strings())
        for values in minhashes(distinct_shingles(tokens, shingle), recipe.minhash_seed)
    ]


def shingle_hashes(text: str, shingle: int = 3) -> U32:
    """The 32-bit hashes of a text's distinct shingles, which `minhash` permutes."""
    return distinct_shingles(tokenize(string_array([text])), Recipe(shingle=shingle).shingle).values.astype(np.uint32)


def keywords(text: str, dictionary: Dictionary = None) -> dict[str, float]:
    """The words and TF-IDF weights that `features="keywords"` hashes."""
    from simindex.text.keywords import weighted_keywords

    return weighted_keywords(text, dictionary_lines(dictionary))


@explained
def compare(original: Text, copy: Text, **options: Any) -> Comparison:
    """How much of `copy` comes from `original`. Strings are texts, and path objects files.

    `similar` means a Jaccard similarity of at least `threshold`, or `min_shared` shared shingles; without
    either, a Jaccard of 0.3 or half of the copy. `answer` is a file for the copied share. The other options are
    `report`, `lang`, those of a `Recipe`, and those of reading.
    """
    from simindex.workflows.comparing import compare_texts

    return compare_texts(original, copy, CompareOptions(**options))


@explained
def extract(path: PathLike, *, html: str = "quality", **reading: Any) -> dict[str, str]:
    """The text of each document in a file, by id, exactly as every command sees it."""
    from simindex.jobs.papers import log_notes, read_papers
    from simindex.jobs.runner import Runner, log

    settings = ReadingOptions(**reading).read_settings(Recipe(html=html))
    with Runner() as runner:
        papers, skipped = read_papers([location(path)], settings, runner.processes)
    for skip in skipped:
        log.warning(skip)
    log_notes(papers)
    return {paper.id: paper.text for paper in papers}


@explained
def collect(urls: str | Iterable[str] = (), *, output: PathLike, **options: Any) -> CollectSummary:
    """Save web pages into a folder that `build` reads. Run it again to resume.

    `urls` are pages or sitemaps; `search` asks the SearXNG at `engine`. Links on the same site are followed to `depth`,
    for up to `max_pages`. Each host gets `delay` seconds between requests, and each request `timeout` seconds.
    """
    from simindex.jobs.collect import collect
    from simindex.jobs.runner import Runner

    chosen = CollectOptions(**options)
    with Runner(progress=chosen.progress) as runner:
        return collect(list(map(str, several(urls))), local_path(output), chosen, runner)


def _as_utf8(texts: Any) -> Iterable[Ragged]:
    """A null is an empty text."""
    if isinstance(texts, _ARROW):
        for chunk in texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]:
            kind = str(chunk.type)
            require(
                ("string" in kind and not pa.types.is_nested(chunk.type)) or kind == "null",
                f"texts must be strings, not {kind}",
            )
            chunk = chunk if kind == "large_string" else chunk.cast(pa.large_string())
            yield Ragged.of_strings(chunk.fill_null("") if chunk.null_count else chunk)
        return
    listed = [texts] if isinstance(texts, str) else [text if isinstance(text, str) else _null(text) for text in texts]
    for start in range(0, len(listed), _BATCH):
        yield Ragged.of_texts(listed[start : start + _BATCH])


def _null(value: Any) -> str:
    require(value is None, "texts must be strings")
    return ""
