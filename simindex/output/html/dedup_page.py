"""The dedup report."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from simindex.jobs.dedup.drops import Drops, Duplicates, Pairs
from simindex.match.copy_rule import judge
from simindex.match.reasons import Reason
from simindex.native.kernel import I32, I64
from simindex.native.ragged import bounds_of
from simindex.output.html.differences import compared, in_context, verdict
from simindex.output.html.histogram import Histogram
from simindex.output.html.markup import (
    Content,
    Html,
    document_name,
    figures,
    join,
    list_controls,
    page,
    side_by_side,
    skipped_list,
    tag,
)
from simindex.output.html.wording import Wording
from simindex.output.terminal import percent, similarity, size
from simindex.results import DedupResult
from simindex.sources.documents import split_sections

_MOST_LISTED, _MOST_NEAR_MATCHES = 10_000, 1000
_NAME_BYTES, _TEXT_BYTES, _NEAR_TEXT_BYTES = 6_000_000, 8_000_000, 3_000_000  # of the page
_MOST_TEXT_READ = 100_000_000
_LARGEST_CLUSTERS, _OF_EACH = 500, 10
_OPEN_AT_FIRST = 3

View = Callable[[int, list[str], list[str]], Html]  # of a row, its kept text and the other, each as its sections


def duplicates_page(result: DedupResult, drops: Drops, subject: str, words: Wording) -> str:
    totals = [
        (words("documents"), f"{result.documents:,}"),
        (words("clusters"), f"{result.clusters:,}"),
        (words("duplicates"), f"{result.dropped:,}"),
        (words("to_save"), size(result.bytes_saved)),
    ]
    if result.near_matches:
        totals.append((words("near_matches"), f"{result.near_matches:,}"))
    rows, histogram = _rows_to_list(drops), _histogram(result, drops.duplicates)
    strengths, kind = drops.duplicates.strengths, "histogram" if drops.duplicates.contained is None else "shares"
    return page(
        words("dedup_title"),
        subject or None,
        words,
        figures(totals),
        tag("p.note", words("whole_documents_only")) if result.whole_documents_only else None,
        _test_files(result, words) if result.leaks else None,
        histogram.html(strengths, strengths[rows], kind, words) if result.dropped else tag("p", words("no_duplicates")),
        _controls(result, words) if result.dropped or result.near_matches else None,
        _clusters(drops, rows, histogram, words) if result.dropped else None,
        _near_matches(drops, words) if result.near_matches else None,
        tag("h2", words("settings")),
        tag("p", tag("code", " ".join(result.settings))),
        skipped_list("uncleaned", result.uncleaned, words),
        skipped_list("skipped", result.skipped, words),
    )


def _test_files(result: DedupResult, words: Wording) -> Content:
    counts = ("items", "leaked", "dropped")
    headings = tag("tr", tag("th", words("leak_file")), (tag("th.figure", words(f"leak_{name}")) for name in counts))
    rows = [
        tag(
            "tr", tag("td", document_name(each.file)), (tag("td.figure", f"{getattr(each, name):,}") for name in counts)
        )
        for each in sorted(result.leaks, key=lambda each: -each.leaked)[:_MOST_LISTED]
    ]
    return [tag("h2", words("leaks")), tag("table", headings, rows)]


def _histogram(result: DedupResult, duplicates: Duplicates) -> Histogram:
    weakest = math.floor(duplicates.strengths.min(initial=1) * 20) / 20
    return Histogram.from_least(result.threshold or min(weakest, 0.9))


def _controls(result: DedupResult, words: Wording) -> Html:
    low, high = (
        tag("input", id=id, type="number", min=0, max=1, step="any", value=value, aria_label=words("between"))
        for id, value in (("low", 0), ("high", 1))
    )
    extra = [
        tag("label", words("between"), " ", low, " – ", high),
        tag("button", words("expand"), id="expand"),
        tag("a", words("near_matches"), href="#near") if result.near_matches and result.dropped else None,
    ]
    return list_controls(words, ["weakest", "size", "name"], extra, counts="pairs_shown")


def _rows_to_list(drops: Drops) -> I64:
    """By importance: the very weakest, the weakest of each large cluster, then the rest from weak to strong."""
    dropped, strengths, bounds = drops.duplicates.dropped, drops.duplicates.strengths, drops.duplicates.cluster_bounds
    weakest = np.argsort(strengths, kind="stable")[:_MOST_LISTED]
    of_largest = [
        bounds[cluster] + np.argsort(strengths[bounds[cluster] : bounds[cluster + 1]], kind="stable")[:_OF_EACH]
        for cluster in np.argsort(-np.diff(bounds), kind="stable")[:_LARGEST_CLUSTERS]
    ]
    wanted = np.concatenate([weakest[:_LARGEST_CLUSTERS], *(rows[:1] for rows in of_largest), *of_largest, weakest])
    rows = np.array(list(dict.fromkeys(wanted.tolist()))[:_MOST_LISTED], np.int64)
    names = zip(_names(drops, dropped.judged[rows]), _names(drops, dropped.kept[rows]), strict=True)
    fitting: I64 = rows[np.cumsum([2 * len((one + other).encode()) + 500 for one, other in names]) <= _NAME_BYTES]
    return fitting


def _clusters(drops: Drops, rows: I64, histogram: Histogram, words: Wording) -> Content:
    duplicates, dropped = drops.duplicates, drops.duplicates.dropped
    names, kept_names = _names(drops, dropped.judged[rows]), _names(drops, dropped.kept[rows])

    def view(row: int, kept: list[str], judged: list[str]) -> Html:
        titles, texts = (words("kept"), words("dropped")), ("\n".join(kept), "\n".join(judged))
        if duplicates.contained is None:
            return compared(titles, *texts, words)
        start, end, kept_start, kept_end = duplicates.contained.spans[row].tolist()
        return side_by_side(
            titles[0], in_context(texts[0], kept_start, kept_end), titles[1], in_context(texts[1], start, end)
        )

    views = dict(enumerate(_views(drops, dropped, rows, view, _TEXT_BYTES)))
    by_cluster = defaultdict(list)
    for at in np.argsort(duplicates.strengths[rows], kind="stable").tolist():
        by_cluster[int(duplicates.cluster_bounds.searchsorted(rows[at], "right")) - 1].append(at)
    items: list[Html] = []
    for cluster, places in by_cluster.items():
        count = int(duplicates.cluster_bounds[cluster + 1] - duplicates.cluster_bounds[cluster])
        weakest = duplicates.strengths[rows[places[0]]]
        pairs = [_dropped_pair(duplicates, int(rows[at]), names[at], views.get(at), histogram, words) for at in places]
        more = tag("p.quiet", words("more", count - len(places))) if count > len(places) else None
        facts = words("cluster_facts", count, similarity(weakest))
        items.append(_folded(kept_names[places[0]], facts, [pairs, more], weakest, count, len(items)))
    is_whole = len(views) == len(dropped.judged)
    return [
        tag("h2", words("clusters")),
        None if is_whole else tag("p.note", words("left_out", len(rows), len(dropped.judged), len(views))),
        tag("div.items", items, id="items"),
    ]


def _dropped_pair(
    duplicates: Duplicates, row: int, name: Html, view: Html | None, histogram: Histogram, words: Wording
) -> Html:
    jaccard, strength = duplicates.dropped.jaccards[row], duplicates.strengths[row]
    facts = words("pair_facts", similarity(jaccard), int(duplicates.distances[row]))
    facts += "" if duplicates.contained is None else words("contained", percent(duplicates.contained.shares[row]))
    heading = tag("h3", name, tag("span.quiet", facts))
    return tag("div.pair", heading, view, data_jaccard=similarity(strength), data_bar=histogram.bars_of(strength))


def _near_matches(drops: Drops, words: Wording) -> Content:
    """The most similar first, since those are the likeliest to be copies after all."""
    spared, reasons = drops.duplicates.spared, drops.duplicates.reasons
    rows = np.argsort(-spared.jaccards, kind="stable")[:_MOST_NEAR_MATCHES]

    def view(_: int, kept: list[str], judged: list[str]) -> Html:
        texts = "\n".join(kept), "\n".join(judged)
        sides = compared((words("kept"), words("kept_too")), *texts, words)
        return join([verdict(judge(judged, kept), *texts, words), sides])

    views = list(_views(drops, spared, rows, view, _NEAR_TEXT_BYTES))
    names = (_names(drops, positions[rows]) for positions in (spared.judged, spared.kept))
    items: list[Html] = []
    for row, name, kept_name, shown in zip(rows.tolist(), *names, views, strict=False):
        jaccard, reason = spared.jaccards[row], words(f"reason_{Reason(reasons[row]).name.lower()}")
        pair = tag("div.pair", tag("h3", words("near"), kept_name), shown, data_jaccard=similarity(jaccard))
        items.append(_folded(name, f"{reason} · {similarity(jaccard)}", pair, jaccard, 1, len(items)))
    return [
        tag("h2", words("near_matches"), id="near"),
        tag("p.quiet", words("near_matches_help")),
        tag("p.note", words("near_left_out", len(items), len(reasons))) if len(items) < len(reasons) else None,
        tag("div.items", items, id="near-items"),
    ]


def _folded(name: Html, facts: str, content: Content, weakest: float, count: int, number: int) -> Html:
    heading = tag("summary", tag("span.name", name), tag("span.quiet", facts))
    is_open = "" if number < _OPEN_AT_FIRST else None
    return tag("details.cluster", heading, content, data_weakest=f"{weakest:.4f}", data_size=-count, open=is_open)


def _names(drops: Drops, positions: I32) -> list[Html]:
    return [document_name(id, url) for id, url in drops.participants.transient().names(drops.documents[positions])]


def _views(drops: Drops, pairs: Pairs, rows: I64, view: View, most_bytes: int) -> Iterator[Html]:
    """Of as many of the rows as fit."""
    sizes = [drops.participants.gather("bytes", drops.documents[side[rows]]) for side in (pairs.kept, pairs.judged)]
    rows = rows[: bounds_of(sizes[0].astype(np.int64) + sizes[1])[1:].searchsorted(_MOST_TEXT_READ, "right")]
    texts, written = _sections(drops, np.column_stack([pairs.kept[rows], pairs.judged[rows]]).reshape(-1)), 0
    for row, kept, judged in zip(rows.tolist(), texts, texts, strict=True):
        shown = view(row, kept, judged)
        if (written := written + len(shown.encode())) > most_bytes:
            return
        yield shown


def _sections(drops: Drops, positions: I32) -> Iterator[list[str]]:
    """All are read at once, since that may take a pass over the sources."""
    if not len(positions):
        return
    participants, (documents, places) = (
        drops.participants.transient(),
        np.unique(drops.documents[positions], return_inverse=True),
    )
    texts, ends = participants.texts(documents), participants.table(documents, ["sections"])[0]
    yield from (split_sections(texts[at].as_py(), ends[at].as_py()) for at in places.tolist())
