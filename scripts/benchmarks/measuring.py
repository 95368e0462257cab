"""Clocks, memory, and the lines that are printed."""

import contextlib
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s in {self.megabytes:.0f} MB"


def best(function, repeats=3):
    """The least time of some calls, after one to warm up if there are several."""
    times = []
    for _ in range(repeats + (repeats > 1)):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times)


def process(*command, before=None, repeats=1, **environment):
    """The best wall time of a whole process, and its peak resident memory."""
    runs = []
    for _ in range(repeats):
        if before:
            before()
        began, peak = time.perf_counter(), 0
        output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        child = subprocess.Popen(list(map(str, command)), env=os.environ | environment, **output)
        while child.poll() is None:
            with contextlib.suppress(OSError, IndexError):
                # Linux's own high-water mark; wait4's would start from this process's size.
                peak = int(Path(f"/proc/{child.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            time.sleep(0.004)
        if child.returncode:
            raise SystemExit(f"failed with exit code {child.returncode}: {' '.join(map(str, command))}")
        runs.append(Run(time.perf_counter() - began, peak * 1024 / 1e6))
    return Run(min(run.seconds for run in runs), max(run.megabytes for run in runs))


def simindex_process(*arguments, **options):
    return process(sys.executable, "-m", "simindex", *arguments, **options)


def peer_process(name, *arguments, python=sys.executable, **options):
    return process(python, Path(__file__).with_name("peers.py"), name, *arguments, **options)


@contextlib.contextmanager
def one_core():
    cores = psutil.Process().cpu_affinity()
    psutil.Process().cpu_affinity(cores[:1])
    try:
        yield
    finally:
        psutil.Process().cpu_affinity(cores)


def report(what, figure, least=None, most=None, unit="", detail=""):
    """Print a figure, and whether it meets its target."""
    target = ""
    if least is not None or most is not None:
        met = figure >= least if least is not None else figure <= most
        target = f"  [{'>=' if most is None else '<='} {least if most is None else most}: {'met' if met else 'MISSED'}]"
    print(f"{what}: {figure:.4g}{unit}{target}{f'  ({detail})' if detail else ''}", flush=True)


def versus(what, ours, peer_name, peer, least=None):
    """Print how many times faster simindex is, from two times in seconds."""
    report(what, peer / ours, least, unit=f"x {peer_name}", detail=f"{ours:.3g} s against {peer:.3g} s")
