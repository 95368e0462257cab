"""The punctuation and the blanks that go with a cut sentence, so that what remains reads well."""

from simindex.native.kernel import I64, U8, Mask, Out, inlined, kernel, signed

_NEWLINE, _SPACE, _QUOTE = b'\n "'
# Each mark as the number that its bytes make. The closing ‘ is also an apostrophe, and so has no partner here.
_OPENING = tuple(int.from_bytes(mark.encode()) for mark in '"([“「『（《〈【〔‘')
_CLOSING = tuple(int.from_bytes(mark.encode()) for mark in '")]”」』）》〉】〕')


@inlined
def _mark_at(utf8: U8, at: int) -> tuple[int, int]:
    """The number and the size of a character, if that is of one byte or three."""
    if utf8[at] >> 4 == 0xE and at + 2 < len(utf8):
        return signed(utf8[at] << 16 | utf8[at + 1] << 8 | utf8[at + 2]), 3
    return signed(utf8[at]), 1


@inlined
def _last_character(utf8: U8, start: int, end: int) -> int:
    return end - 3 if end - 3 >= start and utf8[end - 3] >> 4 == 0xE else end - 1


@inlined
def _after_last(utf8: U8, start: int, stop: int, least: int, most: int) -> int:
    """After the last byte of the range that is from `least` to `most`, or -1."""
    for at in range(stop - 1, start - 1, -1):
        if least <= utf8[at] <= most:
            return at + 1
    return -1


@inlined
def _after_last_newline(utf8: U8, start: int, stop: int) -> int:
    return _after_last(utf8, start, stop, signed(_NEWLINE), signed(_NEWLINE))


@inlined
def _sentence_start(utf8: U8, gap_start: int, token_start: int, opens_section: bool) -> int:
    """Before the bullet, the quoting signs or the opening marks that lead to its first token."""
    at = _after_last_newline(utf8, gap_start, token_start)
    if at >= 0 or opens_section:
        at = max(at, gap_start)
        while at < token_start and utf8[at] <= _SPACE:
            at += 1
        return at
    at = _after_last(utf8, gap_start, token_start, signed(0), signed(_SPACE))
    if at >= 0:
        return at
    at = token_start
    while _last_character(utf8, gap_start, at) == at - 3 and _mark_at(utf8, at - 3)[0] in _OPENING:
        at -= 3
    return at


@inlined
def _sentence_end(utf8: U8, token_end: int, next_start: int) -> tuple[int, int, int]:
    """After the signs that follow its last token on that line; then where the blanks end, and their newlines.

    Later lines of signs alone, such as a closing fence or brace, are no part of it.
    """
    end = at = token_end
    while at < next_start and utf8[at] != _NEWLINE:
        at += 1
        end = at if utf8[at - 1] > _SPACE else end
    newlines = 0
    while at < next_start and utf8[at] <= _SPACE:
        at, newlines = at + 1, newlines + (utf8[at] == _NEWLINE)
    return end, at, newlines


@inlined
def _blanks_before(utf8: U8, begin: int, at: int) -> tuple[int, int]:
    """Where they start, and how many newlines they hold."""
    newlines = 0
    while at > begin and utf8[at - 1] <= _SPACE:
        at, newlines = at - 1, newlines + (utf8[at - 1] == _NEWLINE)
    return at, newlines


@inlined
def _is_unmatched(utf8: U8, start: int, end: int, at: int, closes: bool) -> bool:
    """Whether the character at `at` is a mark whose partner lies outside the range."""
    mark = _mark_at(utf8, at)[0]
    for pair in range(len(_CLOSING)):
        if mark == (_CLOSING[pair] if closes else _OPENING[pair]):
            opened = closed = 0
            for inside in range(start, end):
                found = _mark_at(utf8, inside)[0]
                opened, closed = opened + (found == _OPENING[pair]), closed + (found == _CLOSING[pair])
            return opened % 2 == 1 if mark == _QUOTE else (closed > opened if closes else opened > closed)
    return False


@inlined
def _with_margins(utf8: U8, begin: int, limit: int, start: int, token_end: int, next_start: int) -> tuple[int, int]:
    """The range to cut for a passage, in the section from `begin` to `limit`.

    A quotation mark or bracket stays if it also encloses text that stays on its line. Otherwise, of the blanks before
    and after, those stay that make the greater break.
    """
    end, resumes, breaks_after = _sentence_end(utf8, token_end, next_start)
    before, breaks_before = _blanks_before(utf8, begin, start)
    last_mark, follows_text = _last_character(utf8, start, end), before > begin and not breaks_before
    if follows_text and end > token_end and _is_unmatched(utf8, start, end, last_mark, True):
        while last_mark > token_end and utf8[last_mark - 1] == utf8[last_mark] == _QUOTE:
            last_mark -= 1
        return before, last_mark
    if resumes < limit and not breaks_after and _is_unmatched(utf8, start, end, start, False):
        return start + _mark_at(utf8, start)[1], resumes
    if before == begin and resumes == limit:
        return begin, limit
    if resumes == limit or (before > begin and breaks_after >= breaks_before):
        return before, end
    if breaks_after:  # whole lines go, and the next keeps its indentation
        return max(_after_last_newline(utf8, before, start), begin), _after_last_newline(utf8, end, resumes)
    return start, resumes


@kernel
def add_margins(
    utf8: U8,
    spans: I64,
    first_tokens: I64,
    stop_tokens: I64,
    section_starts: I64,
    section_ends: I64,
    touches_next: Mask,
    starts: Out[I64],
    ends: Out[I64],
) -> None:
    """Move each cut's ends outwards from its tokens. Cuts that touch each other are one passage."""
    first = 0
    for cut in range(len(starts)):
        begin, limit, token, following = section_starts[cut], section_ends[cut], first_tokens[cut], stop_tokens[cut]
        opens_section = token == 0 or spans[2 * token - 1] <= begin
        gap_start = begin if opens_section else spans[2 * token - 1]
        starts[cut] = _sentence_start(utf8, gap_start, starts[cut], opens_section)
        if not touches_next[cut]:
            is_last = 2 * following == len(spans) or spans[2 * following] >= limit
            next_start = limit if is_last else _sentence_start(utf8, ends[cut], spans[2 * following], False)
            starts[first], ends[cut] = _with_margins(utf8, begin, limit, starts[first], ends[cut], next_start)
            first = cut + 1
