"""On the first run after installing, a second core compiles the kernels that a job needs last."""

import contextlib
from collections.abc import Iterator

from simindex.isolation import ProcessPool, available_cores
from simindex.native import machine_code
from simindex.native.kernel import load_kernels_of

# The modules whose kernels take longest, from the last that is needed.
FOR_THE_COPY_RULE = ("simindex.match.copy_clustering", "simindex.text.zones")
FOR_PASSAGES = ("simindex.match.alignment", "simindex.text.sentences", "simindex.text.sentence_terms")

_SECONDS = 600.0


@contextlib.contextmanager
def compiling_ahead(modules: tuple[str, ...], jobs: int | None = None) -> Iterator[None]:
    """They reach the job through the cache. It never waits for them: what is not there in time, it compiles itself."""
    if not modules or not machine_code.is_first_run() or (jobs or available_cores()) == 1:
        yield
        return
    with contextlib.closing(ProcessPool(1)) as processes:
        for module in modules:
            processes.submit(_SECONDS, load_kernels_of, module)
        yield
