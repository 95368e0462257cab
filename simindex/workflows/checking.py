"""`check`."""

from collections.abc import Sequence
from pathlib import Path

from simindex.errors import IndexLockedError, IndexNotFoundError, require
from simindex.jobs.check.batch import Checker
from simindex.jobs.check.search import Searchable
from simindex.jobs.compiling_ahead import FOR_PASSAGES, compiling_ahead
from simindex.jobs.locating import source_paths
from simindex.jobs.papers import Submissions, as_paper, files_among, read_submissions
from simindex.jobs.runner import Runner, log
from simindex.messages import Note
from simindex.options import CheckOptions
from simindex.output.anonymizing import anonymized
from simindex.output.reports import write_check_reports, write_each, write_lines
from simindex.output.targets import refuse_bad_reports
from simindex.recipe import Recipe
from simindex.results import CheckBatch
from simindex.sources.locations import Location
from simindex.store.manifest import Manifest
from simindex.store.snapshot import Snapshot


def refuse_bad_targets(index: Snapshot, papers: Sequence[object], options: CheckOptions) -> None:
    """Refuse a report that would replace an input, before the work is done."""
    if options.report or options.sheet:
        inputs = files_among([*papers, *options.ignore]) + (source_paths(index.folder) if index.label else [])
        refuse_bad_reports(options.report, inputs)
        if options.sheet:
            refuse_bad_reports([options.sheet], inputs, [".csv"])
            reports = [report.resolve() for report in options.report]
            require(options.sheet.resolve() not in reports, "--sheet and --report name one file: choose two names")


def check_among_themselves(paths: Sequence[Location], options: CheckOptions) -> CheckBatch:
    nothing = Snapshot(Path(), Path(), Manifest(Recipe()))
    refuse_bad_targets(nothing, paths, options)
    with compiling_ahead(FOR_PASSAGES, options.jobs), Runner(options.jobs, progress=options.progress) as runner:
        submissions = read_submissions(paths, options.read_settings(nothing.recipe), runner.processes)
        if len(submissions.papers) + len(submissions.skipped) < 2 or options.index_only:
            raise IndexNotFoundError(
                "there is no index, and no other paper to compare with: run `simindex build SOURCE`, "
                "name one with --index, or name more papers"
            )
        return check_papers(nothing, Searchable.of_index(nothing), submissions, options, runner)


def add_missing_marks(folder: Path, runner: Runner) -> bool:
    """Whether the index could be written."""
    from simindex.jobs import edit

    log.info(Note.of("adding_marks"))
    try:
        edit.add_passages(folder, runner)
    except (IndexLockedError, OSError):
        log.info(Note.of("passing_marks"))
        return False
    return True


def check_papers(
    index: Snapshot, searchable: Searchable, submissions: Submissions, options: CheckOptions, runner: Runner
) -> CheckBatch:
    settings = options.read_settings(index.recipe)
    ignored = [as_paper(template, "template", settings, runner.processes).text for template in options.ignore]
    batch = Checker(index, searchable, submissions, ignored, options).check_all(runner)
    if options.anonymize:
        batch = anonymized(batch)
    write_check_reports(batch, options.report, options.lang)
    if options.sheet:
        write_each([options.sheet], lambda path: write_lines(batch.authors, path))
    return batch
