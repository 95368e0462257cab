"""Inputs in which everything resembles everything: the answers stay exact, and the work is counted."""

import random
import threading

import numpy as np
import pyarrow as pa
import pytest
from texts import WORDS, draw, edited, jsonl, prose

from simindex.jobs.check import batch_postings, document_cache
from simindex.jobs.dedup.sorting import sorted_positions
from simindex.jobs.runner import Runner
from simindex.match import elements, prefixes
from simindex.match.alignment import Aligner, Alignments
from simindex.match.clustering import Contest, Keepers, cluster_by_jaccard
from simindex.native.ragged import Ragged, string_array
from simindex.store.marking import postings_of
from simindex.text.tokens import tokenize


def stock_contest(count, words=40):
    chance, stock = random.Random(0), [prose(at, words) for at in range(45)]
    texts = string_array([" ".join(chance.sample(stock, 6)) for _ in range(count)])
    return Contest.of_texts(texts, 3, 6 * words * count, np.zeros(count), Keepers(), np.zeros)


def brute_force(sets, groups, threshold, keepers):
    kept_for = [-1] * len(sets)
    for kept in range(keepers or len(sets)):
        if kept_for[kept] >= 0:
            continue
        for other in range(max(kept + 1, keepers or 0), len(sets)):
            is_near = len(sets[kept] & sets[other]) / len(sets[kept] | sets[other]) >= threshold
            if is_near and kept_for[other] < 0 and groups[kept] == groups[other]:
                kept_for[other] = kept
    return kept_for


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.7, 0.9])
@pytest.mark.parametrize("seed", range(6))
def test_split_lists_lose_no_pair(monkeypatch, seed, threshold):
    monkeypatch.setattr(elements, "_FIRST_SLOTS", 16)
    for module in (elements, prefixes):
        monkeypatch.setattr(module, "CROWDED", 4)
    chance = random.Random(seed)
    stock = [{chance.getrandbits(64) for _ in range(chance.choice([1, 3, 20, 20, 30]))} for _ in range(12 + 3 * seed)]
    sets = [set().union(*chance.sample(stock, chance.randint(1, 7))) for _ in range(400)]
    rows, groups = Ragged.of_rows([np.array(list(each), np.uint64) for each in sets]), np.arange(400) % (1 + seed % 2)
    keepers = 150 if seed % 3 == 2 else None
    contest = Contest(rows.values, rows.bounds[:-1], rows.lengths, groups, Keepers(keepers or 0, bool(keepers)))
    found = cluster_by_jaccard(contest, threshold, np.zeros)
    assert found.kept_for.tolist() == brute_force(sets, groups, threshold, keepers)


@pytest.mark.parametrize("threshold", [0.5, 0.7])
@pytest.mark.parametrize("count", [4000, 16_000])
def test_a_text_of_stock_paragraphs_meets_few_others(count, threshold):
    contest = stock_contest(count)
    found = elements.elements_of(contest.shingles, contest.starts, contest.sizes, contest.groups, np.zeros)
    probe_bounds, probes, list_bounds, members = prefixes.prefix_lists(found, contest.sizes, threshold, np.zeros)
    assert np.diff(list_bounds)[probes[: probe_bounds[-1]]].sum() < 300 * count
    assert len(members) < len(contest.shingles) / 4
    assert cluster_by_jaccard(contest, threshold, np.zeros).comparisons < count


def as_lists(alignment):
    return [each.tolist() for each in (alignment.matched, alignment.counterparts, alignment.bounds)]


@pytest.mark.parametrize("vocabulary", [WORDS[:5], WORDS], ids=["repetitive", "varied"])
def test_originals_that_are_aligned_together_do_not_affect_each_other(vocabulary):
    chance, paper = random.Random(0), draw(0, 300, vocabulary)
    originals = [paper[:8], paper[8:16], [], paper[:100], paper[100:200], draw(1, 500, vocabulary)]
    originals += [edited(paper[chance.randrange(300) :] + paper[:40], 0.1, at, vocabulary) for at in range(40)]
    tokens = tokenize(string_array([" ".join(each) for each in (paper, *originals)]))
    aligner, rows = Aligner(tokens[0]), np.arange(1, len(tokens))
    together, alone = aligner.align_each(tokens.take(rows)), [aligner.align(tokens[row]) for row in rows]
    expected = [as_lists(each) if each else [[], [], [0]] for each in alone]
    assert [as_lists(together[at]) for at in range(len(rows))] == expected
    joined = Alignments.of(list(filter(None, alone)))
    assert [as_lists(joined[at]) for at in range(len(joined))] == [each for each in expected if each[0]]


