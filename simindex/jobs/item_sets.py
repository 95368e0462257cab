"""The documents of a test set: which file each is an item of, and what most items of a file share."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from simindex.jobs.clean.parts import by_part
from simindex.jobs.runner import log
from simindex.match.common_text import NO_COMMON_TEXT, CommonText
from simindex.messages import Note
from simindex.native.kernel import I32, I64
from simindex.native.ragged import run_bounds
from simindex.sources.edits import WHOLE
from simindex.store.collection import Collection
from simindex.text.tokens import SectionTokens

ADDED_TEXTS = "(added texts)"
FEWEST_ITEMS, FEWEST_DOCUMENTS = 3, 10  # that make a text common in a test set, and in a corpus

_SETS_NOTED = 5
_SAMPLED_ITEMS, _SAMPLED_BYTES, _SMALLEST_SAMPLE = 1000, 8 << 20, 20


class ItemSets(NamedTuple):
    """Rising documents, and for each the number of its set among `names`."""

    documents: I32
    sets: I32
    names: list[str]

    @classmethod
    def by_file(cls, collection: Collection, documents: I32) -> "ItemSets":
        """A file of records is a set, and so are the documents of a source that are whole files."""
        numbers, sets = {ADDED_TEXTS: 0}, np.zeros(len(documents), np.int32)
        for file, part, rows, positions in by_part(collection, documents):
            sets[positions] = numbers.setdefault(file.partition("/")[0] if rows[0] == WHOLE else part, len(numbers))
        return cls(documents, sets, list(numbers))

    @classmethod
    def as_one(cls, documents: I32) -> "ItemSets":
        return cls(documents, np.zeros(len(documents), np.int32), [""])

    def sets_of(self, documents: I64) -> I64:
        return self.sets[self.documents.searchsorted(documents)].astype(np.int64)

    def common_text(self, collection: Collection, least_holders: int) -> CommonText:
        """What is common in any of the sets, judged by a sample of each."""
        samples = [sample for sample in self._samples(collection) if len(sample) >= least_holders]
        if not samples:
            return NO_COMMON_TEXT
        sampled = np.concatenate(samples)
        texts, ends = collection.texts(sampled), collection.section_ends(sampled)
        parts = [
            CommonText.of(SectionTokens.of(texts[start:stop], ends.rows(start, stop), placed=True), least_holders)
            for start, stop in pairwise(accumulate(map(len, samples), initial=0))
        ]
        openings = [part.longest for part in parts if part.longest]
        for opening in openings[:_SETS_NOTED]:
            log.info(Note.of("common_text", (opening,)))
        return CommonText.union(parts)

    def _samples(self, collection: Collection) -> list[I64]:
        """Chosen by their ids, so that it does not matter how the documents were read."""
        order = np.lexsort((collection.gather("id_keys", self.documents), self.sets))
        samples = []
        for members in np.split(self.documents[order], run_bounds(self.sets[order])[1:-1]):
            sizes = np.cumsum(collection.gather("bytes", members[:_SAMPLED_ITEMS]), dtype=np.int64)
            fitting = int(sizes.searchsorted(_SAMPLED_BYTES // len(self.names)))
            samples.append(members[: max(fitting, _SMALLEST_SAMPLE)].astype(np.int64))
        return samples
