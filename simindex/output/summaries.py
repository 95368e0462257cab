"""Each result as lines for people."""

from collections import Counter
from collections.abc import Iterator, Sequence

from simindex.escaping import harmless
from simindex.output.terminal import counted, opening, percent, similarity, size, table
from simindex.results import (
    BuildSummary,
    CheckResult,
    CollectSummary,
    Comparison,
    Damage,
    DedupResult,
    IndexInfo,
    QueryResult,
    Skip,
    Source,
    StripResult,
)
from simindex.sources.entries import ReadSettings

_SKIPS_SHOWN, _TEST_FILES_SHOWN = 5, 100


def build_lines(summary: BuildSummary) -> Iterator[str]:
    yield from indexing_lines(summary)
    yield f"The index holds {counted(summary.documents, 'document')} in {size(summary.index_bytes)}."
    yield settings_line(summary.settings)


def indexing_lines(summary: BuildSummary) -> Iterator[str]:
    yield (
        f"Indexed {counted(summary.indexed, 'document')} in {summary.seconds:.1f} s. Files: {summary.added:,} added, "
        f"{summary.changed:,} changed, {summary.removed:,} removed, {summary.unchanged:,} unchanged."
    )
    yield from skip_lines(summary.skipped, _SKIPS_SHOWN)


def reading_lines(summary: BuildSummary) -> Iterator[str]:
    """For a run that leaves no index."""
    yield f"Read {counted(summary.indexed, 'document')} in {summary.seconds:.1f} s."
    yield from skip_lines(summary.skipped, _SKIPS_SHOWN, "an HTML --report lists more")


def settings_line(settings: Sequence[str]) -> str:
    """An index remembers its options, so every run says which apply."""
    return harmless(f"Settings: {' '.join(settings)}")


def skip_lines(
    skipped: Sequence[Skip], most: int | None = None, rest: str = "`simindex info` lists them all"
) -> Iterator[str]:
    if skipped:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(skip.kind for skip in skipped).most_common())
        yield f"Skipped {len(skipped):,}: {kinds}."
        yield from (f"  {harmless(str(skip))}" for skip in skipped[:most])
        if most is not None and len(skipped) > most:
            yield f"  ... and {len(skipped) - most:,} more: {rest}."


def info_lines(info: IndexInfo) -> Iterator[str]:
    recipe = info.recipe
    words = f", {counted(len(recipe.dictionary), 'dictionary word')}" if recipe.dictionary else ""
    yield f"Index      {harmless(info.path)} (format {info.format_version})"
    yield f"Recipe     {recipe.bits} bits, {recipe.features}, shingles of {recipe.shingle}, {recipe.html} HTML{words}"
    yield f"Documents  {info.documents:,} in {counted(info.segments, 'segment')}, {size(info.text_bytes)} of text"
    yield f"Size       {size(info.index_bytes)}, {'with' if info.passages else 'without'} passage marks"
    for source in info.sources:
        settings = ReadSettings(source.include, source.exclude, source.text_fields, source.id_field, source.encoding)
        files = counted(source.files, "file")
        yield harmless(f"Source     {source.name}: {source.path}, {files} {' '.join(settings.as_options())}")
    yield from skip_lines(info.skipped)


def query_lines(result: QueryResult) -> Iterator[str]:
    name = harmless(result.query)
    if result.matches:
        yield f"{name}: {len(result.matches):,} {'match' if len(result.matches) == 1 else 'matches'}"
        rows = [[str(each.distance), similarity(each.jaccard), _named(each.id, each.url)] for each in result.matches]
        yield from table(["distance", "jaccard", "document"], rows)
    elif result.nearest is None:
        yield f"{name}: no match. The index is empty."
    else:
        why = (
            ", but shares too little wording"
            if result.nearest <= result.radius
            else f" (searched up to {result.radius})"
        )
        yield f"{name}: no match. The nearest document is at distance {result.nearest}{why}."
        if result.shares_passages:
            yield "  It does share passages with the corpus: `simindex check` shows them."


def check_lines(result: CheckResult) -> Iterator[str]:
    yield f"{harmless(result.query)}: {percent(result.copied)} copied, of {counted(result.tokens, 'token')}"
    if result.sources:
        yield (
            f"  largest single source {percent(result.largest_source)}, without quotations and references "
            f"{percent(result.without_quotations)}, boilerplate {percent(result.boilerplate)}"
        )
        yield from _source_table(result.sources)
    if rest := result.remainder:
        yield f"  Without {harmless(_some(rest.left_out))} (nearly the whole paper): {percent(rest.copied)} copied"
        yield from _source_table(rest.sources) if rest.sources else ()
    if result.invisible_characters or result.look_alikes:
        hidden, mixed = (
            counted(result.invisible_characters, "invisible character"),
            counted(result.look_alikes, "word"),
        )
        yield f"  Seen through: {hidden}, {mixed} with look-alike letters."
    yield from (f"  Note: {harmless(note)}." for note in result.notes)
    searched = result.searched
    yield (
        f"  Searched {counted(searched.documents, 'indexed document')} and {counted(searched.papers, 'other paper')}; "
        f"{counted(searched.unreadable_sources, 'source')} and {counted(searched.unreadable_papers, 'paper')} "
        "could not be read."
    )


