"""Living with an index: syncs, small updates, upkeep and kills."""

import itertools
import random
import statistics
import subprocess
import sys
import time

import simindex
from benchmarks.formats import small_files
from benchmarks.measuring import best, report, simindex_process
from benchmarks.scale import short_records
from benchmarks.setting import permuted_copies


def unchanged_files(setting):
    index = simindex.build(small_files(setting), setting.fresh("index")).path
    run = simindex_process("build", small_files(setting), "--index", index, repeats=3)
    report("build again over 100,000 files", run.seconds, most=2, unit=" s")


def small_additions(setting):
    new, times = enumerate(setting.texts("en_bbc")), {}
    for count in (10_000, 1_000_000):
        index = simindex.build(short_records(setting, count), setting.fresh("index"))
        times[count] = statistics.median(
            best(lambda index=index: index.add(itertools.islice(new, 10)), 1) for _ in range(30)
        )
        report(f"adding 10 documents to {count:,}", 1000 * times[count], unit=" ms")
    for command in (
        ["verify"],
        ["export", setting.work / "export.parquet"],
        ["remove", f"short-{count}.jsonl#5"],
        ["compact"],
    ):
        report(
            f"{command[0]} at {count:,}, whole process",
            simindex_process(*command, "--index", index.path).seconds,
            unit=" s",
        )


def after_updates(setting):
    texts = list(enumerate(setting.texts("en")))
    fresh, updated = (simindex.create(setting.fresh(name)) for name in ("index", "updated"))
    fresh.add(texts)
    updated.add(texts[10_000:])
    for start in range(0, 10_000, 10):
        updated.add(texts[start : start + 10])
    times = [best(lambda each=each: [each.query(text) for _, text in texts[::100]]) for each in (updated, fresh)]
    report("query after 1,000 updates", times[0] / times[1], most=2, unit="x a fresh index")


def kills(setting, count=200):
    """Kill builds and compactions at random moments while the files change."""
    chance, texts = random.Random(0), permuted_copies(setting.texts("zh_fudan"))
    folder, index = setting.fresh("changing"), setting.fresh("index")
    folder.mkdir()
    files, faults, killed, longest = {}, 0, 0, 0.5

    def contents(path):
        opened = simindex.open(path)
        return {each.id: each.distance for each in opened.query("probe", distance=128)}, opened

    def change(number):
        for name in chance.sample(range(400), number):
            files[name] = next(texts)
            (folder / f"{name}.txt").write_text(files[name], "utf-8")
        probe = simindex.fingerprint(["probe"])[0]
        codes = simindex.fingerprint(list(files.values())) ^ probe
        return {
            f"changing/{name}.txt": sum(int(word).bit_count() for word in code)
            for name, code in zip(files, codes, strict=True)
        }

    committed = change(400)
    simindex.build(folder, index)
    while killed < count:
        wanted = change(150)
        command = chance.choice([["build", str(folder)]] * 3 + [["compact"]])
        began = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, "-m", "simindex", *command, "--index", str(index)], stdout=subprocess.DEVNULL
        )
        try:
            child.wait(chance.uniform(0.5, 1.1) * longest)  # the first half is start-up
            longest = time.perf_counter() - began if command[0] == "build" else longest
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
            killed, longest = killed + 1, longest * 1.01
        found, opened = contents(index)
        faults += found not in (committed, wanted) or bool(opened.verify())
        committed = found
    final, fresh = simindex.build(folder, index), simindex.build(folder, setting.fresh("updated"))
    faults += contents(final.path)[0] != contents(fresh.path)[0] or list(final.dedup()) != list(fresh.dedup())
    report(f"faults after {killed} kills", faults, most=0)


BENCHMARKS = [unchanged_files, small_additions, after_updates, kills]
