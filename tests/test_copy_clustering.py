import functools
import itertools
import random

import numpy as np
import pytest
from test_copy_rule import ARTICLE, GERMAN, LONG_REPORT, PROMPT, REPORT, REQUEST, REVIEW, STORY
from texts import HAN, WORDS, is_a_copy

import simindex
from simindex.match.clustering import Contest, Keepers
from simindex.match.copy_clustering import HOLDERS, SMALL_GROUP, cluster_copies
from simindex.match.copy_rule import judge
from simindex.native.ragged import Ragged, string_array
from simindex.sketch.digests import text_digests

FRAMES = [
    "",
    "",
    "",
    "Bridge open at last\n",
    "By Jane Doe\n",
    "Invoice 7 for the work\n",
    "Dear Paul,\n",
    "2024-05-03\n",
    "> ",
]
ENDINGS = ["", "", "", "\nRead more at example.com.", " Is it open?", " Is it shut? Yes.", "\nStatus: paid"]
ENDINGS += ["\nOur newsroom thanks Smith.", "\nCoast Radio Media Group", "\n编辑：赵六\n有7人"]
DONORS = ["not", "7", "8", "Smith", "Jones", "the", "rain", "bole", "dika", "大", "桥", "三", ".", "\n"]


def arrays(documents):
    """A document is a list of sections."""
    ends = [list(itertools.accumulate(len(section.encode()) + 1 for section in each)) for each in documents]
    rows = [np.array(each if len(each) > 1 else [], np.int64) - 1 for each in ends]
    return string_array(["\n".join(each) for each in documents]), Ragged.of_rows(rows)


def cluster(documents, groups=None, keepers=None, **options):
    groups = np.zeros(len(documents), np.int64) if groups is None else np.array(groups)
    texts, section_ends = arrays(documents)
    options = {"threshold": 0.5, "allocate": np.zeros} | options
    contest = Contest.of_texts(
        texts, 3, texts.nbytes, groups, Keepers(keepers or 0, keepers is not None), options["allocate"]
    )
    return cluster_copies(contest, texts, section_ends, **options)


@functools.cache
def shingles(text):
    return set(simindex.shingle_hashes(text).tolist())


def jaccard(one, other):
    one, other = shingles("\n".join(one)), shingles("\n".join(other))
    return len(one & other) / len(one | other)


def brute_force(count, drops, keepers=None):
    verdicts = []
    for at in range(count):
        kept = [other for other in range(at if keepers is None else keepers * (at >= keepers)) if verdicts[other] < 0]
        verdicts.append(next((other for other in kept if drops(other, at)), -1))
    return verdicts


