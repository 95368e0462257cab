"""`check`: each paper against the index, and against the rest of its batch."""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from simindex.errors import InputError
from simindex.jobs.check.aligning import Found, Spread
from simindex.jobs.check.authors import Authors
from simindex.jobs.check.body import Body
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.class_text import ClassText
from simindex.jobs.check.indexed_papers import ids_in_index
from simindex.jobs.check.pairs import Overlap, class_results
from simindex.jobs.check.scoring import Scorer, holders_of_tokens
from simindex.jobs.check.search import Search, Searchable
from simindex.jobs.papers import Paper
from simindex.jobs.runner import Runner
from simindex.match.alignment import Alignment
from simindex.match.attribution import credit_originals
from simindex.match.jaccard import resemblance
from simindex.messages import Note
from simindex.native.kernel import I64, U64, Mask
from simindex.options import CheckOptions
from simindex.results import CheckBatch, CheckResult, Searched, Skip
from simindex.sketch.keys import keys_of
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.sources.filters import glob_matcher
from simindex.sources.locations import printable
from simindex.store.snapshot import Snapshot
from simindex.text.shingles import shingles_of
from simindex.text.tokens import place_tokens

_FORMULA_HOLDERS = 3
_LONGEST_PHRASE = 20  # tokens


class Checker:
    def __init__(
        self,
        index: Snapshot,
        searchable: Searchable,
        papers: Sequence[Paper],
        skipped: Sequence[Skip],
        ignored: Sequence[str],
        options: CheckOptions,
    ) -> None:
        self._index, self._searchable, self._options = index, searchable, options
        self._papers, self._skipped = papers, skipped
        self._ignored = [place_tokens(text).tokens for text in ignored]
        self._is_excluded = glob_matcher(options.exclude_source)
        self._run = options.min_run or GUARANTEED_RUN
        self._indexed_ids = ids_in_index(index, papers)
        self._authors = Authors(papers, self._indexed_ids, skipped, options.author)
        self._class = ClassText(papers, self._authors.likely_names(), options.count_block)
        self._spread: Spread = map
        self._has_batch = len(papers) > 1 and not options.index_only
        self._batch: Searchable | None = None
        # A paper that is also in the index counts once, as it is now.
        self._in_batch = np.sort(keys_of([id for indexed in self._indexed_ids for id in indexed]))
        self._searched = Searched(
            index=printable(index.folder) if index.label else "",
            documents=index.manifest.documents,
            papers=len(papers) - 1 if self._has_batch else 0,
            unreadable_sources=sum(source.unreadable for source in index.manifest.sources),
            unreadable_papers=len(skipped),
            settings=index.manifest.settings() if index.label else (),
            options=options.as_options(),
        )

    def check_all(self, runner: Runner) -> CheckBatch:
        if self._has_batch:
            ids = [
                known[0] if known else paper.id for paper, known in zip(self._papers, self._indexed_ids, strict=True)
            ]
            self._batch = Searchable.of_batch(ids, [paper.text for paper in self._papers], self._class.own, runner)
        if len(self._papers) > 1:
            checked = runner.run("Checking", self._check, [(number,) for number in range(len(self._papers))])
        else:
            with ThreadPoolExecutor(runner.workers) as threads:  # the cores share the one paper's originals
                self._spread = threads.map
                checked = [self._check(0)]
        results, overlaps = zip(*checked, strict=True)
        unread = [self._authors.of_unread(skip) for skip in self._skipped]
        authors, pairs, groups = class_results(results, overlaps, unread)
        notes = tuple(self._authors.notes())
        return CheckBatch(results, tuple(self._skipped), authors, pairs, groups, self._class.blocks, notes)

    def _check(self, number: int) -> tuple[CheckResult, list[Overlap]]:
        paper, author, template = self._papers[number], self._authors.names[number], self._class.template_in(number)
        if not len(template):
            raise InputError(f"{paper.id} has no text")
        body, notes = Body.without_frame(place_tokens(paper.text), template, self._ignored), list(paper.notes)
        found = self._candidates(number, body.paper.tokens, np.flatnonzero(~template), notes)
        own = {each.id for each in found if self._is_by(author, each)}
        counting = self._in_body([each for each in found if each.id not in own], body)
        if not body.counts.any():
            notes.append(Note.of("no_body"))
        result = Scorer(body, counting, self._index.recipe.shingle).result(paper.id, author, self._searched, notes)
        if result.left_out or own:
            result = replace(result, raw=self._raw_share(number, body, found))
        result = replace(
            result, own_files=tuple(sorted(own)), hidden_characters=paper.document.hidden if paper.document else 0
        )
        return result, [Overlap(each.paper, each.alignment) for each in counting if each.paper is not None]

    def _is_by(self, author: str, candidate: Candidate) -> bool:
        if candidate.paper is None:
            return self._authors.owns(author, candidate.id)
        return self._authors.names[candidate.paper] == author

    def _in_body(self, candidates: Sequence[Candidate], body: Body) -> list[Candidate]:
        """Set phrases and formulas leave the body first."""
        if len(candidates) >= _FORMULA_HOLDERS:
            tokens = len(body.paper.tokens)
            held_by_many = holders_of_tokens(candidates, tokens) >= _FORMULA_HOLDERS
            body.leave_out_formulas(held_by_many, held_by_many & ~_in_long_passages(candidates, tokens))
        counts = body.counts
        return list(filter(None, (each.within(counts, self._run) for each in candidates)))

    def _raw_share(self, number: int, body: Body, candidates: Sequence[Candidate]) -> float:
        """Of all but what is ignored, from anyone. Other papers have the template, unless only the index counts."""
        counted, copied = ~body.left_out_as("ignored"), self._class.template_in(number).copy()
        if copied.any() and not self._has_batch:
            candidates, copied[:] = self._candidates(number, body.paper.tokens, np.arange(len(copied)), []), False
        alignments = [each.alignment for each in sorted(candidates, key=lambda each: each.id)]
        for credit in credit_originals(alignments, counted, np.zeros_like(counted)) if alignments else ():
            copied[alignments[credit.original].matched[credit.credited]] = True
        return int((copied & counted).sum()) / max(1, int(counted.sum()))

    def _candidates(self, number: int, tokens: U64, searched: I64, notes: list[Note]) -> list[Candidate]:
        """For the tokens at these positions. The few that a template leaves are nothing to go by."""
        if len(searched) < min(self._run, len(tokens)):
            return []
        left_out = self._in_batch if self._batch else keys_of(self._indexed_ids[number])

        def is_another(documents: I64) -> Mask:
            return ~np.isin(self._index.gather("id_keys", documents), left_out)

        candidates = []
        if len(self._index):
            found = self._search(self._searchable, tokens[searched], is_another if len(left_out) else None, notes)
            candidates += self._named(self._searchable, found, searched)
        if self._batch:
            found = self._search(self._batch, tokens[searched], lambda documents: documents != number, notes)
            candidates += self._named(self._batch, found, searched)
        return [each for each in candidates if self._shares_enough(each, tokens)]

    def _search(
        self, searchable: Searchable, tokens: U64, allowed: Callable[[I64], Mask] | None, notes: list[Note]
    ) -> list[Found]:
        def usable(documents: I64) -> Mask:
            mask = searchable.usable(documents) & allowed(documents) if allowed else searchable.usable(documents)
            if self._options.exclude_source and len(documents):
                each, places = np.unique(documents, return_inverse=True)
                excluded = [
                    self._is_excluded(id) or self._is_excluded(id.split("#")[0]) for id, _ in searchable.names(each)
                ]
                mask &= ~np.array(excluded)[places]
            return mask

        found = list(search := Search(replace(searchable, usable=usable), tokens, self._run, self._spread))
        if search.cut_short and (note := Note.of("many_holders")) not in notes:
            notes.append(note)
        return found

    def _named(self, searchable: Searchable, found: Sequence[Found], searched: I64) -> list[Candidate]:
        """With the positions that their tokens have in the whole texts."""

        def text(document: int) -> str:
            return str(searchable.texts(np.array([document]))[0].as_py())

        candidates = []
        for each, (id, url) in zip(
            found, searchable.names(np.array([each.document for each in found], np.int64)), strict=True
        ):
            paper, counterparts = each.document if searchable is self._batch else None, each.alignment.counterparts
            if paper is not None:
                counterparts = np.flatnonzero(~self._class.template_in(paper))[counterparts].astype(np.int32)
            alignment = Alignment(
                searched[each.alignment.matched].astype(np.int32), counterparts, each.alignment.bounds
            )
            candidates.append(Candidate(id, url, alignment, functools.partial(text, each.document), each.digest, paper))
        return candidates

    def _shares_enough(self, candidate: Candidate, tokens: U64) -> bool:
        if not self._options.min_shared:
            return True
        ours, theirs = (
            shingles_of(each, self._index.recipe.shingle) for each in (tokens, place_tokens(candidate.text()).tokens)
        )
        return resemblance(theirs, ours)[0] >= self._options.min_shared


def _in_long_passages(candidates: Sequence[Candidate], tokens: int) -> Mask:
    """A passage that is most of a short paper is long too."""
    inside = np.zeros(tokens, np.bool_)
    for each in candidates:
        sizes = np.diff(each.alignment.bounds)
        inside[each.alignment.matched[np.repeat(sizes > min(_LONGEST_PHRASE, tokens // 4), sizes)]] = True
    return inside
