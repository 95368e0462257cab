"""Ten million documents, growth on four kinds of corpus, and Dask."""

import filecmp
import itertools
import random
import statistics

import simindex
from benchmarks.measuring import best, report, simindex_process
from benchmarks.setting import TOKEN, edit, permuted_copies, spliced

RECORD = 500  # characters


def _pieces(setting):
    texts = setting.texts("en")
    return permuted_copies([text[at : at + RECORD] for text in texts for at in range(0, len(text) - RECORD, RECORD)])


def short_records(setting, count):
    return setting.records(f"short-{count}", itertools.islice(_pieces(setting), count))


def _mostly_duplicates(setting, count):
    """Ten versions of each text, far apart in the file: five identical, and five with a word of their own."""
    for version in range(10):
        yield from (text + f" v{version}" * (version > 4) for text in itertools.islice(_pieces(setting), count // 10))


def _corpus(setting, kind, count):
    if kind == "short":
        return short_records(setting, count)
    texts = {
        "long": itertools.islice(permuted_copies(setting.texts("zh_fudan")), count // 40),
        "spliced": itertools.islice(spliced(setting.texts("en"), RECORD), count),
        "duplicates": _mostly_duplicates(setting, count),
    }
    return setting.records(f"{kind}-{count}", texts[kind])


def _grow(setting, kind):
    index, seconds = setting.work / "index", []
    for count in (1_000_000, 10_000_000):
        path = _corpus(setting, kind, count)
        built = simindex_process("build", path, "--index", setting.fresh("index"))
        deduped = simindex_process("dedup", "--index", index, "--report", setting.work / "report.parquet")
        opened = simindex.open(index)
        result, info = opened.dedup(), opened.info()
        what = f"{kind}, {info.documents:,} documents, {info.text_bytes / 1e9:.1f} GB"
        detail = f"build {built}, dedup {deduped}, index {info.index_bytes / 1e9:.2f} GB"
        report(f"{what}, memory", max(built.megabytes, deduped.megabytes), most=2000, unit=" MB", detail=detail)
        report(f"{what}, pairs compared", result.candidates, detail=f"{result.dropped:,} dropped")
        seconds.append(built.seconds + deduped.seconds)
        if kind == "duplicates":
            run = simindex_process("dedup", "--index", index, "--report", page := setting.work / "report.html")
            report(f"{what}, HTML report", page.stat().st_size / 1e6, most=20, unit=" MB", detail=str(run))
    report(f"{kind}, ten times the size", seconds[1] / seconds[0], most=12, unit="x the time")
    return opened


def short(setting):
    path = _grow(setting, "short").path
    report("opening 10M documents", 1000 * best(lambda: simindex.open(path)), unit=" ms")
    index, texts = simindex.open(path), random.Random(0).sample(list(itertools.islice(_pieces(setting), 500_000)), 300)
    for distance, target in ((15, 1), (None, 10)):
        times = [best(lambda text=text, distance=distance: index.query(text, distance), 1) for text in texts]
        report(
            f"query at 10M, distance {distance}, median",
            1000 * statistics.median(times),
            most=target,
            unit=" ms",
            detail=f"first {times[0]:.2f} s",
        )
    chance, donors = random.Random(0), TOKEN.findall(" ".join(texts))
    ids = [f"short-10000000.jsonl#{chance.randrange(10_000_000)}" for _ in range(1000)]
    found = [id in {match.id for match in index.query(edit(index.text(id), 0.2, chance, donors))} for id in ids]
    report("copies found at 10M with 20% edited", statistics.mean(found), 0.99)
    index.remove([f"short-10000000.jsonl#{at}" for at in range(0, 10_000_000, 200_000)])
    for command in (
        ["export", setting.work / "export.parquet"],
        ["compact"],
        ["dedup", "--memory", "1GB"],
        ["dedup", "--distance", 3],
    ):
        run = simindex_process(*command, "--index", path)
        report(
            f"{command[0]} {' '.join(map(str, command[1:][-2:])) if command[0] == 'dedup' else ''} at 10M, memory",
            run.megabytes,
            most=2000,
            unit=" MB",
            detail=str(run),
        )


def long(setting):
    _grow(setting, "long")


def common_phrases(setting):
    _grow(setting, "spliced")


def duplicates(setting):
    _grow(setting, "duplicates")


def dask(setting):
    from distributed import LocalCluster

    path, reports = short_records(setting, 3_000_000), [setting.work / f"{name}.csv" for name in ("local", "cluster")]

    def timed(report, *extra):
        arguments = ("dedup", path, "--index", setting.work / "index", "--report", report, *extra)
        return simindex_process(*arguments, before=lambda: setting.fresh("index"), repeats=2).seconds

    local = timed(reports[0])
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        seconds = timed(reports[1], "--scheduler", cluster.scheduler_address)
    report(
        "dedup of 3M on two Dask workers",
        seconds / local,
        most=1.3,
        unit="x local",
        detail=f"{seconds:.1f} s against {local:.1f} s",
    )
    report("the two reports differ", not filecmp.cmp(*reports, shallow=False), most=0)


BENCHMARKS = [short, long, common_phrases, duplicates, dask]
