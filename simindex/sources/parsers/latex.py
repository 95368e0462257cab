"""LaTeX's prose, without the preamble and comments, through pylatexenc. Other files that it names are not read."""

import logging
import re

from pylatexenc import latex2text, latexwalker, macrospec

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed

_EDGE_OR_COMMENT = re.compile(r"\\(begin|end)\s*\{document\}|\\[%\\]|%.*")
_UNPRINTED = {
    **dict.fromkeys(("cite", "citep", "citet", "includegraphics"), "*[[{"),
    **dict.fromkeys(("ref", "eqref", "autoref", "cref", "Cref", "pageref", "label", "input", "include"), "{"),
    **dict.fromkeys(("bibliography", "bibliographystyle", "pagestyle", "thispagestyle"), "{"),
    **dict.fromkeys(("setlength", "setcounter"), "{{"),
    "maketitle": "",
    "today": "",
}
_ONLY_THE_LAST = {
    **dict.fromkeys(("chapter", "section", "subsection", "subsubsection", "paragraph", "caption"), "*[{"),
    "href": "{{",
    "textcolor": "[{{",
}


def parse(text: str, settings: ReadSettings) -> Parsed:
    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    parsing, writing = latexwalker.get_default_latex_context_db(), latex2text.get_default_latex_context_db()
    macros = _UNPRINTED | _ONLY_THE_LAST
    parsing.add_context_category("prose", [macrospec.MacroSpec(*each) for each in macros.items()], prepend=True)
    replacements = {name: f"%({len(macros[name])})s " if name in _ONLY_THE_LAST else "" for name in macros}
    unprinted = [latex2text.EnvironmentTextSpec(name, discard=True) for name in ("comment", "tikzpicture")]
    writing.add_context_category(
        "prose", [latex2text.MacroTextSpec(*each) for each in replacements.items()], unprinted, prepend=True
    )
    nodes = latexwalker.LatexWalker(_body_of(text), parsing).get_latex_nodes()[0]
    return Parsed(latex2text.LatexNodes2Text(writing).nodelist_to_text(nodes).strip())


def _body_of(text: str) -> str:
    """A chapter in a file of its own is all body."""
    edges = [found for found in _EDGE_OR_COMMENT.finditer(text) if found[1]]
    start = next((found.end() for found in edges if found[1] == "begin"), 0)
    return text[start : next((found.start() for found in edges if found[1] == "end" and found.start() >= start), None)]
