"""`dedup`, of an index, of sources or of data in memory."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from simindex.jobs.compiling_ahead import FOR_THE_COPY_RULE, compiling_ahead
from simindex.jobs.dedup.criterion import Criterion
from simindex.jobs.dedup.drops import Drops
from simindex.jobs.dedup.edits import changes_for, check_mark
from simindex.jobs.dedup.job import dedup, require_comparable
from simindex.jobs.dedup.narrowing import excerpt, near_documents
from simindex.jobs.dedup.positions import by_position
from simindex.jobs.feed import Feed, open_feed
from simindex.jobs.runner import log
from simindex.messages import Note
from simindex.options import DedupOptions, DedupSourcesOptions, DedupTableOptions
from simindex.output.reports import write_dedup_report, write_each
from simindex.results import DedupResult, RowDuplicates
from simindex.sources.locations import Location
from simindex.sources.tables import Table
from simindex.store.scratch import scratch_folder
from simindex.store.snapshot import Snapshot
from simindex.workflows.corpus import (
    Against,
    Corpus,
    corpus_of_index,
    corpus_of_sources,
    corpus_of_table,
    write_output,
)


def dedup_index(index: Snapshot, names: Sequence[str] | None, against: Against, options: DedupOptions) -> DedupResult:
    with (
        corpus_of_index(index, names, against, options) as corpus,
        _deduplicated(corpus, options) as (result, _),
    ):
        return result


def dedup_sources(
    paths: Sequence[Location], folder: Path | None, against: Against, options: DedupSourcesOptions
) -> DedupResult:
    with (
        _compiling_ahead(options),
        corpus_of_sources(paths, folder, against, options, options, needs_codes=options.distance is not None) as corpus,
        _deduplicated(corpus, options) as (result, _),
    ):
        return result


def dedup_table(table: Table, against: Against, options: DedupTableOptions, single: bool = False) -> RowDuplicates:
    with (
        _compiling_ahead(options),
        corpus_of_table(table, against, options, needs_codes=options.distance is not None) as corpus,
        _deduplicated(corpus, options, single) as (result, drops),
    ):
        return by_position(result, drops, len(table))


def _compiling_ahead(options: DedupOptions) -> contextlib.AbstractContextManager[None]:
    judges_here = options.rule == "copy" and options.contained is None and options.scheduler is None
    return compiling_ahead(FOR_THE_COPY_RULE if judges_here else (), options.jobs)


@contextlib.contextmanager
def _deduplicated(corpus: Corpus, options: DedupOptions, single: bool = False) -> Iterator[tuple[DedupResult, Drops]]:
    """A feed commits last, so that a run which fails or is killed has added nothing."""
    with contextlib.ExitStack() as stack:
        archive, feed = corpus.archive, None
        if archive is not None:
            require_comparable(corpus.index.recipe, archive.recipe)
            if options.add:
                feed = stack.enter_context(open_feed(archive, corpus.participants(None), single, corpus.runner))
            archive = stack.enter_context(_narrowed(corpus, feed.archive if feed else archive, feed, options))
        result, drops = _dedup_and_write(corpus, archive, options)
        if feed and result.uncleaned:
            log.warning(Note.of("nothing_added"))
        elif feed:
            result = replace(result, added=feed.commit(drops, corpus.runner))
        yield result, drops


@contextlib.contextmanager
def _narrowed(corpus: Corpus, archive: Snapshot, feed: Feed | None, options: DedupOptions) -> Iterator[Snapshot]:
    """The archive, or an excerpt of all of it that matters to the corpus."""
    near = None
    if options.contained is None:
        near = near_documents(archive, corpus.participants(None), Criterion.of(options), corpus.runner)
    if feed:
        near = feed.as_before_the_batch(near)
    if near is None:
        yield archive
        return
    with scratch_folder(corpus.index.storage) as scratch:
        yield excerpt(archive, near, scratch, corpus.runner)


def _dedup_and_write(corpus: Corpus, archive: Snapshot | None, options: DedupOptions) -> tuple[DedupResult, Drops]:
    if options.mark:
        check_mark(options.mark, corpus.index.manifest.sources_named(corpus.names))
    result, drops = dedup(corpus.index, corpus.names, corpus.participants(archive, options.add), options, corpus.runner)
    saved = 0 if options.mark else result.bytes_saved
    result = replace(result, uncleaned=write_output(corpus, lambda: changes_for(drops, options.mark), saved, options))
    subject = ", ".join(corpus.names or ())
    write_each(options.report, lambda path: write_dedup_report(result, drops, subject, path, options.lang))
    return result, drops
