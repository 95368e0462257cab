"""An open index."""

import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from simindex.api.arguments import (
    PathLike,
    Paths,
    ReadingOptions,
    Text,
    WorkOptions,
    as_paper,
    explained,
    known,
    paths,
    picked,
    strings,
)
from simindex.errors import IndexLockedError, InputError, require
from simindex.jobs.info import describe, index_folder
from simindex.jobs.papers import Paper, read_papers
from simindex.jobs.query import QueryOptions, query, query_all
from simindex.jobs.runner import Runner, log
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
from simindex.sketch.keys import keys_of
from simindex.sources.documents import ReadOptions
from simindex.store.manifest import MANIFEST, read_manifest
from simindex.store.snapshot import Snapshot

if TYPE_CHECKING:
    from simindex.jobs.check.search import Shelf
    from simindex.jobs.dedup.job import DedupOptions

T = TypeVar("T")


class DedupChoices(WorkOptions, total=False):
    """The options of `simindex dedup`."""

    distance: int | None
    keep: str | None
    against: "Index | PathLike | None"
    contained: float | None
    report: Paths | None
    output: PathLike | None
    lang: str | None


class DedupArguments(DedupChoices, total=False):
    threshold: float | None


class CheckArguments(ReadingOptions, total=False):
    """The options of `simindex check`. `ignore` takes templates: strings are texts, and path objects files."""

    ignore: Text | Iterable[Text] | None
    exclude_source: str | Iterable[str] | None
    index_only: bool
    min_shared: int | None
    anonymize: bool
    report: Paths | None
    lang: str | None
    jobs: int | None
    progress: bool


