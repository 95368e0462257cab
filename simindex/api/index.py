"""An open index."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from simindex.api.arguments import PathLike, Paths, Text, explained
from simindex.errors import InputError, require
from simindex.jobs.info import describe, index_folder, source_paths
from simindex.jobs.opening import open_snapshot
from simindex.jobs.papers import Paper, as_paper, read_papers
from simindex.jobs.query import query, query_files
from simindex.jobs.runner import Runner
from simindex.options import (
    CheckOptions,
    DedupOptions,
    QueryFilesOptions,
    QueryOptions,
    WorkOptions,
    local_paths,
    several,
)
from simindex.recipe import Recipe
from simindex.results import (
    BuildSummary,
    CheckBatch,
    CheckResult,
    Damage,
    DedupResult,
    IndexInfo,
    QueryBatch,
    QueryResult,
    Skip,
)
from simindex.sources.entries import ReadSettings
from simindex.sources.walk import is_index, local_path
from simindex.store.snapshot import Snapshot

if TYPE_CHECKING:
    from simindex.jobs.check.search import Searchable
    from simindex.workflows.corpus import Against

T = TypeVar("T")


class Index:
    """One committed state of an index, from `simindex.open`, `build` or `create`.

    It follows its own changes; `refresh` brings in those of others. Threads may share it.

    Attributes:
        path: Its folder.
        last_build: What `simindex.build` did, if that is where it came from.
    """

    def __init__(self, path: Path, last_build: BuildSummary | None = None) -> None:
        self.path, self.last_build = path, last_build
        self._snapshot = open_snapshot(path)
        self._searchable: tuple[Snapshot, Searchable] | None = None
        self._writing = threading.RLock()

    def __len__(self) -> int:
        return self._snapshot.manifest.documents

    def __repr__(self) -> str:
        return f"<simindex.Index of {len(self):,} documents at {str(self.path)!r}>"

    @property
    def recipe(self) -> Recipe:
        """How this index makes its fingerprints."""
        return self._snapshot.recipe

    @property
    def settings(self) -> tuple[str, ...]:
        """The fields and the recipe that its documents were read and sketched with, as options."""
        return self._snapshot.manifest.settings()

    @explained
    def refresh(self) -> None:
        """Move on to the latest committed state."""
        self._snapshot = open_snapshot(self.path, self._snapshot.segments)

    def info(self) -> IndexInfo:
        """The recipe, counts, sizes, sources and skipped files."""
        snapshot = self._snapshot
        return describe(self.path, snapshot.manifest, snapshot.ledger)

    def text(self, id: str) -> str:
        """A document's stored text, which passages' source offsets refer to."""
        if (found := self._snapshot.find(str(id))) is None:
            raise InputError(f"the index has no document {id!r}")
        segment, rows = found
        return str(segment.texts(rows)[0].as_py())

    @explained
    def query(
        self,
        text: Text,
        distance: int | None = None,
        *,
        min_jaccard: float | None = None,
        top: int | None = None,
        explain: bool = False,
    ) -> QueryResult:
        """The documents near a text (a string), or near a file (a path object).

        With `distance`, exactly those within so many bits. Without, those that share more wording than chance.
        `min_jaccard` sets that floor, and `top` cuts the list.
        `explain` fills in `nearest` and `shares_passages` when nothing matches.
        """
        options = QueryOptions(distance=distance, min_jaccard=min_jaccard, top=top, explain=explain)
        return query(self._snapshot, [as_paper(text, "text", ReadSettings(html=self.recipe.html))], options)[0]

    @explained
    def query_files(self, papers: Paths, distance: int | None = None, **options: Any) -> QueryBatch:
        """`query` for every document of some files and folders. Takes the options of `simindex query` too."""
        return query_files(self._snapshot, local_paths(papers), QueryFilesOptions(distance=distance, **options))

    @explained
    def check(self, text: Text, **options: Any) -> CheckResult:
        """Which passages of a text (a string), or of a file (a path object), are in the index.

        Takes the options of `simindex check`, with underscores. A file is not its own source.
        """
        chosen = CheckOptions(**options)
        return self._check([text], lambda settings, _: ([as_paper(text, "text", settings)], []), chosen)[0]

    @explained
    def check_files(self, papers: Paths, **options: Any) -> CheckBatch:
        """`check` for every document of some files and folders, against each other too unless `index_only`."""
        paths, chosen = local_paths(papers), CheckOptions(**options)
        return self._check(paths, lambda settings, runner: read_papers(paths, settings, runner.processes), chosen)

    @explained
    def dedup(
        self, threshold: float | None = None, *, sources: str | Iterable[str] | None = None, **options: Any
    ) -> DedupResult:
        """Find the duplicates in the index, or among the `sources` of these names.

        Takes the options of `simindex dedup`, with underscores. Each dropped document reaches `threshold`
        against the very one that is kept for it.
        """
        from simindex.workflows.deduplicating import dedup_index

        chosen = DedupOptions(threshold=threshold, **options)
        names = None if sources is None else _names(sources)
        return dedup_index(self._snapshot, names, against_of(chosen.against), chosen)

    def minhashes(self) -> Iterator[tuple[str, Any]]:
        """Each document's id and `datasketch.LeanMinHash`, as `simindex.minhash` gives it."""
        from simindex.api.texts import minhash

        for segment in self._snapshot.segments:
            ids = iter(segment.documents(segment.live_rows(), ["id"]).column(0).to_pylist())
            for texts in segment.text_batches(segment.live_rows()):
                yield from ((next(ids), sketch) for sketch in minhash(texts, shingle=self.recipe.shingle))

    @explained
    def export(self, path: PathLike) -> None:
        """Write the live documents' ids, fingerprints and metadata to a Parquet file."""
        from simindex.output.reports import check_reports, export

        check_reports([local_path(path)], source_paths(self.path), [".parquet"])
        export(self._snapshot, local_path(path))

    def add(self, documents: Any, *, passages: bool | None = None, **work: Any) -> int:
        """Add `(id, text)` pairs, a mapping, or an Arrow table with `id` and `text`. Returns how many.

        A document replaces any earlier one that has its id. If one has no text, none is added.
        """
        from simindex.jobs import edit

        return self._write(lambda runner: edit.add(self.path, _pairs(documents), passages, runner), **work)

    def remove(self, ids: str | Iterable[str] = (), *, sources: str | Iterable[str] = ()) -> int:
        """Remove documents by id, all those of a file by its id, and whole sources by name. Returns how many."""
        from simindex.jobs import edit

        return self._write(lambda runner: edit.remove(self.path, _names(ids), _names(sources), runner))

    def compact(self, **work: Any) -> None:
        """Merge small segments, and erase removed text from the disk."""
        from simindex.jobs import edit

        self._write(lambda runner: edit.compact(self.path, runner), **work)

    @explained
    def verify(self, repair: bool = False) -> list[Damage]:
        """Check every file, and return the damaged ones. `repair` rebuilds those that are derived."""
        from simindex.jobs import edit
        from simindex.store.verify import find_damage

        if repair:
            return self._write(lambda runner: edit.repair(self.path, runner))
        self.refresh()
        return find_damage(self._snapshot)

    @explained
    def _write(self, change: Callable[[Runner], T], **work: Any) -> T:
        with self._writing, Runner.of(WorkOptions(**work)) as runner:
            outcome = change(runner)
            self.refresh()
            return outcome

    def _check(
        self,
        inputs: Sequence[Text],
        read: Callable[[ReadSettings, Runner], tuple[list[Paper], list[Skip]]],
        options: CheckOptions,
    ) -> CheckBatch:
        from simindex.workflows.checking import check_papers, check_targets

        check_targets(self._snapshot, inputs, options)
        with Runner(options.jobs, progress=options.progress) as runner:
            papers, skipped = read(options.read_settings(self.recipe), runner)
            return check_papers(*self._for_searching(runner), papers, skipped, options, runner)

    def _for_searching(self, runner: Runner) -> tuple[Snapshot, "Searchable"]:
        """Remembered for the next check, because marks that could not be stored take long to make."""
        from simindex.jobs.check.search import Searchable
        from simindex.workflows.checking import add_missing_marks

        known = self._searchable
        if known is None or known[0] is not self._snapshot:
            if not self._snapshot.manifest.passages:
                with self._writing:
                    if add_missing_marks(self.path, runner):
                        self.refresh()
            snapshot = self._snapshot
            known = self._searchable = snapshot, Searchable.of_index(snapshot)
        return known


def against_of(values: Sequence[Any]) -> "Against":
    """One index, or else sources."""
    indexes = [value for value in values if isinstance(value, Index) or is_index(local_path(value))]
    if not indexes:
        return local_paths(values)
    require(len(values) == 1, "--against takes one index, or files")
    return indexes[0]._snapshot if isinstance(indexes[0], Index) else open_snapshot(index_folder(indexes[0]))


def _names(values: object) -> list[str]:
    return list(map(str, several(values)))


def _pairs(documents: Any) -> Iterator[tuple[object, str]]:
    if hasattr(documents, "column_names"):
        require(
            {"id", "text"} <= set(documents.column_names),
            f"the table needs `id` and `text`, and has {documents.column_names}",
        )
        for start in range(0, len(documents), 8192):
            rows = documents.slice(start, 8192)
            yield from zip(rows["id"].to_pylist(), rows["text"].to_pylist(), strict=True)
        return
    for pair in documents.items() if hasattr(documents, "items") else documents:
        require(isinstance(pair, tuple | list) and len(pair) == 2, "documents must be (id, text) pairs")
        yield pair[0], pair[1]
