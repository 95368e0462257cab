import functools
import os
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from texts import BREAD, BRIDGE, LIGHTHOUSE, TEA, draw, jaccard, jsonl, keep_rule, prose, variant

import simindex
from simindex.jobs.runner import Runner
from simindex.match.clustering import Contest, Keepers, cluster_by_jaccard
from simindex.native.ragged import Ragged


def drops(result):
    return {each.id: each.kept for each in result}


def family_texts(count=240):
    return {f"d{at:03}": variant(prose(at % 20, 80), 0.02 * (at % 11), at // 2) for at in range(count)}


@given(
    st.lists(st.frozensets(st.integers(1, 14), min_size=1), min_size=1, max_size=30),
    st.sampled_from([0.1, 0.3, 0.5, 0.7, 0.75, 1.0]),
)
@settings(max_examples=300)
def test_the_prefix_filter_loses_no_pair(sets, threshold):
    hashes = np.random.default_rng(0).integers(1, 2**64, 15, np.uint64)
    rows = Ragged.of_rows([hashes[sorted(each)] for each in sets])
    contest = Contest(rows.values, rows.bounds[:-1], rows.lengths, np.zeros(len(sets), np.int64), Keepers())
    expected = []
    for own in sets:
        near = (
            at
            for at, verdict in enumerate(expected)
            if verdict < 0 and len(own & sets[at]) / len(own | sets[at]) >= threshold
        )
        expected.append(next(near, -1))
    assert cluster_by_jaccard(contest, threshold, np.zeros).kept_for.tolist() == expected


@pytest.mark.parametrize("threshold", [0.3, 0.7, 0.9, 1.0])
def test_the_answer_is_the_keep_rule_on_brute_force(index_of, threshold):
    texts = family_texts()
    result = index_of(texts).dedup(threshold, rule="jaccard")
    assert drops(result) == keep_rule(texts, lambda one, other: jaccard(texts[one], texts[other]) >= threshold)
    assert all(each.jaccard == jaccard(texts[each.id], texts[each.kept]) for each in result)
    assert result.bytes_saved == sum(len(texts[each.id]) for each in result) > 0


@pytest.mark.parametrize(("bits", "distance"), [(64, 0), (64, 3), (64, 12), (128, 7), (128, 15), (128, 30), (128, 128)])
def test_a_distance_is_exact_and_drops_no_chance_hit(index_of, bits, distance):
    texts = family_texts()
    codes = dict(zip(texts, simindex.fingerprint(texts.values(), bits), strict=True))

    def resembles(one, other):
        return (
            np.bitwise_count(codes[one] ^ codes[other]).sum() <= distance and jaccard(texts[one], texts[other]) >= 0.2
        )

    assert drops(index_of(texts, bits=bits).dedup(distance=distance, rule="jaccard")) == keep_rule(texts, resembles)


def test_order_segments_jobs_and_memory_change_nothing(index_of, monkeypatch):
    texts = family_texts()
    expected = list(index_of(texts).dedup(rule="jaccard"))
    shuffled, index = random.Random(1).sample(sorted(texts.items()), len(texts)), index_of({"gone": texts["d000"]})
    for start in range(0, len(shuffled), 50):
        index.add(shuffled[start : start + 50])
    index.remove("gone")
    monkeypatch.setattr(Runner, "task_memory", 3000)
    monkeypatch.setattr("simindex.jobs.dedup.spilling._BATCH_SHINGLES", 500)
    assert list(index.dedup(rule="jaccard", jobs=1)) == list(index.dedup(rule="jaccard", jobs=3)) == expected


def test_a_chain_is_not_one_cluster(index_of):
    words = [f"w{at:03}" for at in range(200)]
    index = index_of({name: " ".join(words[12 * at :][:100]) for at, name in enumerate("abcd")})
    assert drops(index.dedup(rule="jaccard")) == {"b": "a", "d": "c"}


def test_the_threshold_is_honoured_exactly(index_of):
    words = [f"w{at}" for at in range(102)]
    index = index_of({"whole": " ".join(words), "part": " ".join(words[:72])})
    assert [each.jaccard for each in index.dedup(0.7, rule="jaccard")] == [0.7] and len(
        index.dedup(0.7001, rule="jaccard")
    ) == 0


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["cat", "dog", "cat"], {"2": "0"}),
        (["😀😀", "😢🎉", "?!", "...", "😀😀", "?!"], {"4": "0", "5": "2"}),
        (["if (x > 0) return a + b", "if (x < 0) return a - b", "12 + 7 = 19", "12 - 7 = 19", "12 * 7 = 19"], {}),
        ([TEA] * 10, {str(at): "0" for at in range(1, 10)}),
        ([TEA], {}),
        ([], {}),
        ([text + "\n| 0 | 0 |" * 70_000 for text in (BREAD, LIGHTHOUSE)], {}),
        ([LIGHTHOUSE + prose(at, 400) for at in range(20)], {}),
    ],
    ids=["cats", "symbols", "operators", "identical", "one", "none", "padded", "same cover"],
)
def test_cases_that_trip_other_tools(index_of, texts, expected):
    assert drops(index_of(texts).dedup(report=["r.html", "r.csv", "r.jsonl", "r.parquet"])) == expected


@pytest.mark.parametrize("bound", [{}, {"distance": 30}], ids=["threshold", "distance"])
def test_50000_texts_that_differ_in_a_word_are_one_cluster_in_linear_work(index_of, bound):
    text = prose(1, 100)
    result = index_of([f"{text} x{at}" for at in range(50_000)]).dedup(rule="jaccard", **bound)
    assert (result.clusters, result.dropped) == (1, 49_999) and result.candidates < 50_000


