"""What `--output` names, and whether it may be written."""

import enum
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from simindex.errors import OutputError, require
from simindex.sources.formats import inner_ending
from simindex.sources.locations import STANDARD_STREAM, Location, path_below, printable, size_of
from simindex.sources.pipes import is_pipe
from simindex.sources.walk import is_index

UNFINISHED = ".simindex-unfinished"  # in a folder: it holds a checksum of the plan, and is removed last


class Kind(enum.Enum):
    FOLDER = "folder"
    FILE = "file"
    STREAM = "stream"


@dataclass(frozen=True)
class Output:
    path: Location
    kind: Kind

    @classmethod
    def of(cls, path: Location, sources: Sequence[Location]) -> "Output":
        """It is a file if the only source is one, and they have the same ending apart from any compression."""
        if path == STANDARD_STREAM:
            return cls(path, Kind.STREAM)
        require(not is_pipe(path), f"{printable(path)} is a pipe: give --output - and redirect that")
        ending = inner_ending(path.name)
        is_like_the_source = bool(ending) and [inner_ending(source.name) for source in sources] == [ending]
        is_a_file = is_like_the_source and sources[0].is_file() and not path.is_dir()
        return cls(path, Kind.FILE if is_a_file else Kind.FOLDER)

    def check_place(self, inputs: Iterable[Location]) -> None:
        if self.kind is Kind.STREAM:
            return
        place = self.path.resolve()
        if any(path_below(place, source.resolve()) for source in inputs):
            raise OutputError(f"{printable(self.path)} is a source, or lies inside one: choose an --output beside it")
        if isinstance(place, Path) and any(map(is_index, (place, *place.parents))):
            raise OutputError(f"{printable(self.path)} lies inside an index: choose another --output")

    def is_taken(self) -> bool:
        """Whether writing it could replace something other than an interrupted run."""
        if self.kind is Kind.STREAM or not self.path.exists():
            return False
        if not self.path.is_dir():
            return not (self.kind is Kind.FILE and size_of(self.path) == 0)  # as `mktemp` leaves it
        return not (self.path / UNFINISHED).exists() and any(self.path.iterdir())

    def refusal(self) -> OutputError:
        problem = "exists" if self.kind is Kind.FILE else "is not empty"
        return OutputError(f"{printable(self.path)} {problem}: choose a new {self.kind.value} for --output")
