"""What the library's functions have in common."""

import functools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ParamSpec, TypedDict, TypeVar

from simindex.errors import InputError, OutputError, require
from simindex.isolation import ProcessPool
from simindex.jobs.papers import Paper, read_one_paper
from simindex.sources.decoding import decode
from simindex.sources.documents import ReadOptions
from simindex.sources.walk import printable

P = ParamSpec("P")
T = TypeVar("T")

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Text = str | os.PathLike[str]  # a string is the text itself, and a path object a file to read
Dictionary = PathLike | Iterable[str] | None


class RecipeOptions(TypedDict, total=False):
    """See `Recipe`. `dictionary` is a jieba user dictionary's path, or its lines."""

    bits: int | None
    features: str | None
    shingle: int | None
    dictionary: Dictionary
    html: str | None


class ReadingOptions(TypedDict, total=False):
    """The fields of records (`text_field` may be a dotted path), and an encoding to use instead of detection."""

    text_field: str | None
    id_field: str | None
    encoding: str | None


class BuildOptions(RecipeOptions, ReadingOptions, total=False):
    """The options of `simindex build`. One left out keeps the value that the index or the source has."""

    include: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    name: str | None
    strict: bool
    prune: bool


class WorkOptions(TypedDict, total=False):
    """Threads; bytes of memory; a Dask address or `Client`; and whether a terminal gets progress bars."""

    jobs: int | None
    memory: int | None
    scheduler: Any
    progress: bool


def known(options: Any, *kinds: Any) -> None:
    for name in options.keys() - {key for kind in kinds for key in kind.__annotations__}:
        raise TypeError(f"unexpected keyword argument {name!r}")


def picked(options: Any, kind: Any) -> dict[str, Any]:
    """The options of one kind that were given."""
    chosen = {name: options[name] for name in kind.__annotations__ if options.get(name) is not None}
    if "dictionary" in chosen:
        chosen["dictionary"] = dictionary_lines(chosen["dictionary"])
    return chosen


def dictionary_lines(dictionary: Dictionary) -> tuple[str, ...]:
    if isinstance(dictionary, str | os.PathLike):
        try:
            dictionary = decode(Path(dictionary).read_bytes()).splitlines()
        except OSError as error:
            raise InputError(f"the dictionary {printable(error.filename)} cannot be read: {error.strerror}") from None
    return tuple(filter(None, map(str.strip, dictionary or ())))


def strings(values: Paths | None) -> list[str]:
    """One string or path, or several."""
    return [os.fspath(each) for each in ([values] if isinstance(values, str | os.PathLike) else values or ())]


def paths(values: Paths | None) -> list[Path]:
    return list(map(Path, strings(values)))


def as_paper(text: Text, name: str, options: ReadOptions) -> Paper:
    require(isinstance(text, str | os.PathLike), f"{name} must be a string or a path, not {type(text).__name__}")
    if isinstance(text, str):
        return Paper(name, text)
    processes = ProcessPool(1)
    try:
        return read_one_paper(os.fspath(text), options, processes)
    finally:
        processes.close()


def explained(function: Callable[P, T]) -> Callable[P, T]:
    """Turn what the system refuses, such as writing to a full disk, into one of our errors."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except OSError as error:
            place = f"{printable(error.filename)}: " if isinstance(error.filename, str) else ""
            raise OutputError(
                f"{place}{error.strerror or error}; nothing was lost, so mend that and run again"
            ) from error

    return call
