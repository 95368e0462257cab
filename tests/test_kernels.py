"""Kernels: how they take arguments, and their cache, in a copy of `native` with one kernel and one helper."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from texts import write

import simindex
from simindex.native.kernel import F64, I32, Out, kernel

HELPER = """
from tiny.native.kernel import inlined
FACTOR = 2
@inlined
def scaled(value):
    return value * FACTOR
"""
KERNEL = """
from tiny.native.helper import scaled
from tiny.native.kernel import kernel
@kernel
def answer(value: int) -> int:
    return scaled(value)
"""


@pytest.fixture(params=["", "cache"], ids=["beside the source", "NUMBA_CACHE_DIR"])
def package(request, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", request.param)
    source = Path(simindex.__file__).parent
    files = {
        str(path.relative_to(source)): path.read_text("utf-8").replace("from simindex", "from tiny")
        for path in (source / "drafts.py", *source.glob("native/*.py"))
    }
    return write(Path("tiny"), files | {"__init__.py": "", "native/helper.py": HELPER, "loops.py": KERNEL})


def call_kernel(after_import="pass"):
    """Its answer in a new process, and whether it had to be compiled."""
    script = (
        f"import logging, tiny.loops; logging.basicConfig(level='INFO'); {after_import}; print(tiny.loops.answer(7))"
    )
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True, check=True)
    return int(done.stdout), "Compiling" in done.stderr


def test_a_change_in_another_file_replaces_the_cached_kernel(package):
    assert call_kernel() == (14, True)
    assert call_kernel() == (14, False)
    old_files = set(Path().rglob("*.kernel"))

    helper = package / "native/helper.py"
    before = helper.stat()
    helper.write_text(HELPER.replace("2", "3"))
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert call_kernel() == (21, True)
    new_files = set(Path().rglob("*.kernel"))
    assert len(new_files) == len(old_files) == 1 and not new_files & old_files


def test_a_process_that_outlives_an_upgrade_does_not_cache_for_the_new_code(package):
    upgrade = f"import pathlib; pathlib.Path('tiny/native/helper.py').write_text({HELPER.replace('2', '3')!r})"
    assert call_kernel(after_import=upgrade) == (14, True)
    assert call_kernel() == (21, True)


def test_a_cached_kernel_runs_without_numba(package):
    call_kernel()
    assert call_kernel(after_import="import sys; sys.modules['numba'] = None") == (14, False)


def test_a_damaged_cache_file_is_replaced(package):
    call_kernel()
    (path,) = Path().rglob("*.kernel")
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    assert [call_kernel(), call_kernel()] == [(14, True), (14, False)]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root can give a file away")
def test_another_users_file_is_not_run(package):
    call_kernel()
    (path,) = Path().rglob("*.kernel")
    os.chown(path, 54321, -1)
    assert call_kernel() == (14, True)


def test_another_processor_gets_its_own_code(package, monkeypatch):
    call_kernel()
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    assert call_kernel() == (14, True)
    assert len(list(Path().rglob("*.kernel"))) == 2


@pytest.mark.parametrize("package", [""], indirect=True)
def test_an_installation_that_cannot_be_written_caches_in_the_users_folder(package, monkeypatch):
    (package / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("home").absolute()))
    assert [call_kernel(), call_kernel()] == [(14, True), (14, False)]


@kernel
def scale(values: I32, factor: float, negate: bool, step: int, scaled: Out[F64]) -> tuple[int, bool]:
    for at in range(0, len(values), step):
        scaled[at] = values[at] * (-factor if negate else factor)
    return len(values), negate


def test_a_kernel_takes_and_returns_what_its_annotations_say():
    values, scaled = np.arange(4, dtype=np.int32), np.zeros(4)
    assert scale(values, 1.5, np.True_, np.int16(3), scaled) == (4, True)
    assert scaled.tolist() == [0, 0, 0, -4.5]
    references = sys.getrefcount(values)
    with pytest.raises(RuntimeError, match="scale failed"):
        scale(values, 1, False, 0, scaled)
    assert sys.getrefcount(values) == references


@pytest.mark.parametrize(
    ("values", "step", "scaled"),
    [
        (np.zeros(4, np.uint32), 1, np.zeros(4)),
        (np.zeros((2, 2), np.int32), 1, np.zeros(4)),
        (np.zeros(8, np.int32)[::2], 1, np.zeros(4)),
        (np.zeros(4, np.int32), 1, np.frombuffer(bytes(32))),
        (np.zeros(4, np.int32), 1.5, np.zeros(4)),
    ],
    ids=["type", "shape", "gaps", "read-only", "number"],
)
def test_a_kernel_refuses_what_it_would_misread(values, step, scaled):
    with pytest.raises((TypeError, ValueError)):
        scale(values, 1.0, False, step, scaled)
