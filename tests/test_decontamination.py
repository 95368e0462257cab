"""`--contained`, and `strip --against`."""

import json
import random
import textwrap
from pathlib import Path

import pytest
from texts import HAN, draw, edited, jaccard, jsonl, prose, variant

import simindex

INSTRUCTION = (
    "Read the problem with care, work through it one step at a time, and give only the final number on a line."
)
QUESTIONS = [
    "How many legs have seven spiders?",
    "What is half of ninety?",
    f"{prose('long', 25)}?",
    f"{prose('more', 30)}?",
]


def drops(result):
    return {each.id.partition("#")[2] or each.id: each.kept.partition("#")[2] or each.kept for each in result}


def records(name, texts):
    pairs = texts.items() if isinstance(texts, dict) else enumerate(texts)
    Path(name).write_text(jsonl({"id": id, "text": text} for id, text in pairs), "utf-8")
    return name


def page(seed, inside):
    return f"{prose(seed, 300)}. {inside} {prose(f'after {seed}', 300)}."


@pytest.fixture
def test_set():
    return records("test.jsonl", [f"{INSTRUCTION} {question}" for question in QUESTIONS])


@pytest.mark.parametrize("padding", [0, 3000], ids=["a tiny corpus", "a larger one"])
def test_an_instruction_is_no_evidence_and_hides_no_leak(test_set, padding):
    train = {
        "other question": f"{INSTRUCTION} What is half of sixty?",
        "instruction": INSTRUCTION,
        "short": f"Quiz. {QUESTIONS[0].upper()} Eight each.",
        "phrase alone": f"Quiz. {QUESTIONS[1]}",
        "phrase": f"{INSTRUCTION} {QUESTIONS[1]} 45",
        "bare": f"{prose(1, 5 + padding)}. {QUESTIONS[2]}",
    }
    result = simindex.dedup(records("train.jsonl", train), against=test_set, contained=0.8)
    assert drops(result) == {"short": "0", "phrase": "1", "bare": "2"}
    assert result.leaks == (simindex.Leaks("test.jsonl", 4, 3, 3),) and {each.contained for each in result} == {1}


def test_the_test_set_may_be_the_side_that_is_dropped_from(test_set):
    train = records("train.jsonl", [page(0, QUESTIONS[2]), page(1, INSTRUCTION)])
    assert drops(simindex.dedup(test_set, against=train, contained=0.7)) == {"2": "0"}


@pytest.mark.parametrize("vocabulary", [None, HAN], ids=["words", "characters"])
def test_planted_items_are_found_with_their_spans(vocabulary):
    chance, joint = random.Random(1), "" if vocabulary else " "
    among = (vocabulary,) if vocabulary else ()
    items = [draw(at, chance.randrange(40, 200), *among) for at in range(60)]
    leaks = [joint.join(edited(item, 0.05 * (at % 2), at, *among)) for at, item in enumerate(items[:40])]
    pages = [
        f"é {joint.join(draw(1000 + at, 400, *among))}\n{leak}\n{prose(f'{at}', 50)}"
        for at, leak in enumerate(leaks, 1)
    ]
    halves = [f"{prose(at, 300)} {joint.join(item[: len(item) // 2])}" for at, item in enumerate(items[40:], 100)]
    test = records("test.jsonl", [joint.join(item) for item in items])
    result = simindex.dedup(records("train.jsonl", pages + halves), against=test, contained=0.8)
    assert drops(result) == {str(at): str(at) for at in range(40)}
    for each in result:
        at = int(each.id.partition("#")[2])
        if at % 2 == 0:
            assert pages[at][each.start : each.end] == leaks[at] and (each.kept_start, each.kept_end) == (
                0,
                len(leaks[at]),
            )
        if not vocabulary:
            assert each.jaccard == jaccard(pages[at], leaks[at] if at % 2 == 0 else " ".join(items[at]))


