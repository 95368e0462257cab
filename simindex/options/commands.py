"""The options of each command."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from simindex.errors import OptionError, require
from simindex.options.converting import Options, Strings, several
from simindex.options.shared import (
    FilterOptions,
    ReadingOptions,
    RecipeOptions,
    ReportOptions,
    ThreadOptions,
    WorkOptions,
)
from simindex.sources.locations import Location, location, name_of

KEEP_RULES = ("longest", "first", "newest")
MIN_REPEATED_TOKENS, MIN_LEAKED_TOKENS, MOST_MIN_TOKENS = 20, 13, 10_000


class BuildOptions(RecipeOptions, FilterOptions, WorkOptions):
    """A filter or a reading option that is left out keeps the value that the source has."""

    name: str | None = None
    strict: bool = False
    prune: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        is_one_name = self.name is None or (self.name != "" and "/" not in self.name)
        require(is_one_name, "--name must be a single name, without a slash")


class QueryOptions(Options):
    distance: int | None = None
    min_jaccard: float | None = None
    top: int | None = None
    explain: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.distance is None or self.distance >= 0, "distance must be 0 or more")
        require(self.min_jaccard is None or 0 <= self.min_jaccard <= 1, "min_jaccard must be from 0 to 1")
        require(self.top is None or self.top >= 1, "top must be 1 or more")


class QueryFilesOptions(QueryOptions, ReadingOptions, ThreadOptions):
    pass


class CleaningOptions(WorkOptions, ReportOptions):
    """`against` is an `Index`, its folder, or sources, whose text is in `against_field` if not in the corpus's."""

    against: Annotated[tuple[Any, ...], several] = ()
    against_field: Strings | None = None
    output: Annotated[Location, location] | None = None

    @property
    def may_run_again(self) -> bool:
        """Whether an output that exists may be this very run's."""
        return False


class DedupOptions(CleaningOptions):
    rule: str = "copy"
    threshold: float | None = None
    distance: int | None = None
    keep: str = "longest"
    prefer: Strings = ()
    mark: str | None = None
    contained: float | None = None
    add: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.threshold is None or self.distance is None, "give --threshold or --distance, not both")
        require(self.threshold is None or 0 < self.threshold <= 1, "threshold must be above 0 and at most 1")
        require(self.distance is None or self.distance >= 0, "distance must be 0 or more")
        require(self.rule in ("copy", "jaccard"), "rule must be 'copy' or 'jaccard'")
        is_known = self.keep in KEEP_RULES or self.keep_field is not None
        require(is_known, f"keep must be {', '.join(KEEP_RULES)}, max:FIELD or min:FIELD")
        require(self.mark is None or self.output is not None, "--mark needs --output")
        is_plain_name = self.mark is None or bool(re.fullmatch(r"\w[\w-]*", self.mark))
        require(is_plain_name, "--mark takes a field's name, of letters, digits, _ and -")
        require(self.contained is None or 0 < self.contained <= 1, "contained must be above 0 and at most 1")
        require(not self.add or len(self.against) == 1, "--add needs --against, with one index")
        require(not self.add or self.contained is None, "--add compares whole documents: leave out --contained")

    @property
    def may_run_again(self) -> bool:
        return self.add

    @property
    def keep_field(self) -> str | None:
        way, _, field = self.keep.partition(":")
        return field if way in ("max", "min") and field else None


class DedupSourcesOptions(BuildOptions, DedupOptions):
    pass


class DedupTableOptions(RecipeOptions, DedupOptions):
    """For data in memory, whose `columns` are the text fields of files."""

    columns: Annotated[tuple[Any, ...], several] | None = None
    id_field: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.columns != (), "columns is empty")
        require(self.output is None, "data in memory has no files to write: filter it with the result")
        require(not self.prefer, "prefer goes by files: put the rows to keep first, and give keep='first'")
        require(self.keep != "newest", "keep='newest' goes by files' times: give keep='max:COLUMN'")
        require(self.scheduler is None, "a cluster cannot see data in memory: write it to Parquet for `dedup`")


