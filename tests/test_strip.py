"""What `strip` cuts, against brute force and worked examples."""

import json
import random
import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import pytest
from texts import HAN, WORDS, jsonl, prose

import simindex

SENTENCE, TOKEN = re.compile(r"[^.。\n]+"), re.compile(r"[a-z]+|[\u4e00-\u9fff]", re.IGNORECASE)
PLEA = "Sign up for our newsletter today. It comes every morning, and it is free."


def stripped(texts, name="clean", **options):
    """What is left of each text, or None; and the result."""
    Path("r.jsonl").write_text(jsonl({"id": at, "text": text} for at, text in enumerate(texts)), "utf-8")
    result = simindex.strip("r.jsonl", output=name, **options)
    left = {record["id"]: record["text"] for record in map(json.loads, Path(name, "r.jsonl").read_bytes().splitlines())}
    return [left.get(at) for at in range(len(texts))], result


def corpus_with_repeats(seed):
    """Runs of sentences from a small stock, some with a word changed, among sentences of the texts' own."""
    chance = random.Random(seed)
    vocabulary, space, stop = (HAN[:300], "", "。") if seed % 3 == 0 else (WORDS[:300], " ", ".")

    def sentence():
        return chance.choices(vocabulary, k=chance.choice([2, 3, 5, 8, 13, 21]))

    stock, texts = [sentence() for _ in range(25)], []
    for _ in range(40):
        sentences = []
        for _ in range(chance.randrange(1, 5)):
            start = chance.randrange(len(stock))
            sentences += [sentence()] if chance.random() < 0.4 else map(list, stock[start:][: chance.randrange(1, 6)])
            if chance.random() < 0.2:
                sentences[-1][chance.randrange(len(sentences[-1]))] = chance.choice(vocabulary)
        text = "".join(space.join(each) + stop + chance.choice([space, "\n", "\n\n"]) for each in sentences)
        texts.append(text.upper() if chance.random() < 0.1 else text)
    return texts


def brute_force(texts, size, least, keep, exact):
    """For each text, the numbers of the tokens that go."""
    tokens = [[each.lower() for each in TOKEN.findall(text)] for text in texts]
    holders = defaultdict(set)
    for number, its_tokens in enumerate(tokens):
        for start in range(len(its_tokens)):
            for stop in range(start + size, min(start + max(size, 21), len(its_tokens)) + 1):
                holders[tuple(its_tokens[start:stop])].add(number)

    def goes(number, start, stop):
        length = max(size, stop - start)
        for first in range(max(0, stop - length), start + 1):
            found = holders.get(tuple(tokens[number][first : first + length]), ())
            if (
                first + length <= len(tokens[number])
                and len(found) >= least
                and (keep == "none" or min(found) < number)
            ):
                return True
        return False

    cut = []
    for number, text in enumerate(texts):
        lengths = [1] * len(tokens[number]) if exact else [len(TOKEN.findall(each)) for each in SENTENCE.findall(text)]
        bounds = [sum(lengths[:at]) for at in range(len(lengths) + 1)]
        ranges = [range(*pair) for pair in pairwise(bounds) if goes(number, *pair)]
        cut.append({token for each in ranges for token in each})
    return cut


def words_of(text):
    return [each.lower() for each in TOKEN.findall(text or "")]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("seed", range(18))
