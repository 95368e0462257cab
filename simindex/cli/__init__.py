"""The command line. Commands import the library only when they run, so that --help starts at once."""

import gc
import os
import signal
import sys
import threading

import click

import simindex
from simindex.cli import cleaning, finding, gathering, indexing
from simindex.cli.console import Commands

_INTERRUPT_SECONDS = 0.6


@click.group(
    "simindex",
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  simindex build corpus/\n  simindex check paper.docx --report paper.html",
)
@click.version_option(simindex.__version__, prog_name="simindex")
def cli() -> None:
    """Find duplicate and copied text in Chinese, English and other languages."""


for command in (*indexing.COMMANDS, *finding.COMMANDS, *cleaning.COMMANDS, *gathering.COMMANDS):
    cli.add_command(command)


def main() -> None:
    gc.set_threshold(200_000)  # imports make many objects, and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # no matrix is multiplied, so start no threads for it
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own pool faults pages in over and over
    signal.signal(signal.SIGINT, _interrupt)
    for stream in (sys.stdout, sys.stderr):  # a GBK console lacks some characters
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        cli.main(prog_name="simindex", windows_expand_args=False)  # --include '*.txt' is ours to match
    finally:
        gc.freeze()


def _interrupt(*_: object) -> None:
    # A kernel cannot be interrupted, and a commit is safe against a kill, so do not wait long for either.
    timer = threading.Timer(_INTERRUPT_SECONDS, os._exit, [130])
    timer.daemon = True
    timer.start()
    raise KeyboardInterrupt
