"""Getting an index."""

from dataclasses import asdict
from typing import Unpack

from simindex.api.arguments import (
    BuildOptions,
    PathLike,
    Paths,
    ReadingOptions,
    RecipeOptions,
    WorkOptions,
    explained,
    known,
    paths,
    picked,
    strings,
)
from simindex.api.index import DedupArguments, Index, prepare_dedup
from simindex.jobs.info import index_folder
from simindex.jobs.runner import Runner, log
from simindex.results import DedupResult
from simindex.store.manifest import MANIFEST


class BuildArguments(BuildOptions, WorkOptions, total=False):
    pass


class BuildAndDedupArguments(BuildOptions, DedupArguments, total=False):
    pass


@explained
def open(index: PathLike | None = None) -> Index:
    """Open the index in a folder: by default `$SIMINDEX_INDEX`, or else `.simindex`."""
    return Index(index_folder(index))


@explained
def create(index: PathLike | None = None, **recipe: Unpack[RecipeOptions]) -> Index:
    """Make an empty index for `Index.add`, or open the one that is there if its recipe agrees."""
    from simindex.jobs import edit

    known(recipe, RecipeOptions)
    with Runner() as runner:
        edit.create(index_folder(index), picked(recipe, RecipeOptions), runner)
    return open(index)


@explained
def build(
    sources: Paths, index: PathLike | None = None, *, passages: bool = True, **options: Unpack[BuildArguments]
) -> Index:
    """Index files and folders, or bring an index up to date with them.

    Takes the options of `simindex build`, with underscores; `passages=False` leaves out what only `check`
    needs. The result's `last_build` says what was done and what was skipped.
    """
    from simindex.jobs.build import sync

    known(options, BuildArguments)
    filters = {
        name: tuple(strings(given))
        for name, given in picked(options, BuildOptions).items()
        if name in ("include", "exclude")
    }
    request = sync.BuildRequest(
        paths(sources),
        options.get("name"),
        picked(options, RecipeOptions),
        picked(options, ReadingOptions) | filters,
        passages,
        options.get("strict", False),
        options.get("prune", False),
    )
    with Runner(**picked(options, WorkOptions)) as runner:
        summary = sync.build(index_folder(index), request, runner)
    return Index(index_folder(index), summary)


@explained
def dedup(sources: Paths, index: PathLike | None = None, **options: Unpack[BuildAndDedupArguments]) -> DedupResult:
    """Build or refresh the index for these sources, and find the duplicates among them alone.

    Takes the options of `build` and of `Index.dedup`.
    """
    from simindex.jobs.build.sources import name_sources
    from simindex.output.summaries import build_lines

    known(options, BuildAndDedupArguments)
    named, folder = name_sources(paths(sources), options.get("name")), index_folder(index)
    plan = prepare_dedup(folder, list(named.values()), picked(options, DedupArguments))
    building = picked(options, BuildArguments)
    if plan.against and not (folder / MANIFEST).exists():  # the two must be comparable
        building = {
            name: value for name, value in asdict(plan.against.recipe).items() if name in RecipeOptions.__annotations__
        } | building
    built = build(paths(sources), folder, passages=False, **building)
    for line in build_lines(built.last_build) if built.last_build else ():
        log.info(line)
    return built.dedup(sources=list(named), **picked(options, DedupArguments))
