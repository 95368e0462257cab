"""`check`."""

from collections.abc import Sequence
from pathlib import Path

from simindex.errors import IndexLockedError
from simindex.jobs.check.batch import Checker
from simindex.jobs.check.search import Searchable
from simindex.jobs.info import source_paths
from simindex.jobs.papers import Paper, as_paper, files_among
from simindex.jobs.runner import Runner, log
from simindex.options import CheckOptions
from simindex.output.reports import anonymized, check_reports, write_each, write_report
from simindex.results import CheckBatch, Skip
from simindex.store.snapshot import Snapshot


def check_targets(index: Snapshot, papers: Sequence[object], options: CheckOptions) -> None:
    """Refuse a report that would replace an input, before the work is done."""
    if options.report:
        check_reports(options.report, files_among([*papers, *options.ignore]) + source_paths(index.folder))


def add_missing_marks(folder: Path, runner: Runner) -> bool:
    """Whether the index could be written."""
    from simindex.jobs import edit

    log.info("The index has no passage marks yet: adding them from its stored text.")
    try:
        edit.add_passages(folder, runner)
    except (IndexLockedError, OSError):
        log.info("The index cannot be written now, so the marks serve this run only.")
        return False
    return True


def check_papers(
    index: Snapshot,
    searchable: Searchable,
    papers: Sequence[Paper],
    skipped: Sequence[Skip],
    options: CheckOptions,
    runner: Runner,
) -> CheckBatch:
    templates = [
        as_paper(template, "template", options.read_settings(index.recipe), runner.processes).text
        for template in options.ignore
    ]
    results = Checker(index, searchable, papers, len(skipped), templates, options).check_all(runner)
    batch = CheckBatch(tuple(map(anonymized, results) if options.anonymize else results), tuple(skipped))
    write_each(options.report, lambda path: write_report(batch, path, options.lang))
    return batch
