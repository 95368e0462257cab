import subprocess
import sys
from itertools import pairwise

import datasketch
import numpy as np
import pyarrow as pa
import pytest
import simhash
from texts import BREAD, BRIDGE, LIGHTHOUSE, TEA, prose, variant

import simindex
from simindex.native.ragged import Ragged, string_array
from simindex.sketch.marks import passage_marks
from simindex.sketch.minhash import permutations
from simindex.sketch.signatures import choose_bands, sign
from simindex.text.shingles import distinct_shingles
from simindex.text.tokens import tokenize


def as_number(code):
    return int.from_bytes(np.atleast_1d(code).astype(">u8").tobytes())


@pytest.mark.parametrize("length", [1, 2, 3, 255, 256, 257, 3000])
def test_a_bit_is_the_majority_of_the_distinct_pairs(length):
    text = prose(length, length)
    pairs = distinct_shingles(tokenize(string_array([text])), 2).values.tolist()
    words = text.split()
    assert len(pairs) == max(1, len(set(pairwise(words))))
    expected = sum((2 * sum(pair >> bit & 1 for pair in pairs) > len(pairs)) << bit for bit in range(64))
    assert simindex.fingerprint([text], bits=64)[0] == expected == simindex.fingerprint([text])[0, 0]


def test_lists_and_every_kind_of_arrow_array_agree():
    texts = [TEA, "", BREAD, None]
    expected = simindex.fingerprint(texts)
    assert expected.shape == (4, 2) and not expected[[1, 3]].any()
    for array in (
        pa.array(texts),
        pa.array(["x", *texts], pa.large_string())[1:],
        pa.chunked_array([texts[:1], texts[1:]]),
    ):
        assert np.array_equal(simindex.fingerprint(array), expected)
    assert simindex.fingerprint([], bits=64).shape == (0,)
    with pytest.raises(simindex.OptionError):
        simindex.fingerprint([1])


@pytest.mark.parametrize("bits", [64, 128])
def test_keyword_bits_equal_the_simhash_package(bits):
    texts = [TEA, BRIDGE, LIGHTHOUSE, "Привет мир", *(prose(seed, seed) for seed in range(2, 40)), prose(1, 900)]
    for text, code in zip(texts, simindex.fingerprint(texts, bits, "keywords"), strict=True):
        assert as_number(code) == simhash.Simhash(simindex.keywords(text), f=bits).value


def test_keywords_and_weights_are_jiebas(tmp_path):
    import jieba.analyse

    jieba.dt.tmp_dir = str(tmp_path)
    text = "石拱桥的压力顺弧线传到两岸的桥台上，洪水年复一年地淘空桥台下面的泥沙。"
    assert simindex.keywords(text) == pytest.approx(dict(jieba.analyse.extract_tags(text, None, True)))
    assert simindex.keywords("我们 the 的 桥台").keys() == {"桥台"}


def test_a_dictionary_changes_the_words_and_joins_the_recipe(run, corpus):
    folder = corpus({"a.txt": TEA})
    corpus({"words.txt": "炒茶的师傅 1000 n\n"}, ".")
    assert "炒茶的师傅" in simindex.keywords(TEA, "words.txt") and "炒茶的师傅" not in simindex.keywords(TEA)
    run("build corpus --features keywords --dictionary words.txt")
    index = simindex.open()
    assert index.recipe.dictionary == ("炒茶的师傅 1000 n",)
    assert index.query(folder / "a.txt", distance=0)[0].id == "corpus/a.txt"


def test_keywords_print_nothing_and_leave_no_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    code = "import simindex; simindex.fingerprint(['石拱桥不倒'], features='keywords')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == (b"", b"", [])


def test_minhashes_equal_datasketch_and_feed_its_lsh(index_of):
    texts = [TEA, "one", prose(1), variant(prose(1), 0.02)]
    lsh = datasketch.MinHashLSH(0.7)
    for (id, stored), text in zip(index_of(texts).minhashes(), texts, strict=True):
        expected = datasketch.MinHash(hashfunc=int, scheme="affine32")
        expected.update_batch(simindex.shingle_hashes(text).tolist())
        assert stored == datasketch.LeanMinHash(expected)
        lsh.insert(id, stored)
    assert sorted(lsh.query(simindex.minhash([prose(1)])[0])) == ["2", "3"]


@pytest.mark.parametrize("threshold", [0.05, 0.3, 0.5, 0.7, 0.9, 1.0])
def test_bands_reach_99_percent_at_the_threshold(threshold):
    bands, rows = choose_bands(threshold)
    assert bands * rows <= 128 and 1 - (1 - threshold**rows) ** bands >= 0.99


@pytest.mark.parametrize("alphabet", [1, 2, 5, 1000])
def test_any_13_tokens_give_a_mark_that_any_text_around_them_has(alphabet):
    tokens = np.random.default_rng(alphabet).integers(1, alphabet + 1, 400).astype(np.uint64)
    whole = passage_marks(Ragged.of_rows([tokens[:7], tokens]))
    for start in range(len(tokens) - 12):
        run = passage_marks(Ragged.of_rows([tokens[start : start + 13]]))
        assert run.long.sum() == 1 and run.hashes[run.long][0] in whole.hashes[whole.long]


@pytest.mark.parametrize("size", [1, 20, 127, 128, 300, 3000])
def test_a_signature_is_as_defined_whichever_way_it_is_taken(size):
    shingles = np.random.default_rng(size).integers(0, 1 << 64, size, np.uint64)
    values, bins = shingles.astype(np.uint32), shingles >> np.uint64(57)
    factors, summands = permutations(1).reshape(2, 128)
    minima = [(values[bins == at] if at in bins else values * factors[at] + summands[at]).min() for at in range(128)]
    expected = np.array(minima) * np.uint32(0x9E3779B1)
    signed = sign(Ragged.of_rows([shingles, np.tile(shingles, 3)]), 1)
    assert (signed.signatures == expected >> 24).all() and (signed.samples() == expected[:32] >> 8).all()


@pytest.mark.parametrize("size", [8, 80, 200, 2000])
def test_signatures_agree_as_often_as_the_jaccard_says(size):
    shingles = np.random.default_rng(0).integers(0, 1 << 64, (400, size), np.uint64)
    one, other = (
        sign(Ragged.of_rows(list(side)), 1).signatures for side in (shingles[:, size // 4 :], shingles[:, : -size // 4])
    )
    agreement = (one == other).mean(axis=1)
    assert abs(agreement.mean() - 0.502) < 0.01 and agreement.std() < 0.05
