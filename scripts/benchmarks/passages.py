"""`check` and `compare`: what they find, and how fast."""

import difflib
import itertools
import random
import statistics
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np

import simindex
from benchmarks.measuring import best, report, simindex_process, versus
from benchmarks.rewording import Plagdet, case_of, detections_of
from benchmarks.setting import LANGUAGES, TOKEN, edit, permuted_copies


def coursework(setting):
    folder = setting.unpacked("coursework")
    original, copies = folder / "orig.txt", sorted(folder.glob("orig_*"))
    index = simindex.build([*setting.corpora("zh"), original], setting.fresh("index"))
    for copy in [*copies, *folder.glob("saved_as_html/*")]:
        first = index.check(copy).sources[0].id
        report(
            f"copied, {copy.relative_to(folder)}",
            simindex.compare(original, copy).copied,
            0.6,
            detail=f"first: {first}",
        )
    unrelated = random.Random(0).sample(setting.texts("zh"), 300)
    report(
        "most copied of 300 unrelated articles",
        max(simindex.compare(original, each).copied for each in unrelated),
        most=0.03,
    )
    run = simindex_process("compare", original, copies[0], repeats=5)
    report("compare, whole process", run.seconds, most=1, unit=" s")
    report("compare, memory", run.megabytes, most=270, unit=" MB")
    first = simindex_process("compare", original, copies[0], NUMBA_CACHE_DIR=str(setting.fresh("cache")))
    report("compare, first run", first.seconds, most=5, unit=" s")
    texts = [each.read_text("utf-8") for each in (original, copies[0])]
    peer = best(lambda: difflib.SequenceMatcher(None, *texts, autojunk=False).ratio(), 1)
    versus("compare, library", best(lambda: simindex.compare(*texts)), "difflib", peer)


def _found(result, length):
    found = np.zeros(length, bool)
    for source in result.sources:
        for passage in source.passages:
            found[passage.start : passage.end] = True
    return found


def _f1(right, found, true):
    return 2 * right / (found + true), f"precision {right / found:.3f}, recall {right / true:.3f}"


def planted(setting):
    """Hosts come from another corpus than the sources, so that what else they share is little."""
    for sources, hosts in (
        ("en_reuters", "en_bbc"),
        ("en_bbc", "en_20news"),
        ("zh_fudan", "zh_xwlb"),
        ("zh_xwlb", "zh_fudan"),
    ):
        index, chance = simindex.build(setting.corpora(sources), setting.fresh("index")), random.Random(0)
        long = [text for text in setting.texts(sources) if len(text) > 700 and len(TOKEN.findall(text[:9000])) > 250]
        totals = np.zeros(3)
        for _ in range(300):
            source, host = chance.choice(long), chance.choice(setting.texts(hosts))[:3000]
            tokens, size = list(TOKEN.finditer(source)), chance.choice([80, 80, 120, 200])
            start, cut = chance.randrange(len(tokens) - size), host.find(" ", len(host) // 2) + 1 or len(host) // 2
            passage = edit(
                source[tokens[start].start() : tokens[start + size - 1].end()], 0.2, chance, TOKEN.findall(host)
            )
            paper = f"{host[:cut]}{passage} {host[cut:]}"
            found = _found(index.check(paper), len(paper))
            totals += found[cut : cut + len(passage)].sum(), found.sum(), len(passage)
        f1, detail = _f1(*totals)
        report(f"character F1, {sources} planted in {hosts}", f1, 0.93, detail=detail)


def indonesian(setting):
    folder = setting.unpacked("plagiarism_id")
    index = simindex.build(folder / "source-documents", setting.fresh("index"), include="*.txt")
    totals, plagdet = np.zeros(3), Plagdet()
    for path in sorted((folder / "suspicious-documents").glob("*.txt")):
        result, cases = index.check(path), defaultdict(list)
        true = np.zeros(len(result.text), bool)
        for feature in ElementTree.parse(path.with_suffix(".xml")).iter("feature"):
            cases[feature.get("source_reference")].append(case := case_of(feature))
            true[case[0].start : case[0].stop] = True
        found = _found(result, len(true))
        totals += (found & true).sum(), found.sum(), true.sum()
        detections = {source.id.rpartition("/")[2]: detections_of(source.passages) for source in result.sources}
        for source in cases.keys() | detections.keys():
            plagdet.add(cases[source], detections.get(source, []))
    f1, detail = _f1(*totals)
    report("character F1, Indonesian", f1, 0.9, detail=detail)
    report("character precision, Indonesian", totals[0] / totals[1], 0.95)
    plagdet.report("plagdet, Indonesian")


def check_speed(setting):
    """Papers that are copied throughout, from articles of one corpus, with a twentieth of the tokens edited."""
    for language in LANGUAGES:
        path, chance = simindex.build(setting.of_size(language, 1000), setting.fresh("index")).path, random.Random(0)
        for corpus in (each.name.partition(".")[0] for each in setting.corpora(language)):
            index, times = simindex.open(path), []
            for _ in range(11):
                paper = "\n".join(text[:3000] for text in chance.sample(setting.texts(corpus), 200))[:30_000]
                paper = edit(paper, 0.05, chance, TOKEN.findall(paper))
                times.append(best(lambda paper=paper, index=index: index.check(paper), 1))
            detail = f"first {times[0]:.2f} s, slowest after it {max(times[1:]):.2f} s"
            report(f"check in 1 GB, paper from {corpus}", statistics.median(times), most=0.2, unit=" s", detail=detail)


def long_texts(setting):
    chance = random.Random(0)
    for tokens in (250_000, 1_000_000):
        for language in LANGUAGES:
            stream = (token for text in permuted_copies(setting.texts(language)) for token in TOKEN.findall(text))
            one, other = (list(itertools.islice(stream, tokens)) for _ in range(2))
            kinds = {
                "unrelated": (one, other),
                "edited": (one, None),
                "one paragraph repeated": (one[:100] * (tokens // 100), None),
            }
            kinds["five words at random"] = tuple(chance.choices(one[:5], k=tokens) for _ in range(2))
            for kind, (original, copy) in kinds.items():
                texts = " ".join(original), " ".join(copy) if copy else edit(" ".join(original), 0.2, chance, other)
                report(
                    f"compare {tokens:,} tokens, {language}, {kind}",
                    best(lambda texts=texts: simindex.compare(*texts), 1),
                    unit=" s",
                )


BENCHMARKS = [coursework, planted, indonesian, check_speed, long_texts]
