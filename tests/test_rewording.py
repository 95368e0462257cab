"""Reworded passages: found in any order, never counted as copied, and not made by a common subject."""

import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from texts import BREAD, BRIDGE, HAN, LIGHTHOUSE, TEA, WORDS, draw

import simindex
from simindex.lookup.postings import BLOCK_TOKENS, PostingsBuilder
from simindex.lookup.windows import best_holders
from simindex.match.alignment import Aligner
from simindex.native.ragged import Ragged, bounds_of

ORIGINAL = (
    "The harbour at Kelsey silted up after the great storm of 1893 shifted the mouth of the river. "
    "Merchants petitioned the county for a steam dredger, but the council refused to borrow the money. "
    "Within a decade the herring fleet had moved to deeper anchorages along the northern coast. "
    "The abandoned warehouses were later converted into workshops for weavers and furniture makers."
)
REWORDED = (
    "Weavers and makers of furniture eventually got workshops in warehouses that stood abandoned. "
    "Deeper anchorages on the coast to the north drew the fleet of herring boats away inside one decade. "
    "As borrowing money was refused by the council, the dredger that merchants had petitioned for never came. "
    "It was in 1893 that a storm shifted the river's mouth, and Kelsey saw its harbour fill with silt."
)
SAME_SUBJECT = (
    "Kelsey was once a busy harbour, and its herring were sold as far away as the Baltic. "
    "Old photographs show a forest of masts below the church. "
    "Today visitors come for the birds on the mudflats by the river, and for the weavers' summer market. "
    "The council has plans for a footbridge and a small museum of the fleet."
)
原文 = (
    "青石镇的渡口在光绪年间因河道改流而淤塞。商户们请求县衙拨款疏浚，但知县以库银不足为由拒绝了。"
    "不到十年，运盐的船队便迁往下游水深的码头。废弃的仓库后来被改建成织布和打制家具的作坊。"
)
改写 = (
    "家具作坊和织布作坊，是后人改建那些废弃的仓库而成。船队为了运盐，十年之内都迁到码头水深的下游。"
    "光绪年间，改流的河道让青石镇淤塞了渡口。库银既然不足，知县便拒绝为疏浚拨款，商户向县衙的请求落了空。"
)
BOTH_LANGUAGES = pytest.mark.parametrize(
    ("original", "reworded", "before", "after"),
    [(ORIGINAL, REWORDED, BREAD, LIGHTHOUSE), (原文, 改写, TEA, BRIDGE)],
    ids=["en", "zh"],
)


def sentences(seed, count, vocabulary=WORDS, space=" "):
    return [space.join(draw(f"{seed} {at}", 18, vocabulary)).capitalize() + ". " for at in range(count)]


def others(count):
    scripts = [(WORDS, " "), (HAN, "")]
    return {f"other{at}": "".join(sentences(at, 30, *scripts[at % 2])) for at in range(count)}


@BOTH_LANGUAGES
def test_it_is_traced_through_the_index_and_is_not_copied(index_of, original, reworded, before, after):
    paper, source = f"{before}\n{reworded}\n{after}", f"{''.join(sentences('a', 40))}\n{original}"
    result = index_of(others(200) | {"source": source}).check(paper)
    ((passage,),) = (each.passages for each in result.sources)
    assert (result.copied, result.raw, result.sources[0].id, passage.kind) == (0, 0, "source", "reworded")
    assert paper[passage.start : passage.end] == reworded[:-1]
    assert source[passage.source_start : passage.source_end] == original[:-1]
    assert result.reworded == result.sources[0].reworded == passage.tokens / result.tokens
    comparison = simindex.compare(source, paper)
    assert (comparison.passages, comparison.reworded, comparison.copied) == ((passage,), result.reworded, 0)


def test_the_same_subject_is_no_rewording(index_of):
    assert not index_of([ORIGINAL]).check(SAME_SUBJECT).sources


def test_texts_drawn_from_one_vocabulary_stay_clean(index_of):
    index = index_of(others(200))
    for seed in range(20):
        assert not index.check("".join(sentences(f"own {seed}", 60, *[(WORDS, " "), (HAN, "")][seed % 2]))).sources


def test_the_same_names_in_another_order_are_no_rewording():
    names = [word.capitalize() for word in WORDS[-40:]]
    one, other = ("The team was " + ", ".join(random.Random(seed).sample(names, 40)) + "." for seed in range(2))
    assert simindex.compare(one, other).reworded == 0


def test_several_short_runs_near_each_other_are_evidence():
    runs = [" ".join(sentence.split()[2:9]) for sentence in ORIGINAL.split(". ")]
    paper = " ".join(f"Some {own} hold that {run}." for own, run in zip(WORDS, runs[::-1], strict=False))
    assert [each.kind for each in simindex.compare(ORIGINAL, paper).passages] == ["reworded"]


