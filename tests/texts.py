"""Seeded texts, and plain references that share no code with the product."""

import itertools
import json
import random
from pathlib import Path

from simindex.match.copy_rule import judge
from simindex.match.reasons import Reason

SAMPLES = Path(__file__).parent.parent / "data" / "corpus"
TEA, BRIDGE = ((SAMPLES / "zh" / name).read_text("utf-8") for name in ("茶山.txt", "古桥.txt"))
LIGHTHOUSE, BREAD = ((SAMPLES / "en" / name).read_text("utf-8") for name in ("lighthouse.txt", "sourdough.txt"))

_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
WORDS = ["".join(each) for each in itertools.product(_SYLLABLES, repeat=2)]
HAN = [bytes([high, low]).decode("gb2312") for high in range(0xB0, 0xD7) for low in range(0xA1, 0xFF)]


def draw(seed, count, vocabulary=WORDS):
    """Tokens whose frequencies fall off as a language's do."""
    weights = itertools.accumulate(1 / (rank + 10) for rank in range(len(vocabulary)))
    return random.Random(seed).choices(vocabulary, cum_weights=list(weights), k=count)


def prose(seed, count=200):
    return " ".join(draw(seed, count))


def edited(tokens, share, seed=0, vocabulary=WORDS):
    """With that share of the tokens deleted, replaced or given a new neighbour."""
    chance, result = random.Random(seed), []
    for token in tokens:
        edit = chance.randrange(3) if chance.random() < share else None
        result += [chance.choice(vocabulary)] if edit in (1, 2) else []
        result += [token] if edit in (None, 2) else []
    return result


def variant(text, share, seed=0):
    return " ".join(edited(text.split(), share, seed))


def shingles(text, size=3):
    words = text.split()
    return {tuple(words[at : at + size]) for at in range(max(1, len(words) - size + 1))}


def jaccard(one, other):
    one, other = shingles(one), shingles(other)
    return len(one & other) / len(one | other)


def keep_rule(texts, resembles):
    """Dropped id to kept id, keeping the longest."""
    kept, dropped = [], {}
    for id in sorted(texts, key=lambda id: (-len(texts[id]), id)):
        match = next((other for other in kept if resembles(other, id)), None)
        if match is None:
            kept.append(id)
        else:
            dropped[id] = match
    return dropped


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def is_a_copy(text, kept):
    return judge(text, kept).reason is Reason.NONE
