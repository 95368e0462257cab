"""Writing a file whole or not at all."""

import contextlib
import os
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

DRAFT_PREFIX = ".simindex-draft-"
_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0)  # seconds


@contextlib.contextmanager
def replacing(path: Path, durable: bool = False) -> Iterator[IO[bytes]]:
    """A draft that takes the place of `path` in one step, once it is written, and synced if it must be `durable`."""
    draft = path.with_name(DRAFT_PREFIX + secrets.token_hex(8))
    try:
        with open(draft, "xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _rename(draft, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(draft), draft):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def replace_file(path: Path, data: bytes) -> None:
    with replacing(path, durable=True) as file:
        file.write(data)


def _rename(draft: Path, path: Path) -> None:
    """Windows refuses while a reader, or a virus scanner, has the old file open."""
    for wait in _WAITS:
        try:
            return os.replace(draft, path)
        except PermissionError:
            time.sleep(wait)
    return os.replace(draft, path)
