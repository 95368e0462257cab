"""Keeping the kernels' machine code in a cache folder, and loading it. numba's own cache would import all of numba."""

import contextlib
import ctypes
import functools
import hashlib
import logging
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, cast

from llvmlite import binding as llvm

from simindex.drafts import replacing

Entry: TypeAlias = Callable[[tuple[Any, ...]], Any]  # runs a kernel on these arguments

_PACKAGE = Path(__file__).parents[1]
_ENDING = ".kernel"
_PROCESSOR_SETTINGS = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX")
_EntryAt = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def _source_digest() -> str:
    parts = []
    for folder, subfolders, names in os.walk(_PACKAGE):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith("."):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    parts += [os.fsencode(name), file.read()]
    return _digest(*parts)


# Taken at import: by a kernel's first call, an upgrade may have replaced the files of the running code.
_SOURCE_DIGEST = _source_digest()


def entry_of(kernel: Callable[..., Any]) -> Entry:
    symbol = f"{kernel.__module__}.{kernel.__name__}"
    file_name = _file_name(symbol)
    code = _read_cached(file_name)
    if code is None:
        from simindex.native.compiling import compile_kernel

        _say_compiling()
        code = compile_kernel(kernel, symbol)
        _write_cached(file_name, code)
    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return cast(Entry, _EntryAt(engine.get_function_address(symbol)))


def is_first_run() -> bool:
    """Whether no kernel has been loaded, and the cache has none."""
    pattern = _file_name("*")
    return not _engine.cache_info().currsize and not any(any(folder.glob(pattern)) for folder in _cache_folders())


def _file_name(symbol: str) -> str:
    return f"{symbol}-{_SOURCE_DIGEST}-{_processor_digest()}{_ENDING}"


@functools.cache
def _engine() -> Any:
    """What links machine code into this process."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


@functools.cache
def _processor_digest() -> str:
    """Machines of different kinds may share a cache folder."""
    host = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return _digest(ascii([*host, *map(os.environ.get, _PROCESSOR_SETTINGS)]).encode())


@functools.cache
def _cache_folders() -> list[Path]:
    """In the order in which they are tried. Each installation has its own."""
    installation = f"simindex-{_digest(os.fsencode(_PACKAGE))}"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, installation).absolute()]
    users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), installation)
    return [folder for folder in (_PACKAGE / "__pycache__", users) if folder.is_absolute()]


def _read_cached(file_name: str) -> bytes | None:
    """The code will be run. So it must be ours or the installer's, and zlib's checksum must hold."""
    owners = {_PACKAGE.stat().st_uid, os.geteuid() if hasattr(os, "geteuid") else 0}
    for folder in _cache_folders():
        with contextlib.suppress(OSError, zlib.error), open(folder / file_name, "rb") as file:
            if os.fstat(file.fileno()).st_uid in owners:
                return zlib.decompress(file.read())
    return None


def _write_cached(file_name: str, code: bytes) -> None:
    for folder in _cache_folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / file_name) as file:
                file.write(zlib.compress(code))
            for path in folder.glob(f"*{_ENDING}"):
                if _SOURCE_DIGEST not in path.name:
                    path.unlink(missing_ok=True)
            return


@functools.cache
def _say_compiling() -> None:
    logging.getLogger("simindex").info("Compiling what this command needs, once if a cache folder is writable.")
