"""Options that several commands share."""

import os
import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from simindex.cli.console import LANGUAGE

F = TypeVar("F", bound=Callable[..., Any])

SHARE = click.FloatRange(0, 1)
PATH = click.Path(readable=False)  # the library says what is wrong with a path


class _Named(os.PathLike[str]):
    """Unlike a `Path`, it keeps every slash of an address."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __fspath__(self) -> str:
        return self._name


def sources(metavar: str, required: bool = True) -> Callable[[F], F]:
    """As path objects, since the library asks whether strings that name nothing were meant as texts."""
    return click.argument("sources", metavar=metavar, nargs=-1, required=required, type=_Named)


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  simindex {line}" for line in lines)


def against(help: str) -> Callable[[F], F]:
    return together(
        click.option("--against", multiple=True, type=PATH, metavar="INDEX|SOURCE", help=help),
        click.option(
            "--against-field",
            multiple=True,
            callback=_or_none,
            metavar="F",
            help="The text of those files' records; repeatable.  [default: as --text-field]",
        ),
    )


def _or_none(_: click.Context, __: click.Parameter, value: Any) -> Any:
    return value or None


def _remembered(context: click.Context, _: click.Parameter, language: str | None) -> str | None:
    context.meta[LANGUAGE] = language
    return language


def _bytes(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
    if value is None:
        return None
    if not (size := re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KMGT])(I?))?B?", value.strip().upper())):
        raise click.BadParameter("give a size such as 500MB or 4GB")
    return int(float(size[1]) * (1024 if size[3] else 1000) ** " KMGT".index(size[2] or " "))


index = click.option("--index", type=PATH, metavar="DIR", help="The index.  [default: $SIMINDEX_INDEX, else .simindex]")
format = click.option(
    "--format",
    type=click.Choice(["table", "json", "jsonl", "csv"]),
    default="table",
    help="How to print the results.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Threads and parser processes.  [default: all cores]"
)
memory = click.option(
    "--memory", callback=_bytes, metavar="SIZE", help="Memory to work in.  [default: 0.5GB a job, and 2GB or more]"
)
work = together(
    jobs,
    memory,
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)
html = click.option(
    "--html",
    type=click.Choice(["quality", "fast"]),
    help="Main-text extractor for web pages.  [default: quality]",
)
recipe = together(
    click.option("--bits", type=click.Choice([64, 128]), help="Width of the SimHash.  [default: 128]"),
    click.option(
        "--features",
        type=click.Choice(["pairs", "keywords"]),
        help="What the SimHash sums.  [default: pairs]",
    ),
    click.option("--dictionary", type=PATH, metavar="FILE", help="A jieba user dictionary, for --features keywords."),
    click.option("--shingle", type=int, metavar="N", help="Tokens in a shingle.  [default: 3]"),
    html,
)
reading = together(
    click.option(
        "--text-field",
        multiple=True,
        callback=_or_none,
        metavar="F",
        help="The records' text; may be a dotted path; repeatable.  [default: text]",
    ),
    click.option("--id-field", metavar="F", help="The records' id.  [default: id, else the row number]"),
    click.option("--encoding", metavar="E", help="Read text in this encoding instead of detecting it."),
    click.option("--ocr/--no-ocr", default=None, help="Read scans and pictures of text; needs the extra `ocr`."),
)
filters = together(
    click.option(
        "--include",
        multiple=True,
        callback=_or_none,
        metavar="GLOB",
        help="Read only such files; repeatable.",
    ),
    click.option(
        "--exclude",
        multiple=True,
        callback=_or_none,
        metavar="GLOB",
        help="Leave out such files or folders; repeatable.",
    ),
)
building = together(
    recipe,
    reading,
    filters,
    click.option("--name", metavar="N", help="The source's name in ids.  [default: its own]"),
    click.option("--strict", is_flag=True, help="Fail, and commit nothing, if anything is skipped."),
    click.option("--prune", is_flag=True, help="Allow more than half of a source to be removed."),
    work,
)
reporting = together(
    click.option(
        "--report",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="Write a .html, .csv, .jsonl or .parquet report; repeatable.",
    ),
    click.option(
        "--lang",
        type=click.Choice(["en", "zh"]),
        callback=_remembered,
        help="Language of the summary and of an HTML report.  [default: the locale's]",
    ),
)
