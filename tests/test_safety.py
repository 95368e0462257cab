"""Ways in which a file could be dropped for a copy that is none, or lost on the way out."""

import errno
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from documents import PDF_SCAN, parquet_of, pdf_lines, pdf_of, zip_of
from texts import BREAD, BRIDGE, LIGHTHOUSE, TEA, jsonl, prose

import simindex
from simindex.sources.files import Stamp
from simindex.sources.reading import FileReading


def drops(result):
    return {duplicate.id: duplicate.kept for duplicate in result}


def ids(index):
    return sorted(id for id, _ in index.minhashes())


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_what_was_read_in_part_goes_only_for_the_same_bytes(corpus):
    cover = pdf_lines(textwrap.wrap(BREAD))
    scans = {f"{shade}.pdf": pdf_of(cover, PDF_SCAN.replace("ID 80", f"ID {shade}")) for shade in (10, 20, 30)}
    folder = corpus(scans | {"again.pdf": scans["10.pdf"], "cover.txt": BREAD + " And more."})
    assert drops(simindex.dedup(folder, "index")) == {"corpus/again.pdf": "corpus/10.pdf"}
    archive = simindex.create("archive")
    archive.add({"bread": BREAD})
    assert drops(simindex.open("index").dedup(against=archive, contained=0.5)) == {"corpus/cover.txt": "bread"}


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_file_with_two_names_is_one_document(corpus, link):
    folder = corpus({"corpus/thesis.txt": TEA, "elsewhere/essay.txt": BREAD, "other/b.txt": BRIDGE}, ".")
    link(folder / "corpus/z-latest.txt", folder / "corpus/thesis.txt")
    link(folder / "corpus/essay.txt", folder / "elsewhere/essay.txt")
    link(folder / "other/a.txt", folder / "corpus/thesis.txt")
    index = simindex.build("corpus")
    assert ids(index) == ["corpus/essay.txt", "corpus/thesis.txt"]
    batch = index.check_files(["corpus/z-latest.txt", "corpus/thesis.txt", "elsewhere/essay.txt"])
    assert [result.copied for result in batch] == [0, 0]
    assert drops(simindex.dedup(["other", "corpus"], "both")) == {}


def test_a_file_goes_by_its_real_name(corpus):
    (corpus({"thesis.txt": TEA}) / "latest.txt").symlink_to("thesis.txt")
    assert len(simindex.dedup("corpus", output="clean")) == 0 and names_in("clean") == ["thesis.txt"]


def test_a_data_sets_bookkeeping_is_passed_over(corpus):
    part = parquet_of([{"text": TEA}, {"text": TEA}])
    corpus({"_temporary/0/part.parquet": part, "x=1/part.parquet": part, "_SUCCESS": "", "_metadata": part})
    corpus({"_index.md": BREAD})
    assert len(simindex.dedup("corpus", strict=True, output="clean")) == 1
    assert names_in("clean") == ["_index.md", "x=1/part.parquet"]


def test_nothing_is_dropped_for_a_copy_that_is_gone(corpus):
    files = {"a.txt": TEA, "b.txt": BREAD, "c.txt": BREAD, "d.txt": BRIDGE, "e.txt": BRIDGE}
    simindex.build(corpus(files, "before"))
    Path("before").rename("now")
    index = simindex.build("now")
    assert drops(index.dedup(output="clean")) == {"now/c.txt": "now/b.txt", "now/e.txt": "now/d.txt"}
    assert names_in("clean") == ["a.txt", "b.txt", "d.txt"]
    Path("now/b.txt").unlink()
    Path("now/d.txt").write_text(LIGHTHOUSE)
    assert drops(index.dedup()) == {}
    shutil.rmtree("now")
    assert len(index.dedup()) == 7  # with no source at hand, the index is all there is


def replace_unseen(path, text):
    status = path.stat()
    path.write_text(text.ljust(status.st_size)[: status.st_size])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("name", ["a.txt", "b.txt"])
