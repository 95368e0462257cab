"""The commands that clean a corpus."""

from collections.abc import Iterable
from typing import Any

import click

import simindex
from simindex.cli import options
from simindex.cli.console import note, show, wording
from simindex.cli.options import PATH, SHARE, example
from simindex.errors import require


@click.command(
    epilog=example(
        "dedup corpus/ --report dups.html --output clean/",
        "dedup train/ --against test.jsonl --contained 0.8",
        "dedup today.jsonl --against archive --add --output new.jsonl",
    )
)
@options.sources("[SOURCE...]", required=False)
@click.option(
    "--rule",
    type=click.Choice(["copy", "jaccard"]),
    help="Drop what says nothing of its own, or all that is similar.  [default: copy]",
)
@click.option(
    "--threshold",
    type=SHARE,
    metavar="J",
    help="Least Jaccard of a duplicate.  [default: 0.5; 0.7 with --rule jaccard]",
)
@click.option("--distance", type=click.IntRange(0), metavar="K", help="Instead, greatest SimHash distance.")
@click.option(
    "--keep",
    metavar="RULE",
    help="Which copy stays: longest, first, newest, max:FIELD or min:FIELD.  [default: longest]",
)
@click.option("--prefer", multiple=True, metavar="GLOB", help="Before --keep, keep such files' copies; repeatable.")
@options.against("Drop only what this index, or these files, have; repeatable.")
@click.option("--add", is_flag=True, help="With --against INDEX: drop duplicates within too, and add the rest to it.")
@click.option(
    "--contained",
    type=SHARE,
    metavar="SHARE",
    help="Instead, drop where this share of one text lies in the other.",
)
@options.reporting
@click.option("--output", type=PATH, metavar="DIR|FILE|-", help="Write the corpus without its duplicates.")
@click.option("--mark", metavar="FIELD", help="With --output: keep every record, and name the kept one in this field.")
@options.index
@options.building
@options.format
def dedup(sources: tuple[str, ...], index: str | None, format: str, **chosen: Any) -> None:
    """Find the duplicates among sources, or in the whole index.

    A SOURCE may be an address such as s3://bucket/folder, or - for JSON Lines on standard input.
    With SOURCEs, no index is read or left unless one is named. No source file is ever changed.
    """
    from simindex.output.summaries import dedup_lines, dedup_notes

    _refuse_two_uses_of_standard_output(chosen, format)
    result = simindex.dedup(sources, index, progress=True, **chosen) if sources else _dedup_index(index, chosen)
    _show(result, format, dedup_lines(result, wording()), chosen)
    if format != "table":
        note(dedup_notes(result, wording()))
    if result.uncleaned:
        raise SystemExit(1)


def _dedup_index(index: str | None, chosen: dict[str, Any]) -> "simindex.DedupResult":
    from simindex.options import DedupOptions, DedupSourcesOptions, RecipeOptions

    opened, given = simindex.open(index), DedupSourcesOptions(progress=True, **chosen)
    given.recipe(opened.recipe)  # refuses options that disagree with it
    usable = given.values_of(DedupOptions) | given.values_of(RecipeOptions)
    for name in chosen.keys() - usable.keys():
        require(not chosen[name], f"--{name.replace('_', '-')} needs a SOURCE")
    return opened.dedup(**given.values_of(DedupOptions))


@click.command(
    epilog=example(
        "strip corpus/ --output clean/ --report repeats.html",
        "strip train/ --against test.jsonl --against-field question --output clean/",
    )
)
@options.sources("SOURCE...")
@click.option(
    "--min-tokens", type=int, metavar="N", help="Shortest stretch that counts.  [default: 20; 13 with --against]"
)
@click.option("--min-documents", type=int, metavar="N", help="How many documents must share it.  [default: 2]")
@click.option("--keep", type=click.Choice(["first", "none"]), help="Whether the first copy stays.  [default: first]")
@click.option("--exact", is_flag=True, help="Cut to the token, not whole sentences and lines.")
@options.against("Cut only what this index, or these files, have; repeatable.")
@options.reporting
@click.option("--output", type=PATH, metavar="DIR|FILE|-", help="Write the corpus without the passages.")
@click.option("--index", type=PATH, metavar="DIR", help="An index to build or refresh.  [default: $SIMINDEX_INDEX]")
@options.building
@options.format
def strip(sources: tuple[str, ...], index: str | None, format: str, **chosen: Any) -> None:
    """Cut the passages that documents repeat, or that a test set has.

    No index is read or left unless one is named. No source file is ever changed.
    """
    from simindex.output.summaries import strip_lines, strip_notes, strip_totals

    _refuse_two_uses_of_standard_output(chosen, format)
    result = simindex.strip(sources, index, progress=True, **chosen)
    _show(result, format, strip_lines(result, wording()), chosen)
    if format != "table":
        note([strip_totals(result, wording()), *strip_notes(result, wording())])
    if result.uncleaned:
        raise SystemExit(1)


def _refuse_two_uses_of_standard_output(chosen: dict[str, Any], format: str) -> None:
    require(
        chosen["output"] != "-" or format == "table", "--output - takes standard output: give --report, not --format"
    )


def _show(result: Any, format: str, lines: Iterable[str], chosen: dict[str, Any]) -> None:
    if chosen["output"] == "-":
        note(lines)
    else:
        show(result, format, lines)


COMMANDS = (dedup, strip)
