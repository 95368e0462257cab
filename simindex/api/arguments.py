"""What the library's functions have in common."""

import functools
import os
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from simindex.errors import OutputError
from simindex.sources.locations import printable

P = ParamSpec("P")
T = TypeVar("T")

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Text = str | bytes | os.PathLike[str]  # a string is the text itself, bytes are a file, and a path object names one
Dictionary = PathLike | Iterable[str] | None


def explained(function: Callable[P, T]) -> Callable[P, T]:
    """Turn what the system refuses, such as writing to a full disk, into one of our errors."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except BrokenPipeError:  # the reader of standard output has had enough
            raise
        except OSError as error:
            place = f"{printable(error.filename)}: " if isinstance(error.filename, str) else ""
            raise OutputError(
                f"{place}{error.strerror or error}; nothing was lost, so mend that and run again"
            ) from error

    return call