def test_a_leaked_question_counts_without_its_answer_and_each_file_has_its_totals(run):
    def items(name):
        return jsonl(
            {"question": prose(f"{name}{at}", 9 + 20 * at), "answer": prose(f"answer {at}", 80), "unit": "in all"}
            for at in range(3)
        )

    for name in "ab":
        Path(f"{name}.jsonl").write_text(items(name))
    records(
        "train.jsonl", [page(1, prose("a0", 9)), page(2, prose("a1", 29)), page(3, prose("a1", 29)), page(4, "in all")]
    )
    line = "dedup train.jsonl --against a.jsonl --against b.jsonl --contained 0.8"
    assert "--against-field" in run(line, 1).stderr
    fields = "--against-field question --against-field answer --against-field unit"
    printed = run(f"{line} {fields} --report page.html").stdout.splitlines()
    assert [row.split() for row in printed[-3:-1]] == [["3", "2", "3", "a.jsonl"], ["3", "0", "0", "b.jsonl"]]
    assert f'<span class="matched">{prose("a0", 9)}</span>' in Path("page.html").read_text("utf-8")


def test_against_alone_takes_files_and_says_that_it_compared_whole_documents(run, test_set):
    records("train.jsonl", [page(0, QUESTIONS[2]), f"{INSTRUCTION} {QUESTIONS[2]}".upper()])
    for more in ("", "--distance 3", "--index index"):
        result = run(f"dedup train.jsonl --against test.jsonl --format jsonl {more}")
        assert [(row["id"], row["kept"]) for row in result.rows] == [("train.jsonl#1", "test.jsonl#2")]
        assert "whole documents only" in result.stderr
    assert len(run("dedup --index index --against test.jsonl --contained 0.9 --format jsonl").rows) == 2


@pytest.mark.parametrize("command", ["strip", "dedup"])
def test_a_test_set_without_text_is_an_error_and_not_a_clean_bill(run, command):
    records("train.jsonl", ["Some text."]), Path("empty").mkdir()
    assert "no text" in run(f"{command} train.jsonl --against empty", 1).stderr
    assert "does not exist" in run(f"{command} train.jsonl --against missing", 1).stderr
    assert "other files" in run(f"{command} train.jsonl --against train.jsonl", 2).stderr
    Path("data").mkdir(), records("data/train.jsonl", [prose(1)]), records("data/test.jsonl", [prose(2)])
    assert "overlap" in run(f"{command} data/train.jsonl --against data", 2).stderr
    assert "--exclude test.jsonl" in run(f"{command} data --against data/test.jsonl", 2).stderr
    assert run(f"{command} data --against data/test.jsonl --exclude test.jsonl").stdout.startswith("1 document,")


def test_an_empty_index_has_nothing_that_leaked(index_of):
    train, empty = records("train.jsonl", [prose(1)] * 2), index_of([])
    assert len(simindex.strip(train, against=empty)) == len(simindex.dedup(train, against=empty, contained=0.5)) == 0


@pytest.mark.parametrize("most_proposed", [0, 2, 100])
@pytest.mark.parametrize("seed", range(3))
def test_within_one_corpus_the_drops_are_those_of_the_keep_rule(monkeypatch, small_shards, seed, most_proposed):
    monkeypatch.setattr("simindex.jobs.contained.within._MOST_PROPOSED", most_proposed)
    monkeypatch.setattr("simindex.jobs.contained.within._FIRST_READ", 2)
    chance = random.Random(seed)
    blocks = [[f"w{block}x{at}" for at in range(20)] for block in range(120)]
    held = [range(start := chance.randrange(110), start + chance.randrange(1, 9)) for _ in range(80)]
    texts = {f"{at:02}": " ".join(word for block in each for word in blocks[block]) for at, each in enumerate(held)}
    kept, expected = [], {}
    for id in sorted(texts, key=lambda id: (-len(texts[id]), id)):
        hosts = [other for other in kept if len(set(held[int(id)]) & set(held[int(other)])) >= 0.7 * len(held[int(id)])]
        kept += [] if hosts else [id]
        expected |= {id: hosts[0]} if hosts else {}
    assert drops(simindex.dedup(records("r.jsonl", texts), contained=0.7)) == expected


