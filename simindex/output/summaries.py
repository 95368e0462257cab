"""Each result as lines for people. Those of `check` are in `check_summary`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from simindex.escaping import harmless
from simindex.output.terminal import named, opening, similarity, size, table
from simindex.output.wording import Wording
from simindex.results import (
    BuildSummary,
    CollectSummary,
    Comparison,
    Damage,
    DedupResult,
    IndexInfo,
    QueryResult,
    Skip,
    StripResult,
)
from simindex.sources.entries import ReadSettings

SKIPS_SHOWN, _TEST_FILES_SHOWN = 5, 100


def build_lines(summary: BuildSummary, words: Wording) -> Iterator[str]:
    yield from indexing_lines(summary, words)
    yield words("holds", summary.documents, size(summary.index_bytes))
    yield settings_line(summary.settings, words)


def indexing_lines(summary: BuildSummary, words: Wording) -> Iterator[str]:
    files = summary.added, summary.changed, summary.removed, summary.unchanged
    yield words("indexed", summary.indexed, summary.seconds, *files)
    yield from skip_lines(summary.skipped, words, SKIPS_SHOWN)


def reading_lines(summary: BuildSummary, words: Wording) -> Iterator[str]:
    """For a run that leaves no index."""
    yield words("read", summary.indexed, summary.seconds)
    yield from skip_lines(summary.skipped, words, SKIPS_SHOWN, "report_lists")


def settings_line(settings: Sequence[str], words: Wording) -> str:
    """An index remembers its options, so every run says which apply."""
    return harmless(words("settings_line", " ".join(settings)))


def skip_lines(
    skipped: Sequence[Skip], words: Wording, most: int | None = None, rest: str = "info_lists"
) -> Iterator[str]:
    if skipped:
        kinds = Counter(skip.kind for skip in skipped).most_common()
        yield words(
            "skipped_line", len(skipped), words.listed([f"{count:,} {words(f'kind_{kind}')}" for kind, count in kinds])
        )
        yield from _indented(skipped[:most], words)
        if most is not None and len(skipped) > most:
            yield words("more_lines", len(skipped) - most, words(rest))


def unread_lines(skipped: Sequence[Skip], words: Wording) -> Iterator[str]:
    """Of a batch of papers: a line for each of a few, and else for each kind."""
    for kind, alike in by_kind(skipped).items():
        if len(alike) > 2:
            yield harmless(words("not_read_alike", len(alike), words(f"kind_{kind}"), words.of(alike[0])))
        else:
            yield from (harmless(words("not_read", words.of(skip))) for skip in alike)


def by_kind(skipped: Sequence[Skip]) -> dict[str, list[Skip]]:
    kinds: dict[str, list[Skip]] = {}
    for skip in skipped:
        kinds.setdefault(skip.kind, []).append(skip)
    return kinds


def info_lines(info: IndexInfo, words: Wording) -> Iterator[str]:
    recipe = info.recipe
    dictionary = words("info_dictionary", len(recipe.dictionary)) if recipe.dictionary else ""
    yield words("info_index", harmless(info.path), info.format_version)
    yield words("info_recipe", recipe.bits, recipe.features, recipe.shingle, recipe.html, dictionary)
    yield words("info_documents", info.documents, info.segments, size(info.text_bytes))
    yield words("info_with_marks" if info.passages else "info_without_marks", size(info.index_bytes))
    for source in info.sources:
        settings = ReadSettings(
            source.include, source.exclude, source.text_fields, source.id_field, source.encoding, ocr=source.ocr
        )
        yield harmless(words("info_source", source.name, source.path, source.files, " ".join(settings.as_options())))
    yield from skip_lines(info.skipped, words)


def query_lines(result: QueryResult, words: Wording) -> Iterator[str]:
    name = harmless(result.query)
    if result.matches:
        yield words("matches", name, len(result.matches))
        rows = [[str(each.distance), similarity(each.jaccard), named(each.id, each.url)] for each in result.matches]
        yield from table(words("match_columns").split("|"), rows)
    elif result.nearest is None:
        yield words("empty_index", name)
    else:
        yield words("too_little" if result.nearest <= result.radius else "too_far", name, result.nearest, result.radius)
        if result.shares_passages:
            yield words("shares_passages")


def compare_lines(result: Comparison, words: Wording) -> Iterator[str]:
    counts = str(result.distance), str(result.shared_shingles)
    similar = words("yes" if result.similar else "no")
    yield words("comparison", result.copied, similarity(result.jaccard), *counts, similar, result.reworded)


def dedup_lines(result: DedupResult, words: Wording) -> Iterator[str]:
    yield words("dedup_totals", result.documents, result.clusters, result.dropped, size(result.bytes_saved))
    if result.dropped:
        yield words("largest_clusters")
        rows = [
            [f"{each.duplicates:,}", size(each.bytes), similarity(each.weakest), each.kept]
            for each in result.largest_clusters()
        ]
        yield from table(words("cluster_columns").split("|"), rows)
    yield from dedup_notes(result, words)


def dedup_notes(result: DedupResult, words: Wording) -> Iterator[str]:
    """What a list of the duplicates does not say."""
    if result.near_matches:
        bound = "" if result.threshold is None else f" --threshold {result.threshold}"
        yield words("kept_near", result.near_matches, bound)
    if result.added is not None:
        yield words("added", result.added)
    if result.whole_documents_only:
        yield words("whole_documents_line")
    if result.leaks:
        most = sorted(result.leaks, key=lambda each: -each.leaked)[:_TEST_FILES_SHOWN]
        rows = [[f"{each.items:,}", f"{each.leaked:,}", f"{each.dropped:,}", each.file] for each in most]
        yield from table(words("leak_columns").split("|"), rows)
        if len(most) < len(result.leaks):
            yield words("more_lines", len(result.leaks) - len(most), words("report_lists"))
    yield settings_line(result.settings, words)
    yield from _uncleaned_lines(result.uncleaned, "uncleaned_duplicates", words)


def strip_lines(result: StripResult, words: Wording) -> Iterator[str]:
    yield strip_totals(result, words)
    if result.passages:
        yield words("saving_most")
        rows = [[f"{each.cuts:,}", size(each.bytes), opening(each.text, 70)] for each in result.passages[:10]]
        yield from table(words("passage_columns").split("|"), rows)
    yield from strip_notes(result, words)


def strip_totals(result: StripResult, words: Wording) -> str:
    return words(
        "strip_totals", result.documents, result.cuts, result.changed, result.emptied, size(result.bytes_saved)
    )


def strip_notes(result: StripResult, words: Wording) -> Iterator[str]:
    if result.uneditable:
        yield harmless(words("uneditable_line", len(result.uneditable), words.listed(result.uneditable, 2)))
    yield settings_line(result.settings, words)
    yield from _uncleaned_lines(result.uncleaned, "uncleaned_repeats", words)


def _uncleaned_lines(uncleaned: Sequence[Skip], heading: str, words: Wording) -> Iterator[str]:
    if uncleaned:
        yield words(heading, len(uncleaned))
        yield from _indented(uncleaned, words)


def damage_lines(damage: Sequence[Damage], words: Wording) -> Iterator[str]:
    for each in damage:
        advice = "repaired" if each.repaired else "repairable" if each.derived else "lost"
        yield f"{each.file} {each.problem}: {words(advice)}"
    if not damage:
        yield words("sound")


def collect_lines(summary: CollectSummary, words: Wording) -> Iterator[str]:
    yield words("saved", summary.saved, summary.already_saved, len(summary.failures))
    yield from _indented(summary.failures, words)
    if summary.unvisited:
        yield words("unvisited", summary.unvisited)


def _indented(skipped: Sequence[Skip], words: Wording) -> Iterator[str]:
    return (f"  {harmless(words.of(skip))}" for skip in skipped)
