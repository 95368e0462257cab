"""`dedup`, of an index or of sources."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simindex.jobs.dedup.edits import changes_for, check_mark
from simindex.jobs.dedup.job import dedup
from simindex.options import DedupOptions, DedupSourcesOptions
from simindex.output.reports import write_dedup_report
from simindex.results import DedupResult
from simindex.store.snapshot import Snapshot
from simindex.workflows.corpus import Against, Corpus, corpus_of_index, corpus_of_sources, write_output


def dedup_index(index: Snapshot, names: Sequence[str] | None, against: Against, options: DedupOptions) -> DedupResult:
    with corpus_of_index(index, names, against, options, needs_codes=True) as corpus:
        return _dedup_and_write(corpus, options)


def dedup_sources(
    paths: Sequence[Path], folder: Path | None, against: Against, options: DedupSourcesOptions
) -> DedupResult:
    with corpus_of_sources(paths, folder, against, options, options, options.distance is not None) as corpus:
        return _dedup_and_write(corpus, options)


def _dedup_and_write(corpus: Corpus, options: DedupOptions) -> DedupResult:
    if options.mark:
        check_mark(options.mark, corpus.index.manifest.sources_named(corpus.names))
    result, drops = dedup(corpus.index, corpus.names, corpus.participants(), options, corpus.runner)
    saved = 0 if options.mark else result.bytes_saved
    result = replace(result, uncleaned=write_output(corpus, lambda: changes_for(drops, options.mark), saved, options))
    for path in options.report:
        write_dedup_report(result, drops, ", ".join(corpus.names or ()), path, options.lang)
    return result
