"""The parts that all reports share. Text gets into a page only through `tag`, which escapes it."""

import base64
import hashlib
import html
from collections.abc import Iterable, Sequence
from pathlib import Path

from simindex.escaping import harmless
from simindex.output.html.wording import Wording
from simindex.results import Skip, Span
from simindex.sources.own_reports import HTML_TAG

_NAMES_SHOWN = 500
_LONGEST_NAME = 300


class Html(str):
    """Markup, as opposed to text."""


Content = str | None | Iterable["Content"]


def join(content: Content) -> Html:
    if isinstance(content, Html):
        return content
    if isinstance(content, str):
        return Html(
            html.escape(harmless(content.replace("\r\n", "\n").replace("\r", "\n"), lines=True), quote=False).replace(
                "\f", "\n"
            )
        )
    return Html("".join(map(join, content or ())))


def tag(name: str, *content: Content, **attributes: object) -> Html:
    """`name` may carry classes, as in "p.note". An underscore in an attribute is a hyphen; None omits it."""
    name, *classes = name.split(".")
    attributes["class"] = " ".join(classes) or None
    written = "".join(
        f' {key.replace("_", "-")}="{html.escape(harmless(str(value)))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Html(f"<{name}{written}>{join(content)}" + ("" if name == "input" else f"</{name}>"))


def document_name(id: str, url: str | None = None) -> Html:
    name = harmless(id if len(id) <= _LONGEST_NAME else f"{id[:_LONGEST_NAME]}…")
    if url and url.lower().startswith(("http://", "https://")) and len(url) < 2000:
        link = tag("a", url[:_LONGEST_NAME], href=url, rel="noreferrer")
        return tag("bdi", link) if url in id else tag("bdi", name, " ", link)
    return tag("bdi", name)


def with_edits(text: str, edits: Iterable[Span], start: int, end: int) -> Html:
    """`text[start:end]`, with the edits that fall inside it highlighted."""
    parts: list[Content] = []
    for edit_start, edit_end in edits:
        if (edit_start := max(edit_start, start)) < (edit_end := min(edit_end, end)):
            parts += [text[start:edit_start], tag("mark", text[edit_start:edit_end])]
            start = edit_end
    return join([parts, text[start:end]])


def side_by_side(left_title: Content, left: Content, right_title: Content, right: Content) -> Html:
    sides = ((left_title, left), (right_title, right))
    return tag(
        "div.sides",
        (tag("div.side", tag("h4", title), tag("div.text", text, dir="auto")) for title, text in sides),
    )


def figures(pairs: Iterable[tuple[str, str]]) -> Html:
    return tag("dl.figures", (tag("div", tag("dt", label), tag("dd", value)) for label, value in pairs))


def list_controls(words: Wording, orders: Sequence[str], *extra: Content, counts: str = "shown") -> Html:
    """Search and sorting for the children of each `.items`, by their data attributes."""
    return tag(
        "div.controls",
        tag("input", id="search", type="search", placeholder=words("search"), aria_label=words("search")),
        tag(
            "select",
            (tag("option", words(f"by_{each}"), value=each) for each in orders),
            id="sort",
            aria_label=words("sort"),
        ),
        extra,
        tag("span.quiet", tag("span", id="count"), " ", words(counts)),
    )


def skipped_list(heading: str, skipped: Sequence[Skip], words: Wording) -> Content:
    return name_list(heading, list(map(words.skip, skipped)), words)


def name_list(heading: str, names: Sequence[str], words: Wording) -> Content:
    if not names:
        return None
    items = [tag("li", harmless(name)[: 2 * _LONGEST_NAME]) for name in names[:_NAMES_SHOWN]]
    more = tag("li", words("more", len(names) - _NAMES_SHOWN)) if len(names) > _NAMES_SHOWN else None
    return [tag("h2", words(heading, len(names))), tag("ul.quiet", items, more)]


def page(title: str, subject: str | None, words: Wording, *body: Content) -> str:
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("report.css", "report.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    heading = tag("header", tag("h1", title), subject and tag("p.subject", document_name(subject)))
    return (
        f'<!doctype html>\n<html lang="{words.language}"><head><meta charset="utf-8">{HTML_TAG}'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', title, subject and f': {harmless(subject)}')}<style>{style}</style></head>"
        f"<body>{heading}{join(body)}<script>{script}</script></body></html>\n"
    )
