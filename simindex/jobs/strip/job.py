"""`strip`: find what repeats, place the cuts, and sum them up."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.ranking import ids_of
from simindex.jobs.passes import plan_passes
from simindex.jobs.repeats.job import repeats_in
from simindex.jobs.repeats.proposing import Wanted
from simindex.jobs.runner import Runner
from simindex.jobs.strip.cutting import CutTable, Rule, place_cuts
from simindex.jobs.strip.editable import are_editable
from simindex.jobs.strip.leaks import find_leaked
from simindex.jobs.strip.ordering import reading_order
from simindex.jobs.strip.outcome import FoundCuts
from simindex.jobs.strip.passages import top_passages
from simindex.match.repeats import PLACE_SHIFT
from simindex.native.kernel import I32
from simindex.native.ragged import distinct, run_starts
from simindex.options import StripOptions
from simindex.results import StripResult
from simindex.store.scratch import scratch_folder
from simindex.store.snapshot import Snapshot
from simindex.store.spills import Spill

_PASSAGES, _PASSAGES_OF_A_PAGE = 10, 500


def strip(
    index: Snapshot, names: Sequence[str], participants: Participants, options: StripOptions, runner: Runner
) -> tuple[StripResult, FoundCuts]:
    sources = index.manifest.sources_named(names)
    with scratch_folder(index.storage) as scratch:
        runner.require_shared(scratch)
        table = _find_cuts(participants, options, scratch, runner)
    documents = distinct(table.documents)
    editable = are_editable(index, sources, participants, documents, runner)[documents.searchsorted(table.documents)]
    named = distinct(np.append(documents, table.kept[table.kept >= 0]))
    cuts = FoundCuts(table, editable, named, ids_of(participants, named, runner))

    firsts, has_a_page = run_starts(table.documents), any(path.suffix.lower() == ".html" for path in options.report)
    result = StripResult(
        documents=participants.count_judged(),
        cuts=len(editable),
        changed=int((firsts & editable).sum()),
        emptied=int((firsts & editable & table.empties).sum()),
        bytes_saved=int(table.sizes[editable].sum(dtype=np.int64)),
        uneditable=tuple(cuts.ids_of(table.documents[firsts & ~editable]).to_pylist()),
        passages=top_passages(participants, cuts, _PASSAGES_OF_A_PAGE if has_a_page else _PASSAGES, runner),
        settings=(*options.as_options(), *participants.archive_options, *index.manifest.reading_settings(names)),
        skipped=tuple(skip for source in sources for skip in index.ledger(source).skips()),
        rows=cuts,
    )
    return result, cuts


def _find_cuts(participants: Participants, options: StripOptions, scratch: Path, runner: Runner) -> CutTable:
    """In reading order."""
    by_rank = reading_order(participants, runner)
    ranks = np.empty_like(by_rank)
    ranks[by_rank] = np.arange(len(by_rank))
    found, holders, rule = _find_repeats(participants, by_rank, ranks, options, scratch, runner)
    tasks = [(texts, ranks[texts.documents], found, rule) for texts in plan_passes(participants, holders)]
    table = CutTable.joined(runner.run("Placing cuts", runner.spread(place_cuts, participants.text_bytes), tasks))
    table = table._replace(kept=np.where(table.kept < 0, table.kept, by_rank[table.kept]))
    return table.take(np.argsort(ranks[table.documents], kind="stable"))


def _find_repeats(
    participants: Participants, by_rank: I32, ranks: I32, options: StripOptions, scratch: Path, runner: Runner
) -> tuple[Spill, I32, Rule]:
    """What `place_cuts` takes, and the rising documents that may lose something."""
    wanted = Wanted(options.window, options.min_documents, participants.first_judged)
    documents = participants.documents()
    if participants.has_archive and not participants.first_judged:  # an empty index
        documents = documents[:0]
    windows, sentences = repeats_in(
        participants,
        documents,
        ranks,
        wanted,
        scratch,
        runner,
        with_sentences=not (options.exact or participants.has_archive),
        with_firsts=options.keep == "none",
    )
    edges, rule = np.empty(0, np.int64), Rule(wanted.size, options.keep == "first", options.exact)
    if participants.has_archive:
        items = documents[documents < participants.first_judged]
        windows, edges = find_leaked(participants, items, by_rank, windows, rule, runner)
        rule = rule._replace(size=1)
    holders = np.sort(by_rank[distinct(windows.starts >> PLACE_SHIFT)])
    return Spill.write(scratch / "repeats", [*windows, *sentences, edges]), holders, rule
