"""How two words of ASCII letters are related. Each is given as the bytes of its text from its first letter on."""

from simindex.native.kernel import U8, inlined, signed

_LOWER_A, _LOWER_Z = b"az"
_NEGATING_PREFIXES = tuple(int.from_bytes(each) for each in (b"un", b"in", b"im", b"il", b"ir", b"dis", b"non"))
_SHORTEST_MISSPELLED = 3
_SHORTEST_WITH_ANOTHER_LETTER = 7  # below that, another letter makes another word: "horse", "house"


@inlined
def _length(word: U8) -> int:
    """0 for a word that has other letters too."""
    at = 0
    while at < len(word) and _LOWER_A <= word[at] | 0x20 <= _LOWER_Z:
        at += 1
    return 0 if at < len(word) and 0xC3 <= word[at] < 0xE2 else at


@inlined
def _common_ending(word: U8, size: int, other: U8, other_size: int) -> int:
    count = 0
    while count < min(size, other_size) and word[size - 1 - count] | 0x20 == other[other_size - 1 - count] | 0x20:
        count += 1
    return count


@inlined
def is_initial(word: U8, other: U8) -> bool:
    return bool(_length(word) == 1 and word[0] == other[0])


@inlined
def is_beginning(word: U8, other: U8) -> bool:
    size = _length(word)
    return 0 < size < _length(other) and _common_ending(word, size, other, size) == size


@inlined
def start_alike(word: U8, other: U8) -> bool:
    return bool(word[0] == other[0] and word[1] == other[1] and word[2] == other[2])


@inlined
def is_respelled(word: U8, other: U8, shortest: int) -> bool:
    """After the first letter: one letter more or less, two exchanged, or in a long word one replaced."""
    size, other_size, head = _length(word), _length(other), 0
    shorter = min(size, other_size)
    while head < shorter and word[head] | 0x20 == other[head] | 0x20:
        head += 1
    if head == 0 or shorter < max(shortest, _SHORTEST_MISSPELLED):
        return False
    differing = max(size, other_size) - head - _common_ending(word, size, other, other_size)
    if size != other_size:
        return abs(size - other_size) == 1 and differing <= 1
    if differing == 2:
        return bool(word[head] == other[head + 1] and word[head + 1] == other[head])
    return differing == 1 and size >= _SHORTEST_WITH_ANOTHER_LETTER


@inlined
def negates(word: U8, other: U8) -> bool:
    """Is one the other with a prefix such as "un"?"""
    size, other_size = _length(word), _length(other)
    shorter = min(size, other_size)
    if shorter < 3 or abs(size - other_size) > 3 or _common_ending(word, size, other, other_size) < shorter:
        return False
    prefix = 0
    for at in range(abs(size - other_size)):
        prefix = prefix << 8 | signed(word[at] if size > other_size else other[at]) | 0x20
    return prefix in _NEGATING_PREFIXES
