"""The commands that get text."""

import sys
from collections.abc import Iterable
from typing import IO, Any

import click

import simindex
from simindex.cli import options
from simindex.cli.console import show, wording
from simindex.cli.options import PATH, example
from simindex.errors import InputError
from simindex.escaping import harmless


@click.command(epilog=example("extract thesis.pdf"))
@click.argument("file", type=PATH)
@options.html
@options.reading
def extract(file: str, html: str | None, **reading: Any) -> None:
    """Print a file's text exactly as simindex sees it.

    All offsets refer to this text. A file of several documents is printed as JSON Lines of id and text.
    """
    import json

    texts = simindex.extract(file, html=html or "quality", **reading)
    pieces: Iterable[str] = texts.values()
    if len(texts) != 1:
        pieces = (json.dumps({"id": id, "text": text}, ensure_ascii=False) + "\n" for id, text in texts.items())
    for text in pieces:
        if sys.stdout.isatty():
            click.echo(harmless(text, lines=True).removesuffix("\n"))
        else:
            sys.stdout.buffer.write(text.encode("utf-8", "replace"))
    sys.stdout.flush()


@click.command(epilog=example("collect https://example.org/news/ --depth 1 --output pages/"))
@click.argument("addresses", metavar="[URL...]", nargs=-1)
@click.option("--urls", type=click.File("rb"), metavar="FILE", help="A file with a URL on each line.")
@click.option("--search", metavar="WORDS", help="Collect the results of this search.")
@click.option("--engine", metavar="URL", help="Your SearXNG, for --search.")
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Follow links on the same site N steps.  [default: 0]",
)
@click.option(
    "--max-pages", type=click.IntRange(1), default=1000, metavar="N", help="Stop at N pages.  [default: 1000]"
)
@click.option(
    "--delay",
    type=click.FloatRange(0),
    default=1.0,
    metavar="SECONDS",
    help="Pause between requests to a host.  [default: 1]",
)
@click.option("--timeout", type=float, default=30.0, metavar="SECONDS", help="Time for one request.  [default: 30]")
@click.option("--output", type=PATH, required=True, metavar="DIR", help="The folder for the pages.")
@options.format
def collect(addresses: tuple[str, ...], urls: IO[bytes] | None, format: str, **chosen: Any) -> None:
    """Save web pages into a folder that `build` reads.

    A URL is a page or a sitemap. robots.txt is obeyed, and a second run resumes the first.
    """
    from simindex.output.summaries import collect_lines

    listed = _listed_urls(urls) if urls else []
    summary = simindex.collect([*addresses, *listed], progress=True, **chosen)
    show(summary, format, collect_lines(summary, wording()), as_object=True)
    if summary.failures and not summary.saved + summary.already_saved:
        raise SystemExit(1)


def _listed_urls(file: IO[bytes]) -> list[str]:
    from simindex.sources.decoding import decode
    from simindex.sources.refusals import RefusedError

    try:
        lines = map(str.strip, decode(file.read()).splitlines())
    except RefusedError:
        raise InputError("the file of --urls is not text: save it as UTF-8, with a URL on each line") from None
    return [line for line in lines if line and not line.startswith("#")]


COMMANDS = (extract, collect)