def test_a_file_replaced_with_the_same_size_and_time_is_read_again(corpus, name):
    folder = corpus({"a.txt": BREAD, "b.txt": BREAD})
    index = simindex.build(folder, "index")
    replace_unseen(folder / name, LIGHTHOUSE)
    with pytest.raises(simindex.InputError, match="has changed"):
        index.dedup(output="clean")
    assert len(simindex.dedup(folder, "index", output="clean")) == 0 and names_in("clean") == ["a.txt", "b.txt"]
    (folder / name).chmod(0o600)
    assert simindex.build(folder, "index").last_build.unchanged == 2


@pytest.mark.parametrize("name", ["a.txt", "b.txt"])
def test_output_notices_it_where_no_time_moves(corpus, monkeypatch, name):
    monkeypatch.setattr(Stamp, "of", classmethod(lambda cls, status: cls(status.st_size, status.st_mtime_ns)))
    folder = corpus({"a.txt": BREAD, "b.txt": BREAD})
    simindex.build(folder, "index")
    replace_unseen(folder / name, LIGHTHOUSE)
    with pytest.raises(simindex.InputError, match="was replaced"):
        simindex.dedup(folder, "index", output="clean")


def test_an_added_text_never_takes_a_files_place_in_the_output(corpus):
    index = simindex.build(corpus({"a.txt": TEA, "b.txt": TEA}))
    index.add({"added": TEA + "又。", "again": TEA})
    index.dedup(output="clean")
    assert names_in("clean") == ["a.txt"]


def test_an_id_is_one_document_whether_a_file_or_add_gave_it(corpus):
    simindex.build(corpus({"a.txt": TEA})).add({"corpus/a.txt": BREAD})
    index = simindex.build(corpus({"a.txt": BRIDGE}))
    assert len(index) == 1 and index.text("corpus/a.txt") == BRIDGE


def test_every_run_says_which_fields_and_recipe_it_used(run, corpus):
    corpus({"corpus/r.jsonl": jsonl([{"title": TEA, "text": BREAD}] * 2), "p.txt": TEA}, ".")
    run("build corpus --text-field title --shingle 4")
    lines = ["build corpus", "info", "query p.txt", "check p.txt --report c.html", "dedup --format csv"]
    for said in [
        *(run(line).output for line in [*lines, "dedup --report d.html"]),
        *map(Path.read_text, Path().glob("*.html")),
    ]:
        assert "--text-field title" in said and ("--shingle 4" in said or "shingles of 4" in said)


@pytest.mark.parametrize("options", ["", "--index-only", "--id-field text"])
def test_a_row_is_not_its_own_source_whatever_its_id(run, corpus, options):
    corpus({"e.csv": f"student,text\n2,{prose(1)}\n1,{prose(2)}\n3,{prose(2)}\n"}, ".")
    run("build e.csv --id-field student")
    rows = run(f"check e.csv {options} --format jsonl").rows
    assert [[source["id"] for source in row["sources"]] for row in rows] == [[], ["e.csv#3"], ["e.csv#1"]]


def test_what_is_removed_stays_gone_and_leaves_no_name(run, corpus):
    records = jsonl([{"id": "secret", "key": 1, "text": BREAD}, {"id": "other", "key": 2, "text": BRIDGE}])
    archive = zip_of({"secret.txt": LIGHTHOUSE, "kept.txt": prose(1)})
    corpus({"secret.txt": TEA, "r.jsonl": records, "c.zip": archive})
    run("build corpus")
    run("remove corpus/secret.txt corpus/r.jsonl#secret corpus/c.zip/secret.txt")
    for line in ("build corpus --id-field key --exclude secret.txt", "build corpus --exclude none", "compact"):
        run(line)
    assert ids(simindex.open()) == ["corpus/c.zip/kept.txt", "corpus/r.jsonl#2"]
    stored = [path.read_bytes() for path in Path(".simindex").rglob("*.json")]
    assert stored and not any(b"secret" in data for data in stored)
    run("dedup --output clean")
    assert ids(simindex.build("clean", "again")) == ["clean/c.zip/kept.txt", "clean/r.jsonl#other"]


