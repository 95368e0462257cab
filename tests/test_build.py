import errno
import gzip
import os
import shutil
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from texts import BREAD, LIGHTHOUSE, TEA, jsonl, prose

import simindex
from simindex.sources import json_records
from simindex.sources.reading import FileReading


def exported(index=None):
    simindex.open(index).export("out.parquet")
    return {row["id"]: row for row in pq.read_table("out.parquet").to_pylist()}


def error_of(result):
    (line,) = result.stderr.splitlines()
    return line


def test_the_parquet_is_readable_as_it_is_and_private(corpus):
    index = simindex.build(corpus({"a.txt": TEA, "2019/b.md": BREAD}))
    (segment,) = index._snapshot.manifest.segments
    files = (f"'{index.path / file.name}'" for file in (segment.documents, segment.texts))
    rows = duckdb.sql(f"select id, simhash, text from {' positional join '.join(files)} order by id").fetchall()
    codes = [code.astype(">u8").tobytes() for code in simindex.fingerprint([BREAD, TEA])]
    assert rows == [("corpus/2019/b.md", codes[0], BREAD), ("corpus/a.txt", codes[1], TEA)]
    assert exported()["corpus/a.txt"]["simhash"] == codes[1]
    assert index.path.stat().st_mode & 0o077 == 0 and (index.path / ".gitignore").read_text() == "*\n"


def test_bad_files_and_records_cost_only_themselves(run, corpus):
    records = '{"text": "one"}\n{broken\n\n{"text": 5}\n{"text": " "}\n[1]\n{"text": "two \\ud800", "n": NaN}\n'
    corpus(
        {"good.txt": TEA, "empty.txt": "", "blank.txt": " \n", "image.png": bytes(range(256)) * 9, "r.jsonl": records}
    )
    assert "Skipped 7" in run("build corpus").stdout
    assert set(exported()) == {"corpus/good.txt", "corpus/r.jsonl#1", "corpus/r.jsonl#7"}
    skipped = {(each["file"][7:], each["line"]): each["kind"] for each in run("info --format jsonl").rows[0]["skipped"]}
    bad = {("r.jsonl", line): "bad record" for line in (2, 4, 6)}
    empty = dict.fromkeys([("empty.txt", None), ("blank.txt", None), ("r.jsonl", 5)], "empty")
    assert skipped == bad | empty | {("image.png", None): "binary"}


def test_strict_commits_nothing(run, corpus):
    corpus({"a.txt": TEA, "bad.jsonl": "{\n"})
    assert "corpus/bad.jsonl:1" in error_of(run("build corpus --strict", 1))
    assert not Path(".simindex").exists()
    run("build corpus --exclude bad.jsonl")
    corpus({"b.txt": BREAD})
    run("build corpus --strict --exclude nothing", 1)
    assert set(exported()) == {"corpus/a.txt"}


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("build nowhere", "nowhere does not exist"),
        ("query corpus/a.txt --index none", "simindex build"),
        ("query nowhere.txt", "nowhere.txt does not exist"),
        ("query blank.txt", "blank.txt: has no text"),
        ("build r.jsonl", "(body, meta.title)"),
        ("build corpus --bits 64", "built with --bits 128"),
        ("dedup --shingle 5", "built with --shingle 3"),
        ("build corpus --index other", "not a simindex index"),
        ("build other/corpus", "--name"),
        ("build corpus/a.txt", "holds the source"),
        ("remove corpus/a.txt nothing", "no document 'nothing'"),
    ],
)
def test_mistakes_get_one_line_and_change_nothing(run, corpus, line, advice):
    corpus({"corpus/a.txt": TEA, "other/corpus/b.txt": BREAD, "blank.txt": " "}, ".")
    corpus({"r.jsonl": jsonl([{"body": "x", "meta": {"title": "y"}}])}, ".")
    run("build corpus")
    assert advice in error_of(run(line, 1))
    assert set(exported()) == {"corpus/a.txt"} and os.listdir("other") == ["corpus"]


def test_bad_usage_exits_with_2(run, corpus):
    corpus({"a.txt": TEA})
    for line in (
        "build corpus --bits 32",
        "build corpus --encoding klingon",
        "dedup corpus --threshold 0.5 --distance 3",
    ):
        run(line, 2)


def test_an_index_inside_its_corpus_is_not_indexed(run, corpus):
    corpus({"a.txt": TEA})
    for _ in range(2):
        assert "Skipped" not in run("build corpus --index corpus/index").stdout
    assert set(exported("corpus/index")) == {"corpus/a.txt"}


