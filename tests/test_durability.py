"""Kills, full disks, damage, and readers beside a writer."""

import errno
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from documents import page_of
from texts import BREAD, TEA, prose, variant, write

import simindex
from simindex.jobs.runner import Runner
from simindex.sources.reading import FileReading
from simindex.store.locking import open_writer

KILLED_AT_A_STEP = """
import itertools, os, shutil, sys
import simindex
simindex.build("corpus", "warm", jobs=1)
for step in itertools.count():
    if os.path.exists("before"):
        shutil.copytree("before", f"index{step}")
    if not os.fork():
        steps = itertools.count()
        for name in ("fsync", "replace", "unlink", "mkdir"):
            def dying(*args, call=getattr(os, name), **options):
                if next(steps) == step:
                    os.kill(os.getpid(), 9)
                return call(*args, **options)
            setattr(os, name, dying)
        simindex.build("corpus", f"index{step}", jobs=1)
        os._exit(0)
    if (status := os.wait()[1]) != 9:
        sys.exit(print(step) or status)
"""


def state(folder):
    index = simindex.open(folder)
    return {match.id: index.text(match.id) for match in index.query("anything", distance=128)}


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def assert_tidy(folder):
    listed = {file.name for file in simindex.open(folder)._snapshot.manifest.files()}
    assert files_in(folder) - {"simindex.lock"} == listed | {"manifest.json", ".gitignore", "simindex.index"}


@pytest.fixture
def updating(corpus):
    """An index at `before`, and a corpus that has moved on."""
    folder = corpus({f"{at}.txt": prose(at) for at in range(5)})
    simindex.build(folder, "before")
    (folder / "0.txt").unlink()
    corpus({"1.txt": TEA, "new.txt": BREAD})
    return state("before"), state(simindex.build(folder, "fresh").path)


@pytest.mark.parametrize("first_build", [False, True])
def test_a_kill_at_every_step_leaves_a_committed_state(updating, first_build):
    before, after = updating
    if first_build:
        shutil.rmtree("before")
        before = None
    steps = int(subprocess.run([sys.executable, "-c", KILLED_AT_A_STEP], capture_output=True, check=True).stdout)
    states = []
    for folder in (f"index{step}" for step in range(steps)):
        try:
            states.append(state(folder))
        except simindex.IndexNotFoundError:
            states.append(None)
        assert simindex.build("corpus", folder).verify() == [] and state(folder) == after
        assert_tidy(folder)
    assert [each for each, _ in itertools.groupby(states)] == [before, after]


def test_everything_is_synced_before_the_rename_and_deleted_after(updating, monkeypatch):
    events, fsync, replace, unlink = [], os.fsync, os.replace, os.unlink
    monkeypatch.setattr(os, "fsync", lambda file: events.append(os.fstat(file).st_ino) or fsync(file))
    monkeypatch.setattr(os, "replace", lambda old, new: events.append(Path(new).name) or replace(old, new))
    monkeypatch.setattr(os, "unlink", lambda path, **rest: events.append("unlink") or unlink(path, **rest))
    old = files_in("before")
    simindex.build("corpus", "before")
    commit = events.index("manifest.json")
    new = [Path("before", name) for name in files_in("before") - old]
    assert {each.stat().st_ino for each in (*new, *(path.parent for path in new), Path("before/manifest.json"))} <= set(
        events[:commit]
    )
    assert events[commit + 1] == os.stat("before").st_ino and "unlink" not in events[:commit]


def test_a_full_disk_at_every_write_loses_nothing(updating, monkeypatch):
    fsync = os.fsync
    for step in itertools.count():
        calls = itertools.count()

        def failing(file, calls=calls, step=step):
            if next(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            fsync(file)

        monkeypatch.setattr(os, "fsync", failing)
        try:
            simindex.build("corpus", shutil.copytree("before", f"index{step}"))
            break
        except simindex.OutputError as error:
            assert "No space" in str(error) and state(f"index{step}") in updating
    assert step > 10


@pytest.mark.usefixtures("small_shards")
def test_an_interrupted_build_keeps_its_finished_shards(corpus, monkeypatch):
    folder, read, original = corpus({f"{at:02}.txt": prose(at) for at in range(40)}), [], FileReading.in_batches

    def reading(file_reading):
        read.append(file_reading.file.id)
        if len(read) == 30:
            raise KeyboardInterrupt
        return original(file_reading)

    monkeypatch.setattr(FileReading, "in_batches", reading)
    with pytest.raises(KeyboardInterrupt):
        simindex.build(folder, jobs=1)
    assert len(simindex.build(folder, jobs=1)) == 40
    assert all(read.count(f"corpus/{at:02}.txt") == 1 for at in range(24))


def test_ctrl_c_leaves_no_worker_behind(corpus):
    corpus({f"{at}.html": page_of("Title", "\n".join([prose(1, 40)] * 300)) for at in range(600)})
    process = subprocess.Popen(
        [sys.executable, "-m", "simindex", "build", "corpus"], stderr=subprocess.PIPE, start_new_session=True
    )
    while subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).returncode:
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1] and process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_a_second_writer_is_told_and_readers_go_on(index_of):
    index = index_of([TEA])
    index.add({"1": BREAD}, passages=False)
    with Runner() as runner, open_writer(index.path, runner):
        with pytest.raises(simindex.IndexLockedError):
            index.add({"2": BREAD})
        assert index.check(BREAD).copied == 1
    assert index.add({"2": BREAD}) == 1


