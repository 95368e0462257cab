"""Letting a spare thread write one piece while the next is read. The bytes are the same without one."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any


class WriteBehind:
    """As a context, it ends only once all is written."""

    def __init__(self, spare_thread: Executor | None) -> None:
        self._spare_thread = spare_thread
        self._pending: Future[None] | None = None

    def __enter__(self) -> "WriteBehind":
        return self

    def __exit__(self, *_: object) -> None:
        self.catch_up()

    def write(self, function: Callable[[Any], None], piece: Any, is_large: bool = True) -> None:
        self.catch_up()
        if self._spare_thread and is_large:
            self._pending = self._spare_thread.submit(function, piece)
        else:
            function(piece)

    def catch_up(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            pending.result()
