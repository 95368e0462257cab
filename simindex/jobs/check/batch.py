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
from simindex.jobs.check.finding import Finder
from simindex.jobs.check.indexed_papers import ids_in_index
from simindex.jobs.check.pairs import Overlap, class_results, overlaps_of
from simindex.jobs.check.rewording import Rewording
from simindex.jobs.check.scoring import WHOLE_PAPER, Scorer, holders_of_tokens
from simindex.jobs.check.search import Searchable
from simindex.jobs.papers import Paper
from simindex.jobs.runner import Runner
from simindex.match.attribution import credit_originals
from simindex.match.subject import Subject
from simindex.messages import Note
from simindex.native.kernel import Mask
from simindex.options import CheckOptions
from simindex.results import CheckBatch, CheckResult, Searched, Skip
from simindex.sources.locations import printable
from simindex.store.snapshot import Snapshot
from simindex.text.sentence_terms import SentenceTerms
from simindex.text.tokens import place_tokens

_FORMULA_HOLDERS = 3
_SAMPLED_AUTHORS, _SAMPLED_CHARACTERS = 60, 20_000
_RING_SHARE = 0.15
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
        authors, pairs, groups = class_results(results, overlaps, unread)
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
        by_wording = finder.by_wording(number, body.paper.tokens, np.flatnonzero(~template), notes)
        by_terms = self._by_terms(finder, number, body, by_wording)
        found = list({each.id: each for each in (*by_terms, *by_wording) if len(each.alignment.matched)}.values())
        own = {each.id for each in found if self._is_by(author, each)}
        counting = _in_body([each for each in found if each.id not in own], body, finder.run)
        if not body.counts.any():
            notes.append(Note.of("no_body"))
        scorer = Scorer(
            body, counting, Rewording(body, by_terms, self._subject, finder.corpus, spread), self._index.recipe.shingle
        )
        result = scorer.result(paper.id, author, self._searched, notes)
        if result.left_out or len(counting) < len(found):
            result = replace(result, raw=self._raw_share(finder, number, body, found))
        hidden = paper.document.hidden if paper.document else 0
        result = replace(result, own_files=tuple(sorted(own)), hidden_characters=hidden)
        return result, overlaps_of(result, counting, self._numbers)

    def _by_terms(self, finder: Finder, number: int, body: Body, found: Sequence[Candidate]) -> list[Candidate]:
        """For what wording does not explain. A draft explains nothing, and would crowd out the other holders."""
        author, unexplained, drafts = self._authors.names[number], body.counts, []
        whole = WHOLE_PAPER * int(unexplained.sum())
        for each in found:
            if self._is_by(author, each) or len(each.alignment.matched) >= whole:
                drafts.append(each)
            else:
                unexplained[each.alignment.covered] = False
        proposed = finder.by_terms(number, body.paper.tokens, np.flatnonzero(unexplained), drafts)
        return [each for each in proposed if not self._is_by(author, each)]

    def _is_by(self, author: str, candidate: Candidate) -> bool:
        if candidate.paper is None:
            return self._authors.owns(author, candidate.id)
        return self._authors.names[candidate.paper] == author

    def _raw_share(self, finder: Finder, number: int, body: Body, candidates: Sequence[Candidate]) -> float:
        """Of all but what is ignored, from anyone. Other papers have the template, unless only the index counts."""
        counted, copied = ~body.left_out_as("ignored"), self._class.template_in(number).copy()
        if copied.any() and not self._has_batch:
            candidates, copied[:] = finder.by_wording(number, body.paper.tokens, np.arange(len(copied)), []), False
        alignments = [each.alignment for each in sorted(candidates, key=lambda each: each.id)]
        for credit in credit_originals(alignments, counted, np.zeros_like(counted)) if alignments else ():
            copied[alignments[credit.original].matched[credit.credited]] = True
        return int((copied & counted).sum()) / max(1, int(counted.sum()))


def _subject_of(papers: Sequence[Paper], authors: Sequence[str]) -> Subject:
    """By a sample of the authors, and the beginnings of their papers. Two have no others to go by."""
    texts = list(dict(zip(authors, (paper.text for paper in papers), strict=True)).values())
    sample = texts[:: len(texts) // _SAMPLED_AUTHORS + 1] if len(texts) > 2 else []
    return Subject(SentenceTerms.of(text[:_SAMPLED_CHARACTERS]) for text in sample)


def _in_body(candidates: Sequence[Candidate], body: Body, shortest: int) -> list[Candidate]:
    """Set phrases and formulas leave the body first. What classmates share beside much else is no set phrase."""
    if len(candidates) >= _FORMULA_HOLDERS:
        counts, tokens = body.counts, len(body.paper.tokens)
        ring = _RING_SHARE * counts.sum()
        strangers = [each for each in candidates if each.paper is None or counts[each.alignment.matched].sum() < ring]
        held_by_strangers = holders_of_tokens(strangers, tokens) >= _FORMULA_HOLDERS
        is_a_phrase = held_by_strangers & ~_in_long_passages(candidates, tokens)
        body.leave_out_formulas(holders_of_tokens(candidates, tokens) >= _FORMULA_HOLDERS, is_a_phrase)
    counts = body.counts
    within = (each.without_own_readings(body.figures).within(counts, shortest) for each in candidates)
    return list(filter(None, within))


def _in_long_passages(candidates: Sequence[Candidate], tokens: int) -> Mask:
    """A passage that is most of a short paper is long too."""
    inside = np.zeros(tokens, np.bool_)
    for each in candidates:
        sizes = np.diff(each.alignment.bounds)
        inside[each.alignment.matched[np.repeat(sizes > min(_LONGEST_PHRASE, tokens // 4), sizes)]] = True
    return inside
