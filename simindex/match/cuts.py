"""From what repeats to what is cut: which sentences or tokens, and where they lie."""

from typing import NamedTuple

import numpy as np

from simindex.match.margins import add_margins
from simindex.match.repeats import PLACE_SHIFT, Repeats
from simindex.native.kernel import I64, U64, Mask, Out, inlined, kernel
from simindex.native.ragged import first_at_least
from simindex.text.shingles import hash_ranges
from simindex.text.tokens import SectionTokens

NOWHERE = -1  # where a passage stays if no copy does

_NOT_REPEATED = 1 << 62


class Evidence(NamedTuple):
    """The repeats that count against a text: `windows` of `size` tokens, and whole `sentences` that are longer."""

    windows: Repeats
    sentences: Repeats
    size: int
    keeps_first: bool


class TokenCuts(NamedTuple):
    """Ranges among all the tokens of some texts, each within a section, and the document in which each stays."""

    starts: I64
    stops: I64
    kept: I64


class Extents(NamedTuple):
    """For each cut its text, its code points there, its bytes, and a hash of its tokens."""

    texts: I64
    starts: I64
    ends: I64
    sizes: I64
    digests: U64


def choose_cuts(placed: SectionTokens, documents: I64, opens: Mask, is_fixed: Mask, evidence: Evidence) -> TokenCuts:
    """Cut the units within a repeat. `opens` says which tokens begin one, and `is_fixed` which sections stay."""
    cuts = TokenCuts(*np.empty((3, len(opens)), np.int64))
    texts = (placed.tokens.bounds, placed.first_sections, documents, opens, is_fixed)
    count = _choose(*texts, *evidence.windows, *evidence.sentences, evidence.size, evidence.keeps_first, *cuts)
    return TokenCuts(*(column[:count] for column in cuts))


def extents_of(placed: SectionTokens, cuts: TokenCuts, with_margins: bool) -> Extents:
    """`with_margins`, a cut takes its punctuation along, and the blanks on one of its sides."""
    sections = placed.tokens.bounds.searchsorted(cuts.starts, "right") - 1
    texts = placed.first_sections.searchsorted(sections, "right") - 1
    starts, ends = placed.spans[2 * cuts.starts], placed.spans[2 * cuts.stops - 1]
    section_starts, section_ends = placed.utf8.bounds[sections], placed.utf8.bounds[sections + 1]
    section_ends -= sections + 1 < placed.first_sections[texts + 1]  # the newline that joins two is in neither
    touches_next = np.append((cuts.stops[:-1] == cuts.starts[1:]) & (sections[:-1] == sections[1:]), False)
    if with_margins:
        limits = (section_starts, section_ends, touches_next)
        add_margins(placed.utf8.values, placed.spans, cuts.starts, cuts.stops, *limits, starts, ends)
    ends = np.minimum(np.where(touches_next[: len(ends)], np.roll(starts, -1), ends), section_ends)
    starts[1:] = np.maximum(starts[1:], ends[:-1])  # one character, such as ½, may hold several tokens
    digests, sizes = hash_ranges(placed.tokens.values, cuts.starts, cuts.stops), ends - starts
    offsets = placed.characters_before(np.repeat(texts, 2), np.column_stack([starts, ends]).reshape(-1))
    return Extents(texts, offsets[0::2], offsets[1::2], sizes, digests)


@inlined
def _origin_in_a_window(windows: Repeats, size: int, run: int, start: int, stop: int, keeps_first: bool) -> int:
    """The first place of these tokens in a repeat that holds them all. No run before `run` does."""
    origin = _NOT_REPEATED
    while run < len(windows.starts) and windows.starts[run] <= start:
        place = windows.origins[run] + start - windows.starts[run]
        # The windows of a first copy may each recur in another document, and so say nothing of a longer sentence.
        is_shown = stop - start <= size or (keeps_first or place >> PLACE_SHIFT != start >> PLACE_SHIFT)
        if is_shown and stop < windows.stops[run] + size:
            origin = min(origin, place)
        run += 1
    return origin


@inlined
def _where_it_stays(windows: Repeats, size: int, origin: int, length: int) -> int:
    """An origin may itself lose the passage, to a still earlier document that has it in another context."""
    while True:
        run = first_at_least(windows.stops, origin + length - size + 1)
        earlier = _origin_in_a_window(windows, size, run, origin, origin + length, True)
        if earlier >= origin:
            return origin
        origin = earlier


@kernel
def _choose(
    bounds: I64,
    first_sections: I64,
    documents: I64,
    opens: Mask,
    is_fixed: Mask,
    window_starts: I64,
    window_stops: I64,
    window_origins: I64,
    sentence_starts: I64,
    sentence_stops: I64,
    sentence_origins: I64,
    size: int,
    keeps_first: bool,
    starts: Out[I64],
    stops: Out[I64],
    kept: Out[I64],
) -> int:
    windows, count = Repeats(window_starts, window_stops, window_origins), 0
    for text in range(len(documents)):
        shift = (documents[text] << PLACE_SHIFT) - bounds[first_sections[text]]
        run = first_at_least(window_stops, documents[text] << PLACE_SHIFT)
        for section in range(first_sections[text], first_sections[text + 1]):
            start = bounds[section]
            for stop in range(start + 1, start if is_fixed[section] else bounds[section + 1] + 1):
                if stop < bounds[section + 1] and not opens[stop]:
                    continue
                while run < len(window_stops) and window_stops[run] + size <= stop + shift:
                    run += 1
                origin = _origin_in_a_window(windows, size, run, start + shift, stop + shift, keeps_first)
                sentence = first_at_least(sentence_stops, start + shift + 1) if stop - start > size else -1
                if 0 <= sentence < len(sentence_starts) and sentence_starts[sentence] <= start + shift:
                    origin = min(origin, sentence_origins[sentence] + start + shift - sentence_starts[sentence])
                if origin != _NOT_REPEATED:
                    is_deep_inside = (
                        run < len(window_stops)
                        and window_starts[run] + size <= start + shift
                        and stop + shift <= window_stops[run]
                    )
                    if keeps_first and not is_deep_inside:
                        origin = _where_it_stays(windows, size, origin, stop - start)
                    keeper = origin >> PLACE_SHIFT if keeps_first else NOWHERE
                    if not (count and stops[count - 1] == start > bounds[section] and kept[count - 1] == keeper):
                        starts[count], kept[count], count = start, keeper, count + 1
                    stops[count - 1] = stop
                start = stop
    return count
