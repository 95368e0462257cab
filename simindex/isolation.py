"""Worker processes for code that holds the GIL, hangs or crashes.

Pools built on `multiprocessing` cannot start inside a Dask worker, and one crash fails all their tasks.
Here a crash costs one call, and the calling script needs no `__main__` guard.
"""

import contextlib
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import IO, Any, TypeVar, cast

if sys.platform == "linux":
    import fcntl

T = TypeVar("T")

_START = "import pickle,sys; sys.path[:]=pickle.load(sys.stdin.buffer); import simindex.isolation as i; i.serve()"


class WorkerLostError(Exception):
    """The process crashed or ran out of time."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ProcessPool:
    """Up to `size` processes, each started when it is first needed."""

    def __init__(self, size: int) -> None:
        self.size, self._owner = size, os.getpid()
        self._callers = ThreadPoolExecutor(size)
        self._this_thread = threading.local()
        self._lock = threading.Lock()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._closed = False

    @property
    def is_inherited(self) -> bool:
        """After a fork, the processes are the parent's, and the threads that call them are gone."""
        return self._owner != os.getpid()

    def submit(self, seconds: float, function: Callable[..., T], *args: Any) -> Future[T]:
        """Call an importable function, which gets `seconds` to return."""
        return self._callers.submit(self._call, seconds, function, args)

    def close(self) -> None:
        """Kill every process. Calls under way are cancelled."""
        if self.is_inherited:
            return
        with self._lock:
            self._closed = True
        for process in self._processes:
            process.kill()
        self._callers.shutdown(cancel_futures=True)
        for process in self._processes:
            _reap(process)

    def _call(self, seconds: float, function: Callable[..., T], args: tuple[Any, ...]) -> T:
        began = time.monotonic()
        process = self._process()
        try:
            _send(cast(IO[bytes], process.stdin), (seconds, function, args))
            failed, value = pickle.load(cast(IO[bytes], process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            self._this_thread.process = None
            if self._closed:
                raise CancelledError from None
            late = time.monotonic() - began >= seconds
            raise WorkerLostError(f"took more than {seconds:g} seconds" if late else "crashed") from None
        if failed:
            raise value
        return cast(T, value)

    def _process(self) -> subprocess.Popen[bytes]:
        """This thread's, started anew if it has ended."""
        with self._lock:
            if self._closed:
                raise CancelledError
            process: subprocess.Popen[bytes] | None = getattr(self._this_thread, "process", None)
            if process is None or process.poll() is not None:
                self._forget_the_ended()
                process = self._this_thread.process = _start()
                self._processes.append(process)
                _send(cast(IO[bytes], process.stdin), sys.path)
            return process

    def _forget_the_ended(self) -> None:
        for process in [each for each in self._processes if each.poll() is not None]:
            self._processes.remove(process)
            _reap(process)


def _start() -> subprocess.Popen[bytes]:
    # -P keeps a corpus's own .py files in the current folder from being imported.
    command = [sys.executable, "-P", "-c", _START]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # a file then crosses in one go, not 64 kB at a time
            fcntl.fcntl(cast(IO[bytes], process.stdin), fcntl.F_SETPIPE_SZ, 1 << 20)
    return process


def _reap(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), process:
        pass


def serve() -> None:
    """Answer calls until the parent closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not end up among the answers
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        seconds, function, args = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)  # a watchdog that needs no GIL
        try:
            answer = False, function(*args)
        except Exception as error:
            answer = True, error
        faulthandler.cancel_dump_traceback_later()
        _send(answers, answer)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
