"""The program as a real process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from documents import page_of
from texts import BREAD, TEA, jsonl, prose

import simindex
from simindex.cli import cli


def python(*arguments, **environment):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    ("line", "absent"),
    [
        ("--help", "numba numpy pyarrow"),
        ("--version", "numba numpy pyarrow"),
        ("info", "numba numpy pyarrow"),
        ("query corpus", "datasketch jieba rjieba trafilatura pypdfium2 pandas distributed"),
        ("dedup corpus --report r.html", "datasketch jieba rjieba pandas"),
    ],
)
def test_commands_import_only_what_they_need(corpus, line, absent):
    simindex.build(corpus({"a.txt": TEA, "b.txt": TEA}))
    imported = {
        each.rpartition("|")[2].strip()
        for each in python("-X", "importtime", "-m", "simindex", *line.split()).stderr.decode().splitlines()
    }
    assert "click" in imported and imported.isdisjoint(absent.split())


@pytest.mark.parametrize("environment", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "gbk"}], ids=["C", "gbk"])
def test_the_locale_changes_no_answer(corpus, environment):
    corpus({"茶😀.txt": TEA})
    python("-m", "simindex", "build", "corpus", **environment)
    assert b"1 match" in python("-m", "simindex", "query", "corpus", **environment).stdout
    assert (
        "corpus/茶😀.txt"
        in python("-m", "simindex", "query", "corpus", "--format", "json", **environment).stdout.decode()
    )


def test_a_closed_pipe_is_quiet(corpus):
    simindex.build(corpus({"r.jsonl": jsonl([{"text": prose(1, 9)}] * 5000)}))
    for format in ("jsonl", "csv"):
        with subprocess.Popen(
            [sys.executable, "-m", "simindex", "dedup", "--format", format], stdout=-1, stderr=-1
        ) as process:
            process.stdout.readline()
            process.stdout.close()
            assert process.stderr.read() == b""


def test_a_script_needs_no_main_guard(corpus):
    corpus({"a.html": page_of("Bread", BREAD)})
    Path("script.py").write_text("import simindex\nprint(len(simindex.build('corpus')))\n")
    assert python("script.py").stdout.split() == [b"1"]


def test_shell_completion():
    environment = {"_SIMINDEX_COMPLETE": "bash_complete", "COMP_WORDS": "simindex dedup --ke", "COMP_CWORD": "2"}
    assert b"--keep" in python("-m", "simindex", **environment).stdout


def test_every_help_has_an_example(run):
    for name in ("", *cli.commands):
        assert f"Example:\n    simindex {name}" in run(f"{name} --help").stdout


def test_a_plain_processor_without_a_cache_folder_gives_the_same_sketches():
    code = (
        "import simindex, sys; text = sys.argv[1]; "
        "print(simindex.fingerprint([text]).tolist(), simindex.minhash([text])[0].hashvalues.tolist(), end='')"
    )
    expected = f"{simindex.fingerprint([TEA]).tolist()} {simindex.minhash([TEA])[0].hashvalues.tolist()}"
    assert python("-c", code, TEA, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=os.devnull).stdout.decode() == expected


def test_every_public_name_exists_and_is_documented():
    assert all(getattr(simindex, name).__doc__ for name in simindex.__all__)


@pytest.mark.parametrize(("jobs", "is_compiled"), [(2, True), (1, False)])
def test_a_first_run_compiles_ahead_on_another_core(jobs, is_compiled):
    code = f"""
import time
from simindex.jobs.compiling_ahead import compiling_ahead
from simindex.native.machine_code import is_first_run
with compiling_ahead(("simindex.sketch.keys",), {jobs}):
    deadline = time.monotonic() + {60 if is_compiled else 2}
    while is_first_run() and time.monotonic() < deadline:
        time.sleep(0.05)
print(not is_first_run(), end="")
"""
    assert python("-c", code, NUMBA_CACHE_DIR="cache").stdout.decode() == str(is_compiled)
