import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from texts import draw, edited

from simindex.match.differences import differences


def differing(text, other):
    return [
        (text[each.start : each.end], other[each.other_start : each.other_end]) for each in differences(text, other)
    ]


def rebuilt(text, other):
    pieces, done = [], 0
    for each in differences(text, other):
        pieces += [text[done : each.start], other[each.other_start : each.other_end]]
        done = each.end
    return " ".join([*pieces, text[done:]])


def longest_common_subsequence(one, other):
    row = [0] * (len(other) + 1)
    for word in one:
        above = row.copy()
        for at, other_word in enumerate(other):
            row[at + 1] = above[at] + 1 if word == other_word else max(row[at], above[at + 1])
    return row[-1]


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("The same, really.", "the SAME really", []),
        ("", "a word", [("", "a word")]),
        ("buyer shall pay the seller", "seller shall pay the buyer", [("buyer", "seller"), ("seller", "buyer")]),
        ("it costs 1.5 now", "it costs 1,5 now", [("1.5", "1,5")]),
        ("😀 café 下次还会再来", "😀 café 下次不会再来了", [("还", "不"), ("", "了")]),
        (
            "First comes this part. Then the other and longer part follows.",
            "Then the other and longer part follows. First comes this part.",
            [("First comes this part", ""), ("", "First comes this part")],
        ),
    ],
)
def test_worked_examples(text, other, expected):
    assert differing(text, other) == expected


def test_swapped_figures_differ():
    assert differing("from 3 to 5", "from 5 to 3") == [("3", "5"), ("5", "3")]


@given(*[st.lists(st.sampled_from(["ab", "cd", "éf", "桥", "gh"]), max_size=150)] * 2)
@settings(max_examples=300)
def test_the_differences_rebuild_one_text_from_the_other(words, other_words):
    assert rebuilt(" ".join(words), " ".join(other_words)).split() == other_words


@pytest.mark.parametrize("seed", range(10))
def test_little_more_differs_than_has_to(seed):
    words = draw(seed, 300, [f"{a}{b}x" for a in "abcdefgh" for b in "abcdefgh"])
    other_words = edited(words, 0.1, seed, ["new", "other"])
    lost = sum(len(piece.split()) for piece, _ in differing(" ".join(words), " ".join(other_words)))
    assert lost <= len(words) - longest_common_subsequence(words, other_words) + 2


def test_a_long_repetitive_text_differs_only_where_it_was_changed():
    words = ["tick", "tock"] * 100_000
    other_words = words.copy()
    for at in random.Random(0).sample(range(0, len(words), 50), 500):
        other_words[at] = "boom"
    found = differing(" ".join(words), " ".join(other_words))
    assert sum(len(f"{piece} {other}".split()) for piece, other in found) <= 3 * 500