def family(seed, count=70):
    """Variants of one text, near enough that every clause of the rule decides some pair."""
    chance = random.Random(seed)
    base = [STORY, REPORT, REVIEW, GERMAN, PROMPT, "name a fruit or a nut"][seed % 6]
    base = base if seed < 18 else [ARTICLE, LONG_REPORT, REQUEST, REPORT[:40]][seed % 4]

    def variant():
        pieces = list(base) if " " not in base else [f"{word} " for word in base.split(" ")]
        for _ in range(chance.choice([0, 1, 1, 2])):
            at = chance.choice([0, len(pieces) // 2, len(pieces) - 3, chance.randrange(len(pieces))])
            pieces[at : at + chance.choice([0, 1, 1, 2, 9])] = [
                f"{each} " for each in chance.sample(DONORS, chance.randrange(3))
            ]
            pieces = pieces or ["word"]
        turns = [chance.choice(["Why?", "", "why not", "Name a fruit that is red"])] if seed % 7 == 3 else []
        return [chance.choice(FRAMES) + "".join(pieces) + chance.choice(ENDINGS), *turns]

    return [variant() for _ in range(count)]


@pytest.mark.parametrize("seed", range(30))
def test_the_drops_are_those_of_the_keep_rule_on_brute_force(seed):
    documents, threshold, keepers = family(seed), (0.5, 0.2, 0.8)[seed // 6 % 3], 30 if seed % 5 == 4 else None
    groups = [at % 10 == 0 for at in range(len(documents))]

    def is_near(kept, at):
        return groups[kept] == groups[at] and jaccard(documents[kept], documents[at]) >= threshold

    verdicts = cluster(documents, groups, threshold=threshold, keepers=keepers)
    expected = brute_force(
        len(documents), lambda kept, at: is_near(kept, at) and is_a_copy(documents[at], documents[kept]), keepers
    )
    assert verdicts.kept_for.tolist() == expected
    near = brute_force(
        len(documents), lambda kept, at: expected[kept] < 0 > expected[at] and is_near(kept, at), keepers
    )
    assert verdicts.near.tolist() == near
    for at, other in enumerate(np.maximum(expected, near)):
        if other >= 0:
            assert verdicts.jaccards[at] == jaccard(documents[at], documents[other])
            assert verdicts.reasons[at] == judge(documents[at], documents[other]).reason


@pytest.mark.parametrize("distance", [0, 8, 128])
def test_a_distance_bounds_the_pairs_in_place_of_the_threshold(distance):
    documents = family(0)
    codes = np.random.default_rng(0).integers(0, 64, (len(documents), 2), np.uint64) << np.uint64(7)

    def drops(kept, at):
        is_near = np.bitwise_count(codes[kept] ^ codes[at]).sum() <= distance
        return is_near and jaccard(documents[kept], documents[at]) >= 0.2 and is_a_copy(documents[at], documents[kept])

    verdicts = cluster(documents, threshold=1.0, codes=codes, distance=distance)
    assert verdicts.kept_for.tolist() == brute_force(len(documents), drops)


def test_other_groups_in_the_batch_change_nothing():
    documents = family(0)
    alone, together = cluster(documents), cluster(documents + family(6), [5] * 70 + [9] * 70)
    for name in ("kept_for", "near", "jaccards", "reasons"):
        assert getattr(together, name)[:70].tolist() == getattr(alone, name).tolist()


def words(chance, count):
    return " ".join(chance.choices(WORDS[:1000], k=count))


def name(number):
    return "".join("abcdefghij"[int(digit)] for digit in f"{number:04}")


TEMPLATES = {
    "chats": lambda at, chance: [PROMPT, words(chance, 5), words(chance, 2)],
    "flat chats": lambda at, chance: [f"{PROMPT} {words(chance, 9)}"],
    "Chinese chats": lambda at, chance: [REPORT + "".join(chance.choices(HAN[:500], k=12))],
    "sums": lambda at, chance: [f"{PROMPT}\nWhat is {at % 70} plus {at // 70}?"],
    "forms": lambda at, chance: [STORY.replace("4.5", f"{at / 100:.2f}")],
    "forms with a name that opens a sentence": lambda at, chance: [STORY.replace("Engineers", f"Mac{name(at)}")],
    "Chinese letters": lambda at, chance: [f"尊敬的张{HAN[at % 70]}{HAN[at // 70]}：\n{REPORT}"],
    "Chinese forms": lambda at, chance: [f"姓名：张{HAN[at % 70]}{HAN[at // 70]}\n{REPORT}"],
    "numbered forms": lambda at, chance: [f"Invoice {at} for the repairs\n{STORY}"],
}


@pytest.mark.parametrize("template", TEMPLATES)
def test_documents_under_one_template_are_all_kept_in_linear_work(template):
    chance = random.Random(0)
    verdicts = cluster([TEMPLATES[template](at, chance) for at in range(4000)])
    assert (verdicts.kept_for < 0).all()
    assert (verdicts.near[1:] == 0).all()
    assert verdicts.comparisons < 3 * HOLDERS * 4000


@pytest.mark.parametrize("template", TEMPLATES)
def test_among_them_a_copy_is_found_by_its_own_part(template):
    chance = random.Random(0)
    documents = [TEMPLATES[template](at, chance) for at in range(4000)]
    originals = chance.sample(range(4000), 50)
    for first, *others in (documents[at] for at in originals):
        documents.append(
            [first.replace("careful", "carefull").replace("painted", "paited").replace("粉刷", "粉涮"), *others]
        )
    assert cluster(documents).kept_for[4000:].tolist() == originals


def test_a_form_whose_every_value_is_common_is_found_by_its_whole_body():
    forms = [STORY.replace("4.5", f"{at % 40}").replace("300", f"{at // 40}") for at in range(1600)]
    verdicts = cluster([[text] for text in [*forms, f"By Jane Doe\n{forms[-1]}"]])
    assert verdicts.kept_for.tolist() == [-1] * 1600 + [1599]


@pytest.mark.parametrize("keepers", [None, 100])
def test_in_a_large_group_every_drop_is_a_copy_of_a_kept_one_and_few_are_missed(keepers):
    documents = family(0, 2 * SMALL_GROUP)

    @functools.cache
    def drops(kept, at):
        return jaccard(documents[kept], documents[at]) >= 0.5 and is_a_copy(documents[at], documents[kept])

    kept_for = cluster(documents, keepers=keepers).kept_for.tolist()
    found = [(kept, at) for at, kept in enumerate(kept_for) if kept >= 0]
    assert all(kept_for[kept] < 0 and kept < (keepers or at) <= at and drops(kept, at) for kept, at in found)
    assert len(found) >= 0.9 * sum(kept >= 0 for kept in brute_force(len(documents), drops, keepers))


def test_copies_of_one_text_take_one_comparison_each():
    verdicts = cluster([[STORY.replace("painted", f"painted {word}x")] for word in WORDS[:4000]])
    assert (verdicts.kept_for[1:] == 0).all()
    assert verdicts.comparisons == 3999


def test_nothing_and_empty_texts_are_no_trouble():
    assert cluster([[""], ["", ""], ["word"]]).kept_for.tolist() == [-1, -1, -1]


def test_a_digest_tells_apart_all_that_the_rule_can():
    documents = [["a 1.5\nb"], ["a 1,5\nb"], ["a 1.5", "b"], ["a 1.5\n> b"], ["a 1.5\nB"], [STORY], [STORY + "?"]]
    digests = text_digests(*arrays(documents * 2)).tolist()
    assert len(set(digests)) == len(documents)
    assert digests[: len(documents)] == digests[len(documents) :]
