"""`check`: each paper against the index, and against the rest of its batch."""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from simindex.errors import InputError
from simindex.jobs.check.aligning import Spread
from simindex.jobs.check.indexed_papers import ids_in_index
from simindex.jobs.check.scoring import Candidate, Scorer
from simindex.jobs.check.search import Search, Searchable
from simindex.jobs.papers import Paper
from simindex.jobs.runner import Runner
from simindex.match.alignment import Aligner
from simindex.messages import Note
from simindex.native.kernel import I64, U64, Mask
from simindex.options import CheckOptions
from simindex.results import CheckResult, Searched
from simindex.sketch.keys import keys_of
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.sources.filters import glob_matcher
from simindex.sources.locations import printable
from simindex.store.snapshot import Snapshot
from simindex.text.tokens import place_tokens


class Checker:
    def __init__(
        self,
        index: Snapshot,
        searchable: Searchable,
        papers: Sequence[Paper],
        unreadable: int,
        templates: Sequence[str],
        options: CheckOptions,
    ) -> None:
        self._index, self._searchable, self._papers, self._options = index, searchable, papers, options
        self._templates = [place_tokens(text).tokens for text in templates]
        self._is_excluded = glob_matcher(options.exclude_source)
        self._indexed_ids = ids_in_index(index, papers)
        self._spread: Spread = map
        self._has_batch = len(papers) > 1 and not options.index_only
        self._batch: Searchable | None = None
        # A paper that is also in the index counts once, as it is now.
        self._in_batch = np.sort(keys_of([id for indexed in self._indexed_ids for id in indexed]))
        self._searched = Searched(
            index=printable(index.folder),
            documents=index.manifest.documents,
            papers=len(papers) - 1 if self._has_batch else 0,
            unreadable_sources=sum(source.unreadable for source in index.manifest.sources),
            unreadable_papers=unreadable,
            settings=index.manifest.settings(),
        )

    def check_all(self, runner: Runner) -> list[CheckResult]:
        if self._has_batch:
            self._batch = self._searchable_batch(runner)
        if len(self._papers) > 1:
            return runner.run("Checking", self._check, [(number,) for number in range(len(self._papers))])
        with ThreadPoolExecutor(runner.workers) as threads:  # the cores share the one paper's originals
            self._spread = threads.map
            return [self._check(0)]

    def _searchable_batch(self, runner: Runner) -> Searchable:
        ids = [known[0] if known else paper.id for paper, known in zip(self._papers, self._indexed_ids, strict=True)]
        return Searchable.of_texts(ids, [paper.text for paper in self._papers], runner)

    def _check(self, number: int) -> CheckResult:
        paper = self._papers[number]
        placed = place_tokens(paper.text)
        if not len(placed.tokens):
            raise InputError(f"{paper.id} has no text")
        notes = list(paper.notes)
        left_out = self._in_batch if self._batch else keys_of(self._indexed_ids[number])

        def is_another(documents: I64) -> Mask:
            return ~np.isin(self._index.gather("id_keys", documents), left_out)

        candidates = self._candidates(self._searchable, placed.tokens, notes, is_another if len(left_out) else None)
        if self._batch:
            candidates += self._candidates(self._batch, placed.tokens, notes, lambda documents: documents != number)
        counted = self._counted(placed.tokens)
        if not counted.any():
            notes.append(Note.of("only_template"))
        return Scorer(placed, counted, self._index.recipe.shingle).result(
            paper.id, candidates, self._options.min_shared, self._searched, notes
        )

    def _candidates(
        self, searchable: Searchable, tokens: U64, notes: list[Note], allowed: Callable[[I64], Mask] | None
    ) -> list[Candidate]:
        def usable(documents: I64) -> Mask:
            mask = searchable.usable(documents) & allowed(documents) if allowed else searchable.usable(documents)
            if self._options.exclude_source and len(documents):
                each, places = np.unique(documents, return_inverse=True)
                excluded = [
                    self._is_excluded(id) or self._is_excluded(id.split("#")[0]) for id, _ in searchable.names(each)
                ]
                mask &= ~np.array(excluded)[places]
            return mask

        def text(document: int) -> str:
            return str(searchable.texts(np.array([document]))[0].as_py())

        found = list(search := Search(replace(searchable, usable=usable), tokens, spread=self._spread))
        if search.cut_short and (note := Note.of("many_holders")) not in notes:
            notes.append(note)
        names = searchable.names(np.array([each.document for each in found], np.int64))
        return [
            Candidate(id, url, each.alignment, functools.partial(text, each.document), each.digest)
            for each, (id, url) in zip(found, names, strict=True)
        ]

    def _counted(self, tokens: U64) -> Mask:
        counted = np.ones(len(tokens), np.bool_)
        for template in self._templates:
            if alignment := Aligner(tokens, min(GUARANTEED_RUN, len(template))).align(template):
                counted[alignment.matched] = False
        return counted
