"""Phrases in the reader's language."""

import locale
import os
from collections.abc import Sequence

from simindex.messages import LANGUAGES, Anonymous, Note
from simindex.output.phrases.pages import PAGES
from simindex.output.phrases.terminal import TERMINAL
from simindex.results import Skip

_PHRASES = PAGES | TERMINAL


class _Count(int):
    def __format__(self, noun: str) -> str:
        plural = "" if self == 1 else "es" if noun.endswith("ch") else "s"
        return f"{int(self):,} {noun}{plural}" if noun else f"{int(self):,}"


class Wording:
    """Call it with a key, and the values for the phrase's blanks. Without a language, it takes the locale's."""

    def __init__(self, language: str | None = None) -> None:
        names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
        system = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
        self.language = language or ("zh" if system.lower().startswith(("zh", "chinese")) else "en")

    def __call__(self, key: str, *values: object) -> str:
        blanks = (_Count(value) if isinstance(value, int) else value for value in values)
        return _PHRASES[key][LANGUAGES.index(self.language)].format(*blanks)

    def of(self, said: object) -> str:
        """A note, a reason or the number that stands for a source; anything else as it is."""
        if isinstance(said, Anonymous):
            return self("source_number", said.number)
        return said.in_language(self.language) if isinstance(said, Note | Skip) else str(said)

    def listed(self, names: Sequence[str], most: int | None = None) -> str:
        shown = (", " if self.language == "en" else "、").join(map(self.of, names[:most]))
        return self("and_more", shown, len(names) - most) if most and len(names) > most else shown
