"""Find duplicate and copied text in Chinese, English and other languages.

    index = simindex.build("corpus/", index="papers.index")
    index.query(text), index.check(text), index.dedup(threshold=0.8)

Names are imported when first used, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from simindex.api.building import build, check, create, dedup, open, strip
    from simindex.api.in_memory import duplicated, duplicates
    from simindex.api.index import Index
    from simindex.api.texts import collect, compare, extract, fingerprint, keywords, minhash, shingle_hashes
    from simindex.errors import (
        ClusterError,
        IndexDamagedError,
        IndexLockedError,
        IndexNotFoundError,
        IndexVersionError,
        InputError,
        OptionError,
        OutputError,
        RecipeError,
        SimindexError,
        StorageError,
    )
    from simindex.lookup.hamming import HammingIndex, TooManyHitsError
    from simindex.recipe import Recipe
    from simindex.results import (
        Addition,
        AuthorPair,
        AuthorResult,
        BuildSummary,
        CheckBatch,
        CheckResult,
        Cluster,
        CollectSummary,
        Comparison,
        Cut,
        Damage,
        DedupResult,
        Duplicate,
        Group,
        IndexInfo,
        Leaks,
        LeftOut,
        Match,
        NearMatch,
        Passage,
        QueryBatch,
        QueryResult,
        RepeatedPassage,
        RowDuplicates,
        SharedBlock,
        Skip,
        Source,
        StripResult,
    )
else:

    def __getattr__(name):
        if name in __all__:
            for module_name in _MODULES:
                module = importlib.import_module(f"simindex.{module_name}")
                if hasattr(module, name):
                    return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'simindex' has no attribute {name!r}")

    def __dir__():
        return __all__


# The lightest first.
_MODULES = ("errors", "recipe", "results", "lookup.hamming", "api.texts", "api.building", "api.in_memory")

__all__ = [
    "Addition", "AuthorPair", "AuthorResult", "BuildSummary", "CheckBatch", "CheckResult", "Cluster", "ClusterError",
    "CollectSummary", "Comparison", "Cut", "Damage", "DedupResult", "Duplicate", "Group", "HammingIndex", "Index",
    "IndexDamagedError", "IndexInfo", "IndexLockedError", "IndexNotFoundError", "IndexVersionError", "InputError",
    "Leaks", "LeftOut", "Match", "NearMatch", "OptionError", "OutputError", "Passage", "QueryBatch", "QueryResult",
    "Recipe", "RecipeError", "RepeatedPassage", "RowDuplicates", "SharedBlock", "SimindexError", "Skip", "Source",
    "StorageError", "StripResult", "TooManyHitsError", "build", "check", "collect", "compare", "create", "dedup",
    "duplicated", "duplicates", "extract", "fingerprint", "keywords", "minhash", "open", "shingle_hashes", "strip",
]  # fmt: skip
