"""Tricks that folding sees through, counted so that a report can mention them."""

import re

_INVISIBLE = "\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff\U000e0000-\U000e007f"
# Joiners are ordinary spelling in Persian, Indic scripts and emoji, so only these letters count.
_LETTER = "A-Za-z\u00c0-\u024f\u0370-\u04ff\u3040-\u30ff\u3400-\u9fff"
_HIDDEN = re.compile(f"[{_INVISIBLE}](?<=[{_LETTER}].)[{_INVISIBLE}]*+(?=[{_LETTER}])")
_LOOK_ALIKE = "аеорсухіјѕАВЕКМНОРСТХІЈЅοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"
_ANY_LOOK_ALIKE = re.compile(f"[{_LOOK_ALIKE}]")
_WORD = re.compile(f"[A-Za-z{_LOOK_ALIKE}]+")


def count_invisible(text: str) -> int:
    return sum(map(len, _HIDDEN.findall(text)))


def count_look_alikes(text: str) -> int:
    """Words that mix Latin letters with Cyrillic or Greek ones of the same shape."""
    if not _ANY_LOOK_ALIKE.search(text):
        return 0
    return sum(not word.isascii() and min(word).isascii() for word in _WORD.findall(text))
