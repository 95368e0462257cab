"""The functions that start from sources, or from nothing."""

import os
from pathlib import Path
from typing import Any

from simindex.api.arguments import PathLike, Paths, explained
from simindex.api.index import Index, comparing_against
from simindex.errors import InputError, require
from simindex.jobs.locating import index_folder, named_index
from simindex.jobs.runner import Runner
from simindex.options import (
    BuildOptions,
    CheckOptions,
    DedupSourcesOptions,
    RecipeOptions,
    StripOptions,
    locations,
    several,
)
from simindex.results import CheckBatch, DedupResult, StripResult
from simindex.sources.data import is_frame_or_array
from simindex.sources.locations import Location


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
    with naming.named_sources(_sources(sources), chosen.name, for_an_index=True) as named, Runner.of(chosen) as runner:
        return Index(folder, sync.build(folder, named, chosen, runner, bool(passages)))


@explained
def check(papers: Paths, index: PathLike | None = None, **options: Any) -> CheckBatch:
    """Check the papers in some files and folders against each other, and against an index if there is one.

    That is `index`, else `$SIMINDEX_INDEX`, else `.simindex`. Takes the options of `simindex check`, with underscores.
    """
    from simindex.workflows.checking import check_among_themselves

    if not named_index(index) and not index_folder(None).exists():
        return check_among_themselves(locations(papers), CheckOptions(**options))
    with open(index) as opened:
        return opened.check_files(papers, **options)


@explained
def dedup(sources: Paths, index: PathLike | None = None, **options: Any) -> DedupResult:
    """Find the duplicates among these sources.

    No index is read or left, unless `index` or `$SIMINDEX_INDEX` names one, which is then built or refreshed first.
    Takes the options of `build` and of `Index.dedup`.
    """
    from simindex.jobs.build.naming import require_sources
    from simindex.workflows.deduplicating import dedup_sources

    chosen = DedupSourcesOptions(**options)
    paths, folder = _sources(sources), named_index(index)
    if chosen.add:
        require_sources(paths)  # before an archive is made for them
    with comparing_against(chosen) as against:
        return dedup_sources(paths, folder, against, chosen)


@explained
def strip(sources: Paths, index: PathLike | None = None, **options: Any) -> StripResult:
    """Find the passages that documents repeat, or that a test set has, and with `output` write the corpus without them.

    Takes the options of `simindex strip`, with underscores. As in `dedup`, an index is used only if one is named.
    """
    from simindex.workflows.stripping import strip_sources

    chosen = StripOptions(**options)
    paths, folder = _sources(sources), named_index(index)
    with comparing_against(chosen) as against:
        return strip_sources(paths, folder, against, chosen)


def _sources(sources: Any) -> tuple[Location, ...]:
    """Data in memory is easily passed here by mistake."""
    advice = "for texts or a data frame in memory, use `simindex.duplicated` or `Index.add`"
    if isinstance(sources, str | os.PathLike):
        return locations(sources)
    require(not is_frame_or_array(sources), f"sources are paths: {advice}")
    values = several(sources)
    require(all(isinstance(value, str | os.PathLike) for value in values), f"sources are paths: {advice}")
    paths = locations(values)
    may_be_text = bool(values) and isinstance(values[0], str) and values[0] != "-"
    if may_be_text and isinstance(paths[0], Path) and not os.path.exists(paths[0]):
        raise InputError(f"{values[0][:60]!r} does not exist: check the path; {advice}")
    return paths
