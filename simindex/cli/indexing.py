"""The commands that make and keep an index."""

from typing import Any

import click

import simindex
from simindex.cli import options
from simindex.cli.console import note, show, wording
from simindex.cli.options import PATH, example
from simindex.errors import require
from simindex.output.terminal import size


@click.command(epilog=example("build theses/", "build chats.jsonl.gz --text-field messages.content"))
@options.sources("SOURCE...")
@options.index
@options.building
@click.option("--no-passages", is_flag=True, help="Leave out the marks that only `check` needs.")
@options.format
def build(sources: tuple[str, ...], no_passages: bool, format: str, **chosen: Any) -> None:
    """Index files and folders, or sync an index with them.

    A SOURCE may also be an address such as s3://bucket/folder, or a pipe of JSON Lines: - is standard input.
    """
    from simindex.output.summaries import build_lines

    summary = simindex.build(sources, passages=not no_passages, progress=True, **chosen).last_build
    show(summary, format, build_lines(summary, wording()) if summary else (), as_object=True)


@click.command(epilog=example("info --format json"))
@options.index
@options.format
def info(index: str | None, format: str) -> None:
    """Show an index's recipe, counts, size and skipped files."""
    from simindex.jobs.info import read_info
    from simindex.jobs.locating import index_folder
    from simindex.output.summaries import info_lines

    described = read_info(index_folder(index))
    show(described, format, info_lines(described, wording()), as_object=True)


@click.command(epilog=example("export fingerprints.parquet"))
@click.argument("file", metavar="FILE.parquet", type=PATH)
@options.index
def export(file: str, index: str | None) -> None:
    """Write the documents' ids, fingerprints and metadata."""
    opened = simindex.open(index)
    opened.export(file)
    note([wording()("exported", len(opened))])


@click.command(epilog=example("remove theses/2019/a.docx", "remove --source theses"))
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option("--source", "sources", multiple=True, metavar="NAME", help="Remove a whole source; repeatable.")
@options.index
def remove(ids: tuple[str, ...], sources: tuple[str, ...], index: str | None) -> None:
    """Remove documents from the index.

    A file's id removes all its records. A later build brings a document back only if its file has changed.
    """
    require(bool(ids or sources), "give the ids to remove, or --source NAME")
    count = simindex.open(index).remove(ids, sources=sources)
    click.echo(wording()("removed", count))


@click.command(epilog=example("compact"))
@options.index
@options.work
def compact(index: str | None, **work: Any) -> None:
    """Merge small segments and erase removed text."""
    opened = simindex.open(index)
    opened.compact(progress=True, **work)
    click.echo(wording()("holds", len(opened), size(opened.info().index_bytes)))


@click.command(epilog=example("verify --repair"))
@click.option("--repair", is_flag=True, help="Rebuild the damaged files that can be derived from the Parquet.")
@options.index
@options.format
def verify(repair: bool, index: str | None, format: str) -> None:
    """Check an index for damage. Exits with 1 if any remains."""
    from simindex.output.summaries import damage_lines

    damage = simindex.open(index).verify(repair)
    show(damage, format, damage_lines(damage, wording()))
    if not all(each.repaired for each in damage):
        raise SystemExit(1)


COMMANDS = (build, info, export, remove, compact, verify)
