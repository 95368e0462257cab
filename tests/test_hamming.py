import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simindex import HammingIndex, OptionError, TooManyHitsError
from simindex.lookup import hamming


def make_codes(seed, count, words, shape):
    chance = np.random.default_rng(seed)

    def noise(ands=1):
        return np.bitwise_and.reduce(chance.integers(0, 2**64, (ands, count, words), np.uint64))

    centres = noise()[chance.integers(0, max(1, count // 50), count)]
    return {"even": noise(), "skewed": noise(3), "repeats": centres, "clusters": centres ^ noise(4)}[shape]


def distances(one, other):
    return np.unpackbits((one[:, None] ^ other[None]).view(np.uint8), axis=2).sum(axis=2)


def check_search(index, queries, expected, radius):
    offsets, rows, found = index.search(queries, radius)
    asking, wanted = np.nonzero(expected <= radius)
    order = np.lexsort((wanted, expected[asking, wanted], asking))
    assert np.array_equal(np.repeat(np.arange(len(queries)), np.diff(offsets)), asking)
    assert np.array_equal(rows, wanted[order]) and np.array_equal(found, expected[asking, wanted][order])


@pytest.fixture(params=["cheapest", "probing"])
def _each_way(request, monkeypatch):
    if request.param == "probing":
        monkeypatch.setattr(hamming, "_PROBE_COST", 0)
        monkeypatch.setattr(hamming, "_PROBED_CODE_COST", 0)


SHAPES = ["even", "skewed", "repeats", "clusters"]


@pytest.mark.usefixtures("_each_way")
@pytest.mark.parametrize("words", [1, 2])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_radius_equals_brute_force(words, shape):
    codes = make_codes(words, 3000, words, shape)
    queries = np.concatenate([codes[:4], codes[4:8] ^ np.uint64(0x10001), make_codes(9, 2, words, shape)])
    index, expected = HammingIndex.build(codes), distances(queries, codes)
    for radius in range(64 * words + 2):
        check_search(index, queries, expected, radius)


@pytest.mark.usefixtures("_each_way")
@settings(max_examples=25)
@given(
    st.integers(0, 99),
    st.integers(0, 1400) | st.just(1100),
    st.sampled_from([1, 2]),
    st.sampled_from(SHAPES),
    st.integers(0, 30),
)
def test_pairs_equal_brute_force(seed, count, words, shape, radius):
    codes = make_codes(seed, count, words, shape)
    expected = np.bitwise_count(codes[:, None] ^ codes[None]).sum(axis=2)
    left, right, found = HammingIndex.build(codes).pairs(radius)
    wanted = np.nonzero(np.triu(expected <= radius, 1))
    assert (
        np.array_equal(left, wanted[0]) and np.array_equal(right, wanted[1]) and np.array_equal(found, expected[wanted])
    )


@pytest.mark.parametrize("words", [1, 2])
def test_a_large_index_probes_and_is_still_exact(words):
    codes = make_codes(3, 300_000, words, "clusters")
    index, expected = HammingIndex.build(codes), distances(codes[:3], codes)
    assert not index.scans(7 * words) and index.scans(32 * words)
    for radius in (0, 3, 7 * words, 12 * words):
        check_search(index, codes[:3], expected, radius)


def test_threads_give_the_same_answer():
    codes = make_codes(1, 20_000, 1, "clusters").reshape(-1)
    index = HammingIndex.build(codes)
    assert all(map(np.array_equal, index.search(codes, 9, jobs=1), index.search(codes, 9, jobs=3)))


def test_bad_arguments_are_refused():
    index = HammingIndex.build([1, 2, 3])
    assert index.search([], 1)[0].tolist() == [0]
    for call in (
        lambda: index.search([1], -1),
        lambda: index.search([[1, 2]], 1),
        lambda: HammingIndex.build(np.ones(3)),
    ):
        with pytest.raises(OptionError):
            call()
    with pytest.raises(TooManyHitsError):
        index.search([1], 64, most_hits=2)
