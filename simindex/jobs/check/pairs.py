"""From the papers' results to those of a class: its authors, the pairs that share text, and their groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from simindex.jobs.check.candidates import Candidate
from simindex.match.alignment import NOTHING_ALIGNED, Alignment
from simindex.match.groups import Groups
from simindex.results import REWORDED, AuthorPair, AuthorResult, CheckResult, Evidence, Group

_GROUP_SHARE, _GROUP_TOKENS = 0.05, 30  # of a pair that joins its authors


class Overlap(NamedTuple):
    """What a paper's body shares with another paper of the batch."""

    paper: int
    alignment: Alignment
    reworded: tuple[Evidence, ...]

    @property
    def reworded_tokens(self) -> int:
        return sum(stop - start for each in self.reworded for start, stop in each.credited)

    @property
    def size(self) -> int:
        return len(self.alignment.matched) + self.reworded_tokens


def overlaps_of(result: CheckResult, candidates: Sequence[Candidate], papers: Mapping[str, int]) -> list[Overlap]:
    """`papers` has the number of each paper of the batch by its id."""
    alignments = {each.id: each.alignment for each in candidates}
    reworded = {
        source.id: tuple(part for each in source.passages for part in each.evidence if part.kind == REWORDED)
        for source in result.sources
    }
    return [
        Overlap(papers[id], alignments.get(id, NOTHING_ALIGNED), reworded.get(id, ()))
        for id in alignments | reworded
        if id in papers
    ]


def class_results(
    results: Sequence[CheckResult],
    overlaps: Sequence[Sequence[Overlap]],
    unread: Sequence[str],
    with_a_folder: Iterable[str],
) -> tuple[tuple[AuthorResult, ...], tuple[AuthorPair, ...], tuple[Group, ...]]:
    """`unread` has the author of each file that could not be read. An author `with_a_folder` may have none at all."""
    pairs = _pairs(results, overlaps)
    groups = _groups(pairs)
    unread_files = Counter(dict.fromkeys(with_a_folder, 0))
    unread_files.update(unread)
    return _authors(results, unread_files, pairs, groups), pairs, groups


def _pairs(results: Sequence[CheckResult], overlaps: Sequence[Sequence[Overlap]]) -> tuple[AuthorPair, ...]:
    """Two authors go by those of their papers that share most, so that drafts do not add up."""
    best: dict[frozenset[str], tuple[int, int, Overlap]] = {}
    for number, its_overlaps in enumerate(overlaps):
        for overlap in its_overlaps:
            authors = frozenset((results[number].author, results[overlap.paper].author))
            if overlap.size > best.get(authors, (0,))[0]:
                best[authors] = overlap.size, number, overlap
    pairs = []
    for _, number, overlap in best.values():
        one, other, tokens = results[number], results[overlap.paper], len(overlap.alignment.matched)
        share, other_share = (min(tokens / max(each.tokens, 1), 1.0) for each in (one, other))
        figures = tokens, share, other_share, overlap.reworded_tokens
        pairs.append(AuthorPair(one.author, other.author, *figures, one.query, other.query, overlap))
    return tuple(sorted(pairs, key=lambda pair: (-pair.overlap.size, -pair.share, pair.author, pair.other)))


def _groups(pairs: Sequence[AuthorPair]) -> tuple[Group, ...]:
    joining = [
        pair for pair in pairs if pair.tokens >= _GROUP_TOKENS and max(pair.share, pair.other_share) >= _GROUP_SHARE
    ]
    names = sorted({author for pair in joining for author in (pair.author, pair.other)})
    numbers, groups = {name: number for number, name in enumerate(names)}, Groups(len(names))
    groups.join(*(np.array([numbers[getattr(pair, side)] for pair in joining]) for side in ("author", "other")))
    labels, members, most = groups.labels().tolist(), defaultdict(list), dict[int, int]()
    for name, label in zip(names, labels, strict=True):
        members[label].append(name)
    for pair in joining:
        label = labels[numbers[pair.author]]
        most[label] = max(most.get(label, 0), pair.tokens)
    return tuple(Group(tuple(members[label]), tokens) for label, tokens in most.items() if len(members[label]) > 2)


def _authors(
    results: Sequence[CheckResult], unread: Counter[str], pairs: Sequence[AuthorPair], groups: Sequence[Group]
) -> tuple[AuthorResult, ...]:
    papers = defaultdict(list)
    for result in results:
        papers[result.author].append(result)
    closest: dict[str, tuple[str, float]] = {}
    for pair in pairs:
        closest.setdefault(pair.author, (pair.other, pair.share))
        closest.setdefault(pair.other, (pair.author, pair.other_share))
    group_of = {author: number for number, group in enumerate(groups, 1) for author in group.authors}

    def row(author: str) -> AuthorResult:
        if author not in papers:
            return AuthorResult(author, 0, unread[author])
        # By tokens, or a short file beside the paper would speak for its author.
        worst = max(papers[author], key=lambda each: (round((each.copied + each.reworded) * each.tokens), each.tokens))
        figures = worst.query, worst.copied, worst.reworded, worst.without_quotations, worst.raw, worst.tokens
        other, share = closest.get(author, (None, None))
        return AuthorResult(author, len(papers[author]), unread[author], *figures, other, share, group_of.get(author))

    return tuple(map(row, sorted(papers.keys() | unread.keys())))
