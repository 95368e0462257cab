"""The report on one paper, and the overview of a batch."""

import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

import numpy as np

from simindex.native.ragged import run_bounds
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
    with_edits,
)
from simindex.output.html.wording import Wording
from simindex.output.terminal import percent, similarity
from simindex.results import CheckBatch, CheckResult, Comparison, Passage, Searched, Source

_COLOURS = 8
_NEAR_COPY = 0.2  # Jaccard; below it nearly everything differs
_ALTERNATIVES_SHOWN = 5
_SHARES = {
    "copied": "copied",
    "largest": "largest_source",
    "uncited": "without_quotations",
    "boilerplate": "boilerplate",
}

Numbered = tuple[int, Source, Passage]  # the source's rank, from 1


def paper_page(result: CheckResult, words: Wording, comparison: Comparison | None = None) -> str:
    passages = [(rank, source, each) for rank, source in enumerate(result.sources, 1) for each in source.passages]
    totals = [(words(key), percent(getattr(result, name))) for key, name in _SHARES.items()]
    if comparison:
        totals[1:] = [
            (words("jaccard"), similarity(comparison.jaccard)),
            (words("distance"), str(comparison.distance)),
            (words("shared"), f"{comparison.shared_shingles:,}"),
        ]
    notes = list(map(words.note, result.notes))
    if result.invisible_characters or result.look_alikes:
        notes.append(words("disguises", result.invisible_characters, result.look_alikes))
    in_order = sorted(enumerate(passages), key=lambda each: each[1][2].start)
    return page(
        words("check_title"),
        result.query,
        words,
        figures(totals),
        tag("p.quiet", None if comparison else _searched(result.searched, words), " ", words("no_verdict")),
        (tag("p.note", note) for note in notes),
        tag("div.bar", (_tick(number, each, len(result.text)) for number, each in enumerate(passages))),
        tag(
            "div.columns",
            tag(
                "aside",
                tag("div", tag("p.quiet", words("click")) if passages else None, id="viewer"),
                _sources(result, words),
            ),
            tag("article.text", _paper(result.text, passages), dir="auto"),
        ),
        tag(
            "section.passages",
            tag("h2", words("passages")),
            tag("p.quiet", words("edits")),
            (_beside_source(number, each, result.text, words) for number, each in in_order),
        )
        if passages
        else None,
        _differences(comparison, words) if comparison and comparison.jaccard >= _NEAR_COPY else None,
    )


def _differences(comparison: Comparison, words: Wording) -> Content:
    """As the dedup report has them, but all."""
    from simindex.match.copy_rule import judge
    from simindex.output.html.differences import compared, verdict

    original, copy = comparison.sections
    texts = "\n".join(original), "\n".join(copy)
    sides = compared((words("original"), words("paper")), *texts, words, in_full=True)
    return tag(
        "section.differences", tag("h2", words("differences")), verdict(judge(copy, original), *texts, words), sides
    )


def overview_page(batch: CheckBatch, pages: Sequence[Path], words: Wording) -> str:
    rows = [
        tag(
            "tr",
            tag("td.name", tag("a", document_name(result.query), href=quote(os.fsencode(link.as_posix())))),
            (tag("td.figure", percent(getattr(result, name))) for name in _SHARES.values()),
            tag(
                "td",
                (document_name(each.id, each.url) for each in result.sources[:1]),
                (tag("div.quiet", words.note(note)) for note in result.notes),
            ),
            data_copied=f"{-result.copied:.6f}",
        )
        for result, link in sorted(zip(batch, pages, strict=True), key=lambda each: -each[0].copied)
    ]
    headings = [
        tag("th", words("paper")),
        (tag("th.figure", words(key)) for key in _SHARES),
        tag("th", words("top_source")),
    ]
    return page(
        words("overview_title"),
        None,
        words,
        figures(
            [
                (words("papers"), f"{len(batch):,}"),
                (words("with_passages"), f"{sum(bool(each.sources) for each in batch):,}"),
            ]
        ),
        tag("p.quiet", _searched(batch[0].searched, words), " ", words("no_verdict")),
        list_controls(words, ["copied", "name"]),
        tag("table", tag("thead", tag("tr", headings)), tag("tbody.items", rows)),
        skipped_list("skipped", batch.skipped, words),
    )


