"""The commands that find copies of a paper."""

from pathlib import Path
from typing import Any

import click

import simindex
from simindex.cli import options
from simindex.cli.console import note, show, wording
from simindex.cli.options import PATH, SHARE, example
from simindex.escaping import harmless

_papers = click.argument("papers", metavar="PAPER...", nargs=-1, required=True, type=PATH)


@click.command(epilog=example("query paper.txt", "query inbox/ --distance 12 --format jsonl"))
@_papers
@click.option("--distance", type=click.IntRange(0), metavar="K", help="List exactly the documents within K bits.")
@click.option("--min-jaccard", type=SHARE, metavar="J", help="Least similarity.  [default: 0.2, or 0 with --distance]")
@click.option("--top", type=click.IntRange(1), metavar="N", help="List only the best N.")
@options.index
@options.reading
@options.jobs
@options.format
def query(papers: tuple[str, ...], index: str | None, format: str, **chosen: Any) -> None:
    """List the indexed documents that are close to each paper.

    A PAPER is a file, a folder, a file of records, or - for standard input, which holds records if it is JSON Lines.
    """
    from simindex.output.summaries import query_lines, unread_lines

    opened, words = simindex.open(index), wording()
    batch = opened.query_files(papers, explain=format == "table", progress=True, **chosen)
    note(unread_lines(batch.skipped, words))
    show(batch, format, (line for result in batch for line in query_lines(result, words)))
    _note_unusual_settings(opened.settings)


@click.command(
    epilog=example("check paper.docx --report paper.html", "check class.zip --author folder --report class.html")
)
@_papers
@options.reporting
@click.option("--sheet", type=PATH, metavar="FILE.csv", help="Write a row for each author, for a grade book.")
@click.option("--author", metavar="folder|REGEX", help="Each top folder is an author, or what this finds in the path.")
@click.option("--count-block", multiple=True, metavar="N|all", help="Count this block of the template; repeatable.")
@click.option("--min-run", type=int, metavar="N", help="Shortest exact match, in tokens.  [default: 13]")
@click.option(
    "--ignore",
    multiple=True,
    type=click.Path(readable=False, path_type=Path),
    metavar="TEMPLATE",
    help="Leave this file's text out of the ratio; repeatable.",
)
@click.option("--exclude-source", multiple=True, metavar="GLOB", help="Leave out sources with such ids; repeatable.")
@click.option("--index-only", is_flag=True, help="Do not check the papers against each other.")
@click.option("--min-shared", type=click.IntRange(0), metavar="N", help="Count only sources with N shared shingles.")
@click.option("--anonymize", is_flag=True, help="Hide the sources' names, and all words that only they have.")
@click.option("--fail-above", type=SHARE, metavar="SHARE", help="Exit with 3 if a paper's copied share is higher.")
@options.index
@options.reading
@options.filters
@options.jobs
@options.format
def check(papers: tuple[str, ...], index: str | None, fail_above: float | None, format: str, **chosen: Any) -> None:
    """Show which passages of each paper were copied, and from where.

    Papers are checked against each other, and against the index if there is one.
    """
    from simindex.output.check_summary import check_lines, class_notes
    from simindex.output.summaries import unread_lines

    batch, words = simindex.check(papers, index, progress=True, **chosen), wording()
    note(unread_lines(batch.skipped, words))
    show(batch, format, check_lines(batch, words))
    note(class_notes(batch, words))
    _note_unusual_settings(batch[0].searched.settings)
    if fail_above is not None and any(result.copied > fail_above for result in batch):
        raise SystemExit(3)


@click.command(
    epilog=example("compare original.txt copy.txt answer.txt", "compare 'r.jsonl#17' 'r.jsonl#90' --report pair.html")
)
@click.argument("original", type=click.Path(readable=False, path_type=Path))
@click.argument("copy", type=click.Path(readable=False, path_type=Path))
@click.argument("answer", required=False, type=PATH)
@click.option(
    "--threshold", type=SHARE, metavar="J", help="Similar means this Jaccard or more.  [default: 0.3, or half copied]"
)
@click.option("--min-shared", type=click.IntRange(0), metavar="N", help="Instead, similar means N shared shingles.")
@options.reporting
@options.index
@options.recipe
@options.reading
@options.format
def compare(format: str, **chosen: Any) -> None:
    """Measure how much of COPY comes from ORIGINAL. Needs no index.

    Each is a file, or an id from a report. ANSWER is a file to receive the copied share, such as 0.83.
    """
    from simindex.output.summaries import compare_lines

    result = simindex.compare(**chosen)
    note(harmless(wording().of(each)) for each in result.check.notes)
    show(result, format, compare_lines(result, wording()), as_object=True)


def _note_unusual_settings(settings: tuple[str, ...]) -> None:
    """What an earlier build chose decides this answer too."""
    from simindex.output.summaries import settings_line
    from simindex.sources.entries import ReadSettings

    if set(settings) - {*ReadSettings().as_options(), *simindex.Recipe().as_options()}:
        note([settings_line(settings, wording())])


COMMANDS = (query, check, compare)
