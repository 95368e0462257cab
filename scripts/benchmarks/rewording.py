"""Reworded passages: what is found, and what stays clean. The weights were set on one half of each set."""

import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import zlib
from collections import defaultdict
from xml.etree import ElementTree

import simindex
from benchmarks.measuring import report, simindex_process
from benchmarks.setting import LANGUAGES

_REPORTED = 1  # which half
_HAN = re.compile("[\u4e00-\u9fff]")


class Plagdet:
    """PAN's measure. A case or a detection is a range of the paper's characters, and one of the source's."""

    def __init__(self):
        self._recalls, self._precisions, self._pieces = [], [], []

    def add(self, cases, detections):
        """Those of one paper and one source."""
        self._recalls += [_covered(case, detections) for case in cases]
        self._precisions += [_covered(each, cases) for each in detections]
        self._pieces += filter(None, (len(_touching(case, detections)) for case in cases))

    def report(self, what, least=None):
        precision, recall, granularity = map(statistics.mean, (self._precisions, self._recalls, self._pieces))
        detail = f"precision {precision:.3f}, recall {recall:.3f}, granularity {granularity:.2f}"
        report(what, statistics.harmonic_mean([precision, recall]) / math.log2(1 + granularity), least, detail=detail)


def _common(one, other):
    return range(max(one.start, other.start), min(one.stop, other.stop))


def _touching(case, others):
    return [each for each in others if all(map(_common, case, each))]


def _covered(case, others):
    touching = _touching(case, others)
    covered = (set().union(*(_common(case[side], each[side]) for each in touching)) for side in (0, 1))
    return sum(map(len, covered)) / sum(map(len, case))


def case_of(feature):
    """From an element of PAN's XML."""
    starts = {side: int(feature.get(f"{side}_offset")) for side in ("this", "source")}
    return tuple(range(start, start + int(feature.get(f"{side}_length"))) for side, start in starts.items())


def detections_of(passages):
    return [(range(each.start, each.end), range(each.source_start, each.source_end)) for each in passages]


def pan(setting):
    folder, overall, parts, in_clean = setting.unpacked("pan13"), Plagdet(), defaultdict(Plagdet), 0

    def read(name):
        with open(folder / name, encoding="utf-8-sig", newline="") as file:
            return file.read()

    for part in sorted(folder.glob("0*")):
        is_clean = "no-plagiarism" in part.name
        for paper, source in map(str.split, (part / "pairs").read_text().splitlines()):
            is_reported = zlib.crc32(paper.encode()) % 2 == _REPORTED
            if not is_reported and not is_clean:
                continue
            found = detections_of(simindex.compare(read(f"src/{source}"), read(f"susp/{paper}")).passages)
            features = ElementTree.parse(part / f"{paper[:-4]}-{source[:-4]}.xml").iter("feature")
            cases = [case_of(each) for each in features if each.get("name") == "plagiarism"]
            in_clean += is_clean and bool(found)
            if is_reported:
                overall.add(cases, found)
            if not is_clean:
                parts[part.name].add(cases, found)
    overall.report("plagdet, PAN 2013", 0.9)
    for name, measure in parts.items():
        measure.report(f"plagdet, {name}")
    report("clean pairs with a passage, of all 1,000", in_clean, most=5)


def _rewrites(setting, name):
    return [json.loads(line) for line in (setting.unpacked("rewrites") / f"{name}.jsonl").open(encoding="utf-8")]


def disguised(setting):
    """Each stands between two abstracts, which the corpora do not have."""
    index, traced = simindex.build(setting.corpora(""), setting.fresh("index")), defaultdict(list)
    for row in _rewrites(setting, "disguised"):
        hosts = random.Random(row["rewrite"]).sample(_rewrites(setting, f"polished_{row['lang']}"), 20)
        paragraphs = [each["original"] for each in hosts]
        sources = index.check("\n".join([*paragraphs[:10], row["rewrite"], *paragraphs[10:]])).sources
        opening = "".join(row["source_text"].split())[:40]
        traced[row["level"]].append(any(opening in "".join(index.text(each.id).split()) for each in sources))
    for level, found in traced.items():
        report(f"traced, of {len(found)} at level {level}", sum(found), 7 if level == "medium" else None)