@pytest.mark.parametrize(
    "options",
    [
        {"text_field": [["a"]]},
        {"id_field": 5},
        {"include": [None]},
        {"name": "\udc80"},
        {"bits": "128"},
        {"encoding": b"x"},
    ],
)
def test_no_argument_can_damage_an_index(corpus, options):
    folder = corpus({"r.jsonl": jsonl([{"a": TEA, "b": BREAD, "text": BRIDGE}])})
    simindex.build(folder)
    with pytest.raises(simindex.OptionError, match=next(iter(options))):
        simindex.build(folder, **options)
    assert simindex.build(folder, text_field=["a", "b"]).text("corpus/r.jsonl#1") == f"{TEA}\n{BREAD}"
    assert simindex.open().verify() == []


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("mistake", ["--encoding klingon", "--text-field nothing", "--strict"])
def test_a_mistake_after_an_interrupted_build_keeps_the_finished_shards(run, corpus, monkeypatch, mistake):
    corpus({f"{at:02}.jsonl": jsonl([{"text": prose(at)}]) for at in range(40)} | {"z.txt": ""})
    read, original = [], FileReading.in_batches

    def reading(file_reading):
        read.append(file_reading.file.id)
        if len(read) == 30:
            raise KeyboardInterrupt
        return original(file_reading)

    monkeypatch.setattr(FileReading, "in_batches", reading)
    run("build corpus --jobs 1", 130)
    run(f"build corpus --jobs 1 {mistake}", 2 if "encoding" in mistake else 1)
    before = read.count("corpus/03.jsonl")
    run("build corpus --jobs 1")
    assert read.count("corpus/03.jsonl") == before and len(simindex.open()) == 40


@pytest.mark.parametrize("name", ["grades.csv", "notes.jsonl", "page.html", "table.parquet"])
def test_a_report_replaces_only_a_report_and_is_no_part_of_a_corpus(run, corpus, name):
    mine = parquet_of([{"simindex.output": "1"}]) if name.endswith("parquet") else b"id,kept\n1,yes\n"
    corpus({"corpus/a.txt": TEA, "corpus/b.txt": TEA, name: mine}, ".")
    assert "never replaced" in run(f"dedup corpus --report {name}", 1).stderr
    assert Path(name).read_bytes() == mine
    for number in range(2):
        run(f"dedup corpus --strict --report corpus/{name} --output clean{number}")
    assert names_in("clean1") == ["a.txt"]


@pytest.mark.parametrize(
    "line",
    [
        "build corpus --index s3://b/i",
        "dedup corpus --report https://example.org/r.html",
        "build https://example.org/corpus",
        "info --index hdfs://host/i",
    ],
)
def test_an_address_is_not_taken_for_a_folder(run, corpus, line):
    corpus({"a.txt": TEA})
    assert "not supported" in run(line, 2).stderr and os.listdir() == ["corpus"]


@pytest.mark.parametrize("place", [0, 3000])
def test_the_page_that_holds_all_of_a_question_is_found_among_thousands_that_hold_most(index_of, place):
    words = prose("question", 100).split()
    parts = [" ".join(words[:65]), " ".join(words[35:])]
    pages = [f"{prose(at, 30)} {parts[at % 2]} {prose(-at, 30)}" for at in range(1, 3001)]
    pages.insert(place, f"{prose('before', 30)} {' '.join(words)} {prose('after', 30)}")
    archive, question = index_of(pages), " ".join(words)
    assert drops(index_of({"q": question}).dedup(against=archive, contained=0.9)) == {"q": str(place)}
    assert archive.check(question).largest_source == 1


