"""The speech of SubRip and WebVTT files, through pysubs2."""

import html
import re

import pysubs2

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed

_WORD_TIME = re.compile(r"<[\d:.]+>")
_ASIDE = re.compile(r"(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b(?:.+\n?)*|.+\n(?=.*-->))")  # and the name of a cue


def parse(text: str, settings: ReadSettings) -> Parsed:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    is_vtt = text.lstrip().startswith("WEBVTT")
    cues = pysubs2.SSAFile.from_string(
        _ASIDE.sub("", _WORD_TIME.sub("", text)) if is_vtt else text, "vtt" if is_vtt else "srt"
    )
    speech: list[str] = []
    rolls = bool(_WORD_TIME.search(text))
    for cue in cues:
        lines = [line for line in map(str.strip, html.unescape(cue.plaintext).splitlines()) if line]
        # Automatic captions roll: each cue shows the last line again.
        is_shown_again = bool(lines) and speech[-1:] == lines[:1] and (rolls or len(lines) > 1)
        speech += lines[is_shown_again:]
    return Parsed("\n".join(speech))