def test_a_cluster_or_a_footer_does_not_make_every_pair_a_candidate():
    footers = [prose(f"footer {at}", 60) for at in range(3)]
    texts = [variant(prose("cluster"), 0.01, at) for at in range(600)] + [
        f"{prose(at, 30)} {footers[at % 3]}" for at in range(900)
    ]
    result = simindex.dedup(records("r.jsonl", texts), contained=0.8)
    assert result.dropped == 599 and result.candidates < 1500


def test_a_shared_footer_is_not_aligned(index_of):
    footer, question = prose("footer", 40), prose("question", 60)
    pages = index_of(
        [f"{prose(at, 100)} {footer}" for at in range(600)] + [f"{page('last', variant(question, 0.1))} {footer}"]
    )
    questions = {f"clean {at}": f"{prose(f'q{at}', 10)} {footer}" for at in range(10)} | {
        "leaked": f"{question} {footer}"
    }
    result = index_of(questions).dedup(against=pages, contained=0.7)
    assert drops(result) == {"leaked": "600"} and result.candidates == 1


@pytest.mark.parametrize("exact", [False, True])
def test_strip_cuts_only_what_leaked(test_set, exact):
    wrapped = "\n".join(textwrap.wrap(QUESTIONS[2].upper(), 50))
    train = [
        f"Own start. {wrapped} Own end.",
        f"Try this one {QUESTIONS[3]} and own words.",
        f"{INSTRUCTION} How many legs has a cat?",
        f"{INSTRUCTION} {QUESTIONS[0]} Own end.",
        f"Own {' '.join(QUESTIONS[3].split()[5:20])} words.",
        *[prose("repeated, but in no test", 100)] * 2,
    ]
    result = simindex.strip(records("train.jsonl", train), against=test_set, output="clean", exact=exact)
    left = [json.loads(line)["text"] for line in Path("clean/train.jsonl").read_text().splitlines()]
    if exact:
        assert left[:5] == [
            "Own start. ? Own end.",
            "Try this one ? and own words.",
            train[2],
            f"{INSTRUCTION} ? Own end.",
            "Own  words.",
        ]
    else:
        assert left[:5] == [
            "Own start. Own end.",
            "Try this one and own words.",
            train[2],
            f"{INSTRUCTION} Own end.",
            train[4],
        ]
    assert left[5:] == train[5:] and [cut.kept for cut in result][:3] == [
        "test.jsonl#2",
        "test.jsonl#3",
        "test.jsonl#0",
    ]


def test_strip_finds_a_short_item_that_opens_a_document_and_says_what_it_cannot_find(run):
    items = [f"{prose(at, 8)}. {INSTRUCTION}" for at in range(5)]
    records("test.jsonl", [*items, prose("short", 8)]), records("train.jsonl", items)
    result = run("strip train.jsonl --against test.jsonl --output clean")
    assert {json.loads(line)["text"] for line in Path("clean/train.jsonl").read_text().splitlines()} == {INSTRUCTION}
    assert "too short to be found: 1." in result.stderr and f"such as: {INSTRUCTION[:40]}" in result.stderr


def test_prompts_and_openers_are_no_leaks_but_a_question_after_its_subject_is():
    prompts, opener = [prose("prompt", 30), prose("other prompt", 30)], "Can you help me with this?"
    items = [
        ["algebra", prompts[at % 2], prose(at, 10), f"{opener} {prose(f'a{at}', 40)}" if at == 0 else "x"]
        for at in range(10)
    ]
    train = [[prompts[0], prose("mine", 30)], [opener, prose("chat", 400)], [page("page", prose(3, 10))]]
    result = simindex.dedup(records("train.jsonl", train), against=records("test.jsonl", items), contained=0.8)
    assert drops(result) == {"2": "3"}