def test_ids_are_unique_and_stay_as_written(corpus):
    ids = ['"a"', '"a"', '"a~2"', "1.50", "12345678901234567890123", '"2020-01-01T00:00:00"', "null", "7"]
    simindex.build(corpus({"r.jsonl": "".join(f'{{"id": {id}, "text": "text {at}"}}\n' for at, id in enumerate(ids))}))
    keys = {row["row"]: id.partition("#")[2] for id, row in exported().items()}
    assert list(keys.values()) == [
        "a",
        "a~2",
        "a~2~3",
        "1.50",
        "12345678901234567890123",
        "2020-01-01T00:00:00",
        "7",
        "7~8",
    ]


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("name", ["r.jsonl", "r.jsonl.gz"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_one_large_file_is_split_without_changing_ids_or_lines(corpus, name, newline):
    records = [{"text": prose(at, 60)} | ({"id": "same"} if at % 50 == 0 else {}) for at in range(300)]
    data = (jsonl(records) + "oops\n").replace("\n", newline).encode()
    index = simindex.build(corpus({name: gzip.compress(data) if name.endswith("gz") else data}))
    keys = {row["row"]: id.partition("#")[2] for id, row in exported().items()}
    assert keys == {row: str(row) for row in range(1, 301)} | {row: f"same~{row}" for row in range(51, 301, 50)} | {
        1: "same"
    }
    assert [skip.line for skip in index.last_build.skipped] == [301]
    assert index.text(f"corpus/{name}#299") == records[298]["text"]


def test_a_second_build_syncs_and_reads_only_what_changed(corpus, monkeypatch):
    folder = corpus({f"{name}.txt": prose(name) for name in "abcd"})
    simindex.build([folder, corpus({"x.txt": TEA}, "other")])
    (folder / "a.txt").unlink()
    corpus({"b.txt": BREAD, "e.txt": LIGHTHOUSE})
    read, original = [], FileReading.in_batches
    monkeypatch.setattr(FileReading, "in_batches", lambda reading: read.append(reading.file.id) or original(reading))
    index = simindex.build(folder)
    summary = index.last_build
    assert (summary.added, summary.changed, summary.removed, summary.unchanged) == (1, 1, 1, 2)
    assert read == ["corpus/b.txt", "corpus/e.txt"]
    assert set(exported()) == {*(f"corpus/{name}.txt" for name in "bcde"), "other/x.txt"}
    assert not index.query(prose("b")) and index.text("corpus/b.txt") == BREAD


def test_losing_most_of_a_source_needs_prune(run, corpus):
    folder = corpus({"a.txt": TEA, "b.md": BREAD, "c.md": LIGHTHOUSE})
    run("build corpus")
    assert "--prune" in error_of(run("build corpus --include '*.TXT'", 1))
    folder.rename("away")
    run("build corpus --prune", 1)
    assert len(exported()) == 3
    Path("away").rename(folder)
    run("build corpus --include '*.TXT' --prune")
    run("build corpus")
    assert set(exported()) == {"corpus/a.txt"}


def test_a_file_that_breaks_keeps_its_last_good_text(run, corpus):
    whole = gzip.compress(jsonl({"text": prose(at)} for at in range(40)).encode())
    corpus({"a.txt": TEA, "r.jsonl.gz": whole, "b.txt": BREAD})
    run("build corpus")
    corpus({"a.txt": bytes(500), "r.jsonl.gz": whole[:-3000]})
    assert run("build corpus").stderr.count("last good text") == 2
    assert len(exported()) == 42 and simindex.open().text("corpus/a.txt") == TEA


def test_a_folder_that_cannot_be_listed_loses_nothing(corpus, monkeypatch):
    folder, scandir = corpus({"a.txt": TEA, "locked/b.txt": BREAD}), os.scandir
    simindex.build(folder)

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    index = simindex.build(folder)
    assert len(index) == 2 and "Permission denied" in index.last_build.skipped[0].reason


def test_a_removal_lasts_until_the_file_changes_and_compact_erases_it(run, corpus):
    corpus({"a.txt": TEA, "b.txt": BREAD, "c.txt": LIGHTHOUSE})
    for line in ("build corpus", "remove corpus/a.txt", "build corpus", "compact"):
        run(line)
    assert set(exported()) == {"corpus/b.txt", "corpus/c.txt"}
    assert sorted(pq.read_table(".simindex/texts")["text"].to_pylist()) == sorted([BREAD, LIGHTHOUSE])
    corpus({"a.txt": TEA + "。"})
    run("build corpus")
    assert len(exported()) == 3
    run("remove --source corpus")
    assert exported() == {} and run("query corpus/a.txt").stdout.endswith("The index is empty.\n")


def test_texts_are_added_without_files(index_of):
    index = index_of({"a": TEA})
    assert index.add(pa.table({"id": ["a", "b"], "text": [BREAD, LIGHTHOUSE]})) == 2
    assert (len(index), index.text("a")) == (2, BREAD)
    assert index.add([(5, BREAD)]) == 1 and index.text(5) == BREAD and index.remove([5]) == 1
    with pytest.raises(simindex.OptionError, match="pairs"):
        index.add([("c", TEA, "more")])
    assert len(simindex.open(index.path)) == 2


def test_small_segments_merge_by_themselves(index_of):
    index = index_of({})
    for at in range(60):
        index.add({at: prose(at)})
    assert index.info().segments <= 7 and len(index._snapshot.tables) == 1
    assert all(index.query(prose(at))[0].id == str(at) for at in range(60))


def test_an_index_moves_with_or_without_its_sources(corpus, tmp_path):
    simindex.build(corpus({"a.txt": TEA}, "project/corpus"), "project/index")
    (tmp_path / "project").rename("moved")
    assert simindex.build("moved/corpus", "moved/index").last_build.unchanged == 1
    shutil.copytree("moved/index", "copy")
    shutil.rmtree("moved")
    assert simindex.open("copy").check(TEA).sources[0].id == "corpus/a.txt"


@pytest.mark.usefixtures("small_shards")
def test_keywords_cut_in_processes_give_the_same_fingerprints(corpus):
    texts = [TEA + prose(at, 30) for at in range(20)]
    simindex.build(corpus({"r.jsonl": jsonl({"text": text} for text in texts)}), features="keywords", jobs=2)
    codes = {row["row"]: row["simhash"] for row in exported().values()}
    assert (
        b"".join(map(codes.get, range(1, 21)))
        == simindex.fingerprint(texts, features="keywords").astype(">u8").tobytes()
    )


def test_removed_records_do_not_count_towards_a_great_loss(corpus):
    folder = corpus({"r.jsonl": jsonl({"text": prose(seed)} for seed in range(5)), "a.txt": TEA, "b.txt": BREAD})
    simindex.build(folder).remove([f"corpus/r.jsonl#{row}" for row in range(1, 5)])
    (folder / "r.jsonl").unlink()
    assert len(simindex.build(folder)) == 2


def test_a_shard_from_an_interrupted_build_is_not_used_once_its_file_has_changed(corpus, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("simindex.store.writer.Writer.commit", interrupt)
        simindex.build(corpus({"a.txt": TEA}))
    assert simindex.build(corpus({"a.txt": BREAD})).text("corpus/a.txt") == BREAD


def test_a_removal_outlasts_a_new_time_on_the_same_bytes(corpus):
    folder = corpus({"a.txt": TEA, "r.jsonl": jsonl([{"text": BREAD}, {"text": LIGHTHOUSE}])})
    simindex.build(folder).remove(["corpus/a.txt", "corpus/r.jsonl#1"])
    for path in folder.iterdir():
        os.utime(path, (1e9, 1e9))
    simindex.build(folder)
    assert list(exported()) == ["corpus/r.jsonl#2"]


def test_a_damaged_file_that_is_read_again_ends_as_in_a_new_index(corpus):
    folder = corpus({"r.jsonl.gz": gzip.compress(jsonl([{"text": TEA, "title": "Tea"}] * 2).encode())[:-6]})
    simindex.build(folder)
    index = simindex.build(folder, text_field="title")
    assert index.text("corpus/r.jsonl.gz#1") == "Tea" and len(index.dedup()) == 1


def test_a_file_that_the_disk_broke_off_is_read_again(corpus, monkeypatch):
    folder, read = corpus({"r.jsonl": jsonl([{"text": TEA, "id": 0.5}, {"text": BREAD}])}), json_records.read

    def failing(entry):
        yield next(read(entry))
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(json_records, "read", failing)
        assert len(simindex.build(folder)) == 1
    assert len(simindex.build(folder)) == 2
