"""How a reader says that it cannot read something."""

from simindex.errors import StorageError
from simindex.messages import worded
from simindex.results import Skip
from simindex.sources import limits

NOT_THE_FILES_FAULT = (ImportError, MemoryError, StorageError)


class RefusedError(Exception):
    """A file or record cannot be read. The arguments are a message's code, and what fills its blanks."""

    @property
    def code(self) -> str:
        return str(self.args[0])

    @property
    def details(self) -> tuple[str, ...]:
        return tuple(map(str, self.args[1:]))

    def __str__(self) -> str:
        return worded(self.code, self.details)


def as_refusal(error: Exception, code: str) -> RefusedError:
    """Libraries raise errors of every type on bad input. Those get `code`, with the library's words."""
    if isinstance(error, RefusedError):
        return error
    if isinstance(error, OSError) and error.strerror:
        return RefusedError("system_error", error.strerror)
    return RefusedError(code, " ".join(str(error).split())[:200] or type(error).__name__)


def skip_for(id: str, error: Exception, line: int | None = None) -> Skip:
    refusal = as_refusal(error, "damaged")
    return Skip.of(id, line, refusal.code, refusal.details)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise RefusedError("too_large", limit // limits.MIB)
