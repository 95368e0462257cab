"""The classic features: jieba's words with TF-IDF weights."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.native.kernel import F64
from simindex.native.ragged import Ragged, bounds_of
from simindex.text.folding import fold_letters
from simindex.text.jieba_files import jieba_file

_STOP_WORDS = frozenset(
    "all an and are as at be by can for from has have if in is it not of on one or that the then this "  # noqa: SIM905
    "to we which with you "
    "一个 一些 不过 为了 什么 他们 以及 但是 你们 其中 只是 可以 因为 因此 她们 如果 它们 对于 就是 已经 "
    "并且 我们 或者 所以 然后 由于 而且 虽然 还是 这个 这些 这样 这种 那个 那么 那些".split()
)
_HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
_SPACE_BY_HAN = re.compile(f" (?<![^ \n{_HAN}] ) *(?=[{_HAN}])")
# jieba would cut the words of other scripts into letters.
_OTHER_CHARACTER = re.compile(f"[^\x00-\x7f{_HAN}]")
_OTHER_WORD = re.compile(f"(?<![a-z0-9])[a-z0-9]*+[^\x00-\x7f{_HAN}][^ \n{_HAN}]*")
_DICTIONARY_LINE = re.compile(r"(.+?)(?:\s+([0-9]+))?(?:\s+[a-z]+)?")


@dataclass(frozen=True)
class Keywords:
    """Each text's keywords in order of appearance, as places in `vocabulary`; and a weight for each."""

    vocabulary: list[str]
    words: Ragged
    weights: F64


def find_keywords(texts: Sequence[str], dictionary: tuple[str, ...]) -> Keywords:
    """The folded words of two or more characters, without stop words."""
    counters = [Counter(_cut(text, dictionary)) for text in fold_letters(texts)]
    places: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    words = np.fromiter(map(places.__getitem__, itertools.chain.from_iterable(counters)), np.int64)
    counts = np.fromiter(itertools.chain.from_iterable(each.values() for each in counters), np.float64)
    owners = np.repeat(np.arange(len(texts)), list(map(len, counters)))
    kept = np.array([len(word) > 1 and word not in _STOP_WORDS for word in places], np.bool_)[words]
    words, counts, owners = words[kept], counts[kept], owners[kept]
    table, unseen = _idf()
    idf = np.fromiter(map(table.get, places, itertools.repeat(unseen)), np.float64)
    weights = counts * (idf[words] / np.bincount(owners, counts)[owners])
    return Keywords(list(places), Ragged(words, bounds_of(np.bincount(owners, minlength=len(texts)))), weights)


def weighted_keywords(text: str, dictionary: tuple[str, ...]) -> dict[str, float]:
    found = find_keywords([text], dictionary)
    return dict(zip(map(found.vocabulary.__getitem__, found.words.values), found.weights.tolist(), strict=True))


def _cut(text: str, dictionary: tuple[str, ...]) -> list[str]:
    folded, others = _SPACE_BY_HAN.sub("", text), []
    if _OTHER_CHARACTER.search(folded):
        others = _OTHER_WORD.findall(folded)
        folded = _OTHER_WORD.sub("\n", folded)
    return [*_cutter(dictionary).cut(folded), *others]


@functools.lru_cache(maxsize=4)
def _cutter(dictionary: tuple[str, ...]) -> Any:
    import rjieba  # cuts Han text exactly as jieba does, ten times faster and without a cache file

    if not dictionary:
        return rjieba
    cutter = rjieba.Jieba()
    for line in dictionary:
        if entry := _DICTIONARY_LINE.fullmatch(line):
            cutter.add_word(fold_letters([entry[1]])[0], int(entry[2]) if entry[2] else None, None)
    return cutter


@functools.cache
def _idf() -> tuple[dict[str, float], float]:
    """jieba's IDF table, and its median for unknown words."""
    cells = jieba_file("analyse/idf.txt").read_text("utf-8").split()
    idf = dict(zip(cells[0::2], map(float, cells[1::2]), strict=True))
    return idf, sorted(idf.values())[len(idf) // 2]
