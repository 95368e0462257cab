"""The results of `check` as lines for people."""

from collections import Counter
from collections.abc import Iterator, Sequence

from simindex.escaping import harmless
from simindex.output.terminal import named, opening, percent, table
from simindex.output.wording import Wording
from simindex.results import CheckBatch, CheckResult, Searched, Source

_SHOWN = 20  # of the pairs, and of the blocks


def check_lines(batch: CheckBatch, words: Wording) -> Iterator[str]:
    """What concerns the whole class comes last, where a terminal shows it."""
    for result in batch:
        yield words("copied_line", harmless(result.query), percent(result.copied), result.tokens)
        yield from (f"  {harmless(line)}" for line in _details(result, words))
    yield searched_line(batch[0].searched, words)
    yield from _template_lines(batch, words)
    yield from _pair_lines(batch, words)


def class_notes(batch: CheckBatch, words: Wording) -> Iterator[str]:
    """What no paper's row says."""
    if absent := without_papers(batch):
        yield harmless(words("nothing_readable_line", words.listed(absent, _SHOWN)))
    yield from (harmless(words("note_line", words.of(note))) for note in batch.notes)


def without_papers(batch: CheckBatch) -> list[str]:
    """Unless authors were told, each would be a file that is listed as not read."""
    files = {skip.place for skip in batch.skipped}
    return [each.author for each in batch.authors if not each.papers and each.author not in files]


def searched_line(searched: Searched, words: Wording) -> str:
    return words(
        "searched", searched.documents, searched.papers, searched.unreadable_sources, searched.unreadable_papers
    )


def tokens_left_out(result: CheckResult) -> list[tuple[str, int]]:
    """By their reason."""
    tokens: Counter[str] = Counter()
    for part in result.left_out:
        tokens[part.reason] += part.tokens
    return tokens.most_common()


def _details(result: CheckResult, words: Wording) -> Iterator[str]:
    if result.reworded:
        yield words("reworded_line", percent(result.reworded))
    if result.sources:
        yield words(
            "other_figures", *map(percent, (result.largest_source, result.without_quotations, result.boilerplate))
        )
        yield from _source_table(result.sources, words)
    if rest := result.remainder:
        yield words("remainder", words.listed(rest.left_out, 2), percent(rest.copied))
        yield from _source_table(rest.sources, words)
    if result.left_out:
        parts = [f"{words(f'part_{reason}').lower()} {count:,}" for reason, count in tokens_left_out(result)]
        yield words("not_counted_line", words.listed(parts), percent(result.raw))
    if result.own_files:
        yield words("own_files_line", words.listed(result.own_files, 2))
    if result.invisible_characters or result.look_alikes:
        yield words("disguises", result.invisible_characters, result.look_alikes)
    yield from (words("note_line", words.of(note)) for note in result.notes)


def _source_table(sources: Sequence[Source], words: Wording) -> Iterator[str]:
    rows = []
    for source in sources:
        also = words("also_in_line", words.listed(source.alternatives, 2)) if source.alternatives else ""
        common = f" [{words('boilerplate').lower()}]" if source.is_boilerplate else ""
        name = named(words.of(source.id), source.url) + common + also
        rows.append([*map(percent, (source.copied, source.overlap, source.reworded)), str(len(source.passages)), name])
    if rows:
        yield from table(words("source_columns").split("|"), rows)


def _template_lines(batch: CheckBatch, words: Wording) -> Iterator[str]:
    if blocks := [block for block in batch.blocks if block.is_template]:
        yield words("template_line")
        rows = [[str(each.number), f"{each.authors:,}", f"{each.tokens:,}", opening(each.text, 50)] for each in blocks]
        yield from _short_table("block_columns", rows, words)


def _pair_lines(batch: CheckBatch, words: Wording) -> Iterator[str]:
    if batch.pairs:
        yield words("pairs_line")
        rows = [
            [
                f"{pair.tokens:,}",
                percent(pair.share),
                percent(pair.other_share),
                f"{pair.reworded_tokens:,}",
                words.listed([pair.author, pair.other]),
            ]
            for pair in batch.pairs
        ]
        yield from _short_table("pair_columns", rows, words)
    for group in batch.groups[:_SHOWN]:
        yield harmless(words("group_line", len(group.authors), words.listed(group.authors, _SHOWN)))


def _short_table(columns: str, rows: Sequence[Sequence[str]], words: Wording) -> Iterator[str]:
    yield from table(words(columns).split("|"), rows[:_SHOWN])
    if len(rows) > _SHOWN:
        yield words("more_lines", len(rows) - _SHOWN, words("report_lists"))
