"""The few documents of a large archive that a small batch can resemble, so that a run's time follows the batch."""

from pathlib import Path

import numpy as np

from simindex.jobs.build.ingest import Target
from simindex.jobs.build.transfer import transfer
from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.passes import plan_passes
from simindex.jobs.runner import Runner
from simindex.lookup.samples import samples_needed
from simindex.native.kernel import I32, I64
from simindex.native.ragged import distinct
from simindex.sketch.signatures import Signed, sign
from simindex.store.passing import PassingIndex, make_segment_folders
from simindex.store.snapshot import Snapshot
from simindex.text.shingles import all_shingles
from simindex.text.tokens import tokenize

_WORTH_NARROWING = 4  # times as many documents in the archive


def near_documents(archive: Snapshot, batch: Participants, criterion: Criterion, runner: Runner) -> I64 | None:
    """Rising. None if going through the whole archive is as quick, or the only way."""
    documents = batch.documents()
    if not archive.manifest.tables or len(archive) < _WORTH_NARROWING * len(documents) or not len(documents):
        return None
    if criterion.distance is not None:
        found = [archive.search(batch.gather("codes", documents), min(criterion.distance, archive.recipe.bits))[1]]
    elif samples_needed(criterion.threshold) < 2:
        return None
    else:
        asked = _signed(batch, documents)
        tasks = [(asked, criterion.threshold, table) for table in range(len(archive.tables))]
        with Runner(runner.workers if runner.is_local else None) as threads:  # a cluster would be sent the archive
            found = threads.run("Looking up", archive.near_any, tasks)
    near = distinct(np.concatenate(found))
    return near if _WORTH_NARROWING * len(near) <= len(archive) else None


def excerpt(archive: Snapshot, rising: I64, folder: Path, runner: Runner) -> Snapshot:
    """Stands for the archive in one run."""
    target = Target(make_segment_folders(folder), archive.recipe, passages=False, passing=True)
    return PassingIndex(folder, archive.recipe, transfer(archive, rising, target, runner), archive.label)


def _signed(batch: Participants, documents: I32) -> Signed:
    chunks = (chunk for each in plan_passes(batch, documents) for chunk in each.chunks())
    parts = [
        sign(all_shingles(tokenize(chunk.texts), batch.recipe.shingle), batch.recipe.minhash_seed) for chunk in chunks
    ]
    return Signed(*map(np.concatenate, zip(*parts, strict=True)))
