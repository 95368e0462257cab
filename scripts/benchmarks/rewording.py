"""Reworded passages: what is found, and what stays clean. The weights were set on one half of each set."""

import json
import math
import random
import re
import statistics
import zlib
from collections import defaultdict
from xml.etree import ElementTree

import simindex
from benchmarks.measuring import report

_REPORTED = 0  # which half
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


BENCHMARKS = [pan, disguised, translations, same_subject]
