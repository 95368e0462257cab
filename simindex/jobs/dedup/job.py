"""`dedup`: who takes part, which way they are compared, and the result."""

from collections.abc import Sequence

import numpy as np

from simindex.errors import RecipeError, require
from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.dedup.near import find_near_duplicates
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.presence import survey_files
from simindex.jobs.runner import Runner
from simindex.options import DedupOptions
from simindex.results import DedupResult
from simindex.sources.walk import printable
from simindex.store.snapshot import Snapshot

_MUST_AGREE = ("bits", "features", "shingle", "dictionary", "minhash_seed")


def dedup(
    index: Snapshot,
    names: Sequence[str] | None,
    archive: Snapshot | None,
    options: DedupOptions,
    runner: Runner,
    just_built: bool,
) -> tuple[DedupResult, Drops]:
    """Among the sources of these names, or in the whole index."""
    sources = index.manifest.sources_named(names)
    if archive:
        _require_comparable(index, archive)
    participants = Participants(index, names, survey_files(index, sources, just_built), archive)
    require(len(participants) < 1 << 31, "dedup takes fewer than 2**31 documents at once")
    runner.require_shared(index.storage, *([archive.storage] if archive else []))
    if options.contained is None:
        drops = find_near_duplicates(index, participants, options, runner)
    else:
        from simindex.jobs.dedup.contained import find_contained

        drops = find_contained(index, participants, options.contained, options, runner)
    duplicates, criterion = drops.duplicates, Criterion.of(options)
    result = DedupResult(
        documents=participants.count_judged(),
        clusters=len(duplicates.cluster_bounds) - 1,
        dropped=len(duplicates.dropped.judged),
        bytes_saved=int(duplicates.bytes.sum(dtype=np.int64)),
        candidates=drops.comparisons,
        settings=(*_rule_as_options(archive, options), *index.manifest.settings(names)),
        skipped=tuple(skip for source in sources for skip in index.ledger(source).skips()),
        drops=duplicates,
        near_matches=len(duplicates.reasons),
        threshold=criterion.threshold if options.distance is None and options.contained is None else None,
    )
    return result, drops


def _require_comparable(index: Snapshot, archive: Snapshot) -> None:
    for name in _MUST_AGREE:
        if getattr(archive.recipe, name) != getattr(index.recipe, name):
            raise RecipeError(f"the two indexes differ in --{name}: build one of them again with the other's")


def _rule_as_options(archive: Snapshot | None, options: DedupOptions) -> tuple[str, ...]:
    return (
        *(Criterion.of(options).as_options() if options.contained is None else [f"--contained {options.contained}"]),
        *(f"--prefer {pattern}" for pattern in options.prefer),
        f"--keep {options.keep}",
        *([f"--against {printable(archive.folder.name)}"] if archive else []),
    )
