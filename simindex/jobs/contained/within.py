"""Within one corpus: in keep order, a document that is still there drops the later ones that lie in it.

Tasks search all hosts side by side, but leave those that may hold many. These are searched in their turn, if they are
still there by then. So a cluster costs time in proportion to its size.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from simindex.jobs.contained.catalogue import Catalogue, hosts_in_lots
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.item_sets import FEWEST_DOCUMENTS, ItemSets
from simindex.jobs.passes import Pass, plan_passes
from simindex.jobs.runner import Runner
from simindex.match.common_text import NO_COMMON_TEXT
from simindex.match.containment import NO_CONTAINMENTS, Containments
from simindex.match.item_samples import Voting
from simindex.match.items import ItemRule
from simindex.native.kernel import I32, I64
from simindex.native.ragged import Ragged, bounds_of
from simindex.store.spills import Spill
from simindex.text.tokens import SectionTokens

_MOST_PROPOSED = 8  # items for one host
_MARGIN = 0.03  # of a share; so much less of a text may be boilerplate and still be left to find it by
_FIRST_READ, _MOST_READ_BYTES = 256, 32 << 20


def find_within(
    participants: Participants, in_order: I32, share: float, scratch: Path, runner: Runner
) -> tuple[Containments, int]:
    """A row for each dropped document, and the pairs that were aligned."""
    documents, ranks = np.sort(in_order), np.zeros(len(participants), np.int32)
    ranks[in_order] = np.arange(len(in_order))
    passes = plan_passes(participants, documents)
    common = ItemSets.as_one(documents).common_text(participants, FEWEST_DOCUMENTS)
    catalogue = Catalogue.write(passes, ItemRule(share, NO_COMMON_TEXT, common), share + _MARGIN, scratch, runner)
    turns = _Turns(participants, catalogue, ranks)
    # The first hosts take their turns at once. What they drop, such as a footer alone, the others then need not meet.
    first_drops = turns.take(NO_CONTAINMENTS, in_order[:_FIRST_READ].astype(np.int64))
    item_ranks = Spill.write(scratch / "ranks", [turns.item_ranks])
    tasks = [(texts, ranks[texts.documents], catalogue, item_ranks) for texts in passes]
    results = runner.run("Searching", runner.spread(search_hosts, participants.text_bytes), tasks)
    found, crowded, aligned = zip(*results, strict=True)
    later_drops = turns.take(Containments.joined(found), np.concatenate(crowded))
    return Containments.joined([first_drops, later_drops]), sum(aligned) + turns.aligned


def search_hosts(texts: Pass, ranks: I32, catalogue: Catalogue, item_ranks: Spill) -> tuple[Containments, I64, int]:
    voting, found, crowded, aligned = Voting(catalogue.table(), item_ranks.arrays()[0]), [], [], 0
    for hosts, documents in hosts_in_lots(texts):  # each lot opens every file of the catalogue
        proposed = voting.propose(hosts, ranks[texts.documents.searchsorted(documents)], _MOST_PROPOSED)
        found.append(catalogue.confirm(proposed, hosts, documents))
        crowded.append(documents[proposed.crowded])
        aligned += len(proposed.items)
    return Containments.joined(found), np.concatenate(crowded), aligned


class _Turns:
    """The keep rule, host by host. In `item_ranks`, an item that has gone has -1."""

    def __init__(self, participants: Participants, catalogue: Catalogue, ranks: I32) -> None:
        self._participants, self._catalogue, self._ranks = participants, catalogue, ranks
        self._is_dropped = np.zeros(len(participants), np.bool_)
        table = catalogue.table()
        self.item_ranks = ranks[table.documents]
        self._voting, self._gone_since_built, self.aligned = Voting(table, self.item_ranks), 0, 0

    def take(self, known: Containments, crowded: I64) -> Containments:
        known = known.take(np.argsort(self._ranks[known.hosts], kind="stable"))
        known_ranks, done, drops = self._ranks[known.hosts], 0, []
        for host, tokens in self._read(crowded[np.argsort(self._ranks[crowded])]):
            until = int(known_ranks.searchsorted(self._ranks[host]))
            drops.append(self._drop(known.take(np.arange(done, until))))
            if not self._is_dropped[host]:
                drops.append(self._drop(self._search(host, tokens)))
            done = until
        return Containments.joined([*drops, self._drop(known.take(np.arange(done, len(known_ranks))))])

    def _drop(self, found: Containments) -> Containments:
        """The rows, which go by the ranks of their hosts, in which both documents are still there."""
        is_dropped, rows = self._is_dropped, []
        for row, (inner, host) in enumerate(zip(found.inner.tolist(), found.hosts.tolist(), strict=True)):
            if not (is_dropped[inner] or is_dropped[host]):
                is_dropped[inner] = True
                rows.append(row)
        dropped = found.take(np.array(rows, np.int64))
        self.item_ranks[self._voting.table.documents.searchsorted(dropped.inner.astype(np.int32))] = -1
        self._gone_since_built += len(rows)
        return dropped

    def _search(self, host: int, tokens: Ragged) -> Containments:
        if 8 * self._gone_since_built > len(self.item_ranks):
            self._voting.table, self._gone_since_built = self._voting.table.without(self.item_ranks < 0), 0
        proposed = self._voting.propose(tokens, self._ranks[host : host + 1])
        self.aligned += len(proposed.items)
        return self._catalogue.confirm(proposed, tokens, np.array([host]))

    def _read(self, hosts: I64) -> Iterator[tuple[int, Ragged]]:
        """Ever more at a time, since each reading may take a pass over the sources; but none that has gone by then."""
        count = _FIRST_READ
        while len(hosts := hosts[~self._is_dropped[hosts]]):
            sizes = bounds_of(self._participants.gather("bytes", hosts[:count]))
            some, hosts = np.split(hosts, [max(1, int(sizes.searchsorted(_MOST_READ_BYTES)) - 1)])
            texts, ends = self._participants.texts(some), self._participants.section_ends(some)
            for row, host in enumerate(some.tolist()):
                if not self._is_dropped[host]:
                    yield host, SectionTokens.of(texts[row : row + 1], ends.rows(row, row + 1)).by_text
            count *= 8
