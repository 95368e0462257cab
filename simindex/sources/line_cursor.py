"""A place among the lines of a file, for a reader whose rows may have several."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator

from simindex.sources.lines import Block
from simindex.sources.refusals import RefusedError


class LineCursor:
    """Iterate over it for the lines' texts.

    Attributes:
        count: The lines before the cursor.
        is_garbled: Whether of one of the lines that were taken only the ASCII could be read.
    """

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._unread, self._blocks = iter(blocks), deque[Block]()
        self._at = self.count = 0  # `_at` counts within the first of the blocks
        self._taken: list[tuple[Block, bytes]] = []
        self.is_garbled = False

    def __iter__(self) -> "LineCursor":
        return self

    def __next__(self) -> str:
        if not (block := self.block()):
            raise StopIteration
        line = block.line(self._at)
        self._at, self.count = self._at + 1, self.count + 1
        self._taken.append((block, line))
        text, is_garbled = _text(block, line)
        self.is_garbled |= is_garbled
        return text

    def block(self) -> Block | None:
        """The one that has the next line."""
        if self._blocks and self._at == len(self._blocks[0]):
            self._blocks.popleft()
            self._at = 0
        return self._block_ahead(0)

    @property
    def position(self) -> int:
        """The next line's first byte in its block."""
        return int(self._blocks[0].bounds[self._at])

    def skip_to(self, position: int) -> None:
        at = int(self._blocks[0].bounds.searchsorted(position))
        self._at, self.count = at, self.count + at - self._at

    def peek(self, count: int) -> list[str]:
        return list(itertools.islice(self._ahead(), count))

    def begin_taking(self) -> None:
        self._taken, self.is_garbled = [], False

    def taken(self) -> bytes:
        """The lines since `begin_taking`."""
        return b"".join([line for _, line in self._taken])

    @property
    def encoding(self) -> str:
        """Of those lines."""
        block, line = self._taken[0]
        return block.encoding_of(line)

    def _block_ahead(self, number: int) -> Block | None:
        if number == len(self._blocks):
            self._blocks += itertools.islice(self._unread, 1)
        return self._blocks[number] if number < len(self._blocks) else None

    def _ahead(self) -> Iterator[str]:
        number = 0
        while block := self._block_ahead(number):
            yield from (_text(block, block.line(at))[0] for at in range(0 if number else self._at, len(block)))
            number += 1


def _text(block: Block, line: bytes) -> tuple[str, bool]:
    try:
        return block.text(line), False
    except RefusedError:
        return line.decode("ascii", "replace"), True
