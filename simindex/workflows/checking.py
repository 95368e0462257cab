"""`check` and `compare`."""

import os
from collections.abc import Sequence
from pathlib import Path

from simindex.errors import IndexLockedError
from simindex.jobs.by_id import paper_or_document
from simindex.jobs.check.batch import Checker
from simindex.jobs.check.search import Searchable
from simindex.jobs.compare import compare
from simindex.jobs.info import index_folder, source_paths
from simindex.jobs.papers import Paper, as_paper
from simindex.jobs.runner import Runner, log
from simindex.options import CheckOptions, CompareOptions
from simindex.output.answer import check_answer_file, write_answer
from simindex.results import CheckBatch, Comparison, Skip
from simindex.store.snapshot import Snapshot


def check_targets(index: Snapshot, papers: Sequence[object], options: CheckOptions) -> None:
    """Refuse a report that would replace an input, before the work is done."""
    if options.report:
        from simindex.output.reports import check_reports

        check_reports(options.report, _files_among([*papers, *options.ignore]) + source_paths(index.folder))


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
    from simindex.output.reports import anonymized, write_report

    templates = [
        as_paper(template, "template", options.read_settings(index.recipe)).text for template in options.ignore
    ]
    results = Checker(index, searchable, papers, len(skipped), templates, options).check_all(runner)
    batch = CheckBatch(tuple(map(anonymized, results) if options.anonymize else results), tuple(skipped))
    for path in options.report:
        write_report(batch, path, options.lang)
    return batch


def compare_texts(original: object, copy: object, options: CompareOptions) -> Comparison:
    recipe, files = options.recipe(), _files_among([original, copy])
    if options.answer:
        check_answer_file(options.answer, files)
    if options.report:
        from simindex.output.reports import check_reports, write_report

        check_reports(options.report, files)
    settings = options.read_settings(recipe)
    papers = [
        paper_or_document(text, name, settings, index_folder(options.index))
        for name, text in (("original", original), ("copy", copy))
    ]
    result = compare(papers[0], papers[1], recipe, options)
    for path in options.report:
        write_report(result, path, options.lang)
    if options.answer:
        write_answer(options.answer, result.copied)
    return result


def _files_among(texts: Sequence[object]) -> list[Path]:
    return [Path(text) for text in texts if isinstance(text, os.PathLike)]
