"""From the windows that a corpus shares with a test set to the leaks: what is there of the items' own text."""

from typing import NamedTuple

import numpy as np

from simindex.jobs.dedup.participants import Participants
from simindex.jobs.item_sets import FEWEST_ITEMS, ItemSets
from simindex.jobs.passes import Chunk, Pass, plan_passes
from simindex.jobs.runner import Runner, log
from simindex.jobs.strip.cutting import Rule
from simindex.match.common_text import CommonText
from simindex.match.repeats import PLACE_SHIFT, POSITION, Repeats
from simindex.messages import Note
from simindex.native.kernel import I32, I64
from simindex.native.ragged import bounds_of, distinct
from simindex.store.spills import between
from simindex.text.sentences import sentence_starts


class Leaked(NamedTuple):
    """`ranges` are runs of single tokens. `edges` are the rising places at which sentences of items begin and end."""

    ranges: Repeats
    edges: I64


def find_leaked(
    participants: Participants, items: I32, by_rank: I32, shared: Repeats, rule: Rule, runner: Runner
) -> Leaked:
    _note_short_items(participants, items, rule.size)
    common = ItemSets.by_file(participants, items).common_text(participants, FEWEST_ITEMS)
    sources = by_rank[shared.origins >> PLACE_SHIFT]
    order = np.argsort(sources, kind="stable")
    sources, shared, tasks = sources[order], shared.take(order), []
    for texts in plan_passes(participants, distinct(sources)):
        rows = between(sources, texts.documents[0], texts.documents[-1])
        tasks.append((texts, sources[rows], shared.take(rows), common, rule))
    found = [leaked for some in runner.run("Reading the test set", own_parts, tasks) for leaked in some]
    edges = distinct(np.concatenate([np.empty(0, np.int64), *(each.edges for each in found)]))
    return Leaked(_merged(Repeats.concatenated([each.ranges for each in found])), edges)


def own_parts(texts: Pass, sources: I32, shared: Repeats, common: CommonText, rule: Rule) -> list[Leaked]:
    found = []
    for chunk in texts.chunks():
        rows = between(sources, chunk.documents[0], chunk.documents[-1])
        found.append(_own_parts_in(chunk, sources[rows], shared.take(rows), common, rule))
    return found


def _note_short_items(participants: Participants, items: I32, size: int) -> None:
    if short := int((participants.gather("shingles", items) + participants.recipe.shingle - 1 < size).sum()):
        log.warning(Note.of("short_items", (f"{short:,}", str(size))))


def _own_parts_in(chunk: Chunk, sources: I32, shared: Repeats, common: CommonText, rule: Rule) -> Leaked:
    """A run is a leak if it has a window's worth of its item's own tokens, or all that the section has."""
    items = chunk.tokens(placed=True)
    own = common.own_tokens(items)
    own_before, own_places = bounds_of(own), np.flatnonzero(own)
    run_starts = items.text_bounds[chunk.documents.searchsorted(sources)] + (shared.origins & POSITION)
    run_stops = run_starts + shared.stops - shared.starts + rule.size - 1
    in_run = own_before[run_stops] - own_before[run_starts]
    in_section = np.diff(own_before[items.tokens.bounds])[items.tokens.bounds.searchsorted(run_starts, "right") - 1]
    is_leak = (in_run > 0) & (in_run >= np.minimum(rule.size, in_section))
    shared, run_starts, run_stops = shared.take(is_leak), run_starts[is_leak], run_stops[is_leak]
    starts, stops = own_places[own_before[run_starts]], own_places[own_before[run_stops] - 1] + 1
    to_corpus, edges = shared.starts - run_starts, np.empty(0, np.int64)
    if not rule.exact:
        sentences = np.flatnonzero(np.append(sentence_starts(items), True))
        starts, stops = _widened(sentences, starts, stops, run_starts, run_stops)
        edges = _edges(distinct(np.append(sentences, np.flatnonzero(np.diff(own)) + 1)), starts, stops, to_corpus)
    return Leaked(Repeats(starts + to_corpus, stops + to_corpus, shared.origins + starts - run_starts), edges)


def _widened(sentences: I64, starts: I64, stops: I64, least: I64, most: I64) -> tuple[I64, I64]:
    """To the item's whole sentences, where the corpus has their common words too."""
    opening, closing = sentences[sentences.searchsorted(starts, "right") - 1], sentences[sentences.searchsorted(stops)]
    return np.where(opening >= least, opening, starts), np.where(closing <= most, closing, stops)


def _edges(bounds: I64, starts: I64, stops: I64, to_corpus: I64) -> I64:
    """The first and the last of the bounds in each range that has two."""
    opening, closing = bounds[bounds.searchsorted(starts)], bounds[bounds.searchsorted(stops, "right") - 1]
    return np.concatenate([(edge + to_corpus)[opening < closing] for edge in (opening, closing)])


def _merged(ranges: Repeats) -> Repeats:
    """Leaks that overlap become one, which goes by the item of the first."""
    ranges = ranges.take(np.lexsort((ranges.origins, ranges.starts)))
    reach = np.maximum.accumulate(ranges.stops)
    begins = np.append(True, ranges.starts[1:] >= reach[:-1])[: len(reach)]
    return Repeats(ranges.starts[begins], reach[np.roll(begins, -1)], ranges.origins[begins])
