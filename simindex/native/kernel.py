"""The one way that hot loops are compiled.

A kernel's annotations are its numba signature, so it compiles once, whatever arrays it is given.
Kernels cannot allocate: callers pass the outputs. That halves compile time and drops reference counting.
"""

import contextlib
import functools
import hashlib
import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeAlias, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from simindex.native.numba_internals import HelperCompiler, QuickCache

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

_OPTIONS = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_compiling = threading.Lock()


def _source_digest() -> str:
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(Path(__file__).parents[1]):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith("."):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    digest.update(name.encode(errors="replace") + b"\0" + file.read())
    return digest.hexdigest()[:16]


# Taken at import: by a kernel's first call, an upgrade may have replaced the files of the running code.
_SOURCE_DIGEST = _source_digest()


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile `function` at its first call, and cache the machine code where a folder is writable."""
    compiled: Any = None

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        nonlocal compiled
        if compiled is None:
            with _compiling:
                compiled = compiled or _compile(function)
        return cast(T, compiled(*args, **kwargs))

    return call


def inlined(function: Callable[P, T]) -> Callable[P, T]:
    """Mark a helper that only kernels call."""
    helper = numba.njit(forceinline=True, no_cpython_wrapper=True, pipeline_class=HelperCompiler, **_OPTIONS)(function)
    return cast(Callable[P, T], helper)


def _compile(function: Callable[..., Any]) -> Any:
    hints = get_type_hints(function, include_extras=True)
    signature = tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")
    # numba watches only the kernel's file, not those of its helpers. But it names cache files after the function.
    function.__qualname__ = f"{function.__name__}_{_SOURCE_DIGEST}"
    dispatcher = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no writable cache folder
        dispatcher._cache = QuickCache(function)
    with event.install_listener("numba:compile", _CompileNotice()):
        try:
            dispatcher.compile(signature)
        except OSError:  # the code is usable though a full disk kept it out of the cache
            if not dispatcher.signatures:
                raise
    dispatcher.disable_compile()
    if dispatcher.stats.cache_path and dispatcher.stats.cache_misses:
        _remove_stale_kernels(Path(dispatcher.stats.cache_path))
    return dispatcher


def _remove_stale_kernels(cache_folder: Path) -> None:
    """numba keeps a cache folder for each source folder, so all kernels in this one are ours."""
    for path in cache_folder.glob("*.nb[ic]"):
        if _SOURCE_DIGEST not in path.name:
            with contextlib.suppress(OSError):
                path.unlink()


def _numba_type(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    written = get_origin(hint) is Annotated
    dtype = get_args(get_args(hint)[0] if written else hint)[-1]
    scalar = get_args(dtype)[0] if get_args(dtype) else dtype
    return numba.types.Array(numba.from_dtype(np.dtype(scalar)), 1, "C", readonly=not written)


@functools.cache
def _say_compiling() -> None:
    logging.getLogger("simindex").info("Compiling what this command needs, once if a cache folder is writable.")


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        _say_compiling()

    def on_end(self, _: object) -> None:
        pass
