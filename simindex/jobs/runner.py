"""Runs plain functions over shards, in threads, in processes or on a Dask cluster, with progress."""

import contextlib
import functools
import logging
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from simindex.errors import SimindexError
from simindex.isolation import ProcessPool, WorkerLostError, available_cores
from simindex.options import WorkOptions

T = TypeVar("T")

log = logging.getLogger("simindex")
_LEAST_DEFAULT_MEMORY, _WORKER_MEMORY = 2_000_000_000, 500_000_000
_PROCESS_MEMORY = 300_000_000  # Python, LLVM and Arrow, before any work
_MOST_THREADS = 8  # a tenth of a task holds the GIL, so more would wait for it
_WORTH_THREADS, _WORTH_PROCESSES = 1 << 20, 2 << 30  # bytes of input
_TASK_SECONDS = 7 * 86_400.0

np.empty(31 << 20, np.uint8)  # once so large a block has been freed, glibc reuses buffers and does not map each anew


@dataclass
class Task:
    """What a running task can reach: parser processes, and a way to report progress."""

    processes: ProcessPool
    stopping: threading.Event = field(default_factory=threading.Event)
    show: Callable[[int], object] = lambda _: None
    done: int = 0

    def advance(self, amount: int = 0) -> None:
        """Count work as done. This is also where an interrupted task ends."""
        if self.stopping.is_set():
            raise CancelledError
        self.done += amount
        self.show(amount)


_this_thread = threading.local()


def current_task() -> Task:
    if not hasattr(_this_thread, "task"):  # a thread of a Dask worker
        _this_thread.task = Task(ProcessPool(1))
    task: Task = _this_thread.task
    return task


def in_a_process(function: Callable[..., T], *arguments: Any) -> T:
    """For a task to call. The function and its arguments must pickle."""
    try:
        return current_task().processes.submit(_TASK_SECONDS, function, *arguments).result()
    except WorkerLostError as error:
        raise SimindexError(f"a worker {error}: run again, with fewer --jobs") from None


class _InPlace(Executor):
    def submit(self, function: Callable[..., T], /, *arguments: Any, **_: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*arguments))
        return future


class Runner:
    def __init__(
        self,
        jobs: int | None = None,
        memory: int | None = None,
        scheduler: Any = None,
        progress: bool = False,
        processes: ProcessPool | None = None,
    ) -> None:
        """`processes` that are given outlive it."""
        self.workers = jobs or available_cores()
        for_workers = _WORKER_MEMORY * self.workers if scheduler is None else 0
        self._memory = memory or max(_LEAST_DEFAULT_MEMORY, for_workers)
        self._own_processes = ProcessPool(self.workers)
        self.processes = processes or self._own_processes
        self._scheduler = scheduler
        self._progress = progress and sys.stderr is not None and sys.stderr.isatty()
        self._stopping, self._cleanup = threading.Event(), contextlib.ExitStack()
        self._cluster: Any = None
        self._executor: Executor = ThreadPoolExecutor(self.workers)

    @classmethod
    def of(cls, options: WorkOptions) -> "Runner":
        return cls(options.jobs, options.memory, options.scheduler, options.progress)

    def expect(self, total_bytes: int) -> None:
        """A tiny job is done in the caller's thread, since handing it over would take longer."""
        if self.is_local and total_bytes < _WORTH_THREADS:
            self._executor = _InPlace()

    def __enter__(self) -> "Runner":
        if self._scheduler is not None:
            from simindex.jobs.cluster import connect

            self._cluster = self._cleanup.enter_context(connect(self._scheduler))
            self._executor, self.workers = self._cluster.executor, self._cluster.threads
        return self

    def __exit__(self, *exception: Any) -> None:
        self._cleanup.callback(self._stop)
        self._cleanup.__exit__(*exception)  # `connect` must see the exception to explain a cluster's failure

    @property
    def is_local(self) -> bool:
        return self._cluster is None

    @property
    def task_memory(self) -> int:
        """The bytes that one task may use. On a cluster `memory` is a worker thread's, and here everyone's."""
        free = max(self._memory - _PROCESS_MEMORY, self._memory // 4)
        return free // (2 * (self.workers if self.is_local else 1))

    def spread(self, function: Callable[..., T], total_bytes: int) -> Callable[..., T]:
        """The function, or for many cores and a large job the same in processes, which share no GIL."""
        has_room = self._memory >= _WORKER_MEMORY * self.workers
        is_worth = self.is_local and self.workers > _MOST_THREADS and total_bytes >= _WORTH_PROCESSES and has_room
        return functools.partial(in_a_process, function) if is_worth else function

    def require_shared(self, *paths: Path) -> None:
        if self._cluster:
            self._cluster.require_shared(paths)

    def run(self, label: str, function: Callable[..., T], tasks: Sequence[tuple[Any, ...]]) -> list[T]:
        """The results of `function(*task)`, in order."""
        if not tasks:
            return []
        with self.progress(label, len(tasks)) as show:
            return self.run_weighted(function, ((1, task) for task in tasks), show)

    def run_weighted(
        self,
        function: Callable[..., T],
        tasks: Iterable[tuple[int, tuple[Any, ...]]],
        show: Callable[[int], object],
    ) -> list[T]:
        """The same for (weight, task) pairs, which are drawn only as workers become free."""
        results: dict[int, T] = {}
        running: dict[Future[T], tuple[int, int]] = {}

        def collect() -> None:
            for future in wait(running, 0.25, FIRST_COMPLETED).done:  # on Windows only a timed wait feels Ctrl-C
                number, weight = running.pop(future)
                results[number] = future.result()
                show(0 if self.is_local else weight)

        try:
            for number, (weight, task) in enumerate(tasks):
                call = (self._run_here, show, weight, function) if self.is_local else (function,)
                running[self._executor.submit(*call, *task)] = number, weight
                while len(running) > self.workers * (1 if self.is_local else 3):
                    collect()
            while running:
                collect()
        except BaseException:
            self._stop()  # before the caller clears away the files that tasks write
            raise
        return [results[number] for number in range(len(results))]

    @contextlib.contextmanager
    def progress(self, label: str, total: int | None, unit: str = "") -> Iterator[Callable[[int], object]]:
        if not self._progress:
            yield lambda _: None
            return
        from tqdm import tqdm

        with tqdm(desc=label, total=total, unit=unit or " tasks", unit_scale=bool(unit), leave=False, delay=0.2) as bar:
            yield bar.update

    def _run_here(self, show: Callable[[int], object], weight: int, function: Callable[..., T], *args: Any) -> T:
        task = _this_thread.task = Task(self.processes, self._stopping, show)
        try:
            task.advance()
            result = function(*args)
        finally:
            vars(_this_thread).pop("task")  # the thread may be the caller's
        show(max(0, weight - task.done))
        return result

    def _stop(self) -> None:
        self._stopping.set()
        self._own_processes.close()
        if self.is_local:
            self._executor.shutdown(cancel_futures=True)
        else:
            self._executor.shutdown(wait=False)
