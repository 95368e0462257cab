"""Write docs/commands.md from the commands' --help, or with --check fail if it is out of date."""

import sys
from pathlib import Path

import click

from simindex.cli import cli

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
OPENING = """# Commands

This page is made from `--help` by `scripts/make_reference.py`.

- Results go to standard output. Progress, notes and errors go to standard error.
- `--format jsonl` prints a line for each paper (`query`, `check`), dropped document (`dedup`) or cut (`strip`), and
  `json` an array of them. Commands with one result print one object. [The library](library.md#results)
  lists the fields.
- JSON and CSV are UTF-8. In CSV, a cell that starts like a formula gets an apostrophe before it.
- Exit codes: 0 done, with or without matches; 1 failed, or `--output` could not clean a file; 2 bad usage;
  3 `--fail-above` exceeded; 130 interrupted.
- Shell completion: `eval "$(_SIMINDEX_COMPLETE=bash_source simindex)"`; likewise `zsh_source` and `fish_source`.
"""


def reference():
    root, sections = click.Context(cli, info_name="simindex", terminal_width=110), [OPENING]
    for name, command in cli.commands.items():
        sections.append(f"## {name}\n\n```text\n{command.get_help(click.Context(command, root, name))}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(reference(), "utf-8")
    elif PAGE.read_text("utf-8") != reference():
        sys.exit("docs/commands.md is out of date: run scripts/make_reference.py")
