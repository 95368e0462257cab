"""Every option of the library, declared once. Making a record checks its values, before any work is done."""

from simindex.options.commands import (
    BuildOptions,
    CheckOptions,
    CleaningOptions,
    CollectOptions,
    CompareOptions,
    DedupOptions,
    DedupSourcesOptions,
    DedupTableOptions,
    QueryFilesOptions,
    QueryOptions,
    StripOptions,
)
from simindex.options.converting import dictionary_lines, locations, several
from simindex.options.shared import ReadingOptions, RecipeOptions, ThreadOptions, WorkOptions

__all__ = [
    "BuildOptions", "CheckOptions", "CleaningOptions", "CollectOptions", "CompareOptions", "DedupOptions",
    "DedupSourcesOptions", "DedupTableOptions", "QueryFilesOptions", "QueryOptions", "ReadingOptions", "RecipeOptions",
    "StripOptions", "ThreadOptions", "WorkOptions", "dictionary_lines", "locations", "several",
]  # fmt: skip
