"""`check` of a class: how fair its figures are, and how fast."""

import random

import simindex
from benchmarks.growth import processor_seconds, with_common_text
from benchmarks.measuring import report, simindex_process, versus
from benchmarks.setting import TOKEN

_CORPORA = {"en": "en_bbc", "zh": "zh_fudan"}
_RINGS = {8: 3, 30: 6, 300: 12}


def _excerpts(setting, language, chance):
    """Three paragraphs from the middle of each article. Articles quote each other, so those that do are left out."""
    texts, seen = setting.texts(_CORPORA[language]), set()
    for text in chance.sample(texts, len(texts)):
        tokens = list(TOKEN.finditer(text))
        if len(tokens) < 330:
            continue
        tokens = tokens[len(tokens) // 2 - 150 :][:301]
        words = [token[0].lower() for token in tokens]
        runs = {tuple(words[at : at + 8]) for at in range(len(words) - 7)}
        if seen.isdisjoint(runs):
            seen |= runs
            yield [" ".join(text[tokens[at].start() : tokens[at + 100].start()].split()) for at in (0, 100, 200)]


def _write_class(folder, size, excerpts, chance):
    """Three questions, each with its answer. Returns each author's true share, the pair and the ring."""
    questions, passed_on = next(excerpts), next(excerpts)
    names = [f"s{number:03}" for number in chance.sample(range(size), size)]
    pair, ring = names[:2], names[2 : 2 + _RINGS[size]]
    shares = {}
    for name in names:
        answers = next(excerpts)
        copied = [0, 1] if name in pair else [2] if name in ring else []
        answers = [passed_on[at] if at in copied else answer for at, answer in enumerate(answers)]
        asked = [chance.choices([each, each[: len(each) // 2], ""], [7, 1, 2])[0] for each in questions]
        parts = [part for each in zip(asked, answers, strict=True) for part in each if part]
        (folder / name).mkdir(parents=True)
        (folder / name / "final.txt").write_text("\n\n".join(parts), "utf-8")
        if chance.random() < 0.3 and not copied:
            (folder / name / "draft.txt").write_text("\n\n".join(parts[:-1]), "utf-8")
        shares[name] = len(copied) / 3
    return shares, set(pair), set(ring)


def fairness(setting):
    for language in _CORPORA:
        for size in _RINGS:
            honest, errors, ranked = [], [], []
            for seed in range(100, 110 if size < 300 else 102):
                chance, folder = random.Random(seed), setting.fresh("class")
                shares, pair, ring = _write_class(folder, size, _excerpts(setting, language, chance), chance)
                batch = simindex.check(folder, author="folder")
                honest += [each.copied for each in batch.authors if not shares[each.author]]
                errors += [abs(each.copied - shares[each.author]) for each in batch.authors if shares[each.author]]
                first, *rest = ({each.author, each.other} for each in batch.pairs)
                in_ring = len(ring) * (len(ring) - 1) // 2
                ranked.append(first == pair and set().union(*rest[:in_ring]) == ring == set(batch.groups[0].authors))
            what, over = f"classes of {size}, {language}", sum(each >= 0.05 for each in honest)
            report(f"{what}: highest honest author", max(honest), most=0.05, detail=f"{over} of {len(honest)} over")
            report(f"{what}: greatest error of a copier", max(errors), most=0.05)
            report(f"{what}: the pair and the ring rank first", sum(ranked) / len(ranked), 1)


def speed(setting):
    small, large = (with_common_text(setting, "class", count, 300, 700) for count in (100, 1000))
    few, many = (processor_seconds("check", papers)[0] for papers in (small, large))
    report("a class of 1,000", many, unit=" s of CPU")
    report("beside a class of 100", many / few, most=12, unit="x")
    pages = simindex_process("check", large, "--report", setting.work / "class.html")
    report("with its pages, on all cores", pages.seconds, unit=" s")
    if setting.release:
        release, index = {"PYTHONPATH": str(setting.release), "PYTHONSAFEPATH": "1"}, setting.fresh("index")
        simindex_process("build", setting.records("one", ["It needs an index."]), "--index", index, **release)
        simindex_process("check", small, "--index", index, **release)
        versus("a class of 1,000", many, "0.1.0", processor_seconds("check", large, "--index", index, **release)[0], 5)


BENCHMARKS = [fairness, speed]