def _searched(searched: Searched, words: Wording) -> str:
    return words(
        "searched",
        searched.documents,
        searched.papers,
        searched.unreadable_sources,
        searched.unreadable_papers,
        " ".join(searched.settings),
    )


def _colour(rank: int, boilerplate: bool) -> str:
    return "common" if boilerplate else f"c{(rank - 1) % _COLOURS}"


def _tick(number: int, numbered: Numbered, length: int) -> Html:
    rank, _, passage = numbered
    place = f"left:{passage.start / length:.3%};width:{(passage.end - passage.start) / length:.3%}"
    return tag(
        f"a.{_colour(rank, passage.boilerplate)}",
        href=f"#at{number}",
        style=place,
        data_passage=number,
        title=rank,
    )


def _paper(text: str, passages: Sequence[Numbered]) -> Html:
    """Where passages overlap, the shorter one shows, or it would be hidden altogether."""
    owners = np.full(len(text), -1, np.int32)
    for number, (_, _, passage) in sorted(enumerate(passages), key=lambda each: each[1][2].start - each[1][2].end):
        owners[passage.start : passage.end] = number
    bounds, begun = run_bounds(owners).tolist(), set()
    parts: list[Content] = []
    for start, end in pairwise(bounds):
        if (number := int(owners[start])) < 0:
            parts.append(text[start:end])
            continue
        rank, _, passage = passages[number]
        id = None if number in begun else f"at{number}"
        begun.add(number)
        content = with_edits(text, passage.evidence.edits, start, end)
        parts.append(
            tag(
                f"span.{_colour(rank, passage.boilerplate)}",
                content,
                id=id,
                data_passage=number,
                data_rank=rank,
                tabindex=0,
            )
        )
    return join(parts)


def _sources(result: CheckResult, words: Wording) -> Content:
    particular: list[Html] = []
    common: list[Html] = []
    number = 0
    for rank, source in enumerate(result.sources, 1):
        boilerplate = all(passage.boilerplate for passage in source.passages)
        badge = tag(f"a.badge.{_colour(rank, boilerplate)}", str(rank), href=f"#at{number}", data_passage=number)
        (common if boilerplate else particular).append(_source(badge, source, words))
        number += len(source.passages)
    parts: list[Content] = [
        tag("h2", words("sources")),
        tag("ol.sources", particular),
        None if number else tag("p", words("no_sources")),
    ]
    if common:
        parts += [
            tag("h3", words("boilerplate")),
            tag("p.quiet", words("boilerplate_help")),
            tag("ol.sources", common),
        ]
    if rest := result.remainder:
        parts.append(
            tag("h3", words("remainder", ", ".join(rest.left_out[:_ALTERNATIVES_SHOWN]), percent(rest.copied)))
        )
        parts.append(tag("ol.sources", (_source(tag("span.badge", "·"), each, words) for each in rest.sources)))
    return parts


def _source(badge: Html, source: Source, words: Wording) -> Html:
    others, hidden = source.alternatives[:_ALTERNATIVES_SHOWN], len(source.alternatives) - _ALTERNATIVES_SHOWN
    also = [
        words("also_in"),
        ([document_name(each), " "] for each in others),
        words("more", hidden) if hidden > 0 else None,
    ]
    facts = tag("div.quiet", words("source_facts", percent(source.overlap), len(source.passages)))
    name = tag("div.name", document_name(source.id, source.url), facts, tag("div.quiet", also) if others else None)
    return tag("li", badge, name, tag("b", percent(source.copied)))


def _beside_source(number: int, numbered: Numbered, text: str, words: Wording) -> Html:
    rank, source, passage = numbered
    evidence, offset = passage.evidence, passage.source_start
    edits = ((start - offset, end - offset) for start, end in evidence.source_edits)
    pages = [f" · {words('page', each)}" if each else None for each in (passage.page, passage.source_page)]
    sides = side_by_side(
        [words("paper"), pages[0]],
        with_edits(text, evidence.edits, passage.start, passage.end),
        [
            tag(f"span.badge.{_colour(rank, passage.boilerplate)}", str(rank)),
            " ",
            document_name(source.id, source.url),
            pages[1],
        ],
        with_edits(evidence.source_text, edits, 0, len(evidence.source_text)),
    )
    return tag("div.pair", sides, id=f"passage{number}")
