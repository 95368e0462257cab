"""The candidates of each paper, from the index and from the rest of its batch."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simindex.jobs.check.aligning import Found, PaperAligner, Spread
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.class_text import ClassText
from simindex.jobs.check.search import Search, Searchable
from simindex.jobs.check.term_search import by_rare_terms
from simindex.lookup.postings import BLOCK_TOKENS
from simindex.match.jaccard import resemblance
from simindex.messages import Note
from simindex.native.kernel import I64, U64, Mask
from simindex.options import CheckOptions
from simindex.sketch.keys import keys_of
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.sources.filters import glob_matcher
from simindex.store.snapshot import Snapshot
from simindex.text.shingles import shingles_of
from simindex.text.tokens import place_tokens


class Query(NamedTuple):
    """A paper's number and tokens, the positions of those that are searched for, and their aligner."""

    paper: int
    tokens: U64
    searched: I64
    aligner: PaperAligner


class Finder:
    """A paper goes by its number. `indexed_ids` has the ids that each has in the index."""

    def __init__(
        self,
        index: Snapshot,
        of_index: Searchable,
        of_batch: Searchable | None,
        class_text: ClassText,
        indexed_ids: Sequence[list[str]],
        options: CheckOptions,
        spread: Spread,
    ) -> None:
        self._index, self._of_index, self._of_batch, self._class = index, of_index, of_batch, class_text
        self._indexed_ids, self._options, self._spread = indexed_ids, options, spread
        self._is_excluded = glob_matcher(options.exclude_source)
        self.run = options.min_run or GUARANTEED_RUN
        self.corpus = BLOCK_TOKENS * (of_index.blocks + (of_batch.blocks if of_batch else 0))  # about so many tokens
        # A paper that is also in the index counts once, as it is now.
        self._in_batch = keys_of([id for ids in indexed_ids for id in ids])

    def query(self, paper: int, tokens: U64, searched: Mask) -> Query:
        return Query(paper, tokens, np.flatnonzero(searched), PaperAligner(tokens[searched], self.run, self._spread))

    def by_wording(self, query: Query, notes: list[Note]) -> list[Candidate]:
        """The few tokens that a template leaves are nothing to go by."""
        if len(query.searched) < min(self.run, len(query.tokens)):
            return []
        candidates = []
        for searchable in self._searchables(query.paper, ()):
            search = Search(searchable, query.aligner, self._spread)
            candidates += self._named(searchable, list(search), query.searched)
            if search.cut_short and (note := Note.of("many_holders")) not in notes:
                notes.append(note)
        return self._sharing_enough(candidates, query.tokens)

    def by_terms(self, query: Query, unexplained: Mask, passed_over: Sequence[Candidate]) -> list[Candidate]:
        """What these tokens may reword. Some turn out to be copied from, with many edits."""
        candidates = []
        for searchable in self._searchables(query.paper, passed_over):
            documents = np.sort(by_rare_terms(searchable, query.tokens[unexplained], self._spread))
            candidates += self._named(searchable, query.aligner.each(searchable.tokens, documents), query.searched)
        return self._sharing_enough(candidates, query.tokens)

    def _searchables(self, paper: int, passed_over: Sequence[Candidate]) -> Iterator[Searchable]:
        """The index and the batch, without the paper itself and what is excluded."""
        if len(self._index):
            keys = self._in_batch if self._of_batch else keys_of(self._indexed_ids[paper])
            keys = np.append(keys, keys_of([each.id for each in passed_over]))

            def is_another(documents: I64) -> Mask:
                return ~np.isin(self._index.gather("id_keys", documents), keys)

            yield self._narrowed(self._of_index, is_another if len(keys) else None)
        if self._of_batch:
            papers = [paper, *(each.paper for each in passed_over if each.paper is not None)]
            yield self._narrowed(self._of_batch, lambda documents: ~np.isin(documents, papers))

    def _narrowed(self, searchable: Searchable, allowed: Callable[[I64], Mask] | None) -> Searchable:
        def usable(documents: I64) -> Mask:
            each, places = np.unique(documents, return_inverse=True)
            mask = searchable.usable(each) & allowed(each) if allowed and len(each) else searchable.usable(each)
            if self._options.exclude_source:
                ids = (id for id, _ in searchable.names(each))
                mask &= np.array(
                    [not (self._is_excluded(id) or self._is_excluded(id.split("#")[0])) for id in ids], bool
                )
            return mask[places]

        return replace(searchable, usable=usable)

    def _named(self, searchable: Searchable, found: Sequence[Found], searched: I64) -> list[Candidate]:
        """With the positions that their tokens have in the whole texts."""
        candidates, names = [], searchable.names(np.array([each.document for each in found], np.int64))
        for each, (id, url) in zip(found, names, strict=True):
            alignment = replace(each.alignment, matched=searched[each.alignment.matched].astype(np.int32))
            candidate = Candidate(id, url, alignment, functools.partial(searchable.text, each.document), each.digest)
            candidates.append(self._as_paper(candidate, each.document) if searchable.is_batch else candidate)
        return candidates

    def _as_paper(self, candidate: Candidate, paper: int) -> Candidate:
        template = self._class.template_in(paper)
        counterparts = np.flatnonzero(~template)[candidate.alignment.counterparts].astype(np.int32)
        alignment = replace(candidate.alignment, counterparts=counterparts)
        return replace(candidate, alignment=alignment, paper=paper, template=template)

    def _sharing_enough(self, candidates: list[Candidate], tokens: U64) -> list[Candidate]:
        if not (least := self._options.min_shared):
            return candidates
        size = self._index.recipe.shingle
        ours = shingles_of(tokens, size)
        return [
            each
            for each in candidates
            if resemblance(shingles_of(place_tokens(each.text()).tokens, size), ours)[0] >= least
        ]
