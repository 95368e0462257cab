"""An index of format 1 becomes one of today's, whole or not at all."""

import errno
import itertools
import json
import os
import shutil
from pathlib import Path

import filelock
import pytest
from texts import BREAD, TEA

import simindex

HERE = Path(__file__).parent


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.stat().st_size}


def version_on_disk(folder):
    return json.loads(Path(folder, "manifest.json").read_text("utf-8"))["format_version"]


def documents(index):
    return {id: index.text(id) for id, _ in index.minhashes()}


@pytest.fixture
def old():
    """0.1.0 built it from the corpus beside it, added two texts, and removed a file and the first record."""
    shutil.copytree(HERE / "format1" / "edited", ".", dirs_exist_ok=True)
    for path in Path("corpus").iterdir():
        os.utime(path, (1e9, 1e9))
    return Path("index")


STAYING = ["added 1", "added 2", "corpus/flourish.txt", "corpus/plain.txt", "corpus/r.jsonl#2", "corpus/scan.pdf"]


def test_it_is_sketched_anew_from_its_stored_text(old):
    shutil.rmtree("corpus")
    index = simindex.open(old)
    assert version_on_disk(old) == index.info().format_version == index.recipe.tokenizer == 2
    assert sorted(documents(index)) == STAYING and index.verify() == []
    assert [(match.id, match.distance) for match in index.query("汤很好喝！", 0)] == [
        ("corpus/flourish.txt", 0),
        ("corpus/plain.txt", 0),
    ]
    assert {duplicate.id: duplicate.kept for duplicate in index.dedup()} == {"corpus/plain.txt": "corpus/flourish.txt"}


def test_the_next_build_reads_with_todays_readers_and_keeps_removals(old):
    index = simindex.build("corpus", old)
    assert sorted(documents(index)) == sorted([*STAYING, "corpus/wide.txt"])
    assert simindex.build("corpus", old).last_build.indexed == 0


def test_it_answers_from_a_folder_that_cannot_be_written(run, old, monkeypatch):
    before, acquire = contents(old), filelock.FileLock.acquire

    def read_only(lock, *args, **options):
        if Path(lock.lock_file).parent == old.resolve():
            raise OSError(errno.EROFS, "Read-only file system")
        return acquire(lock, *args, **options)

    monkeypatch.setattr(filelock.FileLock, "acquire", read_only)
    index = simindex.open(old)
    assert sorted(documents(index)) == STAYING and len(index.query("汤很好喝！", 0)) == 2 and len(index.dedup()) == 1
    assert index.check(BREAD).copied == 1 and index.verify() == []
    assert "(format 1)" in run("info --index index").stdout
    copy = index._snapshot.storage
    del index
    assert contents(old) == before and not copy.exists()


def test_a_failure_at_any_write_leaves_format_1_or_2(old, monkeypatch):
    fsync, expected = os.fsync, documents(simindex.open(shutil.copytree(old, "sound")))
    versions = []
    for step in itertools.count():
        calls, folder = itertools.count(), shutil.copytree(old, f"index{step}")

        def failing(file, calls=calls, step=step):
            if next(calls) == step:
                raise KeyboardInterrupt
            fsync(file)

        with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, StopIteration)) as ending:
            patch.setattr(os, "fsync", failing)
            simindex.open(folder)
            raise StopIteration
        versions.append(version_on_disk(folder))
        if versions[-1] == 1:
            assert all(Path(folder, path.relative_to(old)).read_bytes() == data for path, data in contents(old).items())
        assert documents(simindex.open(folder)) == expected
        if ending.type is StopIteration:
            break
    assert versions == sorted(versions) and versions[0] == 1 and versions[-1] == 2


def test_an_old_index_in_a_corpus_is_not_read_as_text(corpus):
    folder = corpus({"a.txt": TEA})
    shutil.copytree(HERE / "format1" / "index", folder / "old", ignore=lambda *_: ["simindex.lock"])
    summary = simindex.build(folder).last_build
    assert summary.indexed == 1 and summary.skipped == ()


def test_added_texts_are_numbered_in_their_order(old):
    simindex.open(old).add({"added 3": TEA})
    rows = {
        row["id"]: row["row"]
        for segment in simindex.open(old)._snapshot.segments
        for row in segment.documents(segment.live_rows(), ["id", "row"]).to_pylist()
    }
    assert [rows[f"added {number}"] for number in (1, 2, 3)] == [1, 2, 3]


def test_a_corpus_is_not_cleaned_by_what_an_earlier_reader_saw(old):
    with pytest.raises(simindex.InputError, match="earlier simindex"):
        simindex.open(old).dedup(output="clean")
    assert simindex.build("corpus", old).dedup(output="clean").dropped == 1
