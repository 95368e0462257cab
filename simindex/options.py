"""Every option of the library, declared once. Making a record checks its values, before any work is done."""

import functools
import numbers
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, cast, get_args, get_origin, get_type_hints

import msgspec

from simindex.errors import InputError, OptionError, RecipeError, require
from simindex.messages import LANGUAGES
from simindex.recipe import Recipe
from simindex.sources.decoding import check_encoding, decode
from simindex.sources.entries import ReadSettings
from simindex.sources.locations import Location, local_path, location, name_of, printable
from simindex.sources.parsers.ocr import require_ocr
from simindex.sources.refusals import RefusedError

KEEP_RULES = ("longest", "first", "newest")
LEAST_MEMORY = 64_000_000
MIN_REPEATED_TOKENS, MIN_LEAKED_TOKENS, MOST_MIN_TOKENS = 20, 13, 10_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def several(values: Any) -> tuple[Any, ...]:
    """One value, or each of several."""
    return tuple(values) if isinstance(values, Iterable) and not isinstance(values, str | bytes) else (values,)


def locations(values: Any) -> tuple[Location, ...]:
    return tuple(map(location, several(values)))


def dictionary_lines(dictionary: Any) -> tuple[str, ...]:
    """From a jieba user dictionary's path, or from its lines."""
    if isinstance(dictionary, str | os.PathLike):
        try:
            dictionary = decode(local_path(dictionary).read_bytes()).splitlines()
        except OSError as error:
            raise InputError(f"the dictionary {printable(dictionary)} cannot be read: {error.strerror}") from None
        except RefusedError:
            raise InputError(f"the dictionary {printable(dictionary)} cannot be read: save it as UTF-8") from None
    return tuple(filter(None, map(str.strip, _strings(dictionary or ()))))


def _string(value: Any) -> str:
    require(isinstance(value, str) and not _SURROGATE.search(value), "must be a string")
    return str(value)


def _strings(values: Any) -> tuple[str, ...]:
    return tuple(_string(os.fspath(value) if isinstance(value, os.PathLike) else value) for value in several(values))


def _integer(value: Any) -> int:
    require(isinstance(value, numbers.Integral), "must be a whole number")
    return int(value)


def _number(value: Any) -> float:
    require(isinstance(value, numbers.Real), "must be a number")
    return float(value)


_CONVERTERS: dict[Any, Callable[[Any], Any]] = {
    str: _string,
    int: _integer,
    float: _number,
    bool: bool,
    Path: local_path,
}
Strings = Annotated[tuple[str, ...], _strings]


@functools.cache
def _converters(record: type) -> dict[str, Callable[[Any], Any]]:
    converters = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        if type(None) in get_args(hint):
            hint = get_args(hint)[0]
        converters[name] = get_args(hint)[1] if get_origin(hint) is Annotated else _CONVERTERS.get(hint, lambda x: x)
    return converters


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Options:
    """Brings each value to its declared type. None stands for the default."""

    def __post_init__(self) -> None:
        converters = _converters(cast(Any, type(self)))
        for option in fields(self):
            value = getattr(self, option.name)
            if value is option.default:
                continue
            try:
                value = option.default if value is None else converters[option.name](value)
            except OptionError as error:
                if not str(error).startswith("must"):
                    raise
                raise OptionError(f"{option.name} {error}, not {value!a:.60}") from None
            object.__setattr__(self, option.name, value)

    def values_of(self, record: "type[Options]") -> dict[str, Any]:
        """The values of one of its parts that are not None."""
        values = {option.name: getattr(self, option.name) for option in fields(record)}
        return {name: value for name, value in values.items() if value is not None}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RecipeOptions(Options):
    """See `Recipe`. One that is left out keeps the value that an index has."""

    bits: int | None = None
    features: str | None = None
    shingle: int | None = None
    dictionary: Annotated[tuple[str, ...], dictionary_lines] | None = None
    html: str | None = None

    def recipe(self, stored: Recipe | None = None, default: Recipe | None = None) -> Recipe:
        """A stored recipe, which the options must agree with; or else `default` with the options applied."""
        given = self.values_of(RecipeOptions)
        if stored is None:
            return replace(default or Recipe(), **given)
        for name, value in given.items():
            if (built := getattr(stored, name)) != value:
                how = "another --dictionary" if name == "dictionary" else f"--{name} {built}, not {value}"
                raise RecipeError(
                    f"the index was built with {how}: leave the option out, or build a new index with --index"
                )
        return stored


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ReadingOptions(Options):
    """The fields of records, which may be dotted paths, an encoding to use instead of detection, and OCR."""

    text_field: Strings | None = None
    id_field: str | None = None
    encoding: str | None = None
    ocr: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.text_field is None or (bool(self.text_field) and all(self.text_field)), "text_field is empty")
        check_encoding(self.encoding)

    def read_settings(self, recipe: Recipe, earlier: ReadSettings | None = None) -> ReadSettings:
        earlier = earlier or ReadSettings()
        if ocr := earlier.ocr if self.ocr is None else self.ocr:
            require_ocr()
        return msgspec.structs.replace(
            earlier,
            ocr=ocr,
            text_fields=tuple(dict.fromkeys(self.text_field or earlier.text_fields)),
            id_field=self.id_field or earlier.id_field,
            encoding=self.encoding or earlier.encoding,
            html=recipe.html,
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ThreadOptions(Options):
    """How many threads and parser processes work, and whether a terminal gets progress bars."""

    jobs: int | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.jobs is None or self.jobs >= 1, "jobs must be 1 or more")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WorkOptions(ThreadOptions):
    """For large jobs: bytes of memory, and a Dask address or `Client`."""

    memory: int | None = None
    scheduler: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.memory is None or self.memory >= LEAST_MEMORY, "memory must be 64 MB or more, in bytes")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ReportOptions(Options):
    report: Annotated[tuple[Location, ...], locations] = ()
    lang: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.lang is None or self.lang in LANGUAGES, "lang must be 'en' or 'zh'")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FilterOptions(ReadingOptions):
    include: Strings | None = None
    exclude: Strings | None = None

    def read_settings(self, recipe: Recipe, earlier: ReadSettings | None = None) -> ReadSettings:
        settings = super().read_settings(recipe, earlier)
        return msgspec.structs.replace(
            settings,
            include=settings.include if self.include is None else self.include,
            exclude=settings.exclude if self.exclude is None else self.exclude,
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BuildOptions(RecipeOptions, FilterOptions, WorkOptions):
    """A filter or a reading option that is left out keeps the value that the source has."""

    name: str | None = None
    strict: bool = False
    prune: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        is_one_name = self.name is None or (self.name != "" and "/" not in self.name)
        require(is_one_name, "--name must be a single name, without a slash")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QueryFilesOptions(QueryOptions, ReadingOptions, ThreadOptions):
    pass


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CleaningOptions(WorkOptions, ReportOptions):
    """`against` is an `Index`, its folder, or sources, whose text is in `against_field` if not in the corpus's."""

    against: Annotated[tuple[Any, ...], several] = ()
    against_field: Strings | None = None
    output: Annotated[Location, location] | None = None

    @property
    def may_run_again(self) -> bool:
        """Whether an output that exists may be this very run's."""
        return False


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DedupSourcesOptions(BuildOptions, DedupOptions):
    pass


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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
        flags = ["--index-only"] * self.index_only + ["--ocr"] * bool(self.ocr)
        return (*(f"--{name} {value}" for name, each in values.items() for value in each if value), *flags)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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
