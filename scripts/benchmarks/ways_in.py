"""Data in memory, a feed, a bucket, and an open index's parsers."""

import contextlib
import itertools
import os
import random
import socket
import subprocess
import sys
import time

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq

import simindex
from benchmarks.measuring import best, report, simindex_process, versus
from benchmarks.pipelines import cached
from benchmarks.setting import LANGUAGES, permuted_copies


def _short_texts(setting, language, size=300):
    """The corpora in pieces, and then permuted copies without end."""
    size //= 3 if language == "zh" else 1
    pieces = [text[start : start + size] for text in setting.texts(language) for start in range(0, len(text), size)]
    return permuted_copies(pieces)


def in_memory(setting):
    for language in LANGUAGES:
        texts = list(itertools.islice(_short_texts(setting, language), 1_000_000))
        table, path = pa.table({"text": texts}), setting.work / "table.parquet"
        pq.write_table(table, path, row_group_size=50_000)
        ours, of_file = best(lambda: simindex.duplicated(table), 2), best(lambda: simindex.dedup(path), 2)  # noqa: B023
        versus(f"duplicated, {language}, 1M rows", ours, "dedup of its Parquet file", of_file, 1)
        for size in (90, 300):
            few = random.Random(0).sample(list(itertools.islice(_short_texts(setting, language, size), 100_000)), 950)
            few += [text.upper() for text in few[:25]] + few[25:50]
            seconds = best(lambda: simindex.duplicated(few), 20)  # noqa: B023
            report(f"duplicated, {language}, a list of 1,000 of {size} bytes", 1000 * seconds, most=20, unit=" ms")


def feed(setting):
    """Each batch has 9,000 new texts and 1,000 that the archive has, in another case."""
    for language in LANGUAGES:
        times = []
        for count in (100_000, 10_000_000):
            archive = setting.work / f"archive-{language}-{count}"
            texts = _short_texts(setting, language)
            new, known = list(itertools.islice(texts, 0, 135_000, 5)), list(itertools.islice(texts, count))
            if not archive.exists():
                simindex.create(archive).add(known, passages=False)
            runs, chance = [], random.Random()
            for day in range(3):
                batch = new[day::3] + [text.upper() for text in chance.sample(known, 1000)]
                (setting.work / "today.jsonl").unlink(missing_ok=True)
                (output := setting.work / "new.jsonl").unlink(missing_ok=True)
                line = ("--against", archive, "--add", "--output", output)
                runs.append(simindex_process("dedup", setting.records("today", batch), *line))
            times.append(min(run.seconds for run in runs))
            setting.fresh(archive.name)
        detail = f"{times[1]:.2f} s against {times[0]:.2f} s"
        report(
            f"a feed of 10,000, {language}, against 10M and 100,000",
            times[1] / times[0],
            most=3,
            unit="x",
            detail=detail,
        )


@contextlib.contextmanager
def _moto():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    os.environ |= {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            time.sleep(3)
            yield pyarrow.fs.S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"], allow_bucket_creation=True)
        finally:
            server.terminate()


def bucket(setting):
    folder = cached(setting.data_set("en", 225))
    with _moto() as store:
        store.create_dir("corpus")
        pyarrow.fs.copy_files(str(folder), "corpus", destination_filesystem=store)

        def download():
            setting.fresh("downloaded").mkdir()
            pyarrow.fs.copy_files("corpus", str(setting.work / "downloaded"), store, chunk_size=32 << 20)

        fetching, local = best(download), simindex_process("dedup", setting.work / "downloaded", repeats=3)
        direct = simindex_process("dedup", "s3://corpus", repeats=3)
    versus(
        "dedup of 225 MB from moto",
        direct.seconds,
        f"a download of {fetching:.1f} s, then dedup",
        fetching + local.seconds,
    )


def service(setting):
    index = simindex.build(setting.corpora("en_bbc"), setting.fresh("service"))
    for folder, pattern in (("office", "*.docx"), ("web", "*.html")):
        readable = simindex.build(setting.unpacked(folder), setting.fresh("readable"), include=pattern)
        path = setting.work / max(
            (id for id, _ in readable.minhashes()), key=lambda id: -abs(len(readable.text(id)) - 5000)
        )
        data = path.read_bytes()

        def check(closes, data=data, name=path.name):
            if closes:
                index.close()
            index.check(data, name=name)

        versus(
            f"check of a {path.suffix} file's bytes",
            best(lambda: check(False)),
            "starting a parser",
            best(lambda: check(True)),
        )
    texts = iter(enumerate(setting.texts("en_reuters")))
    report("add_if_new", 1000 * best(lambda: index.add_if_new(*next(texts)), 20), unit=" ms")


BENCHMARKS = [in_memory, feed, bucket, service]
