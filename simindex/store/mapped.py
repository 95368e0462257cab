"""A file of the index, mapped into memory."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from simindex.store.files import FileInfo, checksum, damaged


class MappedFile:
    """Mapping reads nothing and holds no descriptor, yet keeps the content when a writer deletes the file.

    Damage is raised when the content is asked for, so that the rest of the index stays usable.
    """

    def __init__(self, folder: Path, info: FileInfo) -> None:
        self.folder, self.info = folder, info
        try:
            with pa.memory_map(str(folder / info.name)) as file:
                self._buffer = file.read_buffer()
        except FileNotFoundError:
            self._buffer = None

    @property
    def missing(self) -> bool:
        return self._buffer is None

    def buffer(self) -> Any:
        """The content, with its size and footer checked."""
        if self._buffer is None or len(self._buffer) != self.info.size:
            raise damaged(self.folder, self.info, self.problem() or "")
        if checksum(self._buffer[self.info.size - self.info.footer_size :]) != self.info.footer_checksum:
            raise damaged(self.folder, self.info)
        return self._buffer

    def verified(self) -> Any:
        """The content, with every byte checked."""
        if problem := self.problem():
            raise damaged(self.folder, self.info, problem)
        return self._buffer

    def problem(self) -> str | None:
        if self._buffer is None:
            return "is missing"
        if len(self._buffer) != self.info.size:
            return f"has {len(self._buffer):,} bytes instead of {self.info.size:,}"
        return None if checksum(self._buffer) == self.info.checksum else "is altered"
