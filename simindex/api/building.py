"""The functions that start from sources, or from nothing."""

from typing import Any

from simindex.api.arguments import PathLike, Paths, explained
from simindex.api.index import Index, against_of
from simindex.jobs.info import index_folder, named_index
from simindex.jobs.runner import Runner
from simindex.options import BuildOptions, DedupSourcesOptions, RecipeOptions, StripOptions, local_paths
from simindex.results import DedupResult, StripResult


@explained
def open(index: PathLike | None = None) -> Index:
    """Open the index in a folder: by default `$SIMINDEX_INDEX`, or else `.simindex`."""
    return Index(index_folder(index))


@explained
def create(index: PathLike | None = None, **recipe: Any) -> Index:
    """Make an empty index for `Index.add`, or open the one that is there if its recipe agrees.

    Takes `bits`, `features`, `shingle`, `dictionary` and `html`.
    """
    from simindex.jobs import edit

    options = RecipeOptions(**recipe)
    with Runner() as runner:
        edit.create(index_folder(index), options, runner)
    return open(index)


@explained
def build(sources: Paths, index: PathLike | None = None, *, passages: bool = True, **options: Any) -> Index:
    """Index files and folders, or bring an index up to date with them.

    Takes the options of `simindex build`, with underscores; `passages=False` leaves out what only `check`
    needs. The result's `last_build` says what was done and what was skipped.
    """
    from simindex.jobs.build import naming, sync

    chosen, folder = BuildOptions(**options), index_folder(index)
    named = naming.name_sources(local_paths(sources), chosen.name)
    with Runner.of(chosen) as runner:
        return Index(folder, sync.build(folder, named, chosen, runner, bool(passages)))


@explained
def dedup(sources: Paths, index: PathLike | None = None, **options: Any) -> DedupResult:
    """Find the duplicates among these sources.

    No index is read or left, unless `index` or `$SIMINDEX_INDEX` names one, which is then built or refreshed first.
    Takes the options of `build` and of `Index.dedup`.
    """
    from simindex.workflows.deduplicating import dedup_sources

    chosen = DedupSourcesOptions(**options)
    return dedup_sources(local_paths(sources), named_index(index), against_of(chosen.against), chosen)


@explained
def strip(sources: Paths, index: PathLike | None = None, **options: Any) -> StripResult:
    """Find the passages that documents repeat, or that a test set has, and with `output` write the corpus without them.

    Takes the options of `simindex strip`, with underscores. As in `dedup`, an index is used only if one is named.
    """
    from simindex.workflows.stripping import strip_sources

    chosen = StripOptions(**options)
    return strip_sources(local_paths(sources), named_index(index), against_of(chosen.against), chosen)
