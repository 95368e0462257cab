"""The items of many documents in scratch files, for any task to look for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simindex.jobs.passes import Pass
from simindex.jobs.runner import Runner
from simindex.match.common_text import CommonText
from simindex.match.containment import Containments, confirm_items
from simindex.match.item_samples import Proposals, Samples, SampleTable
from simindex.match.items import Items
from simindex.native.kernel import I64
from simindex.native.ragged import Ragged, bounds_of, distinct
from simindex.store.spills import Spill, between

MOST_ITEM_TOKENS = 1 << 21  # in memory at once


class ItemRule(NamedTuple):
    """What of a document is looked for, and how much of that must be found."""

    share: float
    common: CommonText
    by_sections: bool
    most_own: float = math.inf


@dataclass(frozen=True)
class Catalogue:
    """Items go by one number, and those of file i by the ones from `bounds[i]` on."""

    files: Sequence[Spill]
    bounds: I64
    samples: Spill
    share: float

    @classmethod
    def write(
        cls, passes: Sequence[Pass], rule: ItemRule, most_crowded: float, scratch: Path, runner: Runner
    ) -> "Catalogue":
        """Of at least one document."""
        tasks = [(texts, rule, scratch / f"items-{texts.base}") for texts in passes]
        files, sample_files = zip(
            *(pair for pairs in runner.run("Sampling", write_items, tasks) for pair in pairs), strict=True
        )
        samples = Samples._make(map(np.concatenate, zip(*(file.arrays() for file in sample_files), strict=True)))
        table = Spill.write(scratch / "samples", SampleTable.of(samples, rule.share, most_crowded))
        return cls(files, bounds_of(np.array([file.layout[-1][1] for file in files])), table, rule.share)

    def table(self) -> SampleTable:
        return SampleTable._make(self.samples.arrays())

    def confirm(self, proposed: Proposals, hosts: Ragged, documents: I64) -> Containments:
        found = []
        for file in distinct(self.bounds.searchsorted(proposed.items, "right") - 1).tolist():
            rows = between(proposed.items, self.bounds[file], self.bounds[file + 1] - 1)
            some = proposed._replace(items=proposed.items[rows] - self.bounds[file], hosts=proposed.hosts[rows])
            found.append(confirm_items(Items._make(self.files[file].arrays()), some, hosts, documents, self.share))
        return Containments.joined(found)


def write_items(texts: Pass, rule: ItemRule, prefix: Path) -> list[tuple[Spill, Spill]]:
    return [
        (
            Spill.write(Path(f"{prefix}-{number}"), items),
            Spill.write(Path(f"{prefix}-{number}-samples"), Samples.of(items, rule.share)),
        )
        for number, items in enumerate(_items_of(texts, rule))
    ]


def _items_of(texts: Pass, rule: ItemRule) -> Iterator[Items]:
    waiting, count = [], 0
    for chunk in texts.chunks():
        waiting.append(Items.of(chunk.tokens(), chunk.documents, rule.common, rule.by_sections, rule.most_own))
        if (count := count + len(waiting[-1].tokens)) >= MOST_ITEM_TOKENS or chunk.is_last:
            yield Items.joined(waiting)
            waiting, count = [], 0
