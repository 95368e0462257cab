"""The speech of SubRip and WebVTT files, through pysubs2."""

import html
import re

import pysubs2

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed

_WORD_TIME = re.compile(r"<(?:\d+:)?\d\d:\d\d\.\d+>")
_TIMING = r"[ \t]*\d+:[\d:.,]+[ \t]*-+>[ \t]*\d+:\d"
_ASIDE = re.compile(rf"(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b(?:.+\n?)*|.+\n(?={_TIMING}))")  # and the name of a cue
_MARKUP = re.compile(
    r"<rt>[^<]*|</?(?:[ibusc]|ruby|rt)(?:\.[\w.-]+)?>|</?(?:v|lang|font|span)(?:[ .][^<>\n]*)?>|\{(?:\\|y:)[^{}\n]*\}",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br ?/?>|\\N")
_SPEECH = re.compile(rf"^(?!{_TIMING}|[ \t]*\d+\s*\n{_TIMING}).+", re.MULTILINE)
_LIKE_MARKUP = re.compile(r"[<{\\:]|^\s*\d")


def parse(text: str, settings: ReadSettings) -> Parsed:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    is_vtt = text.lstrip().startswith("WEBVTT")
    cues = pysubs2.SSAFile.from_string(
        _SPEECH.sub(_escaped, _ASIDE.sub("", text) if is_vtt else text), "vtt" if is_vtt else "srt"
    )
    speech: list[str] = []
    rolls = bool(_WORD_TIME.search(text))
    for cue in cues:
        lines = [line for line in map(str.strip, html.unescape(cue.plaintext).splitlines()) if line]
        # Automatic captions roll: each cue shows the last line again.
        is_shown_again = bool(lines and speech) and speech[-1].split() == lines[0].split() and (rolls or len(lines) > 1)
        speech += lines[is_shown_again:]
    return Parsed("\n".join(speech))


def _escaped(line: re.Match[str]) -> str:
    """pysubs2 takes all brackets for markup, any two times for a timing, and a last number for the next cue's."""
    speech = _LINE_BREAK.sub("\n", _MARKUP.sub("", _WORD_TIME.sub("", line[0])))
    return _LIKE_MARKUP.sub(lambda found: f"&#{ord(found[0][-1])};", speech)