def test_a_copied_passage_takes_in_the_rewording_beside_it_and_the_shares_stay_apart():
    copied = BREAD.split("\n\n")[1]
    alone, both = (simindex.compare(f"{ORIGINAL} {copied}", text) for text in (copied, f"{REWORDED} {copied}"))
    (passage,) = both.passages
    assert (passage.kind, passage.start, passage.tokens) == ("copied", 0, alone.passages[0].tokens)
    assert both.copied + both.reworded == pytest.approx(1) and alone.reworded == 0


def test_a_source_that_wording_and_terms_both_propose_is_aligned_once(index_of, monkeypatch):
    copied, aligned, align_each = " ".join(draw(7, 100)), [], Aligner.align_each
    index = index_of([f"{ORIGINAL} {copied}"])
    monkeypatch.setattr(
        Aligner, "align_each", lambda self, texts: aligned.extend(texts.lengths) or align_each(self, texts)
    )
    result = index.check(f"{REWORDED} {copied}")
    assert result.copied and result.reworded and len(aligned) == 1


def test_the_best_source_gets_each_sentence_once(index_of):
    result = index_of({"half": ORIGINAL[:200], "whole": ORIGINAL, "reprint": ORIGINAL}).check(REWORDED)
    assert len(result.sources) == 1 and result.sources[0].id != "half" and result.reworded == 1


def test_authors_templates_and_exclusions_apply(run, corpus):
    own = {name: "".join(sentences(name, 10)) for name in "abcde"}
    corpus({"a/draft.txt": ORIGINAL, "a/final.txt": REWORDED, "b/final.txt": TEA}, "drafts")
    assert [each.reworded for each in simindex.check("drafts", author="folder")] == [0, 0, 0]
    corpus({f"{name}.txt": f"{REWORDED if name == 'e' else ORIGINAL}\n{text}" for name, text in own.items()}, "asked")
    assert [each.reworded for each in simindex.check("asked")] == [0] * 5
    corpus({"a.txt": f"{own['a']}{ORIGINAL}", "b.txt": f"{own['b']}{REWORDED}", "c.txt": own["c"]}, "pair")
    (pair,) = simindex.check("pair").pairs
    assert (pair.tokens, {pair.author, pair.other}) == (0, {"pair/a.txt", "pair/b.txt"}) and pair.reworded_tokens > 60
    assert simindex.check("pair", exclude_source="a.txt")[1].reworded == 0
    assert simindex.check("pair", ignore=REWORDED)[1].reworded == 0
    assert "reworded" in run("check pair --fail-above 0").stdout


def test_the_page_pairs_the_sentences_and_marks_their_terms(index_of, visit):
    index = index_of({"source": ORIGINAL})
    index.check(f"{BREAD}\n{REWORDED}", report="r.html", lang="en")
    page = visit("r.html")
    row = page.locator(".passages .sides.reworded").first
    expect(row.locator(".text")).to_contain_text(["Weavers and makers", "The abandoned warehouses"])
    assert {"abandoned warehouses", "workshops"} <= set(row.locator(".text:last-child b").all_inner_texts())
    page.locator("article span.reworded").last.click()
    expect(page.locator("#viewer .part").last).to_be_in_viewport()
    page.click("#viewer .dismiss")
    expect(page.locator("#figure-reworded")).to_have_text("0.0%")
    index.check(REWORDED, report="r.html", anonymize=True)
    shown = Path("r.html").read_text("utf-8")
    assert not any(word in shown for word in ("county", "steam", "converted", "silted"))


@pytest.mark.parametrize("seed", range(5))
def test_a_windows_best_place_is_that_of_brute_force(seed):
    chance = np.random.default_rng(seed)
    hashes, weights = chance.integers(0, 1 << 64, 60, np.uint64), chance.integers(1, 1000, 60).astype(float)
    bounds = bounds_of(chance.integers(1, 1500, 200))
    positions = np.sort(chance.choice(bounds[-1], 9000, replace=False))
    marks, builder = chance.zipf(1.3, len(positions)) % 60, PostingsBuilder()
    builder.add([(hashes[marks], positions.astype(np.uint32))], bounds)
    postings, windows = builder.finish(), [chance.choice(60, 12, replace=False) for _ in range(6)]
    hits = best_holders(postings, *postings.find(hashes), Ragged.of_rows(windows), weights, np.ones(6))
    for number, window in enumerate(windows):
        scores = [
            weights[np.intersect1d(window, marks[(positions >= first) & (positions < min(stop, first + 512))])].sum()
            for start, stop in pairwise(bounds)
            for first in range(start, stop, BLOCK_TOKENS)
        ]
        assert sorted(hits.scores[hits.windows == number]) == sorted(scores)[-8:]


def test_terms_that_the_whole_class_uses_are_its_subject(corpus):
    def report(seed):
        chance = random.Random(seed)
        steps = [chance.sample([f"{word}xa" for word in WORDS[::70][8 * at : 8 * at + 8]], 6) for at in range(5)]
        return " ".join(
            " ".join(chance.sample(step + draw(chance.random(), 8), 14)).capitalize() + "." for step in steps
        )

    assert simindex.compare(report(0), report(1)).reworded > 0
    assert not any(result.reworded for result in simindex.check(corpus({f"{at}.txt": report(at) for at in range(20)})))
