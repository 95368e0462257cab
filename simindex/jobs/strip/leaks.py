"""From the windows that a corpus shares with a test set to the leaks: what is there of the items' own text."""

from typing import NamedTuple

import numpy as np

from simindex.jobs.dedup.participants import Participants
from simindex.jobs.item_sets import FEWEST_ITEMS, ItemSets
from simindex.jobs.passes import Chunk, Pass, plan_passes
from simindex.jobs.runner import Runner
from simindex.match.common_text import CommonText
from simindex.match.repeats import PLACE_SHIFT, POSITION, Repeats
from simindex.native.kernel import I32, I64
from simindex.native.ragged import bounds_of, distinct
from simindex.store.spills import between
from simindex.text.sentences import sentence_starts


class Leaks(NamedTuple):
    """`edges` are the rising places in the corpus at which the leaked sentences of items begin and end."""

    windows: Repeats
    edges: I64


def find_leaks(
    participants: Participants, items: I32, by_rank: I32, shared: Repeats, size: int, runner: Runner
) -> Leaks:
    common = ItemSets.by_file(participants, items).common_text(participants, FEWEST_ITEMS)
    sources = by_rank[shared.origins >> PLACE_SHIFT]
    order = np.argsort(sources, kind="stable")
    sources, shared, tasks = sources[order], shared.take(order), []
    for texts in plan_passes(participants, distinct(sources)):
        rows = between(sources, texts.documents[0], texts.documents[-1])
        tasks.append((texts, sources[rows], shared.take(rows), common, size))
    found = [leaks for some in runner.run("Reading the test set", own_parts, tasks) for leaks in some]
    edges = distinct(np.concatenate([np.empty(0, np.int64), *(each.edges for each in found)]))
    return Leaks(_merged(Repeats.joined([each.windows for each in found]), size), edges)


def own_parts(texts: Pass, sources: I32, shared: Repeats, common: CommonText, size: int) -> list[Leaks]:
    found = []
    for chunk in texts.chunks():
        rows = between(sources, chunk.documents[0], chunk.documents[-1])
        found.append(_own_parts_in(chunk, sources[rows], shared.take(rows), common, size))
    return found


def _own_parts_in(chunk: Chunk, sources: I32, shared: Repeats, common: CommonText, size: int) -> Leaks:
    """A run counts if it has a window's worth of its item's own tokens, or all that the section has."""
    items = chunk.tokens(placed=True)
    own = common.own_tokens(items)
    own_before, own_places = bounds_of(own), np.flatnonzero(own)
    firsts = items.text_bounds[chunk.documents.searchsorted(sources)] + (shared.origins & POSITION)
    low, high = own_before[firsts], own_before[firsts + shared.stops - shared.starts + size - 1]
    in_section = np.diff(own_before[items.tokens.bounds])[items.tokens.bounds.searchsorted(firsts, "right") - 1]
    counts = (high > low) & (high - low >= np.minimum(size, in_section))
    starts, stops = own_places[low[counts]], own_places[high[counts] - 1] + 1
    to_corpus, to_item = (shared.starts - firsts)[counts], (shared.origins - firsts)[counts]

    bounds = np.flatnonzero(np.append(sentence_starts(items), True) | (np.diff(own, prepend=True, append=True)))
    opening, closing = bounds[bounds.searchsorted(starts)], bounds[bounds.searchsorted(stops, "right") - 1]
    edges = np.concatenate([(edge + to_corpus)[opening < closing] for edge in (opening, closing)])
    return Leaks(Repeats(starts + to_corpus, stops + to_corpus - size + 1, starts + to_item), edges)


def _merged(windows: Repeats, size: int) -> Repeats:
    """Leaks that overlap become one, which goes by the item of the first."""
    reach = np.maximum.accumulate(windows.stops)
    begins = np.append(True, windows.starts[1:] >= reach[:-1] + size - 1)[: len(reach)]
    return Repeats(windows.starts[begins], reach[np.roll(begins, -1)], windows.origins[begins])