def test_readers_see_whole_states_during_writes(index_of):
    index, done = index_of({"a": prose(0), "b": prose(0)}), threading.Event()
    pinned = simindex.open(index.path)

    def read():
        while not done.is_set():
            for reader in (simindex.open(index.path), index):
                one, other = reader.query(prose(0), distance=128)
                assert (one.distance, one.jaccard) == (other.distance, other.jaccard)

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        for version in range(1, 15):
            index.add(dict.fromkeys("ab", variant(prose(0), 0.3, version)))
            index.compact()
        done.set()
    assert [reader.result() for reader in readers] == [None, None]
    assert pinned.text("a") == prose(0) and len(pinned.dedup()) == 1


def answers(folder):
    index = simindex.open(folder)
    return (
        index.query(prose(3)),
        index.query(prose(3), 0),
        index.check(prose(4)),
        list(index.dedup()),
        index.info().skipped,
    )


def truncate(data):
    yield from (data[: len(data) // 2], b"", None)


def flip(data):
    for at in {0, 5, 40, len(data) - 9, *range(3, len(data), len(data) // 12 + 1)}:
        yield data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]


@pytest.mark.parametrize("harm", [truncate, flip])
def test_damage_to_any_file_is_named_and_never_changes_an_answer(corpus, harm):
    index = simindex.build(
        corpus({"r.jsonl": "".join(f'{{"text": "{prose(at % 1090, 25)}"}}\n' for at in range(1100))}), "sound"
    )
    index.remove("corpus/r.jsonl#9")
    expected = answers("sound")
    for name in sorted(files_in("sound") - {".gitignore", "simindex.lock", "simindex.index", "manifest.json"}):
        for damaged in harm(Path("sound", name).read_bytes()):
            shutil.rmtree("hurt", ignore_errors=True)
            path = shutil.copytree("sound", Path("hurt")) / name
            path.unlink() if damaged is None else path.write_bytes(damaged)
            try:
                found = answers("hurt")
                assert (*found[:2], found[2].sources, *found[3:]) == (*expected[:2], expected[2].sources, *expected[3:])
            except simindex.IndexDamagedError as error:
                assert name in str(error)
            (damage,) = simindex.open("hurt").verify(repair=True)
            assert (damage.file, damage.repaired) == (name, name.startswith("lookup/"))
            if damage.repaired:
                assert simindex.open("hurt").verify() == [] and answers("hurt")[:2] == expected[:2]


def test_verify_compares_band_tables_with_the_parquet(run, index_of, monkeypatch):
    build = simindex.HammingIndex.build
    with monkeypatch.context() as patch:
        patch.setattr(simindex.HammingIndex, "build", lambda codes, jobs: build(~codes))
        index = index_of([TEA])
    assert "disagrees with the Parquet" in run(f"verify --index {index.path}", 1).stdout
    assert "repaired" in run(f"verify --repair --index {index.path}").stdout
    assert simindex.open(index.path).query(TEA)


def test_a_newer_altered_or_lost_manifest_is_refused_and_nothing_is_deleted(run, corpus):
    corpus({"a.txt": TEA})
    run("build corpus")
    path = Path(".simindex/manifest.json")
    fields, files = json.loads(path.read_text()), files_in(".simindex")
    path.write_text(json.dumps(fields | {"format_version": 7}))
    assert "version 7, and this simindex reads up to version 2" in run("build corpus", 1).stderr
    path.write_text(json.dumps(fields | {"segments": []}))
    assert "damaged" in run("build corpus", 1).stderr
    path.unlink()
    assert "is missing" in run("build corpus", 1).stderr
    assert files_in(".simindex") == files - {"manifest.json"}


def test_a_job_stops_at_its_start_if_the_disk_is_too_small(corpus, monkeypatch):
    monkeypatch.setattr("simindex.jobs.build.sync.LARGE_JOB_BYTES", 10)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(9, 9, 0))
    with pytest.raises(simindex.OutputError, match="needs about"):
        simindex.build(corpus({"a.txt": TEA}))


def test_dedup_needs_no_room_in_the_index_and_a_writer_clears_abandoned_scratch(index_of):
    index = index_of([TEA, TEA + "又"])
    (index.path / "scratch").touch()  # in the way, as a read-only mount is
    assert len(index.dedup()) == 1
    (index.path / "scratch").unlink()
    write(index.path, {"scratch/killed/locked": "", "scratch/killed/keys-0": "left over"})
    index.compact()
    assert_tidy(index.path)


def test_info_notices_a_truncated_file(run, index_of):
    index = index_of([TEA])
    next(index.path.glob("texts/*")).write_bytes(b"PAR1")
    assert "cut short" in run(f"info --index {index.path}", 1).stderr
