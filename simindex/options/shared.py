"""The options that several commands have."""

import importlib.util
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from simindex.errors import RecipeError, require
from simindex.messages import LANGUAGES
from simindex.options.converting import Options, Strings, dictionary_lines, locations
from simindex.recipe import Recipe
from simindex.sources.decoding import check_encoding
from simindex.sources.entries import ReadSettings
from simindex.sources.locations import Location

LEAST_MEMORY = 64_000_000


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
        ocr = earlier.ocr if self.ocr is None else self.ocr
        if ocr:
            _require_ocr()
        return msgspec.structs.replace(
            earlier,
            ocr=ocr,
            text_fields=tuple(dict.fromkeys(self.text_field or earlier.text_fields)),
            id_field=self.id_field or earlier.id_field,
            encoding=self.encoding or earlier.encoding,
            html=recipe.html,
        )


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


class ThreadOptions(Options):
    """How many threads and parser processes work, and whether a terminal gets progress bars."""

    jobs: int | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.jobs is None or self.jobs >= 1, "jobs must be 1 or more")


class WorkOptions(ThreadOptions):
    """For large jobs: bytes of memory, and a Dask address or `Client`."""

    memory: int | None = None
    scheduler: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.memory is None or self.memory >= LEAST_MEMORY, "memory must be 64 MB or more, in bytes")


class ReportOptions(Options):
    report: Annotated[tuple[Location, ...], locations] = ()
    lang: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.lang is None or self.lang in LANGUAGES, "lang must be 'en' or 'zh'")


def _require_ocr() -> None:
    is_installed = all(map(importlib.util.find_spec, ("rapidocr", "onnxruntime")))
    advice = 'run `pip install "simindex[ocr]"`, or in a checkout `pip install ".[ocr]"`'
    require(is_installed, f"--ocr needs an extra: {advice}")
