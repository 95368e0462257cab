"""Reading documents a second time, in place of storing their text."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Protocol

from simindex.isolation import ProcessPool
from simindex.native.kernel import I64
from simindex.sources.batches import Batch, batched
from simindex.sources.entries import ReadSettings, Stretch
from simindex.sources.files import SourceFile
from simindex.sources.formats import layers_of
from simindex.sources.parsing import parsed
from simindex.sources.reading import FileReading


def is_quick_to_read(file: SourceFile) -> bool:
    return not file.is_remote and all(format.is_quick for format in layers_of(file.below))


class Place(Protocol):
    def read(self, rows: Mapping[str, I64]) -> Generator[Batch, None, None]:
        """In their order, at least the documents at these rows of these files, if they are still there."""


@dataclass(frozen=True)
class InFiles:
    """Whole files, or a stretch of one."""

    files: tuple[SourceFile, ...]
    settings: ReadSettings
    stretch: Stretch | None

    def read(self, rows: Mapping[str, I64]) -> Generator[Batch, None, None]:
        processes = ProcessPool(1)  # for a file that is not what its name says
        readings = (
            FileReading(file, self.settings, self.stretch, "", wanted_rows=rows[file.id])
            for file in self.files
            if file.id in rows
        )
        try:
            items = parsed((item for reading in readings for item in reading.in_batches()), processes)
            yield from (item for item in batched(items) if isinstance(item, Batch))
        finally:
            processes.close()
