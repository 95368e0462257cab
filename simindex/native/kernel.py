"""The one way that hot loops are declared.

A kernel's annotations are its signature, so it compiles once, whatever arrays it is given. Kernels cannot allocate:
callers pass the outputs. That halves compile time and drops reference counting. Only compiling imports numba, which
takes longer than a small job.
"""

import functools
import importlib
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from simindex.native import machine_code
from simindex.native.declarations import Inlined, parameters_of

U8: TypeAlias = NDArray[np.uint8]
U16: TypeAlias = NDArray[np.uint16]
U32: TypeAlias = NDArray[np.uint32]
U64: TypeAlias = NDArray[np.uint64]
I32: TypeAlias = NDArray[np.int32]
I64: TypeAlias = NDArray[np.int64]
F32: TypeAlias = NDArray[np.float32]
F64: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
Allocate: TypeAlias = Callable[[int, Any], Array]  # so many zeros of a type

# A cast for kernels, where unsigned and signed numbers must not meet. To a type checker it is just `int`.
signed = cast(Callable[[Any], int], np.int64)

P = ParamSpec("P")
T = TypeVar("T")
Out: TypeAlias = Annotated[T, "written by the kernel"]

_loading = threading.Lock()
_loaders: defaultdict[str, list[Callable[[], object]]] = defaultdict(list)  # by module


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Run `function` as machine code, without the GIL. That is compiled, or read from the cache, at the first call."""
    entry: machine_code.Entry | None = None
    array_types: list[tuple[int, np.dtype[Any]]] = []

    def load() -> machine_code.Entry:
        nonlocal entry
        with _loading:
            if entry is None:
                array_types[:] = [(at, each.dtype) for at, each in enumerate(parameters_of(function)) if each.is_array]
                entry = machine_code.entry_of(function)
            return entry

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        run = entry or load()
        for at, dtype in array_types:  # the machine code sees only bytes
            if arguments[at].dtype != dtype or arguments[at].ndim != 1:
                raise TypeError(f"argument {at} of {function.__name__} must be a flat array of {dtype}")
        return run(arguments)

    _loaders[function.__module__].append(load)
    return cast(Callable[P, T], call)


def load_kernels_of(module: str) -> None:
    importlib.import_module(module)
    for load in _loaders[module]:
        load()


def inlined(function: Callable[P, T]) -> Callable[P, T]:
    """Mark a helper that only kernels call, by its plain name."""
    return cast(Callable[P, T], Inlined(function))
