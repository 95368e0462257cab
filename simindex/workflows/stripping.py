"""`strip`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simindex.jobs.strip.job import strip
from simindex.jobs.strip.outcome import changes_for
from simindex.options import StripOptions
from simindex.output.reports import write_each, write_strip_report
from simindex.results import StripResult
from simindex.sources.locations import Location
from simindex.workflows.corpus import Against, corpus_of_sources, write_output


def strip_sources(
    paths: Sequence[Location], folder: Path | None, against: Against, options: StripOptions
) -> StripResult:
    with corpus_of_sources(paths, folder, against, options, options, needs_codes=False) as corpus:
        names, participants = corpus.names or (), corpus.participants(corpus.archive)
        result, cuts = strip(corpus.index, names, participants, options, corpus.runner)
        uncleaned = write_output(corpus, lambda: changes_for(participants, cuts), result.bytes_saved, options)
    result = replace(result, uncleaned=uncleaned)
    write_each(options.report, lambda path: write_strip_report(result, ", ".join(names), path, options.lang))
    return result
