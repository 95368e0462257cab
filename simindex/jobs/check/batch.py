"""`check`: each paper against the index, and against the rest of its batch."""

import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from simindex.errors import InputError
from simindex.jobs.check.aligning import Spread
from simindex.jobs.check.authors import Authors
from simindex.jobs.check.body import Body
from simindex.jobs.check.candidates import Candidate
from simindex.jobs.check.class_text import ClassText
from simindex.jobs.check.counting import in_body, leave_out_formulas, raw_share
from simindex.jobs.check.finding import Finder, Query
from simindex.jobs.check.indexed_papers import ids_in_index
from simindex.jobs.check.pairs import Overlap, class_results, overlaps_of
from simindex.jobs.check.rewording import Rewording
from simindex.jobs.check.scoring import WHOLE_PAPER, Scorer
from simindex.jobs.check.search import Searchable
from simindex.jobs.papers import Paper, Submissions
from simindex.jobs.runner import Runner
from simindex.match.subject import Subject
from simindex.messages import Note
from simindex.options import CheckOptions
from simindex.results import CheckBatch, CheckResult, Searched
from simindex.sources.locations import printable
from simindex.store.snapshot import Snapshot
from simindex.text.sentence_terms import SentenceTerms
from simindex.text.tokens import place_tokens

_SAMPLED_AUTHORS, _SAMPLED_CHARACTERS = 60, 20_000


class Checker:
    def __init__(
        self,
        index: Snapshot,
        searchable: Searchable,
        submissions: Submissions,
        ignored: Sequence[str],
        options: CheckOptions,
    ) -> None:
        self._index, self._searchable, self._options = index, searchable, options
        papers, skipped, self._folders = submissions
        self._papers, self._skipped = papers, skipped
        self._ignored = [place_tokens(text).tokens for text in ignored]
        self._indexed_ids = ids_in_index(index, papers)
        self._authors = Authors(papers, self._indexed_ids, skipped, options.author)
        likely_names = self._authors.likely_names()
        self._class = ClassText(papers, likely_names, options.count_block)
        self._subject = _subject_of(papers, likely_names)
        self._has_batch = len(papers) > 1 and not options.index_only
        self._ids_as_sources = [
            (known or [paper.id])[0] for paper, known in zip(papers, self._indexed_ids, strict=True)
        ]
        self._numbers = {id: number for number, id in enumerate(self._ids_as_sources)} if self._has_batch else {}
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
        if len(self._papers) > 1:
            check = functools.partial(self._check, self._finder(runner, map), map)
            checked = runner.run("Checking", check, [(number,) for number in range(len(self._papers))])
        else:
            with ThreadPoolExecutor(runner.workers) as threads:  # the cores share the one paper's originals
                checked = [self._check(self._finder(runner, threads.map), threads.map, 0)]
        results, overlaps = zip(*checked, strict=True)
        unread = [self._authors.of_unread(skip) for skip in self._skipped]
        authors, pairs, groups = class_results(results, overlaps, unread, self._authors.of_folders(self._folders))
        notes = tuple(self._authors.notes())
        return CheckBatch(results, tuple(self._skipped), authors, pairs, groups, self._class.blocks, notes)

    def _finder(self, runner: Runner, spread: Spread) -> Finder:
        texts = [paper.text for paper in self._papers]
        batch = Searchable.of_batch(self._ids_as_sources, texts, self._class.own, runner) if self._has_batch else None
        return Finder(self._index, self._searchable, batch, self._class, self._indexed_ids, self._options, spread)

    def _check(self, finder: Finder, spread: Spread, number: int) -> tuple[CheckResult, list[Overlap]]:
        paper, author, template = self._papers[number], self._authors.names[number], self._class.template_in(number)
        if not len(template):
            raise InputError(f"{paper.id} has no text")
        body, notes = Body.without_frame(place_tokens(paper.text), template, self._ignored), list(paper.notes)
        found, by_terms = self._find(finder, finder.query(number, body.paper.tokens, ~template), body, notes)

        own_files = {each.id for each in found if self._is_by(author, each)}
        of_others = [each for each in found if each.id not in own_files]
        leave_out_formulas(body, of_others)
        counting = in_body(of_others, body, finder.run)
        if not body.counts.any():
            notes.append(Note.of("no_body"))

        rewording = Rewording(body, by_terms, self._subject, finder.corpus, spread)
        scorer = Scorer(body, counting, rewording, self._index.recipe.shingle)
        result = scorer.result(paper.id, author, self._searched, notes)
        if result.left_out or len(counting) < len(found):
            result = replace(result, raw=self._raw_share(finder, number, body, found))
        hidden = paper.document.hidden if paper.document else 0
        result = replace(result, own_files=tuple(sorted(own_files)), hidden_characters=hidden)
        return result, overlaps_of(result, counting, self._numbers)

    def _find(
        self, finder: Finder, query: Query, body: Body, notes: list[Note]
    ) -> tuple[list[Candidate], list[Candidate]]:
        """The documents that share passages with the paper, and those that its terms propose."""
        by_wording = finder.by_wording(query, notes)
        by_terms = self._by_terms(finder, query, body, by_wording)
        sharing = {each.id: each for each in (*by_terms, *by_wording) if len(each.alignment.matched)}
        return list(sharing.values()), by_terms

    def _by_terms(self, finder: Finder, query: Query, body: Body, found: Sequence[Candidate]) -> list[Candidate]:
        """For what wording does not explain. A draft explains nothing, and would crowd out the other holders."""
        author, unexplained, drafts = self._authors.names[query.paper], body.counts, []
        whole = WHOLE_PAPER * int(unexplained.sum())
        for each in found:
            if self._is_by(author, each) or len(each.alignment.matched) >= whole:
                drafts.append(each)
            else:
                unexplained[each.alignment.covered] = False
        return [each for each in finder.by_terms(query, unexplained, drafts) if not self._is_by(author, each)]

    def _is_by(self, author: str, candidate: Candidate) -> bool:
        if candidate.paper is None:
            return self._authors.owns(author, candidate.id)
        return self._authors.names[candidate.paper] == author

    def _raw_share(self, finder: Finder, number: int, body: Body, found: Sequence[Candidate]) -> float:
        """From anyone. Other papers have the template, unless only the index counts: then it is searched for there."""
        template = self._class.template_in(number)
        if self._has_batch or not template.any():
            return raw_share(body, found, template)
        whole_paper = finder.query(number, body.paper.tokens, np.ones_like(template))
        return raw_share(body, finder.by_wording(whole_paper, []), np.zeros_like(template))


def _subject_of(papers: Sequence[Paper], authors: Sequence[str]) -> Subject:
    """By a sample of the authors, and the beginnings of their papers. Two have no others to go by."""
    texts = list(dict(zip(authors, (paper.text for paper in papers), strict=True)).values())
    sample = texts[:: len(texts) // _SAMPLED_AUTHORS + 1] if len(texts) > 2 else []
    return Subject(SentenceTerms.of(text[:_SAMPLED_CHARACTERS]) for text in sample)