class Index:
    """One committed state of an index, from `simindex.open`, `build` or `create`.

    It follows its own changes; `refresh` brings in those of others. Threads may share it.

    Attributes:
        path: Its folder.
        last_build: What `simindex.build` did, if that is where it came from.
    """

    def __init__(self, path: Path, last_build: BuildSummary | None = None) -> None:
        self.path, self.last_build = path, last_build
        self._snapshot = Snapshot.open(path)
        self._shelf: tuple[Snapshot, Shelf] | None = None
        self._writing = threading.RLock()

    def __len__(self) -> int:
        return self._snapshot.manifest.documents

    def __repr__(self) -> str:
        return f"<simindex.Index of {len(self):,} documents at {str(self.path)!r}>"

    @property
    def recipe(self) -> Recipe:
        """How this index makes its fingerprints."""
        return self._snapshot.recipe

    @explained
    def refresh(self) -> None:
        """Move on to the latest committed state."""
        self._snapshot = Snapshot.open(self.path, self._snapshot.segments)

    def info(self) -> IndexInfo:
        """The recipe, counts, sizes, sources and skipped files."""
        snapshot = self._snapshot
        return describe(self.path, snapshot.manifest, snapshot.ledger)

    def text(self, id: str) -> str:
        """A document's stored text, which passages' source offsets refer to."""
        for segment in self._snapshot.segments:
            if len(rows := segment.rows_with("id_keys", keys_of([str(id)]))):
                return str(segment.texts(rows)[0].as_py())
        raise InputError(f"the index has no document {id!r}")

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

        With `distance`, exactly those within so many bits. Without, those within the recipe's default
        radius that share more wording than chance. `min_jaccard` sets that floor, and `top` cuts the list.
        `explain` fills in `nearest` and `shares_passages` when nothing matches.
        """
        paper = as_paper(text, "text", self._reading({}))
        return query(self._snapshot, [paper], QueryOptions(distance, min_jaccard, top, explain))[0]

    @explained
    def query_files(
        self,
        papers: Paths,
        distance: int | None = None,
        *,
        min_jaccard: float | None = None,
        top: int | None = None,
        explain: bool = False,
        jobs: int | None = None,
        progress: bool = False,
        **reading: Unpack[ReadingOptions],
    ) -> QueryBatch:
        """`query` for every document of some files and folders."""
        known(reading, ReadingOptions)
        options = QueryOptions(distance, min_jaccard, top, explain)
        with Runner(jobs, progress=progress) as runner:
            read, skipped = read_papers(strings(papers), self._reading(reading), runner.processes)
            for paper in read:
                for note in paper.notes:
                    log.warning(f"{paper.id}: {note}")
            return QueryBatch(tuple(query_all(self._snapshot, read, options, runner)), tuple(skipped))

    @explained
    def check(self, text: Text, **options: Unpack[CheckArguments]) -> CheckResult:
        """Which passages of a text (a string), or of a file (a path object), are in the index.

        Takes the options of `simindex check`, with underscores. A file is not its own source.
        """
        paper = as_paper(text, "text", self._reading(options))
        return self._check(lambda _: ([paper], []), [] if isinstance(text, str) else paths(text), options)[0]

    @explained
    def check_files(self, papers: Paths, **options: Unpack[CheckArguments]) -> CheckBatch:
        """`check` for every document of some files and folders, against each other too unless `index_only`."""
        named, reading = strings(papers), self._reading(options)
        return self._check(lambda runner: read_papers(named, reading, runner.processes), paths(named), options)

    @explained
    def dedup(
        self,
        threshold: float | None = None,
        *,
        sources: str | Iterable[str] | None = None,
        **options: Unpack[DedupChoices],
    ) -> DedupResult:
        """Find the duplicates in the index, or among the `sources` of these names.

        Takes the options of `simindex dedup`, with underscores. Each dropped document reaches `threshold`
        (0.7 by default) against the very one that is kept for it.
        """
        from simindex.jobs.dedup.job import dedup
        from simindex.output.cleaned import write_cleaned
        from simindex.output.reports import write_report

        known(options, DedupChoices)
        snapshot, plan = self._snapshot, prepare_dedup(self.path, [], {"threshold": threshold, **options})
        with Runner(**picked(options, WorkOptions)) as runner:
            result = dedup(snapshot, None if sources is None else strings(sources), plan, runner)
        if output := options.get("output"):
            with Runner(options.get("jobs"), progress=options.get("progress", False)) as runner:
                write_cleaned(result.drops, Path(output), runner)
        for path in paths(options.get("report")):
            write_report(result, path, options.get("lang"))
        return result

    def minhashes(self) -> Iterator[tuple[str, Any]]:
        """Each document's id and `datasketch.LeanMinHash`, as `simindex.minhash` gives it."""
        from simindex.api.texts import minhash

        for segment in self._snapshot.segments:
            ids = iter(segment.documents(segment.live_rows(), ["id"]).column(0).to_pylist())
            for texts in segment.text_batches(segment.live_rows()):
                yield from ((next(ids), each) for each in minhash(texts, shingle=self.recipe.shingle))

    @explained
    def export(self, path: PathLike) -> None:
        """Write the live documents' ids, fingerprints and metadata to a Parquet file."""
        from simindex.output.reports import check_reports, export

        check_reports([Path(path)], _source_paths(self.path), [".parquet"])
        export(self._snapshot, Path(path))

    def add(self, documents: Any, *, passages: bool | None = None, **work: Unpack[WorkOptions]) -> int:
        """Add `(id, text)` pairs, a mapping, or an Arrow table with `id` and `text`. Returns how many.

        A document replaces any earlier one that has its id. If one has no text, none is added.
        """
        from simindex.jobs import edit

        return self._write(lambda runner: edit.add(self.path, _pairs(documents), passages, runner), work)

    def remove(self, ids: str | Iterable[str] = (), *, sources: str | Iterable[str] = ()) -> int:
        """Remove documents by id, all those of a file by its id, and whole sources by name. Returns how many."""
        from simindex.jobs import edit

        return self._write(lambda runner: edit.remove(self.path, _ids(ids), strings(sources), runner), {})

    def compact(self, **work: Unpack[WorkOptions]) -> None:
        """Merge small segments, and erase removed text from the disk."""
        from simindex.jobs import edit

        self._write(lambda runner: edit.compact(self.path, runner), work)

    def verify(self, repair: bool = False) -> list[Damage]:
        """Check every file, and return the damaged ones. `repair` rebuilds those that are derived."""
        from simindex.jobs import edit

        return self._write(lambda runner: edit.check_health(self.path, repair, runner), {})

    @explained
    def _write(self, change: Callable[[Runner], T], work: WorkOptions) -> T:
        with self._writing, Runner(**work) as runner:
            outcome = change(runner)
            self.refresh()
            return outcome

    def _reading(self, options: Any) -> ReadOptions:
        return ReadOptions(**picked(options, ReadingOptions), html=self.recipe.html)

    def _check(
        self,
        read: Callable[[Runner], tuple[list[Paper], list[Skip]]],
        inputs: list[Path],
        options: CheckArguments,
    ) -> CheckBatch:
        from simindex.jobs.check.batch import Checker, CheckOptions
        from simindex.output.reports import anonymized, check_reports, write_report

        known(options, CheckArguments)
        ignore = options.get("ignore") or []
        templates = list(ignore) if isinstance(ignore, Iterable) and not isinstance(ignore, str) else [ignore]
        if reports := paths(options.get("report")):
            files = [Path(each) for each in templates if not isinstance(each, str)]
            check_reports(reports, inputs + files + _source_paths(self.path), language=options.get("lang"))
        settings = CheckOptions(
            [as_paper(each, "template", self._reading(options)).text for each in templates],
            strings(options.get("exclude_source")),
            options.get("index_only", False),
            options.get("min_shared") or 0,
        )
        with Runner(options.get("jobs"), progress=options.get("progress", False)) as runner:
            papers, skipped = read(runner)
            results = Checker(*self._searchable(runner), papers, len(skipped), settings).check_all(runner)
        batch = CheckBatch(tuple(map(anonymized, results) if options.get("anonymize") else results), tuple(skipped))
        for path in reports:
            write_report(batch, path, options.get("lang"))
        return batch

    def _searchable(self, runner: Runner) -> tuple[Snapshot, "Shelf"]:
        from simindex.jobs.check.search import Shelf

        if not self._snapshot.manifest.passages and not (self._shelf and self._shelf[0] is self._snapshot):
            from simindex.jobs import edit

            log.info("The index has no passage marks yet: adding them from its stored text.")
            try:
                with self._writing:
                    edit.add_passages(self.path, runner)
                    self.refresh()
            except (IndexLockedError, OSError):
                log.info("The index cannot be written now, so the marks serve this run only.")
        snapshot, shelf = self._snapshot, self._shelf
        if shelf is None or shelf[0] is not snapshot:
            shelf = self._shelf = snapshot, Shelf.of_index(snapshot)
        return shelf


