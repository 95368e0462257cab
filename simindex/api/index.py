"""An open index."""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from simindex.api.arguments import PathLike, Paths, Text, explained
from simindex.errors import InputError, require
from simindex.isolation import ProcessPool, available_cores
from simindex.jobs.info import describe
from simindex.jobs.locating import index_folder, source_paths
from simindex.jobs.opening import open_snapshot
from simindex.jobs.papers import Submissions, as_paper, read_submissions
from simindex.jobs.query import query, query_files
from simindex.jobs.runner import Runner, log
from simindex.messages import Note
from simindex.options import (
    CheckOptions,
    CleaningOptions,
    DedupOptions,
    DedupTableOptions,
    QueryFilesOptions,
    QueryOptions,
    RecipeOptions,
    ThreadOptions,
    WorkOptions,
    locations,
    several,
)
from simindex.recipe import Recipe
from simindex.results import (
    Addition,
    BuildSummary,
    CheckBatch,
    CheckResult,
    Damage,
    DedupResult,
    IndexInfo,
    QueryBatch,
    QueryResult,
)
from simindex.sources.entries import ReadSettings
from simindex.sources.formats import TEXT, format_of
from simindex.sources.locations import local_path, location, printable
from simindex.sources.walk import is_index
from simindex.store.snapshot import Snapshot

if TYPE_CHECKING:
    from simindex.jobs.check.search import Searchable
    from simindex.workflows.corpus import Against

T = TypeVar("T")


