"""From the papers' results to those of a class: its authors, the pairs that share text, and their groups."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simindex.match.alignment import Alignment
from simindex.match.groups import Groups
from simindex.results import AuthorPair, AuthorResult, CheckResult, Group

_GROUP_SHARE, _GROUP_TOKENS = 0.05, 30  # of a pair that joins its authors


class Overlap(NamedTuple):
    """What a paper's body shares with another paper of the batch."""

    paper: int
    alignment: Alignment


def class_results(
    results: Sequence[CheckResult], overlaps: Sequence[Sequence[Overlap]], unread: Sequence[str]
) -> tuple[tuple[AuthorResult, ...], tuple[AuthorPair, ...], tuple[Group, ...]]:
    """`unread` has the author of each file that could not be read."""
    pairs = _pairs(results, overlaps)
    groups = _groups(pairs)
    return _authors(results, Counter(unread), pairs, groups), pairs, groups


def _pairs(results: Sequence[CheckResult], overlaps: Sequence[Sequence[Overlap]]) -> tuple[AuthorPair, ...]:
    """Two authors go by those of their papers that share most, so that drafts do not add up."""
    best: dict[frozenset[str], tuple[int, int, Overlap]] = {}
    for number, its_overlaps in enumerate(overlaps):
        for overlap in its_overlaps:
            authors = frozenset((results[number].author, results[overlap.paper].author))
            if len(overlap.alignment.matched) > best.get(authors, (0,))[0]:
                best[authors] = len(overlap.alignment.matched), number, overlap
    pairs = []
    for tokens, number, overlap in best.values():
        one, other, alignment = results[number], results[overlap.paper], overlap.alignment
        share, other_share = (min(tokens / max(each.tokens, 1), 1.0) for each in (one, other))
        pairs.append(
            AuthorPair(one.author, other.author, tokens, share, other_share, one.query, other.query, alignment)
        )
    return tuple(sorted(pairs, key=lambda pair: (-pair.tokens, -pair.share, pair.author, pair.other)))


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
        most.setdefault(labels[numbers[pair.author]], pair.tokens)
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
        worst = max(papers[author], key=lambda each: (round(each.copied * each.tokens), each.tokens))
        figures = worst.query, worst.copied, worst.without_quotations, worst.raw, worst.tokens
        other, share = closest.get(author, (None, None))
        return AuthorResult(author, len(papers[author]), unread[author], *figures, other, share, group_of.get(author))

    return tuple(map(row, sorted(papers.keys() | unread.keys())))