def prepare_dedup(folder: Path, new_sources: list[Path], options: Any) -> "DedupOptions":
    """Refuse bad options and outputs before any work is done."""
    from simindex.jobs.dedup.field import Rule
    from simindex.jobs.dedup.job import DedupOptions
    from simindex.output.cleaned import check_output_folder
    from simindex.output.reports import check_reports

    against = options.get("against")
    other = (
        None
        if against is None
        else against._snapshot
        if isinstance(against, Index)
        else Snapshot.open(index_folder(against))
    )
    require(
        other is None or other.folder != folder,
        "--against must name another index: give this one its own --index",
    )
    rule = Rule.of(options.get("threshold"), options.get("distance"))
    plan = DedupOptions(rule, options.get("keep") or "longest", other, options.get("contained"))
    protected = new_sources + _source_paths(folder) + (_source_paths(other.folder) if other else [])
    check_reports(paths(options.get("report")), protected, language=options.get("lang"))
    if options.get("output"):
        check_output_folder(Path(options["output"]), [*protected, folder])
    return plan


def _source_paths(folder: Path) -> list[Path]:
    return [source.location(folder) for source in read_manifest(folder).sources] if (folder / MANIFEST).exists() else []


def _ids(ids: Any) -> list[str]:
    return list(map(str, ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]))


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
