"""How two words of ASCII letters are related. Each is given as the bytes of its text from its first letter on."""

from simindex.native.kernel import U8, inlined, signed

_LOWER_A, _LOWER_Z, _DIGIT_0, _DIGIT_9, _PERIOD = b"az09."
_NEGATING_PREFIXES = tuple(int.from_bytes(each) for each in (b"un", b"in", b"im", b"il", b"ir", b"dis", b"non"))
_SHORTEST_NEGATED = 3
_LONG_WORD = 7  # in a shorter one, another letter makes another word: "horse" and "house"


@inlined
def _length(word: U8) -> int:
    """0 for a word that has other letters too."""
    at = 0
    while at < len(word) and _LOWER_A <= word[at] | 0x20 <= _LOWER_Z:
        at += 1
    return 0 if at < len(word) and 0xC3 <= word[at] < 0xE2 else at


@inlined
def _common_ends(word: U8, other: U8) -> tuple[int, int, int, int]:
    """The letters of each, and those with which both start and both end."""
    size, other_size, head, tail = _length(word), _length(other), 0, 0
    while head < min(size, other_size) and word[head] | 0x20 == other[head] | 0x20:
        head += 1
    while tail < min(size, other_size) and word[size - 1 - tail] | 0x20 == other[other_size - 1 - tail] | 0x20:
        tail += 1
    return size, other_size, head, tail


@inlined
def is_abbreviated(word: U8, other: U8) -> bool:
    """As "Oct." for "October", and unlike "Smith" for "Smithson"."""
    size, other_size, head, _ = _common_ends(word, other)
    has_point = size < len(word) and word[size] == _PERIOD
    other_has_point = other_size < len(other) and other[other_size] == _PERIOD
    is_capital = word[0] < _LOWER_A
    return is_capital and 0 < head == min(size, other_size) and has_point == (size < other_size) != other_has_point


@inlined
def is_respelled(word: U8, other: U8, shortest: int) -> bool:
    """After the first letter: one letter more or less, two exchanged, or in a long word one replaced."""
    size, other_size, head, tail = _common_ends(word, other)
    shorter, longer = min(size, other_size), max(size, other_size)
    if head == 0 or shorter < shortest:
        return False
    differing = longer - head - tail
    if size != other_size:
        return longer == shorter + 1 and differing <= 1
    if differing == 2:
        return bool(word[head] == other[head + 1] and word[head + 1] == other[head])
    return differing == 1 and size >= _LONG_WORD


@inlined
def negates(word: U8, other: U8) -> bool:
    """Is one the other with a prefix such as "un"?"""
    size, other_size, _, tail = _common_ends(word, other)
    prefix = 0
    for at in range(min(abs(size - other_size), 4)):
        prefix = prefix << 8 | signed(word[at] if size > other_size else other[at]) | 0x20
    return tail == min(size, other_size) >= _SHORTEST_NEGATED and prefix in _NEGATING_PREFIXES


@inlined
def unspaced_hash(words: U8) -> int:
    """The same for "e-mail" and "email", but not for "1.5" and "15"."""
    total = 0
    for at in range(len(words)):
        is_within_figure = 0 < at < len(words) - 1 and max(words[at - 1] ^ _DIGIT_0, words[at + 1] ^ _DIGIT_0) < 10
        if _LOWER_A <= words[at] | 0x20 <= _LOWER_Z or _DIGIT_0 <= words[at] <= _DIGIT_9 or is_within_figure:
            total = total * 1_000_003 + (signed(words[at]) | 0x20)
    return total


@inlined
def look_alike(word: U8, other: U8) -> bool:
    """Most of the shorter one's letters open or close both, as in "grey" and "gray", or in a misread word."""
    size, other_size, head, tail = _common_ends(word, other)
    return 2 * (head + tail) > min(size, other_size)
