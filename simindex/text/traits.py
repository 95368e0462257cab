"""What the copy rule knows about a term, as the bits of one number."""

from simindex.native.kernel import signed


def bit(number: int) -> int:
    """A NumPy number, because a helper is compiled anew for each plain constant that it is given."""
    return signed(1 << number)


# What the term is.
FIGURE = bit(0)  # has a digit, or is several number words
NAME = bit(1)  # has a capital that its place does not explain
CAPITAL = bit(2)  # has a capital, and may be a name
NEGATION = bit(3)
SIGN = bit(4)  # an operator, a currency or an emoji
HAN = bit(5)
FOREIGN = bit(6)  # has letters other than Han and ASCII ones
COMMON = bit(7)  # a function word
ENGLISH = bit(8)  # a function word that few other languages have
ARTICLE = bit(9)
FILLER = bit(10)  # a token that says no more than punctuation, and makes no term

# What stands around it.
OPENS_LINE = bit(11)
OPENS_SENTENCE = bit(12)
AFTER_BRACKET = bit(13)
BEFORE_BRACKET = bit(14)
BEFORE_PAUSE = bit(15)  # a comma, a colon or a sentence's closing sign follows
BEFORE_COMMA = bit(16)
BEFORE_COLON = bit(17)
ENDS_QUESTION = bit(18)
QUOTED = bit(19)  # its line starts with a quoting sign

# The part of the text that it belongs to.
MARGIN = bit(20)  # a headline, or a line at either end that may be a byline or a footer
CREDIT = bit(21)  # surely a byline, a timestamp or a footer
VERBATIM = bit(22)  # of a chat or a tiny section, where each term counts
SENSITIVE = bit(23)  # of a question, an answer or a form's value, where a term counts unless slips abound
UNFAMILIAR = bit(24)  # of code, or of prose that is neither English nor Chinese
INSTRUCTION = bit(25)  # of a first line that code follows
FRAME = MARGIN | CREDIT

# The bits above these number the term's set of alternatives, such as the units of weight; 0 is none.
ALTERNATIVES_SHIFT = 26
NUMBERS, MONTHS = 1, 2