def test_the_cuts_are_those_of_brute_force(seed, exact):
    texts, chance = corpus_with_repeats(seed), random.Random(seed)
    size, least, keep = (
        chance.choice([3, 7, 12, 20, 33]),
        chance.choice([2, 2, 4]),
        chance.choice(["first", "first", "none"]),
    )
    left, result = stripped(texts, min_tokens=size, min_documents=least, keep=keep, exact=exact)
    expected = brute_force(texts, size, least, keep, exact)
    assert any(expected) or size > 20
    for number, text in enumerate(texts):
        ranges = [(cut.start, cut.end) for cut in result if cut.id == f"r.jsonl#{number}"]
        places = [token.start() for token in TOKEN.finditer(text)]
        assert {
            at for at, place in enumerate(places) if any(start <= place < end for start, end in ranges)
        } == expected[number]
        rest = "".join(sign for at, sign in enumerate(text) if not any(start <= at < end for start, end in ranges))
        assert left[number] == (rest if words_of(rest) else None)
    assert result.emptied == left.count(None)
    for cut in result:
        if keep == "first" and not exact:
            kept = " ".join(words_of(left[int(cut.kept.partition("#")[2])]))
            text = texts[int(cut.id.partition("#")[2])][cut.start : cut.end]
            assert all(" ".join(words_of(sentence)) in kept for sentence in SENTENCE.findall(text))
        assert (cut.kept is None) == (keep == "none")


@pytest.mark.parametrize("exact", [False, True])
def test_the_answer_does_not_depend_on_jobs_shards_memory_or_an_index(corpus, request, monkeypatch, exact):
    texts = [text for seed in (1, 2, 3) for text in corpus_with_repeats(seed)] * 2
    files = {f"{name}.jsonl": jsonl({"text": text} for text in texts[at::3]) for at, name in enumerate("abc")}
    folder = corpus(files | {"a2.txt": texts[5]})
    expected = list(simindex.strip(folder, min_tokens=9, exact=exact, jobs=1))
    assert len(expected) > 200
    request.getfixturevalue("small_shards")
    monkeypatch.setattr("simindex.jobs.passes.CHUNK_BYTES", 700)
    monkeypatch.setattr("simindex.jobs.repeats.proposing._MOST_SPILLED_ANCHORS", 300)
    monkeypatch.setattr("simindex.jobs.repeats.proposing._MOST_PARTITION_ANCHORS", 2000)
    monkeypatch.setattr("simindex.jobs.repeats.excerpting._MOST_SPILLED_TOKENS", 1000)
    monkeypatch.setattr("simindex.jobs.repeats.job._BUCKET_TOKENS", 2000)
    assert list(simindex.strip(folder, min_tokens=9, exact=exact, jobs=3, memory=64_000_000)) == expected
    simindex.build(folder, "index", include="c.jsonl")  # so the index holds the last file first
    assert list(simindex.strip(folder, "index", min_tokens=9, exact=exact, include="*")) == expected


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"Own start. {PLEA} Own end.", "Own start. Own end."),
        (f"Own start. {PLEA}\n\nOwn end.", "Own start.\n\nOwn end."),
        (f"Own start.\n\n{PLEA} Own end.", "Own start.\n\nOwn end."),
        (f"Own start.\r\n\r\n{PLEA}\r\n    Own end.\r\n", "Own start.\r\n\r\n    Own end.\r\n"),
        (f"{PLEA}\n\nOwn end.", "Own end."),
        (f"Own start.\n\n{PLEA}\n", "Own start.\n"),
        (f"```\nprint(1)\n{PLEA}\n```\nOwn end.", "```\nprint(1)\n```\nOwn end."),
        (f"Own start.\n{PLEA}\n}}", "Own start.\n}"),
        (f'He said: "Hello there. {PLEA}" Then he left.', 'He said: "Hello there." Then he left.'),
        (f"Own start. “{PLEA} And more.”", "Own start. “And more.”"),
        (f"(See this. {PLEA})", "(See this.)"),
        (f"A headline\n{PLEA}", "A headline"),
        (f"Own start. “{PLEA}” (Own end.)", "Own start. (Own end.)"),
        (f"Own start.\n> {PLEA}\n> Own end.", "Own start.\n> Own end."),
        (f"Own start. {PLEA.upper().replace(',', ';')}", "Own start."),
        (f"We say: {PLEA}", "We say: Sign up for our newsletter today."),
        (f"Ask Dr. {PLEA}", "Ask Dr. Sign up for our newsletter today."),
        (f"Ask J. {PLEA}", "Ask J. Sign up for our newsletter today."),
        (f"1. {PLEA}", "1. Sign up for our newsletter today."),
        (f"{PLEA[:-1]} for all.", "It comes every morning, and it is free for all."),
        (f"{PLEA[:-1]}.5 more.", "It comes every morning, and it is free.5 more."),
        (
            f"Own start. {PLEA[:-1]}\nfor those who pay.",
            "Own start. It comes every morning, and it is free\nfor those who pay.",
        ),
    ],
)
def test_what_remains_reads_well(text, left):
    assert stripped([f"First. {PLEA} Last.", text], min_tokens=10)[0] == [f"First. {PLEA} Last.", left]


