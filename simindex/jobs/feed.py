"""`--add`: what stays of a batch goes into the archive that it was compared against.

The archive remembers a batch by a checksum. If it comes again, it is compared with the archive as that was before it.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from simindex.errors import InputError
from simindex.jobs.build.ingest import Target
from simindex.jobs.build.transfer import transfer
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.opening import open_snapshot
from simindex.jobs.runner import Runner, log
from simindex.messages import Note
from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I64
from simindex.native.ragged import numbers_of
from simindex.sketch.keys import keys_of
from simindex.store.files import checksum
from simindex.store.locking import open_writer
from simindex.store.snapshot import Snapshot
from simindex.store.writer import Writer


class Feed:
    """One batch, while the archive is locked. A `single` text is not remembered as a batch."""

    def __init__(self, writer: Writer, archive: Snapshot, batch: Participants, single: bool) -> None:
        if unsound := batch.presence.damaged + batch.presence.cut_short:  # a sound copy would lose what is added now
            raise InputError(f"{unsound[0]} is damaged or cut short, so nothing was added: get a fresh copy")
        self._writer, self.archive = writer, archive
        self._key = None if single else _checksum_of(batch)
        self._added_before = writer.feeds.get(self._key or "")

    def as_before_the_batch(self, near: I64 | None) -> I64 | None:
        """Some documents of the archive, or None for all, without the texts that were added from this batch on."""
        if self._added_before is None:
            return near
        log.info(Note.of("added_before"))
        archive = self.archive
        if near is None:
            near = np.flatnonzero(archive.are_live(np.arange(len(archive))))
        added = near[archive.gather("file_keys", near) == keys_of([""])] if len(near) else near
        if len(added):
            added = added[numbers_of(archive.table(added, ["row"])[0].combine_chunks()) > self._added_before]
        return np.setdiff1d(near, added, assume_unique=True)

    def commit(self, drops: Drops, runner: Runner) -> int:
        """Returns how many documents were added."""
        if self._added_before is not None:
            return 0
        writer, participants = self._writer, drops.participants
        documents = participants.documents()
        documents = documents[documents >= participants.first_judged]
        documents = np.setdiff1d(documents, drops.documents[drops.duplicates.dropped.judged], assume_unique=True)
        if self._key:
            writer.feeds[self._key] = writer.texts_added
        target = Target(writer.folder, writer.recipe, writer.has_marks)
        receipts = transfer(participants, documents, target, runner, writer.texts_added + 1)
        writer.texts_added += len(documents)
        writer.append_beside([info for receipt in receipts for info in receipt.segments], self.archive.segments)
        writer.commit()
        return len(documents)


@contextlib.contextmanager
def open_feed(archive: Snapshot, batch: Participants, single: bool, runner: Runner) -> Iterator[Feed]:
    with open_writer(archive.folder, runner) as writer:
        yield Feed(writer, open_snapshot(archive.folder, archive.segments), batch, single)  # now no one can change it


def _checksum_of(batch: Participants) -> str:
    """Of its ids and texts, in whatever order and files they come."""
    parts = [
        segment.gather("id_keys", rows) * GOLDEN + segment.gather("digests", rows)[:, 0]
        for segment, _, rows in batch.members()
    ]
    return checksum(np.sort(np.concatenate([np.empty(0, np.uint64), *parts])))
