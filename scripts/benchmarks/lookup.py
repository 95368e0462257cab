"""The Hamming index beside faiss and simhash-pybind, all on every core."""

import json
import math

import faiss
import numpy as np

from benchmarks.measuring import best, peer_process, versus
from simindex import HammingIndex

QUERIES = 1000
MOST_PROBES = 30_000  # for a query; beyond that faiss's hash tables lose to its scan many times over


def _codes(count, words):
    """Random codes, a tenth of them one to three bits from another."""
    chance = np.random.default_rng(count)
    codes = chance.integers(0, 2**64, (count, words), np.uint64)
    flips = np.uint64(1) << chance.integers(0, 64, (3, count // 10), np.uint64)
    codes[-(count // 10) :] = codes[: count // 10]
    codes[-(count // 10) :, 0] ^= np.bitwise_or.reduce(flips)
    return codes


def _faiss_indexes(codes):
    """The scan, and each way of cutting the code into hash tables."""
    bits = 64 * codes.shape[1]
    yield "Flat", faiss.IndexBinaryFlat(bits), None
    for width in (32, 21, 16):
        yield f"MultiHash {bits // width}x{width}", faiss.IndexBinaryMultiHash(bits, bits // width, width), width


def search(setting):
    for words, distances, target in ((1, (3, 7), 4), (2, (15, 31, 40), 2)):
        for count in (10_000, 1_000_000, 10_000_000):
            _search(_codes(count, words), distances, target if count > 10_000 else None)


def _search(codes, distances, target):
    ours, queries = HammingIndex.build(codes), codes[:QUERIES]
    times = {distance: {} for distance in distances}
    for name, peer, width in _faiss_indexes(codes):
        for distance in distances:
            if width:
                peer.nflip = distance // peer.nhash
                if peer.nhash * sum(math.comb(width, flips) for flips in range(peer.nflip + 1)) > MOST_PROBES:
                    continue
            if not peer.ntotal:
                peer.add(codes.view(np.uint8))

            def ask(count, peer=peer, distance=distance):
                return peer.range_search(queries[:count].view(np.uint8), distance + 1)[0][-1]

            count = QUERIES if best(lambda: ask(10), 1) < 0.05 else 100
            if ask(count) != ours.search(queries[:count], distance)[0][-1]:
                raise SystemExit(f"faiss {name} and simindex disagree at distance {distance}")
            times[distance][name] = best(lambda count=count: ask(count), 2) * QUERIES / count
    for distance, peers in times.items():
        name, seconds = min(peers, key=peers.get), best(lambda distance=distance: ours.search(queries, distance))
        what = f"{QUERIES} searches of {len(codes):,} {64 * codes.shape[1]}-bit codes at {distance}"
        versus(what, seconds, f"faiss {name}", peers[name], target)


def pairs(setting):
    if not setting.pybind:
        print("pairs: not run, for want of --pybind")
        return
    codes, files = _codes(1_000_000, 1).reshape(-1), (setting.work / "codes.npy", setting.work / "pairs.json")
    np.save(files[0], codes)
    peer_process("pybind_pairs", *files, PYTHONPATH=str(setting.pybind))
    seconds, count = json.loads(files[1].read_text())
    if count != (HammingIndex.build(codes).pairs(3)[2] > 0).sum():
        raise SystemExit("simhash-pybind and simindex disagree")
    versus("build and pairs, 1M codes at 3", best(lambda: HammingIndex.build(codes).pairs(3)), "pybind", seconds, 5)


BENCHMARKS = [search, pairs]
