"""Standard input and output, and an output that is one file."""

import codecs
import gzip
import lzma
import os
import subprocess
import sys
from pathlib import Path

import pytest
from texts import BREAD, LIGHTHOUSE, TEA, jsonl, write

import simindex

RECORDS = jsonl({"text": text} for text in (TEA, BREAD, TEA))
CLEAN = jsonl({"text": text} for text in (TEA, BREAD))


def shell(line):
    line = line.replace("simindex", f"{sys.executable} -m simindex")
    return subprocess.run(["bash", "-c", line], capture_output=True, encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
def test_real_pipes():
    write(Path(), {"r.jsonl": RECORDS, "t.jsonl": jsonl([{"text": BREAD}])})
    done = shell(
        "cat r.jsonl | simindex dedup - --output - | simindex strip /dev/stdin --against <(cat t.jsonl) --output -"
    )
    assert done.stdout == jsonl([{"text": TEA}]) and "1 duplicate" in done.stderr
    assert shell("simindex dedup <(cat r.jsonl) <(cat t.jsonl) --output -").stdout.count("\n") == 2


def test_a_reader_that_has_had_enough_gets_no_traceback():
    Path("r.jsonl").write_text(jsonl({"text": f"record number {at}"} for at in range(20_000)))
    command = [sys.executable, "-m", "simindex", "dedup", "r.jsonl", "--output", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"rror" not in process.stderr.read()


def test_standard_output_has_only_the_records(run, corpus):
    corpus(
        {
            "a.jsonl": jsonl([{"text": TEA}]).strip(),
            "b.jsonl.gz": gzip.compress(codecs.BOM_UTF8 + jsonl([{"text": BREAD}] * 2).encode()),
        }
    )
    result = run("dedup corpus --output -")
    assert result.stdout == CLEAN and "1 duplicate" in result.stderr
    assert run("dedup - --output -", input="").stdout == ""
    assert run("dedup - --output -", input=RECORDS + "{broken\n").stdout == CLEAN + "{broken\n"
    assert "not --format" in run("dedup corpus --output - --format jsonl", 2).stderr


def test_what_cannot_be_printed_is_refused(run, corpus):
    corpus({"a.jsonl": RECORDS, "b.txt": TEA[:50]})
    result = run("dedup corpus --output -", 1)
    assert result.stdout == "" and "corpus/b.txt" in result.stderr
    result = run("dedup - --output -", 1, input=gzip.compress(RECORDS.encode())[:-20])
    assert result.stdout == "" and "damaged" in result.stderr


def test_an_output_with_the_ending_of_the_source_is_a_file(run):
    write(Path(), {"r.jsonl": RECORDS, "r.jsonl.gz": gzip.compress(RECORDS.encode()), "folder.jsonl/.keep": ""})
    os.remove("folder.jsonl/.keep")
    for source, output, unpack in (
        ("r.jsonl", "new/a.jsonl", bytes),
        ("r.jsonl.gz", "b.jsonl", bytes),
        ("r.jsonl.gz", "c.jsonl.gz", gzip.decompress),
        ("r.jsonl.gz", "d.jsonl.xz", lzma.decompress),
        ("-", "e.ndjson", bytes),
    ):
        run(f"dedup {source} --output {output}", input=RECORDS)
        assert unpack(Path(output).read_bytes()).decode() == CLEAN
    for output in ("clean", "folder.jsonl"):
        run(f"dedup r.jsonl --output {output}")
        assert Path(output, "r.jsonl").read_text("utf-8") == CLEAN
    assert "exists" in run("dedup r.jsonl --output b.jsonl", 1).stderr
    assert "is a source" in run("dedup r.jsonl --output r.jsonl", 1).stderr


def test_pipes_add_up_in_an_index_unless_they_are_named(run, corpus):
    for text in (TEA, BREAD, TEA):
        run("build -", input=jsonl([{"text": text}]))
    assert len(simindex.open()) == 2 and "a pipe" in run("info").stdout
    for text in (BREAD, LIGHTHOUSE):
        run("build - --name feed", input=jsonl([{"text": text}]))
    assert len(simindex.open()) == 3 and simindex.open().text("feed#1") == LIGHTHOUSE
    run("remove --source feed")
    assert len(simindex.open()) == 2


def test_a_file_is_not_dropped_for_what_came_through_a_pipe(run, corpus):
    run("build - --name a", input=jsonl([{"text": TEA}]))
    corpus({"tea.txt": TEA})
    run("build corpus")
    assert "came through a pipe" in run("dedup --output clean").stderr and os.listdir("clean") == ["tea.txt"]


def test_a_paper_on_standard_input_is_one_text_unless_it_is_json_lines(run, index_of):
    index = index_of({"bread": BREAD}).path
    assert [row["copied"] for row in run(f"check - --index {index} --format jsonl", input=BREAD).rows] == [1]
    records = jsonl([{"body": BREAD}, {"body": TEA}])
    rows = run(f"check - --index {index} --text-field body --format jsonl", input=records).rows
    assert [(row["query"], row["copied"]) for row in rows] == [("-#1", 1), ("-#2", 0)]
    assert "--text-field" in run(f"check - --index {index}", 1, input=records).stderr