def test_a_wrapped_line_is_no_sentence_but_the_lines_of_a_signature_are():
    quoted = (
        "Baker told the committee that the budget would be ready by the\nend of the month, whatever the Senate did."
    )
    signature = "Pat Doe\nDepartment of Physics and of Astronomy\nAll opinions are mine alone"
    own = "In a surprise on Monday, the new and untried Treasury Secretary\n"
    texts = [f"{quoted}\n\n{signature}", f"{own}{quoted}\n\n{signature}\nSent from home"]
    assert stripped(texts, min_tokens=10)[0][1] == f"{own}{quoted}\n\nSent from home"


def test_chinese_sentences_take_their_quotation_marks_along():
    plea = "“欢迎订阅本报，每天早晨免费送达！”详情请见网站。"
    texts = [f"今天天气晴。{plea}", f"明天有雨。{plea}“记得带伞。”", f"他说{plea}"]
    assert stripped(texts, min_tokens=15)[0] == [
        texts[0],
        "明天有雨。“记得带伞。”",
        "他说“欢迎订阅本报，每天早晨免费送达！”",
    ]


def test_a_long_sentence_goes_only_if_it_stands_whole_elsewhere():
    middle = prose("form", 30)
    texts = [f"Alice {middle} Rome.", f"Bob {middle} Paris.", f"Alice {middle} Paris.", f"Own. Alice {middle} Paris."]
    left, result = stripped(texts, min_tokens=10)
    assert left == [*texts[:3], "Own."] and [cut.kept for cut in result] == ["r.jsonl#2"]
    assert stripped(texts[2::-1], "none", min_tokens=10, keep="none")[0] == texts[2::-1]


def test_kept_names_the_document_in_which_the_text_stays():
    before, after = prose("before", 8), prose("after", 8)
    texts = [f"{before}. Shared words.", f"{before}. Shared words. {after}.", f"Own. Shared words. {after}."]
    left, result = stripped(texts, min_tokens=10)
    assert left == [texts[0], f"{after}.", "Own."]
    assert [(cut.id[-1], cut.kept[-1]) for cut in result] == [("1", "0"), ("2", "0"), ("2", "1")]


def test_what_one_document_repeats_is_no_repeat():
    assert stripped([f"{PLEA} " * 50, "0 " * 5000, "Other words."], min_tokens=5)[1].cuts == 0


def test_passages_are_ranked_by_what_they_save():
    rare = prose("rare", 150) + "."
    texts = [f"{prose(at, 20)}. {PLEA}" for at in range(30)] + [f"{prose(100 + at, 20)}. {rare}" for at in (1, 2)]
    result = stripped(texts, min_tokens=10)[1]
    assert [(each.text, each.cuts, each.kept) for each in result.passages] == [
        (PLEA, 29, "r.jsonl#0"),
        (rare, 1, "r.jsonl#30"),
    ]
    assert sum(each.bytes for each in result.passages) == result.bytes_saved == 29 * (len(PLEA) + 1) + len(rare) + 1
    assert result.passages[0].examples[0].before.endswith(prose(1, 20) + ".")


@pytest.mark.parametrize(
    "options",
    [
        {"min_tokens": 1},
        {"min_tokens": 10**6},
        {"min_documents": 1},
        {"keep": "longest"},
        {"keep": "none", "against": "t.txt"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(simindex.OptionError):
        simindex.strip(["missing"], **options)
