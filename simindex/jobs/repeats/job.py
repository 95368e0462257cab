"""The steps from the documents to their repeats."""

import math
from collections.abc import Sequence
from pathlib import Path

from simindex.jobs.passes import plan_passes
from simindex.jobs.repeats.excerpting import SENTENCE_KEY, count_tokens, read_excerpts, write_excerpts
from simindex.jobs.repeats.proposing import Wanted, propose
from simindex.jobs.runner import Runner
from simindex.match.repeats import PLACE_SHIFT, Repeats, find_repeats
from simindex.native.kernel import I32
from simindex.store.collection import Collection
from simindex.store.scratch import require_space
from simindex.store.spills import Spill, key_ranges

_BYTES_PER_TOKEN = 64  # of a bucket, if all of it repeats
_BUCKET_TOKENS = 1 << 20  # its tables then stay in the cache
_FILES_PER_BUCKET = 16  # with more files than that, buckets grow, since each reads them all
_SCRATCH_PER_WINDOW = 12


def repeats_in(
    collection: Collection,
    documents: I32,
    ranks: I32,
    wanted: Wanted,
    scratch: Path,
    runner: Runner,
    *,
    with_sentences: bool,
    with_firsts: bool,
) -> tuple[Repeats, Repeats]:
    """The repeated windows of these rising documents, and the first tokens of their repeated longer sentences.

    In a place, a document goes by its rank. Only `with_firsts` are those listed that stand in their first holder.
    """
    passes = plan_passes(collection, documents)
    text_bytes = sum(segment.info.text_bytes for segment in collection.segments)
    require_space(scratch, text_bytes * 8 // max(wanted.size, 8), "finding repeats")
    candidates, windows = propose(passes, text_bytes, wanted, scratch, runner)
    require_space(scratch, windows * _SCRATCH_PER_WINDOW, "comparing the repeats")
    how = (candidates, wanted.size, with_sentences)
    tasks = [
        (each, ranks[each.documents], *how, scratch / f"excerpts-{each.base}", runner.task_memory) for each in passes
    ]
    written = runner.run("Reading candidates", runner.spread(write_excerpts, text_bytes), tasks if candidates else [])
    of_windows = [spill for each in written for spill in each.windows]
    of_sentences = [spill for each in written for spill in each.sentences]
    return (
        _compare(of_windows, wanted, with_firsts, runner),
        _compare(of_sentences, wanted._replace(size=SENTENCE_KEY), with_firsts, runner),
    )


def compare_bucket(spills: Sequence[Spill], owners: tuple[int, int], wanted: Wanted, with_firsts: bool) -> Repeats:
    tokens = count_tokens(spills, *owners)
    found = find_repeats(lambda: read_excerpts(spills, *owners), tokens, wanted.size, wanted.least_holders)
    holders, first_holders = found.starts >> PLACE_SHIFT, found.origins >> PLACE_SHIFT
    if wanted.first_judged:
        return found.take((first_holders < wanted.first_judged) & (holders >= wanted.first_judged))
    return found if with_firsts else found.take(first_holders < holders)


def _compare(spills: Sequence[Spill], wanted: Wanted, with_firsts: bool, runner: Runner) -> Repeats:
    tokens = sum(spill.layout[-1][1] for spill in spills)
    most = min(_BUCKET_TOKENS * max(1, len(spills) // _FILES_PER_BUCKET), runner.task_memory // _BYTES_PER_TOKEN)
    buckets = max(math.ceil(tokens / most), min(runner.workers, tokens >> 16))
    tasks = [(spills, owners, wanted, with_firsts) for owners in key_ranges(buckets, 32)]
    found = Repeats.joined(runner.run("Comparing", compare_bucket, tasks))
    for spill in spills:
        spill.path.unlink()
    return found
