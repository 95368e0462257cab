"""Which files count, in a folder and in an archive alike."""

import fnmatch
import re
from collections.abc import Callable, Sequence

from simindex.sources.formats import Role, layers_of

INDEX_TAG = "simindex.index"  # an empty file that says its folder is an index
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_BOOKKEEPING = re.compile(
    r"_(SUCCESS|temporary|metadata|common_metadata|spark_metadata|delta_log|(committed|started)_\w+)|.*_\$folder\$"
    r"|cache-[0-9a-f]{16}(_\d+_of_\d+)?\.arrow"
)


def is_passed_over(name: str) -> bool:
    """Hidden files and folders, Word's lock files, and what file managers and data sets keep for themselves."""
    return name.startswith((".", "~$")) or name in _CLUTTER or is_bookkeeping(name)


def is_bookkeeping(name: str) -> bool:
    """What Spark, Hadoop, Arrow and Hugging Face keep beside a data set. It would be untrue of a cleaned one."""
    return bool(_BOOKKEEPING.fullmatch(name))


def is_archive(name: str) -> bool:
    return layers_of(name)[-1].role is Role.ARCHIVE


class PathFilter:
    """`--include` and `--exclude`, for paths within a source."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._includes = glob_matcher(include) if include else None
        self.excludes = glob_matcher(exclude)

    def admits(self, path: str) -> bool:
        """An archive is opened even if it is not included, because its members may be."""
        return not self.excludes(path) and (self._includes is None or self._includes(path) or is_archive(path))


def glob_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Match a path, or any run of its whole parts, in any letter case."""
    if not patterns:
        return lambda _: False
    expression = re.compile("|".join(fnmatch.translate(pattern.strip("/")) for pattern in patterns), re.IGNORECASE)

    def matches(path: str) -> bool:
        parts = path.split("/")
        runs = ("/".join(parts[start:stop]) for start in range(len(parts)) for stop in range(len(parts), start, -1))
        return any(map(expression.match, runs))

    return matches
