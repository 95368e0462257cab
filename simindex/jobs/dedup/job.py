"""`dedup`: the steps in order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simindex.errors import OptionError, RecipeError, require
from simindex.jobs.build.sync import LARGE_JOB_BYTES
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.dedup.field import Field, Rule
from simindex.jobs.dedup.grouping import find_groups, find_twins
from simindex.jobs.dedup.ranking import KEEP_RULES, keep_order
from simindex.jobs.dedup.settling import settle
from simindex.jobs.runner import Runner, log
from simindex.native.kernel import I32
from simindex.results import DedupResult
from simindex.sources.walk import printable
from simindex.store.ledger import skips_in
from simindex.store.scratch import require_space, scratch_folder
from simindex.store.snapshot import Snapshot


@dataclass(frozen=True)
class DedupOptions:
    rule: Rule
    keep: str
    against: Snapshot | None
    contained: float | None

    def __post_init__(self) -> None:
        require(self.keep in KEEP_RULES, f"keep must be one of {', '.join(KEEP_RULES)}")
        require(self.contained is None or self.against is not None, "--contained needs --against")
        require(self.contained is None or 0 < self.contained <= 1, "contained must be above 0 and at most 1")


def dedup(index: Snapshot, sources: Sequence[str] | None, options: DedupOptions, runner: Runner) -> DedupResult:
    other = options.against
    for name in set(sources or ()) - {source.name for source in index.manifest.sources}:
        raise OptionError(f"the index has no source {name!r}")
    for name in ("bits", "features", "shingle", "dictionary", "minhash_seed") if other else ():
        if other and getattr(other.recipe, name) != getattr(index.recipe, name):
            raise RecipeError(f"the two indexes differ in --{name}: build one of them again with the other's")
    field = Field(index, sources, other)
    require(len(field) < 1 << 31, "dedup takes fewer than 2**31 documents at once")
    runner.require_shared(index.folder, *([other.folder] if other else []))
    if options.contained is None:
        drops, comparisons = _near_duplicates(index, sources, field, options, runner)
    else:
        drops, comparisons = _contained(index, sources, field, options.contained, options.keep, runner)
    named = [source for source in index.manifest.sources if sources is None or source.name in sources]
    return DedupResult(
        documents=sum(len(rows) for _, base, rows in field.members() if base >= field.first_own),
        clusters=len(drops.cluster_bounds) - 1,
        dropped=len(drops.dropped),
        bytes_saved=int(drops.bytes.sum(dtype=np.int64)),
        candidates=comparisons,
        settings=_settings(index, options),
        skipped=tuple(skip for source in named for skip in skips_in(index.ledger(source))),
        drops=drops,
    )


def _near_duplicates(
    index: Snapshot, sources: Sequence[str] | None, field: Field, options: DedupOptions, runner: Runner
) -> tuple[Drops, int]:
    rule = options.rule
    with scratch_folder(index.folder) as scratch:
        runner.require_shared(scratch)
        if (needed := 4 * (rule.bands + 2) * len(field)) >= LARGE_JOB_BYTES // 4:
            most = 8 * sum(int(each.gather("shingles", rows).sum(dtype=np.int64)) for each, _, rows in field.members())
            log.info(f"Scratch files need {needed / 1e9:.1f} GB, and up to {most / 1e9:.1f} GB if all are duplicates.")
        require_space(scratch, needed, "dedup")
        twins = find_twins(field, runner)
        groups = find_groups(field, twins == np.arange(len(field), dtype=np.int32), rule, scratch, runner)
        documents = _not_alone(twins, groups, field.first_own if field.against else None)
        order, ids = keep_order(field, documents, options.keep)

        # From here on a document goes by its rank in keep order. The first of identical texts leads them.
        texts = twins[documents[order]]
        ranks, first = np.arange(len(order), dtype=np.int32), twins
        first[texts] = len(order)
        np.minimum.at(first, texts, ranks)
        leader_of, groups = first[texts], groups[texts]
        del twins, first, texts
        leaders = ranks[leader_of == ranks]
        leaders = leaders[np.bincount(groups[leaders], minlength=1)[groups[leaders]] > 1]
        verdicts, similarities, comparisons = settle(
            field, documents[order[leaders]], groups[leaders], rule, scratch, runner
        )
    kept, jaccards = ranks.copy(), np.ones(len(order))
    kept[leaders[verdicts >= 0]] = leaders[verdicts[verdicts >= 0]]
    jaccards[leaders[verdicts >= 0]] = similarities[verdicts >= 0]
    del verdicts, similarities, leaders, groups
    kept = kept[leader_of]
    goes = kept != ranks
    if field.against:
        own = documents[order] >= field.first_own
        goes &= own & ~own[kept]
    dropped = (np.sort(kept[goes].astype(np.int64) << 32 | ranks[goes]) & 0xFFFFFFFF).astype(np.int32)
    drops = Drops(
        index,
        sources,
        field,
        documents,
        ids,
        order[dropped],
        order[kept[dropped]],
        jaccards[leader_of[dropped]],
    )
    return drops, comparisons


def _not_alone(twins: I32, groups: I32, first_own: int | None) -> I32:
    """The documents whose group holds another; with `first_own`, one of the other side."""
    documents = np.flatnonzero(twins >= 0).astype(np.int32)
    labels = groups[twins[documents]]  # a label is its group's lowest document
    contested = np.zeros(len(groups), np.bool_)
    contested[labels[labels != documents if first_own is None else (labels < first_own) & (documents >= first_own)]] = (
        True
    )
    return documents[contested[labels]]


def _contained(
    index: Snapshot, sources: Sequence[str] | None, field: Field, share: float, keep: str, runner: Runner
) -> tuple[Drops, int]:
    from simindex.jobs.dedup.contained import find_contained, pair_jaccard

    require(runner.is_local, "--contained runs on one machine: leave out --scheduler")
    found = find_contained(field, share, runner)
    documents = np.array(sorted({*found, *(other for pairs in found.values() for other, _ in pairs)}), np.int32)
    order, ids = keep_order(field, documents, keep)
    rank = dict(zip(documents[order].tolist(), range(len(order)), strict=True))
    best = {own: min(pairs, key=lambda pair: (-pair[1], rank[pair[0]])) for own, pairs in found.items()}
    dropped = sorted(best, key=lambda own: (rank[best[own][0]], rank[own]))
    positions = (documents.searchsorted(each).astype(np.int32) for each in (dropped, [best[own][0] for own in dropped]))
    jaccards = np.array([pair_jaccard(field, own, best[own][0]) for own in dropped])
    shares = np.array([best[own][1] for own in dropped])
    drops = Drops(index, sources, field, documents, ids, next(positions), next(positions), jaccards, shares)
    return drops, sum(map(len, found.values()))


def _settings(index: Snapshot, options: DedupOptions) -> tuple[str, ...]:
    """As options of the command."""
    rule, recipe = options.rule, index.recipe
    criterion = f"--threshold {rule.threshold}" if rule.distance is None else f"--distance {rule.distance}"
    return (
        criterion if options.contained is None else f"--contained {options.contained}",
        f"--keep {options.keep}",
        *([f"--against {printable(options.against.folder.name)}"] if options.against else []),
        *(f"--{name} {getattr(recipe, name)}" for name in ("shingle", "bits", "features")),
    )