def translations(setting):
    rows, index = _rewrites(setting, "translations_zh"), simindex.create(setting.fresh("index"))
    index.add({row["id"]: "\n".join(row["reference"]) for row in rows})
    for system in ("ONLINE-G", "NVIDIA-NeMo", "GPT-4"):
        for shortest in (40, 60, 100):
            paragraphs = [(row["id"], each) for row in rows[_REPORTED::2] for each in row[system]]
            found = [
                [source for source in index.check(text).sources if source.id == id]
                for id, text in paragraphs
                if len(_HAN.findall(text)) >= shortest
            ]
            detail = (
                f"of {len(found)}; as copied {statistics.mean(any(each.copied for each in its) for its in found):.3f}"
            )
            least = 0.97 if shortest == 60 else None
            report(f"{system}, from {shortest} characters", statistics.mean(map(bool, found)), least, detail=detail)


def _report_clean(what, results):
    only_reworded = statistics.mean(each.reworded > 0 and not each.copied for each in results)
    detail = f"of {len(results)}; {sum(each.copied > 0 for each in results)} have copied passages"
    report(f"{what} that gain their first passage", only_reworded, most=0.01, detail=detail)


def same_subject(setting):
    for language in ("en", "zh"):
        abstracts = [row["original"] for row in _rewrites(setting, f"polished_{language}")]
        index = simindex.create(setting.fresh("index"))
        index.add(enumerate(abstracts[1 - _REPORTED :: 2]))
        _report_clean(f"independent abstracts, {language},", [index.check(each) for each in abstracts[_REPORTED::2]])


def same_archive(setting):
    """These do share wording, quote the same speakers and follow formulas. So it is an upper bound on false finds."""
    for corpus, shortest in (("zh_fudan", 3000), ("en_news", 5000), ("zh_xwlb", 600)):
        texts, index = sorted(set(setting.texts(corpus))), simindex.create(setting.fresh("index"))
        random.Random(0).shuffle(texts)
        halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
        index.add(enumerate(halves[1 - _REPORTED]))
        results = [index.check(text) for text in [each for each in halves[_REPORTED] if len(each) > shortest][:200]]
        flagged = sum(any(each.reworded and not each.copied for each in result.sources) for result in results)
        detail = f"of {len(results)}; mean reworded share {statistics.mean(each.reworded for each in results):.4f}"
        report(f"articles of {corpus} with a source that is only reworded", flagged, detail=detail)


def cost(setting):
    """Papers of 30,000 characters, in a new process for each version. The indexes do not have the abstracts."""
    for language in LANGUAGES:
        corpus, chance = setting.of_size(language, 1000), random.Random(0)
        kinds = {"own": [row["original"] for row in _rewrites(setting, f"polished_{language}")]}
        kinds["copied"] = [text[:3000] for text in setting.texts(language)]
        papers = {
            kind: setting.records(
                f"{kind}-{language}", ("\n".join(chance.sample(texts, 140))[:30_000] for _ in range(11))
            )
            for kind, texts in kinds.items()
        }
        ours, index = _median_checks(setting, corpus, papers, {})
        info = simindex.open(index).info()
        report(f"index of 1 GB, {language}", info.index_bytes / info.text_bytes, most=1.6, unit="x the text")
        if setting.release:
            release = {"PYTHONPATH": str(setting.release), "PYTHONSAFEPATH": "1"}
            for kind, seconds in _median_checks(setting, corpus, papers, release)[0].items():
                detail = f"{ours[kind]:.3f} s against {seconds:.3f} s"
                report(f"check, {language}, {kind} text", ours[kind] / seconds, most=2, unit="x 0.1.0", detail=detail)


_TIME_CHECKS = """
import json, statistics, sys, timeit, simindex
index, texts = simindex.open(sys.argv[1]), [json.loads(line)["text"] for line in open(sys.argv[2], "rb")]
print(statistics.median(timeit.timeit(lambda: index.check(text), number=1) for text in texts))
"""


def _median_checks(setting, corpus, papers, environment):
    index = setting.fresh("index")
    built = simindex_process("build", corpus, "--index", index, **environment)
    report(f"build with passages{', 0.1.0' if environment else ''}", built.seconds, unit=" s")
    command = [sys.executable, "-c", _TIME_CHECKS, index]
    seconds = {
        kind: float(subprocess.check_output([*command, path], env=os.environ | environment))
        for kind, path in papers.items()
    }
    return seconds, index


BENCHMARKS = [pan, disguised, translations, same_subject, same_archive, cost]
