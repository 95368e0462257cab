"""What `dedup` and `strip` have in common: a corpus is read, compared with itself or an archive, and written."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from simindex.errors import InputError, require
from simindex.jobs import edit
from simindex.jobs.build.naming import named_sources
from simindex.jobs.build.sync import build, read_in_passing
from simindex.jobs.build.tables import index_in_passing
from simindex.jobs.clean.job import write_cleaned
from simindex.jobs.clean.output import Output
from simindex.jobs.clean.plan import Changes, plan_cleaning
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.presence import Presence, survey_files
from simindex.jobs.locating import source_paths
from simindex.jobs.opening import open_snapshot
from simindex.jobs.runner import Runner, log
from simindex.options import BuildOptions, CleaningOptions, DedupTableOptions
from simindex.output.summaries import SKIPS_SHOWN, indexing_lines, reading_lines, skip_lines
from simindex.output.targets import refuse_bad_reports
from simindex.output.wording import Wording
from simindex.recipe import Recipe
from simindex.results import BuildSummary, Skip
from simindex.sources.entries import ReadSettings
from simindex.sources.filters import PathFilter, is_passed_over
from simindex.sources.locations import Location, path_below, printable
from simindex.sources.pipes import is_pipe
from simindex.sources.tables import Table
from simindex.store.scratch import scratch_folder, temporary_folder
from simindex.store.snapshot import Snapshot

Against = Snapshot | Table | Sequence[Location]  # an index, data in memory, or sources, of which there may be none


@dataclass(frozen=True)
class Corpus:
    """An index, the sources of it that take part (None for all), and what they are compared against."""

    index: Snapshot
    names: Sequence[str] | None
    archive: Snapshot | None
    runner: Runner
    just_built: bool
    output: Output | None = None

    @functools.cached_property
    def presence(self) -> Presence:
        return survey_files(self.index, self.index.manifest.sources_named(self.names), self.just_built)

    def participants(self, archive: Snapshot | None, joining: bool = False) -> Participants:
        participants = Participants(self.index, self.names, self.presence, archive, joining)
        require(len(participants) < 1 << 31, "one run takes fewer than 2**31 documents")
        self.runner.require_shared(self.index.storage, *([archive.storage] if archive else []))
        return participants


@contextlib.contextmanager
def corpus_of_index(
    index: Snapshot, names: Sequence[str] | None, against: Against, options: CleaningOptions
) -> Iterator[Corpus]:
    sources = index.manifest.sources_named(names)
    paths = [source.location(index.folder) for source in sources]
    output = _checked_targets(index.folder, paths, against, options)
    for source, path in zip(sources, paths, strict=True):
        _refuse_overlap(path, source.settings, against)
    reading = BuildOptions(text_field=sources[0].settings.text_fields if sources else None)
    with (
        Runner.of(options) as runner,
        _archive(against, index.storage, index.recipe, reading, options, runner, needs_codes=True) as archive,
    ):
        yield Corpus(index, names, archive, runner, just_built=False, output=output)


@contextlib.contextmanager
def corpus_of_sources(
    paths: Sequence[Location],
    folder: Path | None,
    against: Against,
    reading: BuildOptions,
    options: CleaningOptions,
    needs_codes: bool,
) -> Iterator[Corpus]:
    """In a temporary index, unless `folder` names one. A new index takes the recipe of an index to compare against."""
    is_temporary = folder is None
    with contextlib.ExitStack() as stack:
        named = stack.enter_context(named_sources(paths, reading.name, for_an_index=not is_temporary))
        for path in named.values():
            _refuse_overlap(path, reading.read_settings(Recipe()), against)
        folder = folder or stack.enter_context(temporary_folder()) / "index"
        output = _checked_targets(folder, list(named.values()), against, options)
        runner = stack.enter_context(Runner.of(options))
        recipe = against.recipe if isinstance(against, Snapshot) else None
        if not isinstance(against, Snapshot) and against != ():
            if not is_temporary:
                edit.create(folder, reading, runner)  # a cluster finds the test set inside it
            recipe = reading.recipe() if is_temporary else open_snapshot(folder).recipe
        archive = stack.enter_context(_archive(against, folder, recipe, reading, options, runner, needs_codes))
        summary, index = _read(folder, named, reading, runner, recipe, in_passing=is_temporary and not needs_codes)
        lines_of = reading_lines if is_temporary else indexing_lines
        for line in lines_of(summary, Wording(options.lang)):
            log.info(line)
        yield Corpus(index, list(named), archive, runner, just_built=True, output=output)


@contextlib.contextmanager
def corpus_of_table(table: Table, against: Against, options: DedupTableOptions, needs_codes: bool) -> Iterator[Corpus]:
    with temporary_folder() as folder, Runner.of(options) as runner:
        _checked_targets(folder, [], against, options)
        if against == ():
            runner.expect(table.bytes)
        recipe = options.recipe(None, against.recipe if isinstance(against, Snapshot) else None)
        reading = BuildOptions(text_field=table.settings.text_fields, id_field=options.id_field)
        with _archive(against, folder, recipe, reading, options, runner, needs_codes) as archive:
            index = index_in_passing(folder, table, recipe, needs_codes, runner)
            yield Corpus(index, None, archive, runner, just_built=True)


def write_output(
    corpus: Corpus, changes: Callable[[], Changes], saved: int, options: CleaningOptions
) -> tuple[Skip, ...]:
    """If one is asked for. Returns why each file that could not be cleaned was carried over as it is."""
    if corpus.output is None:
        return ()
    plan = plan_cleaning(corpus.index, corpus.names, changes(), corpus.output)
    with Runner(options.jobs, progress=options.progress) as threads:  # a cluster need not see the output
        return tuple(write_cleaned(plan, corpus.output, saved, threads))


def _read(
    folder: Path,
    named: Mapping[str, Location],
    options: BuildOptions,
    runner: Runner,
    recipe: Recipe | None,
    in_passing: bool,
) -> tuple[BuildSummary, Snapshot]:
    if in_passing:
        return read_in_passing(folder, named, options, runner, recipe)
    return build(folder, named, options, runner, passages=False, default_recipe=recipe), open_snapshot(folder)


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
    if isinstance(against, Snapshot) or against == ():
        require(options.against_field is None, "--against-field is for files that --against names")
        yield against if isinstance(against, Snapshot) else None
        return
    if isinstance(against, Table):
        with scratch_folder(beside) as scratch:
            yield index_in_passing(scratch, against, recipe or Recipe(), needs_codes, runner)
        return
    reading = replace(
        reading, text_field=options.against_field or reading.text_field, include=None, exclude=None, name=None
    )
    with scratch_folder(beside) as scratch, named_sources(against, None, for_an_index=False) as named:
        try:
            summary, archive = _read(scratch / "against", named, reading, runner, recipe, in_passing=not needs_codes)
        except InputError as error:
            raise InputError(str(error).replace("--text-field", "--against-field")) from None
        if not summary.documents:
            why = f": {summary.skipped[0]}" if summary.skipped else ""
            raise InputError(f"--against has no text to compare with{why}")
        for line in skip_lines(summary.skipped, Wording(options.lang), SKIPS_SHOWN, "none_compared"):
            log.warning(f"--against: {line}")
        archive.label = " ".join(source.name for source in archive.manifest.sources)
        yield archive


def _refuse_overlap(source: Location, settings: ReadSettings, against: Against) -> None:
    """A file on both sides would be dropped as a leak of itself."""
    for path in _paths_of(against):
        problem = f"--against must name other files than the sources, but {printable(path)} overlaps with one"
        require(path_below(source, path.resolve()) is None, problem)
        if below := path_below(path.resolve(), source):
            admits = PathFilter(settings.include if path.is_file() else (), settings.exclude).admits
            is_read = admits(below.as_posix()) and not any(map(is_passed_over, below.parts))
            require(not is_read, f"{problem}: give --exclude {printable(below)}")


def _checked_targets(
    folder: Path, sources: list[Location], against: Against, options: CleaningOptions
) -> Output | None:
    """Refuse before the work is done, not after."""
    inputs = [*sources, *source_paths(folder), *_paths_of(against)]
    if isinstance(against, Snapshot):
        require(against.folder != folder, "--against must name another index: give this one its own --index")
        inputs += source_paths(against.folder)
    refuse_bad_reports(options.report, inputs)
    if options.output is None:
        return None
    output = Output.of(options.output, sources)
    output.check_place([*inputs, folder])
    if output.is_taken() and not options.may_run_again:
        raise output.refusal()
    return output


def _paths_of(against: Against) -> list[Location]:
    return [] if isinstance(against, Snapshot | Table) else [path for path in against if not is_pipe(path)]
