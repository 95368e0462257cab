"""The kernel decorator, copied into a package of one kernel and one helper."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from texts import write

from simindex.native import kernel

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
    files = {"native/kernel.py": Path(kernel.__file__).read_text("utf-8"), "native/helper.py": HELPER}
    return write(Path("tiny"), files | {"__init__.py": "", "loops.py": KERNEL})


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
    old_files = set(Path().rglob("*.nb[ic]"))

    helper = package / "native/helper.py"
    before = helper.stat()
    helper.write_text(HELPER.replace("2", "3"))
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert call_kernel() == (21, True)
    new_files = set(Path().rglob("*.nb[ic]"))
    assert len(new_files) == len(old_files) == 2 and not new_files & old_files


def test_a_process_that_outlives_an_upgrade_does_not_cache_for_the_new_code(package):
    upgrade = f"import pathlib; pathlib.Path('tiny/native/helper.py').write_text({HELPER.replace('2', '3')!r})"
    assert call_kernel(after_import=upgrade) == (14, True)
    assert call_kernel() == (21, True)
