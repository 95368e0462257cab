"""LaTeX's prose, without the preamble and comments, through pylatexenc. Other files that it names are not read."""

import logging
import re
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed

_AS_TYPED = re.compile(
    r"""\\begin\s*\{(?P<name>[vV]erbatim\*?|lstlisting|minted)\}(?:\[[^\]]*\])?(?:(?<=minted\})\{\w+\}|(?<=\])\{\w+\})?
        (?P<block>.*?)(?:\\end\{(?P=name)\}|\Z)
      | \\(?:url|nolinkurl|path|lstinline(?:\[[^\]\n]*\])?)\{(?P<braced>[^{}\n]*)\}
      | \\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?)(?P<fence>[^a-zA-Z\s])(?P<fenced>[^\n]*?)(?P=fence)
      | (?P<address>\\href\s*\{[^{}\n]*\})
      | (?P<comment>%[^\r\n]*)
      | \\[%\\]""",
    re.VERBOSE | re.DOTALL,
)
# In text that is printed as typed, noncharacters stand in for these while it is parsed.
_SPECIALS = "\\{}[]%$&#^_~-`'"
_STAND_INS = "".join(chr(0xFDD0 + at) for at in range(len(_SPECIALS)))
_PROTECT, _RESTORE = str.maketrans(_SPECIALS, _STAND_INS), str.maketrans(_STAND_INS, _SPECIALS)

_CONDITIONAL = re.compile(r"\\(iffalse|else|fi|if(?!f\b)[a-zA-Z]*+(?!\{))(?![a-zA-Z])")  # not \iff or \ifthenelse{
_BEGIN, _END = (re.compile(rf"\\{edge}\s*\{{document\}}") for edge in ("begin", "end"))
_CITATION = re.compile(r"\\([a-zA-Z]{0,12}[cC]ite[a-zA-Z]{0,12})(?=\s*[*\[{])")  # each package has its own
_UNPRINTED = {
    "includegraphics": "*[[{",
    **dict.fromkeys(("ref", "eqref", "autoref", "cref", "Cref", "pageref", "label", "input", "include"), "{"),
    **dict.fromkeys(("bibliography", "bibliographystyle", "pagestyle", "thispagestyle", "cline"), "{"),
    **dict.fromkeys(("setlength", "setcounter"), "{{"),
    "bibitem": "[{",
    "maketitle": "",
    "today": "",
}
_ONLY_THE_LAST = {
    **dict.fromkeys(("chapter", "section", "subsection", "subsubsection", "paragraph", "caption"), "*[{"),
    "keywords": "{",
    "textcolor": "[{{",
}
_WITHIN_A_LINE = {
    **dict.fromkeys(("texttt", "textsf", "textup", "textmd", "textnormal", "mbox", "fbox"), "{"),
    **dict.fromkeys(("makebox", "framebox"), "[[{"),
    "multicolumn": "{{{",
    "multirow": "[{[{[{",
    "parbox": "[[[{{",
    "resizebox": "*{{{",
}


def parse(text: str, settings: ReadSettings) -> Parsed:
    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    body = _body_of(_without_false_branches(_AS_TYPED.sub(_protected, text)))
    parsing, writing = _contexts(_UNPRINTED | dict.fromkeys(_CITATION.findall(body), "*[[{"))
    nodes = latexwalker.LatexWalker(body, parsing).get_latex_nodes()[0]
    return Parsed(latex2text.LatexNodes2Text(writing).nodelist_to_text(nodes).translate(_RESTORE).strip())


def _contexts(unprinted: dict[str, str]) -> tuple[Any, Any]:
    """Which arguments each macro takes, and what is written for it."""
    parsing, writing = latexwalker.get_default_latex_context_db(), latex2text.get_default_latex_context_db()
    macros = unprinted | _ONLY_THE_LAST | _WITHIN_A_LINE
    parsing.add_context_category("prose", [macrospec.MacroSpec(*each) for each in macros.items()], prepend=True)
    replacements = {
        **dict.fromkeys(unprinted, ""),
        **{name: f"%({len(arguments)})s " for name, arguments in _ONLY_THE_LAST.items()},
        **{name: f"%({len(arguments)})s" for name, arguments in _WITHIN_A_LINE.items()},
    }
    discarded = [latex2text.EnvironmentTextSpec(name, discard=True) for name in ("comment", "tikzpicture")]
    writing.add_context_category(
        "prose", [latex2text.MacroTextSpec(*each) for each in replacements.items()], discarded, prepend=True
    )
    return parsing, writing


def _protected(found: re.Match[str]) -> str:
    """Comments are found in the same pass as code and addresses, since either may hold the other's signs."""
    if found["address"] or found["comment"]:
        return "%" if found["comment"] else ""  # an empty comment still joins its line to the next
    typed = next((each for each in found.group("block", "braced", "fenced") if each is not None), None)
    return found[0] if typed is None else f"{{{typed.translate(_PROTECT)}}}"


def _without_false_branches(text: str) -> str:
    r"""From \iffalse to its \else or \fi. One that is never closed hides nothing."""
    kept, start, stop, depth = [], 0, 0, 0
    for found in _CONDITIONAL.finditer(text):
        if not depth:
            stop, depth = found.start(), int(found[1] == "iffalse")
        elif depth == 1 and found[1] in ("else", "fi"):
            kept.append(text[start:stop])
            start, depth = found.end(), 0
        elif found[1] != "else":
            depth += -1 if found[1] == "fi" else 1
    return "{}".join([*kept, text[start:]])


def _body_of(text: str) -> str:
    """A chapter in a file of its own is all body."""
    return _END.split(_BEGIN.split(text, maxsplit=1)[-1], maxsplit=1)[0]
