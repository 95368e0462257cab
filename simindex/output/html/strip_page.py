"""The report of `strip`."""

from simindex.output.html.markup import (
    Content,
    Html,
    document_name,
    figures,
    list_controls,
    name_list,
    page,
    skipped_list,
    tag,
)
from simindex.output.html.wording import Wording
from simindex.output.terminal import opening, size
from simindex.results import Example, RepeatedPassage, StripResult

_OPEN_AT_FIRST = 3


def repeats_page(result: StripResult, subject: str, words: Wording) -> str:
    totals = [
        (words("documents"), f"{result.documents:,}"),
        (words("cuts"), f"{result.cuts:,}"),
        (words("changed"), f"{result.changed:,}"),
        (words("emptied"), f"{result.emptied:,}"),
        (words("to_save"), size(result.bytes_saved)),
    ]
    return page(
        words("strip_title"),
        subject,
        words,
        figures(totals),
        _passages(result, words) if result.cuts else tag("p", words("no_repeats")),
        tag("h2", words("settings")),
        tag("p", tag("code", " ".join(result.settings))),
        name_list("uneditable", result.uneditable, words),
        skipped_list("uncleaned", result.uncleaned, words),
        skipped_list("skipped", result.skipped, words),
    )


def _passages(result: StripResult, words: Wording) -> Content:
    listed = sum(passage.cuts for passage in result.passages)
    items = [_passage(passage, number, words) for number, passage in enumerate(result.passages)]
    return [
        list_controls(words, ["saved", "cuts"], tag("button", words("expand"), id="expand")),
        tag("p.note", words("passages_left_out", len(items), listed, result.cuts)) if listed < result.cuts else None,
        tag("div.items", items, id="items"),
    ]


def _passage(passage: RepeatedPassage, number: int, words: Wording) -> Html:
    facts = words("passage_facts", size(passage.bytes), passage.cuts)
    kept = words("stays_nowhere") if passage.kept is None else [words("stays_in"), document_name(passage.kept)]
    more = passage.cuts - len(passage.examples)
    return tag(
        "details.cluster",
        tag("summary", tag("span.quiet", facts), tag("bdi.name", opening(passage.text, 110))),
        tag("p.quiet", kept),
        map(_example, passage.examples),
        tag("p.quiet", words("more_cuts", more)) if more else None,
        data_saved=number,
        data_cuts=-passage.cuts,
        open="" if number < _OPEN_AT_FIRST else None,
    )


def _example(example: Example) -> Html:
    text = tag("p.text", example.before, tag("del", example.text), example.after, dir="auto")
    return tag("div.example", tag("h3", document_name(example.id)), text)
