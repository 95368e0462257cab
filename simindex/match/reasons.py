"""Why a text is no copy."""

import enum


class Reason(enum.IntEnum):
    NONE = 0
    FIGURE = 1
    NAME = 2  # or a Chinese word, since no capital tells the two apart
    NEGATION = 3
    ALTERNATIVE = 4  # an opposite, or another unit, month, colour or sign
    ORDER = 5
    PASSAGE = 6
    WORDING = 7  # where every word counts, or too much of it
    QUOTED = 8

    @property
    def word(self) -> str:
        """As results and reports give it."""
        return self.name.lower()


# Kernels compile faster with plain numbers.
NONE, FIGURE, NAME, NEGATION, ALTERNATIVE, ORDER, PASSAGE, WORDING, QUOTED = map(int, Reason)
PERHAPS_NAME = len(Reason)  # reported as a name, but may be a slip