def compare_lines(result: Comparison) -> Iterator[str]:
    yield f"copied           {result.copied:.2f}"
    yield f"jaccard          {similarity(result.jaccard)}"
    yield f"distance         {result.distance}"
    yield f"shared shingles  {result.shared_shingles}"
    yield f"similar          {'yes' if result.similar else 'no'}"


def dedup_lines(result: DedupResult) -> Iterator[str]:
    yield (
        f"{counted(result.documents, 'document')}, {counted(result.clusters, 'cluster')}, "
        f"{counted(result.dropped, 'duplicate')}, {size(result.bytes_saved)} to save"
    )
    if result.dropped:
        yield "Largest clusters:"
        rows = [
            [f"{each.duplicates:,}", size(each.bytes), similarity(each.weakest), each.kept]
            for each in result.largest_clusters()
        ]
        yield from table(["duplicates", "text", "weakest", "kept"], rows)
    yield from dedup_notes(result)


def dedup_notes(result: DedupResult) -> Iterator[str]:
    """What a list of the duplicates does not say."""
    if count := result.near_matches:
        bound = "" if result.threshold is None else f" --threshold {result.threshold}"
        yield (
            f"Kept {count:,} near {'match' if count == 1 else 'matches'} for saying something else. "
            f"An HTML --report shows why; --rule jaccard{bound} drops those too."
        )
    if result.added is not None:
        yield f"Added {counted(result.added, 'document')} to the archive."
    if result.whole_documents_only:
        yield "Compared whole documents only. To find a text inside a longer one, give --contained 0.8."
    if result.leaks:
        most = sorted(result.leaks, key=lambda each: -each.leaked)[:_TEST_FILES_SHOWN]
        rows = [[f"{each.items:,}", f"{each.leaked:,}", f"{each.dropped:,}", each.file] for each in most]
        yield from table(["items", "leaked", "documents dropped", "test file"], rows)
        if len(most) < len(result.leaks):
            yield f"  ... and {len(result.leaks) - len(most):,} more: an HTML --report lists them."
    yield settings_line(result.settings)
    yield from _uncleaned_lines(result.uncleaned, "duplicates")


def strip_lines(result: StripResult) -> Iterator[str]:
    yield from strip_totals(result)
    if result.passages:
        yield "Passages that save most:"
        rows = [[f"{each.cuts:,}", size(each.bytes), opening(each.text, 70)] for each in result.passages[:10]]
        yield from table(["cuts", "text", "passage"], rows)
    yield from strip_notes(result)


def strip_totals(result: StripResult) -> Iterator[str]:
    yield (
        f"{counted(result.documents, 'document')}, {counted(result.cuts, 'cut')}, {result.changed:,} changed, "
        f"{result.emptied:,} of them dropped with nothing left, {size(result.bytes_saved)} to save"
    )


def strip_notes(result: StripResult) -> Iterator[str]:
    if result.uneditable:
        yield (
            f"PDF, Word, HTML and the like cannot be edited, so {counted(len(result.uneditable), 'document')} with "
            f"repeats can only be carried over unchanged: {harmless(_some(result.uneditable))}."
        )
    yield settings_line(result.settings)
    yield from _uncleaned_lines(result.uncleaned, "repeats")


def _uncleaned_lines(uncleaned: Sequence[Skip], left: str) -> Iterator[str]:
    if uncleaned:
        yield f"{counted(len(uncleaned), 'file')} could not be cleaned, and went to the output with any {left}:"
        yield from (f"  {harmless(str(skip))}" for skip in uncleaned)


def damage_lines(damage: Sequence[Damage]) -> Iterator[str]:
    for each in damage:
        advice = "--repair rebuilds it" if each.derived else "restore it from a backup, or build a new index"
        yield f"{each.file} {each.problem}: {'repaired' if each.repaired else advice}"
    if not damage:
        yield "The index is sound."


def collect_lines(summary: CollectSummary) -> Iterator[str]:
    saved, failed = counted(summary.saved, "page"), len(summary.failures)
    yield f"Saved {saved}; {summary.already_saved:,} saved earlier; {failed:,} failed."
    yield from (f"  {harmless(str(failure))}" for failure in summary.failures)
    if summary.unvisited:
        yield f"{counted(summary.unvisited, 'link')} not followed: raise --max-pages and run again."


def _source_table(sources: Sequence[Source]) -> Iterator[str]:
    rows = []
    for source in sources:
        also = f" (also in {_some(source.alternatives)})" if source.alternatives else ""
        common = " [boilerplate]" if all(passage.boilerplate for passage in source.passages) else ""
        name = _named(source.id, source.url) + common + also
        rows.append([percent(source.copied), percent(source.overlap), str(len(source.passages)), name])
    return table(["copied", "overlap", "passages", "source"], rows)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:2]) + (f" and {len(names) - 2:,} more" if len(names) > 2 else "")


def _named(id: str, url: str | None) -> str:
    return f"{id} <{url}>" if url and url not in id else id
