"""Connecting to Dask, and finding out at once if its workers cannot do the job."""

import contextlib
import importlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from simindex.errors import ClusterError

_CONNECT_SECONDS = 5


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        try:
            client.wait_for_workers(1, _CONNECT_SECONDS)
        except TimeoutError:
            raise ClusterError("the Dask scheduler has no workers: start some with `dask worker ADDRESS`") from None
        required = installed_version()
        try:
            versions = client.run(installed_version)
        except (ImportError, AttributeError):
            raise ClusterError(f"a Dask worker lacks simindex {required}: install it on every worker") from None
        for worker, version in versions.items():
            if version != required:
                raise ClusterError(f"the worker {worker} has simindex {version}, not {required}: install the same one")
        self.threads = sum(client.nthreads().values())
        self.executor = client.get_executor(pure=False)

    def require_shared(self, paths: Sequence[Path]) -> None:
        for worker, unseen in self._client.run(unseen_paths, list(map(str, paths))).items():
            if unseen:
                raise ClusterError(
                    f"the worker {worker} cannot see {unseen[0]}: put the sources and an --index on a shared disk"
                )


def installed_version() -> str:
    return str(importlib.import_module("simindex").__version__)


def unseen_paths(paths: list[str]) -> list[str]:
    return [path for path in paths if not os.path.exists(path)]


@contextlib.contextmanager
def connect(scheduler: Any) -> Iterator[Cluster]:
    """`scheduler` is an address, or a client of the caller's, which stays open."""
    try:
        import distributed
    except ImportError:
        raise ClusterError("--scheduler needs Dask: install simindex with its `dask` extra") from None
    with contextlib.ExitStack() as stack:
        if isinstance(scheduler, str):
            scheduler = stack.enter_context(_client(distributed, scheduler))
        try:
            yield Cluster(scheduler)
        except distributed.KilledWorker as error:
            raise ClusterError(
                f"Dask workers keep dying on one task, last {error.last_worker.address}: "
                "see its log, give workers more memory or lower --memory, and run again to resume"
            ) from error
        except (distributed.comm.CommClosedError, distributed.CancelledError) as error:
            raise ClusterError("the Dask cluster went away or cancelled the work: run again to resume") from error


def _client(distributed: Any, address: str) -> Any:
    for _ in range(3):
        # Dask's handshake fails an assertion when news from the scheduler arrives in the same batch.
        with contextlib.suppress(AssertionError):
            try:
                return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError):
                break
    raise ClusterError(f"no Dask scheduler answers at {address}: check the address")
