"""`dedup`, of an index or of sources."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simindex.errors import require
from simindex.jobs.build.naming import name_sources
from simindex.jobs.build.sync import build, read_in_passing
from simindex.jobs.clean.job import check_output_folder, write_cleaned
from simindex.jobs.clean.plan import plan_cleaning
from simindex.jobs.dedup.job import dedup
from simindex.jobs.info import source_paths
from simindex.jobs.opening import open_snapshot
from simindex.jobs.runner import Runner, log
from simindex.options import DedupOptions, DedupSourcesOptions
from simindex.output.reports import check_reports, write_dedup_report
from simindex.output.summaries import indexing_lines, reading_lines
from simindex.results import DedupResult
from simindex.store.scratch import temporary_folder
from simindex.store.snapshot import Snapshot


def dedup_index(
    index: Snapshot, names: Sequence[str] | None, archive: Snapshot | None, options: DedupOptions
) -> DedupResult:
    _check_targets(index.folder, [], archive, options)
    with Runner.of(options) as runner:
        return _dedup_and_write(index, names, archive, options, runner, just_built=False)


def dedup_sources(
    paths: Sequence[Path], folder: Path | None, archive: Snapshot | None, options: DedupSourcesOptions
) -> DedupResult:
    """In a temporary index, unless `folder` names one. A new index takes the archive's recipe."""
    named, is_temporary = name_sources(paths, options.name), folder is None
    with contextlib.ExitStack() as stack:
        folder = folder or stack.enter_context(temporary_folder()) / "index"
        _check_targets(folder, list(named.values()), archive, options)
        runner = stack.enter_context(Runner.of(options))
        recipe = archive.recipe if archive else None
        if is_temporary and options.distance is None and options.contained is None:
            summary, index = read_in_passing(folder, named, options, runner, recipe)
        else:
            summary, index = build(folder, named, options, runner, False, recipe), open_snapshot(folder)
        for line in reading_lines(summary) if is_temporary else indexing_lines(summary):
            log.info(line)
        return _dedup_and_write(index, list(named), archive, options, runner, just_built=True)


def _check_targets(folder: Path, new_sources: list[Path], archive: Snapshot | None, options: DedupOptions) -> None:
    """Refuse before the work is done, not after."""
    is_another = archive is None or archive.folder != folder
    require(is_another, "--against must name another index: give this one its own --index")
    inputs = new_sources + source_paths(folder) + (source_paths(archive.folder) if archive else [])
    check_reports(options.report, inputs)
    if options.output:
        check_output_folder(options.output, [*inputs, folder])


def _dedup_and_write(
    index: Snapshot,
    names: Sequence[str] | None,
    archive: Snapshot | None,
    options: DedupOptions,
    runner: Runner,
    just_built: bool,
) -> DedupResult:
    result, drops = dedup(index, names, archive, options, runner, just_built)
    if options.output:
        plan = plan_cleaning(index, names, drops, options.mark)
        with Runner(options.jobs, progress=options.progress) as threads:  # a cluster need not see the output
            uncleaned = write_cleaned(plan, options.output, 0 if options.mark else result.bytes_saved, threads)
        result = replace(result, uncleaned=tuple(uncleaned))
    for path in options.report:
        write_dedup_report(result, drops, ", ".join(names or ()), path, options.lang)
    return result
