"""`build` and `dedup` as whole processes."""

import subprocess

import simindex
from benchmarks.measuring import peer_process, process, report, simindex_process, versus
from benchmarks.setting import LANGUAGES


def timed(setting, *arguments, repeats=3):
    """A command on a new index."""
    index = setting.work / "index"
    return simindex_process(*arguments, "--index", index, before=lambda: setting.fresh("index"), repeats=repeats)


def build(setting):
    for language in LANGUAGES:
        for megabytes, bits in ((1, 128), (500, 64), (500, 128)):
            path, large = setting.of_size(language, megabytes), megabytes > 1
            ours = timed(setting, "build", path, "--no-passages", "--bits", bits)
            peer = peer_process("gaoya_build", path, language, bits)
            what = f"build {language} {megabytes} MB, {bits} bits"
            versus(what, ours.seconds, "gaoya", peer.seconds, 2 if large else None)
            report(f"{what}, memory", ours.megabytes, most=1000, unit=" MB", detail=f"gaoya {peer.megabytes:.0f} MB")
        marked = timed(setting, "build", path)
        info = simindex.open(setting.work / "index").info()
        report(f"{what}, time with passages", marked.seconds / ours.seconds, most=2, unit="x", detail=f"{marked}")
        report(f"{what}, index with passages", info.index_bytes / info.text_bytes, most=1.5, unit="x the text")


def dedup(setting):
    for language in LANGUAGES:
        for megabytes in (1, 500):
            path = setting.of_size(language, megabytes)
            ours = timed(setting, "dedup", path, "--report", setting.work / "report.parquet")
            peer = peer_process("gaoya_dedup", path, language)
            what = f"dedup {language} {megabytes} MB ({ours.megabytes:.0f} MB of memory)"
            versus(what, ours.seconds, "gaoya", peer.seconds, 3 if megabytes > 1 else None)
        if subprocess.run([setting.peers, "-c", "import text_dedup, datatrove"], capture_output=True).returncode:
            print("text-dedup and datatrove: not run, for want of --peers")
            continue
        for name, peer in (("text-dedup", _text_dedup), ("datatrove", _datatrove)):
            # From two parts, so that the peer's start-up counts once.
            small, large = (peer(setting, setting.of_size(language, size), language) for size in (1, 21))
            versus(f"dedup {language} 500 MB", ours.seconds, name, small + (large - small) * 499 / 20, 40)
        for extra in (
            ["--distance", 7],
            ["--report", setting.work / "report.html"],
            ["--output", setting.fresh("clean")],
        ):
            report(
                f"dedup {language} 500 MB {extra[0]}",
                timed(setting, "dedup", path, *extra, repeats=1).seconds,
                unit=" s",
            )


def _text_dedup(setting, path, _):
    work = setting.fresh("peer")
    return process(
        *(setting.peers, "-m", "text_dedup.minhash", "--path", "json", "--data_files", path, "--split", "train"),
        *("--cache_dir", work / "cache", "--output", work / "out", "--column", "text", "--ngram", 3),
        *("--num_perm", 128, "--threshold", 0.7, "--hash_func", "xxh3"),
        HF_DATASETS_OFFLINE="1",
    ).seconds


def _datatrove(setting, path, language):
    return peer_process("datatrove_dedup", path, language, setting.fresh("peer"), python=setting.peers).seconds


BENCHMARKS = [build, dedup]