@pytest.fixture
def texts_read(monkeypatch):
    """The sizes of the batches of originals that were tokenized."""
    sizes, tokenize_in_chunks = [], document_cache.tokenize_in_chunks

    def counting(texts):
        sizes.append(len(texts))
        return tokenize_in_chunks(texts)

    monkeypatch.setattr(document_cache, "tokenize_in_chunks", counting)
    return sizes


def test_a_class_gets_one_result_whatever_the_jobs_and_the_cache(index_of, corpus, monkeypatch, texts_read):
    template = prose("template", 60)
    folder = corpus({"r.jsonl": jsonl({"text": f"{template} {prose(at % 240, 90)}"} for at in range(250))})
    index = index_of([prose("unrelated")])
    expected = list(index.check_files(folder, jobs=1))
    assert sum(texts_read) <= 250 and [each.copied == 1 for each in expected] == [at % 240 < 10 for at in range(250)]
    monkeypatch.setattr(document_cache, "_MOST_BYTES", 100_000)
    assert list(index.check_files(folder, jobs=3)) == expected


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_the_workers_make_the_postings_of_one_builder(monkeypatch, jobs):
    texts = [prose(at % 9, 1 + 37 * at) for at in range(30)]
    threads, marks_of = set(), batch_postings.marks_of_tokens

    def noting_the_thread(batches):
        threads.add(threading.current_thread())
        return marks_of(batches)

    monkeypatch.setattr(batch_postings, "marks_of_tokens", noting_the_thread)
    with Runner(jobs) as runner:
        postings, expected = (
            batch_postings.batch_postings(tokenize(string_array(texts)), runner),
            postings_of([string_array(texts)]),
        )
    for name in ("directory", "entries", "first_blocks"):
        assert np.array_equal(getattr(postings, name), getattr(expected, name))
    assert 0 < len(threads) <= jobs and threading.current_thread() not in threads


@pytest.mark.parametrize("workers", [1, 2, 5, 64])
def test_the_workers_sort_into_one_keep_order(monkeypatch, workers):
    monkeypatch.setattr("simindex.jobs.dedup.sorting._LEAST_RANGE_ROWS", 10)
    chance = np.random.default_rng(workers)
    rows = [(int(chance.random() < 0.1), int(chance.integers(3)), f"文{id}") for id in chance.permutation(3000)]
    table = pa.table(dict(zip(("tier", "characters", "id"), zip(*rows, strict=True), strict=True)))
    keys = [("tier", "ascending"), ("characters", "descending"), ("id", "ascending")]
    expected = sorted(range(len(rows)), key=lambda at: (rows[at][0], -rows[at][1], rows[at][2]))
    assert sorted_positions(table, keys, workers).tolist() == expected


@pytest.mark.parametrize("vocabulary", [WORDS[:5], WORDS], ids=["repetitive", "varied"])
def test_papers_that_are_aligned_together_do_not_affect_each_other(vocabulary):
    chance, text = random.Random(0), draw(0, 300, vocabulary)
    parts = [
        edited(text[chance.randrange(200) :][: chance.randrange(20, 200)], 0.1, at, vocabulary) for at in range(12)
    ]
    tokens = tokenize(string_array([" ".join(each) for each in parts]))
    papers, originals = np.divmod(np.arange(len(tokens) ** 2), len(tokens))
    together = Aligner(tokens.values, bounds=tokens.bounds).align_each(tokens.take(originals), papers)
    alone = [Aligner(tokens[paper]).align(tokens[original]) for paper, original in zip(papers, originals, strict=True)]
    expected = [as_lists(each) if each else [[], [], [0]] for each in alone]
    assert [as_lists(together[at]) for at in range(len(papers))] == expected
