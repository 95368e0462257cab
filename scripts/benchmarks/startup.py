"""Whole processes that do little."""

import sys

import simindex
from benchmarks.measuring import process, report, simindex_process
from benchmarks.scale import short_records


def light_commands(setting):
    index = simindex.build(short_records(setting, 300_000), setting.fresh("index")).path
    report("--help", simindex_process("--help", repeats=9).seconds, most=0.15, unit=" s")
    report("info", simindex_process("info", "--index", index, repeats=9).seconds, unit=" s")
    (paper := setting.work / "paper.txt").write_text(setting.texts("en_reuters")[5], "utf-8")
    report("extract", simindex_process("extract", paper, repeats=5).seconds, unit=" s")
    imports = process(
        sys.executable, "-c", "import click, llvmlite.binding, pyarrow.compute, pyarrow.parquet", repeats=9
    ).seconds
    for command, target in (("query", 2.5), ("check", 3.5)):
        ours = simindex_process(command, paper, "--index", index, repeats=9).seconds
        report(
            f"{command} on 300,000 documents", ours / imports, most=target, unit="x the imports", detail=f"{ours:.2f} s"
        )


def first_runs(setting):
    path = setting.of_size("en", 1)
    for command in ("build", "dedup"):
        cache = str(setting.fresh("cache"))
        run = simindex_process(command, path, "--index", setting.fresh("index"), NUMBA_CACHE_DIR=cache)
        report(f"first {command} after installing", run.seconds, most=15, unit=" s")


BENCHMARKS = [light_commands, first_runs]
