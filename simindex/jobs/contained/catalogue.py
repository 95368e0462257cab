"""The items of many documents in scratch files, for any task to look for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simindex.jobs.passes import Pass, in_lots
from simindex.jobs.runner import Runner
from simindex.match.containment import Containments, confirm_items
from simindex.match.item_samples import Proposals, Samples, SampleTable
from simindex.match.items import ItemRule, Items
from simindex.native.kernel import I64
from simindex.native.ragged import Ragged, bounds_of, distinct
from simindex.store.spills import Spill, between

_MOST_TOKENS = 1 << 21  # in memory at once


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
        written = runner.run("Sampling", write_items, tasks)
        files, sample_files = zip(*(pair for pairs in written for pair in pairs), strict=True)
        by_file = [Samples._make(file.arrays()) for file in sample_files]
        bounds = bounds_of(np.array([len(each.documents) for each in by_file]))
        samples = Samples._make(map(np.concatenate, zip(*by_file, strict=True)))
        del by_file  # so that the files are not mapped while the table is made
        table = Spill.write(scratch / "samples", SampleTable.of(samples, rule.share, most_crowded))
        return cls(files, bounds, table, rule.share)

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
    parts = (Items.of(chunk.tokens(), chunk.documents, rule) for chunk in texts.chunks())
    return [
        (
            Spill.write(Path(f"{prefix}-{number}"), items),
            Spill.write(Path(f"{prefix}-{number}-samples"), Samples.of(items, rule.share)),
        )
        for number, items in enumerate(joined_in_lots(parts))
    ]


def joined_in_lots(parts: Iterable[Items]) -> Iterator[Items]:
    return map(Items.joined, in_lots(parts, lambda items: len(items.tokens), _MOST_TOKENS))


def hosts_in_lots(texts: Pass) -> Iterator[tuple[Ragged, I64]]:
    """The tokens of the texts, and their documents."""
    parts = ((chunk.tokens().by_text, chunk.documents) for chunk in texts.chunks())
    columns = ((hosts.values.copy(), hosts.lengths, documents) for hosts, documents in parts)
    for lot in in_lots(columns, lambda part: len(part[0]), _MOST_TOKENS):
        tokens, lengths, documents = map(np.concatenate, zip(*lot, strict=True))
        yield Ragged(tokens, bounds_of(lengths)), documents
