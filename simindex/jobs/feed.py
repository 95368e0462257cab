"""`--add`: what stays of a batch goes into the archive that it was compared against.

The archive remembers a batch by a checksum. If it comes again, it is compared with the archive as that was before it.
"""

import numpy as np

from simindex.errors import InputError
from simindex.jobs.build.ingest import Target
from simindex.jobs.build.transfer import transfer
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.runner import Runner, log
from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I64
from simindex.native.ragged import numbers_of
from simindex.sketch.keys import keys_of
from simindex.store.files import checksum
from simindex.store.snapshot import Snapshot
from simindex.store.writer import Writer


class Feed:
    """One batch, while the archive is locked. A `single` text is not remembered, and replaces what has its id."""

    def __init__(self, writer: Writer, archive: Snapshot, batch: Participants, single: bool) -> None:
        if batch.presence.damaged:  # a sound copy would later lose all that was added now
            raise InputError(f"{batch.presence.damaged[0]} is damaged, so nothing was added: get a fresh copy")
        self._writer, self._archive, self._single = writer, archive, single
        self._key = _checksum_of(batch)
        self._added_before = None if single else writer.feeds.get(self._key)
        self._later_digests = np.empty(0, np.uint64)

    def as_before_the_batch(self, near: I64 | None) -> I64 | None:
        """Some documents of the archive, or None for all, without the texts that were added from this batch on."""
        if self._added_before is None:
            return near
        log.info("This batch was added before, so it is compared with the archive as that was then.")
        archive = self._archive
        near = np.flatnonzero(archive.are_live(np.arange(len(archive)))) if near is None else near
        added = near[archive.gather("file_keys", near) == keys_of([""])] if len(near) else near
        if len(added):
            added = added[numbers_of(archive.table(added, ["row"])[0].combine_chunks()) > self._added_before]
            self._later_digests = archive.gather("digests", added)[:, 0]
        return np.setdiff1d(near, added, assume_unique=True)

    def commit(self, drops: Drops, runner: Runner) -> int:
        """Returns how many documents were added."""
        writer, participants = self._writer, drops.participants
        documents = participants.documents()
        documents = documents[documents >= participants.first_judged]
        documents = np.setdiff1d(documents, drops.documents[drops.duplicates.dropped.judged], assume_unique=True)
        if len(documents) and len(self._later_digests):
            documents = documents[~np.isin(participants.gather("digests", documents)[:, 0], self._later_digests)]
        if not self._single:
            writer.feeds.setdefault(self._key, writer.texts_added)
        target = Target(writer.folder, writer.recipe, writer.has_marks)
        receipts = transfer(participants, documents, target, runner, writer.texts_added + 1)
        writer.texts_added += len(documents)
        new = [info for receipt in receipts for info in receipt.segments]
        if self._single:
            writer.replace_with(new)
        else:
            writer.append_beside(new, self._archive.segments)
        writer.commit()
        return len(documents)


def _checksum_of(batch: Participants) -> str:
    """Of its ids and texts, in whatever order and files they come."""
    parts = [
        segment.gather("id_keys", rows) * GOLDEN + segment.gather("digests", rows)[:, 0]
        for segment, _, rows in batch.members()
    ]
    return checksum(np.sort(np.concatenate([np.empty(0, np.uint64), *parts])))
