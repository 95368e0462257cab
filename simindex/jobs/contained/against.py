"""Between a corpus and an archive, in both directions. The smaller side is written out, and the larger read once."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simindex.jobs.contained.catalogue import MOST_ITEM_TOKENS, Catalogue, ItemRule
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.item_sets import FEWEST_ITEMS, ItemSets
from simindex.jobs.passes import Pass, plan_passes
from simindex.jobs.runner import Runner, current_task
from simindex.match.common_text import CommonText
from simindex.match.containment import Containments, confirm_items
from simindex.match.item_samples import Samples, SampleTable, Voting
from simindex.match.items import Items
from simindex.native.kernel import I32
from simindex.native.ragged import Ragged, bounds_of
from simindex.store.spills import Spill

_MARGIN = 0.05  # of a share, that an item's rarer samples must have to spare if they alone are to find it

Found = tuple[Containments, int]  # and the pairs that were aligned


class _SmallSide(NamedTuple):
    catalogue: Catalogue
    hosts: Sequence[Spill]


def find_across(
    participants: Participants, theirs: ItemSets, ours: I32, share: float, scratch: Path, runner: Runner
) -> list[Found]:
    """What is common in the archive is nobody's own. If the corpus is the smaller, it may be the test set."""
    our_common = their_common = theirs.common_text(participants, FEWEST_ITEMS)
    our_bytes, their_bytes = (
        participants.gather("bytes", side).sum(dtype=np.int64) for side in (ours, theirs.documents)
    )
    if our_bytes < their_bytes:
        among_ours = ItemSets.by_file(participants, ours).common_text(participants, FEWEST_ITEMS)
        our_common = CommonText.union([their_common, among_ours], spares_bare=True)
    sides = [(theirs.documents, ItemRule(share, their_common, True)), (ours, ItemRule(share, our_common, True))]
    (small, small_rule), (large, large_rule) = sides[::-1] if our_bytes < their_bytes else sides

    passes = plan_passes(participants, small)
    catalogue = Catalogue.write(passes, small_rule, share - _MARGIN, scratch, runner)
    written = runner.run("Reading", write_hosts, [(texts, scratch / f"hosts-{texts.base}") for texts in passes])
    hosts = [spill for spills in written for spill in spills]
    longest = max(int(np.diff(spill.arrays()[1]).max()) for spill in hosts)
    how = (_SmallSide(catalogue, hosts), large_rule._replace(most_own=longest / share))
    tasks = [(texts, *how) for texts in plan_passes(participants, large)]
    searched = runner.run("Searching", runner.spread(search_both_ways, participants.text_bytes), tasks)
    return [found for some in searched for found in some]


def write_hosts(texts: Pass, prefix: Path) -> list[Spill]:
    spills: list[Spill] = []
    waiting, count = [], 0
    for chunk in texts.chunks():
        tokens = chunk.tokens()
        waiting.append((tokens.tokens.values.copy(), np.diff(tokens.text_bounds), chunk.documents))
        if (count := count + len(tokens.tokens.values)) >= MOST_ITEM_TOKENS or chunk.is_last:
            values, lengths, documents = map(np.concatenate, zip(*waiting, strict=True))
            spills.append(Spill.write(Path(f"{prefix}-{len(spills)}"), [values, bounds_of(lengths), documents]))
            waiting, count = [], 0
    return spills


def search_both_ways(texts: Pass, small: _SmallSide, rule: ItemRule) -> list[Found]:
    voting, found = Voting.unranked(small.catalogue.table()), []
    waiting, count = [], 0
    for chunk in texts.chunks():
        tokens = chunk.tokens()
        proposed = voting.propose(tokens.by_text)
        if len(proposed.items):
            found.append((small.catalogue.confirm(proposed, tokens.by_text, chunk.documents), len(proposed.items)))
        waiting.append(Items.of(tokens, chunk.documents, rule.common, rule.by_sections, rule.most_own))
        if (count := count + len(waiting[-1].tokens)) >= MOST_ITEM_TOKENS or chunk.is_last:
            found += _search_in(small.hosts, Items.joined(waiting), rule.share) if count else []
            waiting, count = [], 0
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
