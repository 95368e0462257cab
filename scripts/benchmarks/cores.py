"""How much of a large job only one core can do. py-spy samples the GIL; the driver thread's time counts whole."""

import json
import re
import subprocess
import sys

from benchmarks.measuring import report
from benchmarks.scale import short_records

RATE = 100  # samples a second
# With `most_threads` 1, two workers run as many would: in processes.
COMMAND = """
import atexit, json, os, sys, time
from simindex.cli import main
from simindex.jobs import runner

runner._WORTH_PROCESSES, runner._MOST_THREADS, result = 0, int(sys.argv.pop(1)), sys.argv.pop(1)
atexit.register(lambda: json.dump([time.thread_time(), sum(os.times()[:4])], open(result, "w")))
main()
"""


def _share(setting, most_threads, *arguments):
    samples, result = setting.work / "samples.txt", setting.work / "times.json"
    spy = ("py-spy", "record", "--gil", "--nonblocking", "--threads", "-r", RATE, "-f", "raw", "-o", samples, "--")
    command = (*spy, sys.executable, "-c", COMMAND, most_threads, result, *arguments, "--jobs", 2)
    subprocess.run(list(map(str, command)), capture_output=True, check=False)
    driver, total = json.loads(result.read_text())
    result.unlink()
    held = re.findall(r"^thread .*ThreadPoolExecutor.* (\d+)$", samples.read_text(), re.MULTILINE)
    return (driver + sum(map(int, held)) / RATE) / total, total


def serial_share(setting):
    for what, path in (
        ("1.8 GB of articles", setting.of_size("en", 1800)),
        ("10M records", short_records(setting, 10_000_000)),
    ):
        for most_threads, way in ((8, "threads"), (1, "processes")):
            for command in (["dedup", path], ["build", path, "--no-passages", "--index", setting.fresh("index")]):
                share, total = _share(setting, most_threads, *command)
                detail = f"of {total:.0f} s; allows {1 / (share + (1 - share) / 64):.0f}x on 64 cores"
                report(
                    f"serial or GIL-bound, {command[0]} of {what}, in {way}",
                    100 * share,
                    most=3,
                    unit="%",
                    detail=detail,
                )
    setting.fresh("index")


BENCHMARKS = [serial_share]
