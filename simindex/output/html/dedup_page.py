"""The dedup report."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from simindex.jobs.dedup.drops import Drops, Duplicates, Pairs
from simindex.match.copy_rule import judge
from simindex.match.reasons import Reason
from simindex.native.kernel import I32, I64
from simindex.native.ragged import bounds_of
from simindex.output.html.differences import Sides, compared, in_context, verdict
from simindex.output.html.histogram import Histogram
from simindex.output.html.rendering import fragment, render
from simindex.output.wording import Wording
from simindex.results import DedupResult
from simindex.sources.documents import split_sections

_MOST_LISTED, _MOST_NEAR_MATCHES = 10_000, 1000
_NAME_BYTES, _TEXT_BYTES, _NEAR_TEXT_BYTES = 6_000_000, 8_000_000, 3_000_000  # of the page
_MARKUP_BYTES = 500  # around a listed pair
_MOST_TEXT_READ = 100_000_000
_LARGEST_CLUSTERS, _OF_EACH = 500, 10

Name = tuple[str, str | None]  # an id, and its address
View = Callable[[int, list[str], list[str]], Markup]  # of a row, its kept text and the other, each as its sections


class Dropped(NamedTuple):
    name: Name
    jaccard: float
    distance: int
    contained: float | None
    strength: float
    bar: int
    view: Markup | None


class Cluster(NamedTuple):
    """`listed` are the weakest of its `duplicates`, from weak to strong."""

    kept: Name
    is_archived: bool
    duplicates: int
    listed: list[Dropped]


class NearMatch(NamedTuple):
    name: Name
    near: Name
    jaccard: float
    reason: str
    view: Markup


def duplicates_page(result: DedupResult, drops: Drops, subject: str, words: Wording) -> str:
    rows, histogram = _rows_to_list(drops), _histogram(result, drops.duplicates)
    strengths = drops.duplicates.strengths
    clusters = _clusters(drops, rows, histogram, words) if result.dropped else []
    return render(
        "dedup.html",
        words,
        result=result,
        subject=subject,
        leaks=sorted(result.leaks, key=lambda each: -each.leaked)[:_MOST_LISTED],
        measure="histogram" if drops.duplicates.contained is None else "shares",
        bars=histogram.bars(strengths, strengths[rows]),
        clusters=clusters,
        listed=len(rows),
        with_texts=sum(each.view is not None for cluster in clusters for each in cluster.listed),
        near_matches=_near_matches(drops, words) if result.near_matches else [],
    )


def _histogram(result: DedupResult, duplicates: Duplicates) -> Histogram:
    weakest = math.floor(duplicates.strengths.min(initial=1) * 20) / 20
    return Histogram.from_least(result.threshold or min(weakest, 0.9))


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
    sizes = [3 * len(f"{one}{other}".encode()) + _MARKUP_BYTES for one, other in names]
    fitting: I64 = rows[np.cumsum(sizes) <= _NAME_BYTES]
    return fitting


def _clusters(drops: Drops, rows: I64, histogram: Histogram, words: Wording) -> list[Cluster]:
    duplicates, dropped, contained = drops.duplicates, drops.duplicates.dropped, drops.duplicates.contained
    names, kept_names = _names(drops, dropped.judged[rows]), _names(drops, dropped.kept[rows])

    def view(row: int, kept: list[str], judged: list[str]) -> Markup:
        titles, texts = ("kept", "dropped"), ("\n".join(kept), "\n".join(judged))
        if contained is None:
            return compared(titles, *texts, words)
        start, end, kept_start, kept_end = contained.spans[row].tolist()
        sides = Sides(in_context(texts[0], kept_start, kept_end), in_context(texts[1], start, end))
        return fragment("compared", words, titles, sides)

    views = dict(enumerate(_views(drops, dropped, rows, view, _TEXT_BYTES)))
    clusters: dict[int, Cluster] = {}
    bounds = duplicates.cluster_bounds
    for at in np.argsort(duplicates.strengths[rows], kind="stable").tolist():
        row = rows[at]
        number, strength = int(bounds.searchsorted(row, "right")) - 1, duplicates.strengths[row]
        is_archived = duplicates.archived is not None and duplicates.archived[row]
        size = int(bounds[number + 1] - bounds[number])
        cluster = clusters.setdefault(number, Cluster(kept_names[at], is_archived, size, []))
        cluster.listed.append(
            Dropped(
                name=names[at],
                jaccard=dropped.jaccards[row],
                distance=int(duplicates.distances[row]),
                contained=None if contained is None else contained.shares[row],
                strength=strength,
                bar=int(histogram.bars_of(strength)),
                view=views.get(at),
            )
        )
    return list(clusters.values())


def _near_matches(drops: Drops, words: Wording) -> list[NearMatch]:
    """The most similar first, since those are the likeliest to be copies after all."""
    spared, reasons = drops.duplicates.spared, drops.duplicates.reasons
    rows = np.argsort(-spared.jaccards, kind="stable")[:_MOST_NEAR_MATCHES]

    def view(_: int, kept: list[str], judged: list[str]) -> Markup:
        texts = "\n".join(kept), "\n".join(judged)
        return verdict(judge(judged, kept), *texts, words) + compared(("kept", "kept_too"), *texts, words)

    views = list(_views(drops, spared, rows, view, _NEAR_TEXT_BYTES))
    names = (_names(drops, positions[rows]) for positions in (spared.judged, spared.kept))
    return [
        NearMatch(name, near, spared.jaccards[row], Reason(reasons[row]).word, shown)
        for row, name, near, shown in zip(rows.tolist(), *names, views, strict=False)
    ]


def _names(drops: Drops, positions: I32) -> list[Name]:
    return drops.participants.transient().names(drops.documents[positions])


def _views(drops: Drops, pairs: Pairs, rows: I64, view: View, most_bytes: int) -> Iterator[Markup]:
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
    participants = drops.participants.transient()
    documents, places = np.unique(drops.documents[positions], return_inverse=True)
    texts, ends = participants.texts(documents), participants.table(documents, ["sections"])[0]
    yield from (split_sections(texts[at].as_py(), ends[at].as_py()) for at in places.tolist())
