"""What the copy rule knows about a term, as the bits of one number."""

from simindex.native.kernel import signed


def bit(number: int) -> int:
    """A NumPy number, because a helper is compiled anew for each plain constant that it is given."""
    return signed(1 << number)


# What the term is.
FIGURE = bit(0)  # has a digit, or is several number words
CAPITAL = bit(1)
NEGATION = bit(2)
SIGN = bit(3)  # an operator, a currency or an emoji
HAN = bit(4)
FOREIGN = bit(5)  # has letters other than Han and ASCII ones
COMMON = bit(6)  # a word that says little, and is no name
ENGLISH = bit(7)  # a common word that few other languages have
FILLER = bit(8)  # a token that says no more than punctuation, and makes no term
DATE = bit(9)  # a figure such as 2024-05-03 or 10:30

# What stands between it and the next term.
THEN_BLANK = bit(10)
THEN_BREAK = bit(11)
THEN_STOP = bit(12)
THEN_QUESTION_MARK = bit(13)
THEN_COMMA = bit(14)
THEN_COLON = bit(15)
THEN_BRACKET = bit(16)
THEN_APOSTROPHE = bit(17)
THEN_QUOTING = bit(18)  # a sign such as ">", on a new line if there is a break
PAUSES = THEN_STOP | THEN_COMMA | THEN_COLON

# Where it stands.
OPENS_SENTENCE = bit(19)
QUOTED = bit(20)  # its line starts with a quoting sign
CREDIT = bit(21)  # in a byline, a timestamp or a footer
HEADING = bit(22)  # in a line at either end that is no sentence
STRICT = bit(23)  # where every word counts
LOOSE = bit(24)  # where the wording is free: in a heading, or in a request that code answers
FRAME = CREDIT | HEADING

# The bits above these number the term's set of alternatives, such as the units of weight; 0 is none.
ALTERNATIVES_SHIFT = 25
NUMBERS = 1
