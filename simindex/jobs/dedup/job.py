"""`dedup`: who takes part, which way they are compared, and the result."""

from collections.abc import Sequence

import numpy as np

from simindex.errors import RecipeError
from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.dedup.near import find_near_duplicates
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.runner import Runner
from simindex.options import DedupOptions
from simindex.recipe import Recipe
from simindex.results import DedupResult, Leaks
from simindex.store.snapshot import Snapshot

_MUST_AGREE = ("bits", "features", "shingle", "dictionary", "minhash_seed")


def dedup(
    index: Snapshot, names: Sequence[str] | None, participants: Participants, options: DedupOptions, runner: Runner
) -> tuple[DedupResult, Drops]:
    """Among the sources of these names, or in the whole index."""
    sources, leaks = index.manifest.sources_named(names), tuple[Leaks, ...]()
    if options.contained is None:
        drops = find_near_duplicates(index, participants, options, runner)
    else:
        from simindex.jobs.contained.job import find_contained

        drops, leaks = find_contained(index, participants, options.contained, options, runner)
    duplicates, criterion = drops.duplicates, Criterion.of(options)
    result = DedupResult(
        documents=participants.count_judged(),
        clusters=len(duplicates.cluster_bounds) - 1,
        dropped=len(duplicates.dropped.judged),
        bytes_saved=int(duplicates.bytes.sum(dtype=np.int64)),
        candidates=drops.comparisons,
        settings=(*_rule_as_options(options), *participants.archive_options, *index.manifest.settings(names)),
        skipped=tuple(skip for source in sources for skip in index.ledger(source).skips()),
        drops=duplicates,
        near_matches=len(duplicates.reasons),
        threshold=criterion.threshold if options.distance is None and options.contained is None else None,
        leaks=leaks,
        whole_documents_only=not participants.among_themselves and options.contained is None,
    )
    return result, drops


def require_comparable(recipe: Recipe, archive_recipe: Recipe) -> None:
    for name in _MUST_AGREE:
        if getattr(archive_recipe, name) != getattr(recipe, name):
            raise RecipeError(f"the two indexes differ in --{name}: build one of them again with the other's")


def _rule_as_options(options: DedupOptions) -> tuple[str, ...]:
    return (
        *(Criterion.of(options).as_options() if options.contained is None else [f"--contained {options.contained}"]),
        *(f"--prefer {pattern}" for pattern in options.prefer),
        f"--keep {options.keep}",
    )