@pytest.mark.parametrize("own", [50, 30])
def test_50000_texts_of_one_template_are_compared_with_almost_nothing(index_of, own):
    template, words = prose(1, 100), draw(2, own * 50_000)
    result = index_of([" ".join([template, *words[at * own : (at + 1) * own]]) for at in range(50_000)]).dedup(
        rule="jaccard"
    )
    assert result.dropped == 0 and result.candidates < 500_000


def test_keep_rules(corpus):
    folder = corpus({"a.txt": BREAD, "b.txt": BREAD + "More.", "c.txt": BREAD})
    os.utime(folder / "c.txt", (2e9, 2e9))
    kept = {rule: set(drops(simindex.dedup(folder, keep=rule)).values()) for rule in ("first", "longest", "newest")}
    assert kept == {"first": {"corpus/a.txt"}, "longest": {"corpus/b.txt"}, "newest": {"corpus/c.txt"}}


def test_only_the_named_sources_are_compared(run, corpus):
    corpus({"one/a.txt": TEA, "two/a.txt": TEA, "two/b.txt": BREAD}, ".")
    run("build one")
    assert run("dedup two --index .simindex --format jsonl").rows == []
    assert run("dedup --format jsonl").rows == [{"id": "two/a.txt", "kept": "one/a.txt", "jaccard": 1.0, "distance": 0}]


@pytest.mark.parametrize("bound", [{"threshold": 0.6}, {"distance": 128}], ids=["threshold", "distance"])
def test_against_drops_only_what_the_other_index_has(index_of, bound):
    texts = family_texts()
    theirs = {f"their {id}": text for at, (id, text) in enumerate(texts.items()) if at % 20 < 8 and at < 60}
    result = index_of(texts).dedup(against=index_of(theirs), rule="jaccard", **bound)
    similarity = functools.cache(lambda id, other: jaccard(texts[id], theirs[other]))
    least = bound.get("threshold", 0.2)
    assert set(drops(result)) == {id for id in texts if any(similarity(id, other) >= least for other in theirs)}
    assert all(each.jaccard == similarity(each.id, each.kept) >= least for each in result)


def test_contained_finds_a_question_in_a_long_page_in_both_directions(index_of):
    questions = {"long": prose("q1", 40), "edited": prose("q2", 90), "short": prose("q3", 8), "clean": prose("q4", 40)}
    inside = {"long": questions["long"], "edited": variant(questions["edited"], 0.08), "short": questions["short"]}
    pages = {f"page {name}": f"{prose(name, 3000)} {text} {prose(text, 500)}" for name, text in inside.items()}
    tests, training = index_of(questions), index_of(pages | {"other": prose(0, 3000)})
    assert len(tests.dedup(against=training)) == 0
    assert drops(tests.dedup(against=training, contained=0.8)) == {name: f"page {name}" for name in inside}
    assert drops(training.dedup(against=tests, contained=0.8)) == {f"page {name}": name for name in inside}


def test_against_needs_another_index_with_the_same_recipe(index_of):
    index = index_of([TEA])
    with pytest.raises(simindex.OptionError, match="another index"):
        index.dedup(against=index.path)
    with pytest.raises(simindex.RecipeError, match="--shingle"):
        index.dedup(against=index_of([TEA], shingle=5))


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


@pytest.fixture
def mixed(corpus):
    records = '{"text": "once",  "extra": 1.50}\r\nnot json\r\n{"text": "ONCE"}\r\n{"text": ""}'
    return corpus({"a.txt": TEA.encode("gbk"), "x/b.txt": TEA, "x/c.txt": BRIDGE, "empty.txt": "", "r.jsonl": records})


def test_output_is_the_input_less_the_duplicates(mixed):
    before = contents(mixed)
    simindex.dedup(mixed, output="clean")
    expected = before | {"r.jsonl": before["r.jsonl"].replace(b'{"text": "ONCE"}\r\n', b"")}
    del expected["x/b.txt"]
    assert contents("clean") == expected and contents(mixed) == before


def test_output_resumes_its_own_run_and_refuses_other_folders(run, mixed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("simindex.jobs.clean.copying.rewrite", lambda *_: os.write(-1, b""))
        run("dedup corpus --output clean", 1)
    assert "other options" in run("dedup corpus --output clean --keep newest --exclude c.txt", 1).stderr
    run("dedup corpus --output clean --exclude nothing")
    run("dedup corpus --output fresh")
    assert contents("clean") == contents("fresh")
    assert "not empty" in run("dedup corpus --output clean", 1).stderr
    assert "lies inside one" in run("dedup corpus --output corpus/clean", 1).stderr


def test_output_refuses_a_source_that_changed(run, mixed):
    run("build corpus")
    (mixed / "r.jsonl").write_text(jsonl([{"text": "new"}] * 3))
    assert "has changed" in run("dedup --output clean", 1).stderr
    assert not Path("clean").exists()


def test_a_file_that_broke_is_not_kept_for_its_good_copy(corpus):
    folder = corpus({"a.txt": TEA, "b.txt": TEA})
    simindex.build(folder)
    corpus({"a.txt": bytes(99)})
    assert len(simindex.dedup(folder, ".simindex", output="clean", report=folder / "r.html")) == 0
    assert contents("clean") == {"a.txt": bytes(99), "b.txt": TEA.encode()}
