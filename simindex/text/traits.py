"""What the copy rule knows about a term, as the bits of one number."""

# What the term is.
FIGURE = 1 << 0  # has a digit, or is several number words
NAME = 1 << 1  # has a capital that its place does not explain
CAPITAL = 1 << 2  # has a capital, and may be a name
NEGATION = 1 << 3
SIGN = 1 << 4  # an operator, a currency or an emoji
HAN = 1 << 5
FOREIGN = 1 << 6  # has letters other than Han and ASCII ones
COMMON = 1 << 7  # a function word
ENGLISH = 1 << 8  # a function word that few other languages have
ARTICLE = 1 << 9
FILLER = 1 << 22  # a token that says no more than punctuation, and makes no term

# What stands around it.
OPENS_LINE = 1 << 10
OPENS_SENTENCE = 1 << 11
AFTER_BRACKET = 1 << 12
BEFORE_PAUSE = 1 << 13  # a comma, a colon or a sentence's closing sign follows
BEFORE_COLON = 1 << 14
ENDS_QUESTION = 1 << 15
QUOTED = 1 << 16  # its line starts with a quoting sign

# The part of the text that it belongs to.
HEADLINE = 1 << 17
CREDIT = 1 << 18  # a byline, a timestamp or a footer
VERBATIM = 1 << 19  # so few words carry the meaning here that each counts
UNFAMILIAR = 1 << 20  # the text is neither English nor Chinese prose
INTRODUCES_QUOTE = 1 << 21
FRAME = HEADLINE | CREDIT

# The bits above these number the term's set of alternatives, such as the units of weight; 0 is none.
ALTERNATIVES_SHIFT = 23
NUMBERS = 1