class StripOptions(BuildOptions, CleaningOptions):
    min_tokens: int | None = None
    min_documents: int = 2
    keep: str = "first"
    exact: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(2 <= self.window <= MOST_MIN_TOKENS, f"min_tokens must be from 2 to {MOST_MIN_TOKENS:,}")
        require(2 <= self.min_documents < 1 << 31, "min_documents must be 2 or more")
        require(self.keep in ("first", "none"), "keep must be 'first' or 'none'")
        is_plain = self.min_documents == 2 and self.keep == "first"
        require(is_plain or not self.against, "--against cuts every leak: leave out --min-documents and --keep")

    @property
    def window(self) -> int:
        default = MIN_LEAKED_TOKENS if self.against else MIN_REPEATED_TOKENS
        return default if self.min_tokens is None else self.min_tokens

    def as_options(self) -> tuple[str, ...]:
        within = () if self.against else (f"--min-documents {self.min_documents}", f"--keep {self.keep}")
        return (f"--min-tokens {self.window}", *within, *(["--exact"] if self.exact else []))


class CheckOptions(FilterOptions, ThreadOptions, ReportOptions):
    """`ignore` takes templates: strings are texts, and path objects files. `author` is "folder", or a pattern."""

    author: str | None = None
    count_block: Annotated[tuple[str, ...], lambda values: tuple(map(str, several(values)))] = ()
    ignore: Annotated[tuple[Any, ...], several] = ()
    exclude_source: Strings = ()
    index_only: bool = False
    min_shared: int = 0
    min_run: int | None = None
    anonymize: bool = False
    sheet: Annotated[Location, location] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.min_shared >= 0, "min_shared must be 0 or more")
        require(self.min_run is None or 4 <= self.min_run <= 1000, "min_run must be from 4 to 1,000")
        require(
            all(each.isdecimal() or each == "all" for each in self.count_block),
            "--count-block takes a block's number, or all",
        )
        try:
            re.compile(self.author or "")
        except re.error as error:
            raise OptionError(f"--author takes `folder` or a regular expression: {error}") from None

    def as_options(self) -> tuple[str, ...]:
        """Those that change a figure."""
        ignored = (name_of(location(each)) if isinstance(each, os.PathLike) else "(a text)" for each in self.ignore)
        values = {
            "author": [self.author],
            "count-block": self.count_block,
            "ignore": ignored,
            "exclude-source": self.exclude_source,
            "min-shared": [self.min_shared],
            "min-run": [self.min_run],
            "include": self.include or (),
            "exclude": self.exclude or (),
        }
        flags = {"index-only": self.index_only, "ocr": self.ocr}
        return (
            *(f"--{name} {value}" for name, given in values.items() for value in given if value),
            *(f"--{name}" for name, is_set in flags.items() if is_set),
        )


class CompareOptions(RecipeOptions, ReadingOptions, ReportOptions):
    """`index` is where to look for an id that is no file."""

    threshold: float | None = None
    min_shared: int | None = None
    index: Path | None = None
    answer: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.threshold is None or self.min_shared is None, "give --threshold or --min-shared, not both")
        require(self.threshold is None or 0 <= self.threshold <= 1, "threshold must be from 0 to 1")
        require(self.min_shared is None or self.min_shared >= 0, "min_shared must be 0 or more")


class CollectOptions(Options):
    search: str | None = None
    engine: str | None = None
    depth: int = 0
    max_pages: int = 1000
    delay: float = 1.0
    timeout: float = 30.0
    progress: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require((self.search is None) == (self.engine is None), "--search and --engine go together")
        require(self.depth >= 0 and self.delay >= 0, "depth and delay must be 0 or more")
        require(self.max_pages >= 1 and self.timeout > 0, "max_pages and timeout must be above 0")
