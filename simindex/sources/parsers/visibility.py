"""What a reader cannot see, in any format."""

import functools
import re
from collections.abc import Sequence

Colour = Sequence[int]  # red, green and blue, up to 255

WHITE = (255, 255, 255)
TINY_POINTS = 2.1
LEAST_CONTRAST = 24
FAINT = 150  # the least of red, green and blue, on white paper
LARGE_PICTURE = 30_000  # square points: four lines across a page
GAP = "\u2422"  # stands for unseen letters that take up room, until `close_gaps`

_LONGEST_USUAL_WORD = 7.5  # on average
_WORD_WITH_GAPS = re.compile(rf"(?<![^\W\d_])[^\W\d_]++(?:{GAP}++[^\W\d_]++)++")


def blends_in(colour: Colour, ground: Colour) -> bool:
    return all(abs(one - other) < LEAST_CONTRAST for one, other in zip(colour[:3], ground[:3], strict=True))


def over(colour: Colour, ground: Colour) -> Colour:
    """How a colour looks whose fourth part is its opacity."""
    return [(own * colour[3] + under * (255 - colour[3])) // 255 for own, under in zip(colour, ground, strict=False)]


@functools.lru_cache(maxsize=1024)
def is_light(colour: tuple[int, ...]) -> bool:
    return min(over(colour, WHITE)) >= FAINT


def hex_colour(digits: str | None) -> Colour | None:
    """None for "auto", "transparent" and the like."""
    digits = (digits or "").removeprefix("#")
    return tuple(bytes.fromhex(digits)) if re.fullmatch("[0-9a-fA-F]{6}", digits) else None


def count_characters(text: str) -> int:
    return len("".join(text.split()))


def in_place_of(hidden: str) -> str:
    """What stays of text that is white or tiny."""
    return " " if any(map(str.isspace, hidden)) else GAP * bool(hidden)


def close_gaps(text: str) -> str:
    """Unseen letters are put either inside words or in place of the spaces. Only the latter makes very long words."""
    words = [word.replace(GAP, "") for word in _WORD_WITH_GAPS.findall(text)]
    spaced = [word for word in words if max(word) < "\u0e00"]  # scripts from Thai on have no spaces
    return text.replace(GAP, " " if sum(map(len, spaced)) > _LONGEST_USUAL_WORD * len(spaced) else "")
