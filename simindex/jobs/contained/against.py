"""Between a corpus and an archive, in both directions. The smaller side is written out, and the larger read once."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simindex.jobs.contained.catalogue import Catalogue, hosts_in_lots, joined_in_lots
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.item_sets import FEWEST_ITEMS, ItemSets
from simindex.jobs.passes import Chunk, Pass, plan_passes
from simindex.jobs.runner import Runner, current_task
from simindex.match.common_text import NO_COMMON_TEXT
from simindex.match.containment import Containments, confirm_items
from simindex.match.item_samples import Samples, SampleTable, Voting
from simindex.match.items import SHORTEST_ITEM, ItemRule, Items
from simindex.native.kernel import I32
from simindex.native.ragged import Ragged
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.store.spills import Spill

_MARGIN = 0.05  # of a share, that an item's rarer samples must have to spare if they alone are to find it

Found = tuple[Containments, int]  # and the pairs that were aligned


class _SmallSide(NamedTuple):
    catalogue: Catalogue
    hosts: Sequence[Spill]


def find_across(
    participants: Participants, theirs: ItemSets, ours: I32, share: float, scratch: Path, runner: Runner
) -> list[Found]:
    our_bytes = participants.gather("bytes", ours).sum(dtype=np.int64)
    their_bytes = participants.gather("bytes", theirs.documents).sum(dtype=np.int64)
    if our_bytes < their_bytes:
        small, large = ours, theirs.documents
        large_rule, small_rule = _rules(participants, theirs, ours, share)
    else:
        small, large = theirs.documents, ours
        small_rule, large_rule = _rules(participants, theirs, None, share)
    passes = plan_passes(participants, small)
    catalogue = Catalogue.write(passes, small_rule, share - _MARGIN, scratch, runner)
    written = runner.run("Reading", write_hosts, [(texts, scratch / f"hosts-{texts.base}") for texts in passes])
    hosts = [spill for spills in written for spill in spills]
    longest = max(int(np.diff(spill.arrays()[1]).max()) for spill in hosts)
    how = (_SmallSide(catalogue, hosts), large_rule._replace(most_own=longest / share))
    tasks = [(texts, *how) for texts in plan_passes(participants, large)]
    searched = runner.run("Searching", runner.spread(search_both_ways, participants.text_bytes), tasks)
    return [found for some in searched for found in some]


def _rules(
    participants: Participants, theirs: ItemSets, smaller: I32 | None, share: float
) -> tuple[ItemRule, ItemRule]:
    """Theirs and ours. A corpus that is `smaller` than the archive may itself be the test set."""
    common = theirs.common_text(participants, FEWEST_ITEMS)
    their_rule = ItemRule(share, common, least_section=GUARANTEED_RUN, least_first_section=SHORTEST_ITEM)
    if smaller is None:
        return their_rule, ItemRule(share, NO_COMMON_TEXT, common)
    among_ours = ItemSets.by_file(participants, smaller).common_text(participants, FEWEST_ITEMS)
    return their_rule, ItemRule(share, among_ours, common, least_section=GUARANTEED_RUN)


def write_hosts(texts: Pass, prefix: Path) -> list[Spill]:
    """Each file has tokens, their bounds and the documents."""
    return [
        Spill.write(Path(f"{prefix}-{number}"), [hosts.values, hosts.bounds, documents])
        for number, (hosts, documents) in enumerate(hosts_in_lots(texts))
    ]


def search_both_ways(texts: Pass, small: _SmallSide, rule: ItemRule) -> list[Found]:
    voting, found = Voting.unranked(small.catalogue.table()), list[Found]()

    def search_and_take_items(chunk: Chunk) -> Items:
        tokens = chunk.tokens()
        proposed = voting.propose(tokens.by_text)
        if len(proposed.items):
            found.append((small.catalogue.confirm(proposed, tokens.by_text, chunk.documents), len(proposed.items)))
        return Items.of(tokens, chunk.documents, rule)

    for items in joined_in_lots(map(search_and_take_items, texts.chunks())):
        if len(items.tokens):
            found.extend(_search_in(small.hosts, items, rule.share))
    return found


def _search_in(files: Sequence[Spill], items: Items, share: float) -> list[Found]:
    """No sample is left out, since which are crowded would depend on the shards."""
    voting, found = Voting.unranked(SampleTable.of(Samples.of(items, share), share, 0)), []
    for file in files:
        current_task().advance()
        values, bounds, documents = file.arrays()
        proposed = voting.propose(Ragged(values, bounds))
        found.append((confirm_items(items, proposed, Ragged(values, bounds), documents, share), len(proposed.items)))
    return found
