"""The dedup report."""

import math
from collections import defaultdict

import numpy as np

from simindex.jobs.dedup.drops import Drops
from simindex.native.kernel import I32, I64
from simindex.native.ragged import bounds_of, slices
from simindex.output.html.differences import marked_pair, opening
from simindex.output.html.markup import (
    Content,
    Html,
    document_name,
    figures,
    list_controls,
    page,
    side_by_side,
    skipped_list,
    tag,
)
from simindex.output.html.wording import Wording
from simindex.output.terminal import percent, similarity, size
from simindex.results import DedupResult

_MOST_LISTED = 10_000
_NAME_BYTES, _TEXT_BYTES = 7_000_000, 10_000_000  # of the page
_MOST_TEXT_READ = 400_000_000
_LARGEST_CLUSTERS, _OF_EACH = 500, 10
_BATCH_BYTES, _BATCH_ROWS = 4 << 20, 512


def duplicates_page(result: DedupResult, drops: Drops, subject: str, words: Wording) -> str:
    totals = [
        (words("documents"), f"{result.documents:,}"),
        (words("clusters"), f"{result.clusters:,}"),
        (words("duplicates"), f"{result.dropped:,}"),
        (words("to_save"), size(result.bytes_saved)),
    ]
    return page(
        words("dedup_title"),
        subject or None,
        words,
        figures(totals),
        [_histogram(drops, words), _clusters(drops, words)] if result.dropped else tag("p", words("no_duplicates")),
        tag("h2", words("settings")),
        tag("p", tag("code", " ".join(result.settings))),
        skipped_list("uncleaned", result.uncleaned, words),
        skipped_list("skipped", result.skipped, words),
    )


def _histogram(drops: Drops, words: Wording) -> Content:
    step = 2 if drops.jaccards.min() >= 0.6 else 5
    first = min(math.floor(drops.jaccards.min() * 100 / step + 1e-9), 90 // step)
    counts = np.bincount((drops.jaccards * 100 / step + 1e-9).astype(np.int64), minlength=100 // step + 1)[first:]
    bars = []
    for at, count in enumerate(counts.tolist()):
        low = (first + at) * step / 100
        height = f"height:{math.sqrt(count / counts.max()) * 110:.0f}px"  # the identical ones would dwarf the rest
        content = [
            tag("span", f"{count:,}"),
            tag("i", style=height),
            tag("b", f"{low:.2f}"),
            tag("small", f"{counts[at:].sum():,}"),
        ]
        bars.append(tag("button", content, data_low=f"{low:.2f}", data_high=f"{min(1, low + step / 100 - 0.001):.3f}"))
    return [
        tag("h2", words("histogram")),
        tag("div.histogram", bars),
        tag("p.quiet", words("histogram_help")),
    ]


def _clusters(drops: Drops, words: Wording) -> Content:
    rows = _rows_to_list(drops)
    names = [_names(drops, positions[rows]) for positions in (drops.dropped, drops.kept)]
    weights = np.cumsum(
        [2 * len(one.encode()) + 2 * len(other.encode()) + 500 for one, other in zip(*names, strict=True)]
    )
    rows = rows[weights <= _NAME_BYTES]
    texts = _texts(drops, rows, words)
    listed = defaultdict(list)
    for at in np.argsort(drops.jaccards[rows], kind="stable").tolist():
        listed[int(drops.cluster_bounds.searchsorted(rows[at], "right")) - 1].append(at)
    items: list[Html] = []
    for cluster, places in listed.items():
        count, weakest = (
            int(np.diff(drops.cluster_bounds[cluster : cluster + 2])[0]),
            drops.jaccards[rows[places[0]]],
        )
        pairs = [_pair(drops, int(rows[at]), names[0][at], texts.get(at), words) for at in places]
        heading = tag(
            "summary",
            tag("span.name", names[1][places[0]]),
            tag("span.quiet", words("cluster_facts", count, similarity(weakest))),
        )
        more = tag("p.quiet", words("more", count - len(places))) if count > len(places) else None
        items.append(
            tag(
                "details.cluster",
                heading,
                pairs,
                more,
                data_weakest=f"{weakest:.4f}",
                data_size=-count,
                open="" if len(items) < 3 else None,
            )
        )
    limits = (
        tag("input", id=id, type="number", min=0, max=1, step="any", value=value)
        for id, value in (("low", 0), ("high", 1))
    )
    extra = [
        tag("label", words("between"), " ", next(limits), " – ", next(limits)),
        tag("button", words("expand"), id="expand"),
    ]
    return [
        tag("h2", words("clusters")),
        tag("p.note", words("left_out", len(rows), len(drops.dropped), len(texts)))
        if len(texts) < len(drops.dropped)
        else None,
        list_controls(words, ["weakest", "size", "name"], extra),
        tag("div", items, id="items"),
    ]


def _rows_to_list(drops: Drops) -> I64:
    """By importance: the very weakest, the weakest of each large cluster, then the rest from weak to strong."""
    weakest, bounds = np.argsort(drops.jaccards, kind="stable")[:_MOST_LISTED], drops.cluster_bounds
    of_largest = [
        bounds[cluster] + np.argsort(drops.jaccards[bounds[cluster] : bounds[cluster + 1]], kind="stable")[:_OF_EACH]
        for cluster in np.argsort(-np.diff(bounds), kind="stable")[:_LARGEST_CLUSTERS]
    ]
    rows = np.concatenate([weakest[:_LARGEST_CLUSTERS], [each[0] for each in of_largest], *of_largest, weakest])
    return np.array(list(dict.fromkeys(rows.tolist()))[:_MOST_LISTED])


def _names(drops: Drops, positions: I32) -> list[Html]:
    return [document_name(id, url) for id, url in drops.participants.transient().names(drops.documents[positions])]


def _texts(drops: Drops, rows: I64, words: Wording) -> dict[int, Html]:
    """The compared texts of as many rows as fit, by their place in `rows`."""
    shown: dict[int, Html] = {}
    written = read = 0
    for start, stop in slices(bounds_of(drops.bytes[rows]), _BATCH_BYTES, _BATCH_ROWS):
        batch, participants = rows[start:stop], drops.participants.transient()
        sides = [participants.texts(drops.documents[each[batch]]).to_pylist() for each in (drops.kept, drops.dropped)]
        for at, (kept, dropped) in enumerate(zip(*sides, strict=True), start):
            if marked := marked_pair(kept, dropped):
                view = side_by_side(words("kept"), marked[0], words("dropped"), marked[1])
            else:
                view = tag("p.text", tag("span.quiet", words("same")), " ", opening(kept), dir="auto")
            written, read = written + len(view.encode()), read + len(kept) + len(dropped)
            if written > _TEXT_BYTES or read > _MOST_TEXT_READ:
                return shown
            shown[at] = view
    return shown


def _pair(drops: Drops, row: int, name: Html, view: Html | None, words: Wording) -> Html:
    jaccard = similarity(drops.jaccards[row])
    facts = words("pair_facts", jaccard, int(drops.distances[row]))
    facts += "" if drops.contained is None else words("contained", percent(drops.contained[row]))
    return tag("div.pair", tag("h3", name, tag("span.quiet", facts)), view, data_jaccard=jaccard)
