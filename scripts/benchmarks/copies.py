"""What the copy rule drops and keeps, against labelled pairs, random edits and templates."""

import gzip
import hashlib
import json
import random

import simindex
from benchmarks.measuring import best, report
from benchmarks.quality import long_texts
from benchmarks.setting import TOKEN

NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
    trillion mln bln dozen half quarter twice first second third fourth fifth sixth seventh eighth ninth tenth"""
FIGURES = {*NUMBER_WORDS.split(), *"〇零一二两三四五六七八九十百千万亿半"}
NEGATING_WORDS = "not no never none nor neither nobody nothing nowhere cannot without non hardly barely unable t"
NEGATIONS = {*NEGATING_WORDS.split(), *"不没未无非勿别"}


def _index_of(setting, texts):
    index = simindex.create(setting.fresh("index"))
    index.add(enumerate(texts))
    return index


def _is_merged(setting, one, other):
    return _index_of(setting, [one, other]).dedup(rule="copy").dropped == 1


def labelled_pairs(setting):
    """Each pair by itself. The rule was tuned on the half whose kept text has an even first byte of SHA-256."""
    with gzip.open(setting.data / "pairs.jsonl.gz") as file:
        pairs = [pair for pair in map(json.loads, file) if pair["label"] in ("copy", "distinct")]
    for pair in pairs:
        pair["merged"] = _is_merged(setting, pair["kept_text"], pair["text"])
        pair["half"] = ("tuning", "held-out")[hashlib.sha256(pair["kept_text"].encode()).digest()[0] % 2]
        pair["language"] = "zh" if pair["corpus"].startswith("zh") else "en"
    for half in ("tuning", "held-out"):
        for languages in (["en"], ["zh"], ["en", "zh"]):
            chosen = [pair for pair in pairs if pair["half"] == half and pair["language"] in languages]
            drops = [pair["label"] == "copy" for pair in chosen if pair["merged"]]
            copies = sum(pair["label"] == "copy" for pair in chosen)
            what = f"{half} half, {' and '.join(languages)}"
            report(f"drops that are copies, {what}", sum(drops) / len(drops), 0.97, detail=f"of {len(drops)}")
            report(f"copies dropped, {what}", sum(drops) / copies, 0.85, detail=f"of {copies}")


def _is_within_figure(text, start, end):
    """As the 月 of 3月3日, without which that is 33日."""
    return all(side.isdigit() or side in FIGURES for side in (text[start - 1 : start], text[end : end + 1]))


def _edited(text, editable, vocabulary, chance):
    """With 2% of the editable tokens deleted, replaced or given a new neighbour."""

    def change(match):
        if match[0] not in editable or chance.random() >= 0.02 or _is_within_figure(text, *match.span()):
            return match[0]
        donor, space = chance.choice(vocabulary), " " * match[0].isascii()
        return chance.choice(["", donor, match[0] + space + donor])

    return TOKEN.sub(change, text)


def _is_plain(token, corpus):
    if corpus.startswith("zh"):
        return "\u4e00" <= token <= "\u9fff"
    return token.isascii() and token.isalpha() and token.islower()


def random_edits(setting):
    """Only Han characters and words in lower case are edited, and no number word or character between numerals."""
    for corpus in ("en_reuters", "en_bbc", "en_news", "en_20news", "zh_xwlb", "zh_fudan"):
        texts = random.Random(0).sample(long_texts(setting, corpus), 500)
        plain = {token for token in set(TOKEN.findall(" ".join(texts))) if _is_plain(token, corpus)} - FIGURES
        for what, editable in (("negations too", plain), ("no negation", plain - NEGATIONS)):
            chance, vocabulary = random.Random(0), sorted(editable)
            merged = sum(_is_merged(setting, text, _edited(text, editable, vocabulary, chance)) for text in texts)
            report(f"dropped with 2% edited, {what}, {corpus}", merged / len(texts), 0.99)


def other_events(setting):
    texts = list(dict.fromkeys(setting.texts("zh_xwlb")))
    drops = _index_of(setting, texts).dedup(rule="copy")
    report("inexact drops in zh_xwlb", sum(each.jaccard < 1 for each in drops), most=0)


def templates(setting):
    """Every pair is above the threshold."""
    chance, words = random.Random(0), TOKEN.findall(" ".join(setting.texts("en_bbc")).lower())
    head, tail, vocabulary = " ".join(words[:120]), " ".join(words[120:200]), sorted(set(words))
    kinds = {
        "chats under one prompt": lambda _: f"{head} {tail}.\n{' '.join(chance.choices(vocabulary, k=12))}",
        "forms that differ in one figure": lambda at: f"{head} for {at * 7.31:,.2f} dollars {tail}",
    }
    for what, make in kinds.items():
        seconds = []
        for count in (50_000, 500_000):
            index = _index_of(setting, map(make, range(count)))
            report(f"dropped of {count:,} {what}", index.dedup(rule="copy").dropped, most=0)
            seconds.append(best(lambda index=index: index.dedup(rule="copy"), 1))
        report(f"time for 10x the {what}", seconds[1] / seconds[0], most=15, unit="x", detail=f"{seconds[1]:.1f} s")


BENCHMARKS = [labelled_pairs, random_edits, other_events, templates]