class Index:
    """One committed state of an index, from `simindex.open`, `build` or `create`.

    It follows its own changes; `refresh` brings in those of others. Threads may share it.
    Its parser processes stay for the next file, until it is closed or dropped.

    Attributes:
        path: Its folder.
        last_build: What `simindex.build` did, if that is where it came from.
    """

    def __init__(self, path: Path, last_build: BuildSummary | None = None) -> None:
        self.path, self.last_build = path, last_build
        self._snapshot = open_snapshot(path)
        self._searchable: tuple[Snapshot, Searchable] | None = None
        self._writing, self._starting = threading.RLock(), threading.Lock()
        self._parsers: ProcessPool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the parser processes. They start again if they are needed."""
        with self._starting:
            parsers, self._parsers = self._parsers, None
        if parsers:
            parsers.close()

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
        name: str | None = None,
        min_jaccard: float | None = None,
        top: int | None = None,
        explain: bool = False,
    ) -> QueryResult:
        """The documents near a text (a string), a file (a path object), or a file's bytes with its `name`.

        With `distance`, exactly those within so many bits. Without, those that share more wording than chance.
        `min_jaccard` sets that floor, and `top` cuts the list.
        `explain` fills in `nearest` and `shares_passages` when nothing matches.
        """
        options = QueryOptions(distance=distance, min_jaccard=min_jaccard, top=top, explain=explain)
        paper = as_paper(text, name or "text", ReadSettings(html=self.recipe.html), self._processes())
        return query(self._snapshot, [paper], options)[0]

    @explained
    def query_files(self, papers: Paths, distance: int | None = None, **options: Any) -> QueryBatch:
        """`query` for every document of some files and folders. Takes the options of `simindex query` too."""
        paths, chosen = locations(papers), QueryFilesOptions(distance=distance, **options)
        with self._runner(chosen) as runner:
            return query_files(self._snapshot, paths, chosen, runner)

    @explained
    def check(self, text: Text, *, name: str | None = None, **options: Any) -> CheckResult:
        """Which passages of a text (a string), a file (a path object), or a file's bytes are in the index.

        Bytes are read as a file of that `name` would be. Takes the options of `simindex check`, with underscores.
        A file is not its own source.
        """

        def read(settings: ReadSettings, runner: Runner) -> Submissions:
            return Submissions([as_paper(text, name or "text", settings, runner.processes)])

        return self._check([text], read, CheckOptions(**options))[0]

    @explained
    def check_files(self, papers: Paths, **options: Any) -> CheckBatch:
        """`check` for every document of some files and folders, against each other too unless `index_only`."""
        paths, chosen = locations(papers), CheckOptions(**options)
        return self._check(paths, lambda settings, runner: read_submissions(paths, settings, runner.processes), chosen)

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
        with comparing_against(chosen) as against:
            return dedup_index(self._snapshot, names, against, chosen)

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
        from simindex.output.parquet import export
        from simindex.output.targets import refuse_bad_reports

        refuse_bad_reports([local_path(path)], source_paths(self.path), [".parquet"])
        export(self._snapshot, local_path(path))

    def add(
        self,
        documents: Any,
        *,
        columns: str | Sequence[str] | None = None,
        id_field: str | None = None,
        passages: bool | None = None,
        **work: Any,
    ) -> int:
        """Add `(id, text)` pairs, a mapping, or any data that `simindex.duplicated` takes. Returns how many.

        A document replaces any earlier one that has its id, and an id may be given only once. Texts without ids are
        numbered. Empty ones are skipped.
        """
        from simindex.jobs.build.tables import add
        from simindex.sources.data import tables_of

        tables = tables_of(documents, None if columns is None else several(columns), id_field)
        return self._write(lambda runner: add(self.path, tables, passages, runner), **work)

    @explained
    def add_if_new(self, id: object, text: str, **options: Any) -> Addition:
        """Add a text unless the index has one that `dedup` would keep for it. Takes `rule` and `threshold`.

        As in a feed, nothing is replaced: an id that is taken gets `~` and a number.
        """
        from simindex.sources.data import table_of
        from simindex.workflows.deduplicating import dedup_table

        require(isinstance(text, str) and id not in (None, ""), "add_if_new takes an id and a string")
        chosen = DedupTableOptions(against=(self,), add=True, **options)
        with self._writing:
            with comparing_against(chosen) as against:
                result = dedup_table(table_of({id: text}, None, None), against, chosen, single=True).result
            if result.added:
                numbered = f"{id}~{self._snapshot.manifest.texts_added}"
                return Addition(True, numbered if self._snapshot.find(numbered) else str(id))
        duplicate = next(iter(result), None)
        return Addition(False, None, duplicate.kept, duplicate.jaccard) if duplicate else Addition(False)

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
        inputs: Sequence[object],
        read: Callable[[ReadSettings, Runner], Submissions],
        options: CheckOptions,
    ) -> CheckBatch:
        from simindex.workflows.checking import check_papers, refuse_bad_targets

        refuse_bad_targets(self._snapshot, inputs, options)
        with self._runner(options) as runner:
            submissions = read(options.read_settings(self.recipe), runner)
            return check_papers(*self._for_searching(runner), submissions, options, runner)

    def _runner(self, options: ThreadOptions) -> Runner:
        """Another number of jobs needs processes of its own."""
        return Runner(options.jobs, progress=options.progress, processes=None if options.jobs else self._processes())

    def _processes(self) -> ProcessPool:
        with self._starting:
            if self._parsers is None or self._parsers.is_inherited:
                self._parsers = ProcessPool(available_cores())
                weakref.finalize(self, self._parsers.close)
            return self._parsers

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


@contextlib.contextmanager
def comparing_against(options: CleaningOptions) -> Iterator["Against"]:
    """One index, or else sources. An `Index` that is added to follows that."""
    adds = isinstance(options, DedupOptions) and options.add
    named = [value if isinstance(value, Index) else location(value) for value in options.against]
    if adds and isinstance(folder := named[0], Path) and _may_become_an_archive(folder):
        _create_archive(folder.resolve(), options)
    indexes = [each for each in named if isinstance(each, Index) or (isinstance(each, Path) and is_index(each))]
    if not indexes:
        require(not adds, "--add needs --against to name an index, which is a local folder: `simindex build` makes one")
        yield locations(named)
        return
    require(len(named) == 1, "--against takes one index, or files")
    index = indexes[0] if isinstance(indexes[0], Index) else Index(index_folder(indexes[0]))
    with index._writing if adds else contextlib.nullcontext():
        yield index._snapshot
        if adds:
            index.refresh()


def _may_become_an_archive(folder: Path) -> bool:
    if folder.is_dir():
        return not any(folder.iterdir())
    return not folder.exists() and folder.absolute().parent.is_dir() and format_of(folder.name) is TEXT


def _create_archive(folder: Path, options: CleaningOptions) -> None:
    from simindex.jobs import edit

    log.warning(Note.of("new_archive", (printable(folder),)))
    with Runner() as runner:
        edit.create(folder, options if isinstance(options, RecipeOptions) else RecipeOptions(), runner)


def _names(values: object) -> list[str]:
    return list(map(str, several(values)))