def test_an_index_without_its_lock_file_is_still_an_index_and_resumes(run, corpus, monkeypatch):
    corpus({"a.txt": TEA})
    with monkeypatch.context() as patch:
        patch.setattr("simindex.store.writer.write_manifest", lambda *_: os.write(-1, b""))
        run("build corpus --index corpus/index", 1)
    for _ in range(2):
        Path("corpus/index/simindex.lock").unlink(missing_ok=True)
        assert "Skipped" not in run("build corpus --index corpus/index").stdout
    assert ids(simindex.open("corpus/index")) == ["corpus/a.txt"]


WITHOUT_FLOCK = f"""
import fcntl, os, sys
def flock(*_):
    raise OSError({errno.ENOSYS}, "Function not implemented")
fcntl.flock = flock
import simindex.store.writer
if sys.argv[1] == "die":
    simindex.store.writer.write_manifest = lambda *_: os.kill(os.getpid(), 9)
print(len(simindex.dedup("corpus", "corpus/index")))
"""


def test_a_killed_build_resumes_on_a_disk_without_flock(corpus):
    corpus({"a.txt": TEA, "b.txt": TEA})
    runs = [
        subprocess.run([sys.executable, "-c", WITHOUT_FLOCK, fate], capture_output=True) for fate in ("die", "go", "go")
    ]
    assert [(done.returncode, done.stdout.strip(), done.stderr) for done in runs[1:]] == [(0, b"1", b"")] * 2
    assert runs[0].returncode == -9 and len(simindex.open("corpus/index")) == 2


def test_the_manifests_rename_waits_for_a_reader(index_of, monkeypatch):
    index, replace, refusals = index_of([TEA]), os.replace, [PermissionError(13, "in use")] * 3

    def held_open(old, new):
        if refusals:
            raise refusals.pop()
        replace(old, new)

    monkeypatch.setattr(os, "replace", held_open)
    assert index.add({"b": BREAD}) == 1 and len(simindex.open(index.path)) == 2


def test_a_file_is_read_again_when_its_reader_has_changed(corpus, monkeypatch):
    folder = corpus({"a.txt": TEA, "c.zip": zip_of({"r.jsonl": json.dumps({"text": BREAD})})})
    simindex.build(folder)
    current = simindex.store.ledger.CURRENT_READERS
    monkeypatch.setattr("simindex.store.ledger.CURRENT_READERS", current - {"json:1"})
    summary = simindex.build(folder).last_build
    assert (summary.unchanged, summary.changed) == (1, 1)


def test_a_distance_that_holds_everything_still_finds_every_pair(index_of):
    """So many hits have the table of candidates rebuilt between turns."""
    index = index_of([prose(at // 2, 80) + " again" * (at % 2) for at in range(120)])
    assert drops(index.dedup(distance=128, rule="jaccard", keep="first")) == {
        str(at + 1): str(at) for at in range(0, 120, 2)
    }


def test_a_file_that_two_sources_lead_to_goes_by_its_real_name(corpus):
    real = corpus({"a.txt": TEA, "b.txt": TEA}, "real")
    (corpus({"c.txt": BREAD}, "links") / "a.txt").symlink_to(real / "a.txt")
    assert drops(simindex.dedup(["links", "real"])) == {"real/b.txt": "real/a.txt"}


def test_a_file_that_changes_while_it_is_written_is_not_put_in_the_output(corpus, monkeypatch):
    folder, copy = corpus({"a.txt": TEA}), shutil.copyfileobj

    def copy_and_change(*arguments):
        copy(*arguments)
        (folder / "a.txt").write_text(BREAD)

    monkeypatch.setattr(shutil, "copyfileobj", copy_and_change)
    with pytest.raises(simindex.InputError, match="has changed"):
        simindex.dedup(folder, output="clean")
    assert not Path("clean/a.txt").exists()
