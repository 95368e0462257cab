"""What `dedup` and `strip` have in common: a corpus is read, compared with itself or an archive, and written."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from simindex.errors import InputError, require
from simindex.jobs import edit
from simindex.jobs.build.naming import name_sources
from simindex.jobs.build.sync import build, read_in_passing
from simindex.jobs.clean.job import check_output_folder, write_cleaned
from simindex.jobs.clean.plan import Changes, plan_cleaning
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.presence import survey_files
from simindex.jobs.info import source_paths
from simindex.jobs.opening import open_snapshot
from simindex.jobs.runner import Runner, log
from simindex.options import BuildOptions, CleaningOptions
from simindex.output.reports import check_reports
from simindex.output.summaries import indexing_lines, reading_lines, skip_lines
from simindex.recipe import Recipe
from simindex.results import BuildSummary, Skip
from simindex.sources.entries import ReadSettings
from simindex.sources.filters import PathFilter, is_passed_over
from simindex.sources.walk import printable
from simindex.store.scratch import scratch_folder, temporary_folder
from simindex.store.snapshot import Snapshot

Against = Snapshot | Sequence[Path]  # an index, or sources, of which there may be none


@dataclass(frozen=True)
class Corpus:
    """An index, the sources of it that take part (None for all), and what they are compared against."""

    index: Snapshot
    names: Sequence[str] | None
    archive: Snapshot | None
    runner: Runner
    just_built: bool

    def participants(self) -> Participants:
        presence = survey_files(self.index, self.index.manifest.sources_named(self.names), self.just_built)
        participants = Participants(self.index, self.names, presence, self.archive)
        require(len(participants) < 1 << 31, "one run takes fewer than 2**31 documents")
        self.runner.require_shared(self.index.storage, *([self.archive.storage] if self.archive else []))
        return participants


@contextlib.contextmanager
def corpus_of_index(
    index: Snapshot, names: Sequence[str] | None, against: Against, options: CleaningOptions, needs_codes: bool
) -> Iterator[Corpus]:
    _check_targets(index.folder, [], against, options)
    sources = index.manifest.sources_named(names)
    for source in sources:
        _refuse_overlap(source.location(index.folder), source.settings, against)
    reading = BuildOptions(text_field=sources[0].settings.text_fields if sources else None)
    with (
        Runner.of(options) as runner,
        _archive(against, index.storage, index.recipe, reading, options, runner, needs_codes) as archive,
    ):
        yield Corpus(index, names, archive, runner, just_built=False)


@contextlib.contextmanager
def corpus_of_sources(
    paths: Sequence[Path],
    folder: Path | None,
    against: Against,
    reading: BuildOptions,
    options: CleaningOptions,
    needs_codes: bool,
) -> Iterator[Corpus]:
    """In a temporary index, unless `folder` names one. A new index takes the recipe of an index to compare against."""
    named, is_temporary = name_sources(paths, reading.name), folder is None
    for path in named.values():
        _refuse_overlap(path, reading.read_settings(Recipe()), against)
    with contextlib.ExitStack() as stack:
        folder = folder or stack.enter_context(temporary_folder()) / "index"
        _check_targets(folder, list(named.values()), against, options)
        runner = stack.enter_context(Runner.of(options))
        recipe = against.recipe if isinstance(against, Snapshot) else None
        if not isinstance(against, Snapshot) and against:
            if not is_temporary:
                edit.create(folder, reading, runner)  # a cluster finds the test set inside it
            recipe = reading.recipe() if is_temporary else open_snapshot(folder).recipe
        archive = stack.enter_context(_archive(against, folder, recipe, reading, options, runner, needs_codes))
        summary, index = _read(folder, named, reading, runner, recipe, in_passing=is_temporary and not needs_codes)
        for line in reading_lines(summary) if is_temporary else indexing_lines(summary):
            log.info(line)
        yield Corpus(index, list(named), archive, runner, just_built=True)


def write_output(
    corpus: Corpus, changes: Callable[[], Changes], saved: int, options: CleaningOptions
) -> tuple[Skip, ...]:
    """If one is asked for. Returns why each file that could not be cleaned was carried over as it is."""
    if options.output is None:
        return ()
    plan = plan_cleaning(corpus.index, corpus.names, changes())
    with Runner(options.jobs, progress=options.progress) as threads:  # a cluster need not see the output
        return tuple(write_cleaned(plan, options.output, saved, threads))


def _read(
    folder: Path,
    named: Mapping[str, Path],
    options: BuildOptions,
    runner: Runner,
    recipe: Recipe | None,
    in_passing: bool,
) -> tuple[BuildSummary, Snapshot]:
    if in_passing:
        return read_in_passing(folder, named, options, runner, recipe)
    return build(folder, named, options, runner, False, recipe), open_snapshot(folder)


@contextlib.contextmanager
def _archive(
    against: Against,
    beside: Path,
    recipe: Recipe | None,
    reading: BuildOptions,
    options: CleaningOptions,
    runner: Runner,
    needs_codes: bool,
) -> Iterator[Snapshot | None]:
    """Files are read into an index that serves this run. The corpus's filters and name are not theirs."""
    if isinstance(against, Snapshot) or not against:
        require(options.against_field is None, "--against-field is for files that --against names")
        yield against if isinstance(against, Snapshot) else None
        return
    reading = replace(
        reading, text_field=options.against_field or reading.text_field, include=None, exclude=None, name=None
    )
    with scratch_folder(beside) as scratch:
        try:
            summary, archive = _read(
                scratch / "against", name_sources(against, None), reading, runner, recipe, not needs_codes
            )
        except InputError as error:
            raise InputError(str(error).replace("--text-field", "--against-field")) from None
        if not summary.documents:
            why = f": {summary.skipped[0]}" if summary.skipped else ""
            raise InputError(f"--against has no text to compare with{why}")
        for line in skip_lines(summary.skipped, 5, "none of these was compared"):
            log.warning(f"--against: {line}")
        archive.label = " ".join(source.name for source in archive.manifest.sources)
        yield archive


def _refuse_overlap(source: Path, settings: ReadSettings, against: Against) -> None:
    """A file on both sides would be dropped as a leak of itself."""
    for path in () if isinstance(against, Snapshot) else against:
        problem = f"--against must name other files than the sources, but {printable(path)} overlaps with one"
        require(not source.is_relative_to(path.resolve()), problem)
        if path.resolve().is_relative_to(source):
            below = path.resolve().relative_to(source).as_posix()
            admits = PathFilter(settings.include if path.is_file() else (), settings.exclude).admits
            is_read = admits(below) and not any(map(is_passed_over, below.split("/")))
            require(not is_read, f"{problem}: give --exclude {printable(below)}")


def _check_targets(folder: Path, new_sources: list[Path], against: Against, options: CleaningOptions) -> None:
    """Refuse before the work is done, not after."""
    if isinstance(against, Snapshot):
        require(against.folder != folder, "--against must name another index: give this one its own --index")
    inputs = [
        *new_sources,
        *source_paths(folder),
        *(source_paths(against.folder) if isinstance(against, Snapshot) else against),
    ]
    check_reports(options.report, inputs)
    if options.output:
        check_output_folder(options.output, [*inputs, folder])
