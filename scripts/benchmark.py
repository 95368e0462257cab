"""Measure simindex beside its peers. docs/benchmarks.md has the method and the latest figures."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    classes,
    copies,
    cores,
    documents,
    formats,
    growth,
    lookup,
    passages,
    pipelines,
    quality,
    repeats,
    rewording,
    scale,
    sketches,
    startup,
    updates,
    ways_in,
)
from benchmarks.setting import Setting

SUITES = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        sketches,
        lookup,
        pipelines,
        passages,
        rewording,
        classes,
        formats,
        documents,
        updates,
        startup,
        quality,
        copies,
        repeats,
        ways_in,
        growth,
        cores,
        scale,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data that docs/benchmarks.md lists")
    parser.add_argument("suites", nargs="*", help=f"some of {', '.join(SUITES)}, or suite.function; by default all")
    parser.add_argument("--work", type=Path, help="keep generated corpora here; `scale` needs 40 GB")
    parser.add_argument("--peers", default=sys.executable, help="a Python that has text-dedup and datatrove")
    parser.add_argument("--pybind", type=Path, help="a folder with simhash-pybind, from `pip install --target`")
    parser.add_argument("--pipeline", type=Path, help="the script of the sketch pipeline that `dedup` is timed beside")
    parser.add_argument("--suffixes", type=Path, help="the script of the suffix pipeline that `strip` is timed beside")
    parser.add_argument("--dolma", type=Path, help="dolma's program")
    parser.add_argument("--release", type=Path, help="a checkout of 0.1.0")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        scripts = (arguments.pipeline, arguments.suffixes, arguments.dolma, arguments.release)
        setting = Setting(arguments.data.resolve(), work, arguments.peers, arguments.pybind, *scripts)
        for wanted in arguments.suites or SUITES:
            suite, _, only = wanted.partition(".")
            print(f"\n## {wanted}", flush=True)
            for benchmark in SUITES[suite].BENCHMARKS:
                if only in ("", benchmark.__name__):
                    benchmark(setting)


if __name__ == "__main__":
    main()
