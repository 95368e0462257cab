"""What `query` and `dedup` find, against known answers."""

import itertools
import json
import random
import statistics

import datasketch
import numpy as np
import scipy.sparse
import simhash

import simindex
from benchmarks.measuring import report
from benchmarks.peers import simhash_of
from benchmarks.setting import LANGUAGES, TOKEN, edit, permuted_copies


def long_texts(setting, language):
    return [text for text in dict.fromkeys(setting.texts(language)) if len(TOKEN.findall(text[:3000])) >= 150]


def edited_copies(setting):
    """A hit is unrelated if it shares under a fifth of its shingles with the original before editing."""
    for language in LANGUAGES:
        texts, chance = long_texts(setting, language), random.Random(0)
        index, donors = simindex.create(setting.fresh("index")), TOKEN.findall(" ".join(texts[::200]))
        index.add(enumerate(texts))
        unrelated = 0
        for share, target in ((0.1, 0.99), (0.2, 0.99)):
            recalls = {}
            for kinds in ("d", "r", "i", "dri"):
                found = []
                for at in chance.sample(range(len(texts)), 500):
                    ids = {int(match.id) for match in index.query(edit(texts[at], share, chance, donors, kinds))}
                    found.append(at in ids)
                    unrelated += sum(simindex.compare(texts[at], texts[other]).jaccard < 0.18 for other in ids)
                recalls[kinds] = statistics.mean(found)
            what = f"query finds, {language}, {share:.0%} edited, worst kind"
            report(what, min(recalls.values()), target, detail=str(recalls))
        report(f"unrelated hits in 4,000 queries, {language}", unrelated, most=0)


def near_the_floor(setting):
    """Copies with a quarter to a third of their tokens edited, if they are still above the chance floor."""
    for language in LANGUAGES:
        texts, chance = setting.texts(language), random.Random(0)
        index, donors = simindex.create(setting.fresh("index")), TOKEN.findall(" ".join(texts[::200]))
        index.add(enumerate(itertools.islice(permuted_copies(texts), 100_000)))
        found = []
        for at in chance.sample(range(len(texts)), 3000):
            copy = edit(texts[at], chance.uniform(0.25, 0.35), chance, donors)
            if TOKEN.search(copy) and 0.2 <= simindex.compare(texts[at], copy).jaccard < 0.3:
                found.append(str(at) in {match.id for match in index.query(copy)})
        report(
            f"query finds at Jaccard 0.2 to 0.3, {language}", statistics.mean(found), 0.99, detail=f"of {len(found)}"
        )


def _true_pairs(texts, threshold):
    """All pairs by brute force: the product of the document-by-shingle matrix with itself."""
    sets = [np.unique(simindex.shingle_hashes(text)) for text in texts]
    sizes, columns = np.array([len(each) for each in sets]), np.unique(np.concatenate(sets), return_inverse=True)[1]
    matrix = scipy.sparse.csr_array((np.ones(len(columns), np.int32), columns, np.append(0, sizes.cumsum())))
    pairs, transposed = set(), matrix.T.tocsr()
    for start in range(0, len(texts), 500):
        shared = (matrix[start : start + 500] @ transposed).tocoo()
        left, right = shared.row + start, shared.col
        near = (left < right) & (shared.data / (sizes[left] + sizes[right] - shared.data) >= threshold)
        pairs |= set(zip(left[near].tolist(), right[near].tolist(), strict=True))
    return pairs


def brute_force(setting):
    for corpus in ("en_reuters", "zh_fudan", "zh_xwlb"):
        texts, index = setting.texts(corpus), simindex.create(setting.fresh("index"))
        index.add(enumerate(texts))
        for threshold in (0.7, 0.4):
            true = _true_pairs(texts, threshold)
            drops = {int(each.id): int(each.kept) for each in index.dedup(threshold, rule="jaccard")}
            what = f"{corpus} at {threshold}"
            report(
                f"{what}, wrong drops",
                sum(tuple(sorted(pair)) not in true for pair in drops.items()),
                most=0,
                detail=f"of {len(drops)}",
            )
            left = sum(one not in drops and other not in drops for one, other in true)
            report(f"{what}, true pairs with both kept", left / len(true), most=0.01, detail=f"{left} of {len(true)}")


def _pairs(clusters):
    return {pair for cluster in clusters for pair in itertools.combinations(sorted(cluster), 2)}


def _datasketch_pairs(texts):
    lsh, tokens = datasketch.MinHashLSH(0.7), (TOKEN.findall(text.lower()) for text in texts.values())
    shingles = [[" ".join(ours[at : at + 3]).encode() for at in range(max(1, len(ours) - 2))] for ours in tokens]
    sketches = dict(zip(texts, datasketch.MinHash.bulk(shingles), strict=True))
    for id, sketch in sketches.items():
        lsh.insert(id, sketch)
    return {(id, other) for id, sketch in sketches.items() for other in lsh.query(sketch) if id < other}


def _simhash_pairs(texts):
    hashes = [(id, simhash_of(simhash, text, 64)) for id, text in texts.items()]
    index = simhash.SimhashIndex(hashes, k=3)
    return {(id, other) for id, code in hashes for other in index.get_near_dups(code) if id < other}


def citations(setting):
    scores = {}
    for folder in sorted(setting.unpacked("citations").iterdir()):
        records, clusters = (
            map(json.loads, (folder / name).read_bytes().splitlines()) for name in ("docs.jsonl", "clusters.jsonl")
        )
        texts, true = {each["id"]: each["text"] for each in records}, _pairs(each["ids"] for each in clusters)
        index = simindex.create(setting.fresh("index"))
        index.add(texts)
        found = {"datasketch": _datasketch_pairs(texts), "simhash": _simhash_pairs(texts)}
        for name, threshold in (("simindex", None), ("simindex at 0.4", 0.4), ("simindex --rule jaccard", None)):
            rule = "jaccard" if "jaccard" in name else "copy"
            groups = itertools.groupby(index.dedup(threshold, rule=rule), lambda each: each.kept)
            found[name] = _pairs([kept, *(each.id for each in group)] for kept, group in groups)
        for name, pairs in found.items():
            scores.setdefault(name, []).append(
                (2 * len(pairs & true) / (len(pairs) + len(true)), len(pairs & true) / len(pairs))
            )
    for name, ours in scores.items():
        f1, precision = np.mean(ours, axis=0)
        report(
            f"mean pair F1 on citations, {name}",
            f1,
            detail=f"precision {precision:.3f}; " + " ".join(f"{each[0]:.2f}" for each in ours),
        )


BENCHMARKS = [edited_copies, near_the_floor, brute_force, citations]
