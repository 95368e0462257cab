"""`build` and `dedup` as whole processes."""

import subprocess
import sys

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
            versus(what, ours.seconds, "gaoya", peer.seconds, 3 if large else None)
            report(f"{what}, memory", ours.megabytes, most=1000, unit=" MB", detail=f"gaoya {peer.megabytes:.0f} MB")
        marked = timed(setting, "build", path)
        info = simindex.open(setting.work / "index").info()
        report(f"{what}, time with passages", marked.seconds / ours.seconds, most=2, unit="x", detail=f"{marked}")
        report(f"{what}, index with passages", info.index_bytes / info.text_bytes, most=1.6, unit="x the text")


def cached(folder):
    for path in folder.iterdir():
        with open(path, "rb") as file:
            while file.read(1 << 24):
                pass
    return folder


def dedup(setting):
    """In turns, so that a slow minute of the machine hits all alike."""
    if setting.pipeline is None:
        print("the sketch pipeline: not run, for want of --pipeline")
        return
    listing = setting.work / "report.jsonl"
    for language in LANGUAGES:
        for megabytes, targets in ((225, {"jaccard": 1, "copy": 1}), (1800, {"jaccard": 2, "copy": 1.5})):
            folder, runs = setting.data_set(language, megabytes), {}
            for _ in range(3):
                for name in ("fastsketch", "rensa"):
                    arguments = (name, cached(folder), setting.work / "peer.jsonl", language)
                    runs.setdefault(name, []).append(process(sys.executable, setting.pipeline, *arguments))
                for rule in targets:
                    arguments = ("dedup", cached(folder), "--rule", rule, "--report", listing)
                    runs.setdefault(rule, []).append(simindex_process(*arguments))
            fastest = {name: min(its_runs, key=lambda run: run.seconds) for name, its_runs in runs.items()}
            peer = min(("fastsketch", "rensa"), key=lambda name: fastest[name].seconds)
            for rule, target in targets.items():
                what = f"dedup --rule {rule}, {language} {megabytes} MB"
                versus(what, fastest[rule].seconds, peer, fastest[peer].seconds, target)
                detail = f"{peer} {fastest[peer].megabytes:.0f} MB"
                report(f"{what}, memory", fastest[rule].megabytes, most=1000, unit=" MB", detail=detail)


def formats(setting):
    for files in (16, 1):
        seconds = {}
        for ending in ("jsonl", "jsonl.zst", "parquet", "csv", "jsonl.gz"):
            for option, target in (("--report", setting.work / "report.jsonl"), ("--output", setting.fresh("clean"))):
                folder = cached(setting.data_set("en", 1800, ending, files))
                taken = seconds[ending, option] = simindex_process("dedup", folder, option, target).seconds
                most = {("jsonl.zst", "--report"): 1.3, ("parquet", "--report"): 1.3, ("jsonl.gz", "--output"): 2}
                what, ratio = f"dedup {option} of 1.8 GB, {files} {ending}", taken / seconds["jsonl", option]
                report(what, ratio, most=most.get((ending, option)), unit="x plain", detail=f"{taken:.1f} s")
    setting.fresh("clean")


def other_peers(setting):
    if subprocess.run([setting.peers, "-c", "import text_dedup, datatrove"], capture_output=True).returncode:
        print("text-dedup and datatrove: not run, for want of --peers")
        return
    for language in LANGUAGES:
        ours = simindex_process("dedup", setting.of_size(language, 500), "--rule", "jaccard", repeats=3)
        for name, peer in (("text-dedup", _text_dedup), ("datatrove", _datatrove)):
            # From two parts, so that the peer's start-up counts once.
            small, large = (peer(setting, setting.of_size(language, size), language) for size in (1, 21))
            versus(f"dedup {language} 500 MB", ours.seconds, name, small + (large - small) * 499 / 20, 40)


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


BENCHMARKS = [build, dedup, formats, other_peers]
