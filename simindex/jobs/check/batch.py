"""`check`: each paper against the index, and against the rest of its batch."""

import functools
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from simindex.errors import InputError, require
from simindex.jobs.check.findings import Candidate, Findings
from simindex.jobs.check.search import Search, Shelf, Spread
from simindex.jobs.papers import Paper
from simindex.jobs.runner import Runner
from simindex.match.alignment import Aligner
from simindex.native.kernel import I64, U64, Mask
from simindex.results import CheckResult, Searched
from simindex.sketch.keys import keys_of
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.sources.walk import glob_matcher, printable
from simindex.store.snapshot import Snapshot
from simindex.text.tokens import place_tokens

_CUT_SHORT = "some passages are in so many documents that not all of those are listed"


@dataclass(frozen=True)
class CheckOptions:
    templates: Sequence[str] = ()
    exclude_sources: Sequence[str] = ()
    index_only: bool = False
    min_shared: int = 0

    def __post_init__(self) -> None:
        require(self.min_shared >= 0, "min_shared must be 0 or more")


class Checker:
    def __init__(self, index: Snapshot, shelf: Shelf, papers: Sequence[Paper], unreadable: int, options: CheckOptions):
        self._index, self._shelf, self._papers, self._options = index, shelf, papers, options
        self._templates = [place_tokens(text).tokens for text in options.templates]
        self._is_excluded = glob_matcher(options.exclude_sources)
        self._indexed_ids = _ids_in_index(index, papers)
        self._spread: Spread = map
        self._batch = None
        if len(papers) > 1 and not options.index_only:
            ids = [own[0] if own else paper.id for paper, own in zip(papers, self._indexed_ids, strict=True)]
            self._batch = Shelf.of_texts(ids, [paper.text for paper in papers])
            # A paper that is also in the index counts once, as it is now.
            self._in_batch = np.sort(keys_of([id for own in self._indexed_ids for id in own]))
        self._searched = Searched(
            index=printable(index.folder),
            documents=index.manifest.documents,
            papers=len(papers) - 1 if self._batch else 0,
            unreadable_sources=sum(source.unreadable for source in index.manifest.sources),
            unreadable_papers=unreadable,
        )

    def check_all(self, runner: Runner) -> list[CheckResult]:
        if len(self._papers) > 1:
            return runner.run("Checking", self._check, [(number,) for number in range(len(self._papers))])
        with ThreadPoolExecutor(runner.workers) as threads:  # the cores share the one paper's sources
            self._spread = threads.map
            return [self._check(0)]

    def _check(self, number: int) -> CheckResult:
        paper = self._papers[number]
        placed = place_tokens(paper.text)
        if not len(placed.tokens):
            raise InputError(f"{paper.id} has no text")
        notes = list(paper.notes)
        left_out = self._in_batch if self._batch else keys_of(self._indexed_ids[number])

        def is_another(documents: I64) -> Mask:
            return ~np.isin(self._index.gather("id_keys", documents), left_out)

        candidates = self._candidates(self._shelf, placed.tokens, notes, is_another if len(left_out) else None)
        if self._batch:
            candidates += self._candidates(self._batch, placed.tokens, notes, lambda documents: documents != number)
        counted = self._counted(placed.tokens)
        if not counted.any():
            notes.append("nothing is left of it but the ignored template")
        return Findings(placed, counted, self._index.recipe.shingle).result(
            paper.id, candidates, self._options.min_shared, self._searched, notes
        )

    def _candidates(
        self, shelf: Shelf, tokens: U64, notes: list[str], allowed: Callable[[I64], Mask] | None
    ) -> list[Candidate]:
        def usable(documents: I64) -> Mask:
            mask = shelf.usable(documents) & allowed(documents) if allowed else shelf.usable(documents)
            if self._options.exclude_sources and len(documents):
                each, places = np.unique(documents, return_inverse=True)
                excluded = [self._is_excluded(id) or self._is_excluded(id.split("#")[0]) for id, _ in shelf.names(each)]
                mask &= ~np.array(excluded)[places]
            return mask

        def text(document: int) -> str:
            return str(shelf.texts(np.array([document]))[0].as_py())

        found = list(search := Search(replace(shelf, usable=usable), tokens, spread=self._spread))
        if search.cut_short and _CUT_SHORT not in notes:
            notes.append(_CUT_SHORT)
        names = shelf.names(np.array([each.document for each in found], np.int64))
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


def _ids_in_index(index: Snapshot, papers: Sequence[Paper]) -> list[list[str]]:
    """The ids that each paper's own file would have in the index."""
    roots = defaultdict(list)
    for source in index.manifest.sources if any(paper.path for paper in papers) else ():
        for place in dict.fromkeys(source.locations(index.folder)):
            roots[place].append(source.name)

    @functools.cache
    def file_ids(path: str) -> list[str]:
        folder, name = os.path.split(path)
        spellings = dict.fromkeys(
            map(Path, (path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path)))
        )
        return [
            "/".join([source, *map(printable, place.relative_to(root).parts)])
            for place in spellings
            for root in (place, *place.parents)
            for source in roots.get(root, ())
        ]

    return [[id + paper.inside for id in file_ids(paper.path)] if paper.path else [] for paper in papers]
