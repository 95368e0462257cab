"""Filling the templates. They escape every value, so text stays text."""

import base64
import functools
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from simindex.escaping import harmless
from simindex.output.summaries import by_kind
from simindex.output.terminal import opening, percent, similarity, size
from simindex.output.wording import Wording
from simindex.sources.own_reports import HTML_TAG

_TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, words: Wording, /, **values: Any) -> str:
    return _environment(words.language).get_template(template).render(values)


def fragment(macro: str, words: Wording, *arguments: Any) -> Markup:
    """Of `differences.html`, for a page that must know the size of its parts."""
    return Markup(getattr(_environment(words.language).get_template("differences.html").module, macro)(*arguments))


@functools.cache
def _environment(language: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_displayable,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(words=Wording(language), generator=Markup(HTML_TAG), asset=_asset)
    environment.filters.update(percent=percent, similarity=similarity, size=size, opening=opening, by_kind=by_kind)
    environment.filters.update(grouped="{:,}".format, one_line=harmless, digest=_digest)
    return environment


def _displayable(value: object) -> object:
    """Line ends keep their length, since the page's script counts characters."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return harmless(value.replace("\r\n", " \n").replace("\r", "\n").replace("\f", "\n"), lines=True)


@functools.cache
def _asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text("utf-8"))


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
