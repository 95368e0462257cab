"""Write simindex/text/folding.zst. Any change to its content needs a new index format version.

Needs `pip install regex unicodedata2`, Unicode's EquivalentUnifiedIdeograph.txt and OpenCC's dictionaries.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import regex
import unicodedata2 as unicodedata

from simindex.text import folding as f

# Cyrillic folds everywhere, so that a wholly swapped word such as "а" is caught. No two letters of
# the Russian alphabet share a target, so Russian loses nothing.
CYRILLIC = dict(zip("авекмнорстухіјѕһԁԛԝүӏ", "abekmhopctyxijshdqwyl", strict=True))
# Greek letters are variables too, so they fold only in a word that has a Latin letter.
GREEK = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧαεικνορτυχ", "abezhikmnoptyxaeikvoptux", strict=True))
ALIKE = dict(zip("−‐‒–⁄∗∼〜ɑɡ", "----/*~~ag", strict=True))

KINDS = [
    (f.INVISIBLE, r"[\p{Default_Ignorable_Code_Point}\p{Cf}\u0640]"),
    (f.BLANK, r"[\p{White_Space}\p{Cc}]"),
    (f.COMBINING, r"[\P{ccc=0}\p{Me}]"),
    (f.OPERATOR, r"[-*/%&!^\p{Sm}\p{Sc}\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]"),
    (f.SINGLE, r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}\p{Ideographic}ー\p{Cn}]--\p{P}]"),
    (f.UNSPACED, r"[[\p{Line_Break=SA}]&&[\p{L}\p{M}]]"),
    (f.LETTER, r"[[\p{L}\p{M}\p{N}]--\u02bc]"),
]
PATTERNS = [(kind, regex.compile(pattern, regex.V1)) for kind, pattern in KINDS]


def simplified_forms(opencc):
    """Map every character of a family of variants to one simplified member."""
    parent = {}

    def root(character):
        while character in parent:
            character = parent[character]
        return character

    for name in ("TSCharacters", "TWVariantsRev", "HKVariantsRev"):
        for line in (opencc / f"{name}.txt").read_text("utf-8").splitlines():
            if line and not line.startswith("#"):
                variant, *forms = line.split()
                settled = name != "TSCharacters" and (variant in parent or variant in parent.values())
                target = root(variant if settled else forms[0])
                for member in (variant, forms[0]):
                    if root(member) != target:
                        parent[root(member)] = target
    return {character: root(character) for character in parent}


def ideographs_of_radicals(path):
    found = {}
    for first, last, ideograph in regex.findall(r"(?m)^(\w+)(?:\.\.(\w+))?\s*; (\w+)", path.read_text("utf-8")):
        for code in range(int(first, 16), int(last or first, 16) + 1):
            found[chr(code)] = chr(int(ideograph, 16))
    return found


def units(character, radicals, simplified):
    # Spacing accents decompose into a space and a mark, but are used as quotation marks.
    if unicodedata.category(character) == "Sk" and not regex.match(r"\p{Emoji_Modifier}|[\^＾]", character):
        return [f.SEPARATOR << f.KIND_SHIFT | ord(character)]
    found = []
    for part in unicodedata.normalize("NFKD", character):
        for folded in unicodedata.normalize("NFKD", part.casefold()):
            for mapping in (radicals, simplified, CYRILLIC, ALIKE):
                folded = mapping.get(folded, folded)
            kind = next((kind for kind, pattern in PATTERNS if pattern.match(folded)), f.SEPARATOR)
            found.append(kind << f.KIND_SHIFT | ord(GREEK.get(part, "\0")) << f.EXTRA_SHIFT | ord(folded))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("equivalent_ideographs", type=Path)
    parser.add_argument("opencc_dictionaries", type=Path)
    arguments = parser.parse_args()
    radicals = ideographs_of_radicals(arguments.equivalent_ideographs)
    simplified = simplified_forms(arguments.opencc_dictionaries)
    table, expansions = [], []
    for code in range(f.CODE_POINTS):
        found = units(chr(code), radicals, simplified)
        if len(found) == 1:
            table.append(found[0])
        else:
            start = f.CODE_POINTS + len(expansions)
            table.append(f.EXPANSION << f.KIND_SHIFT | len(found) << f.EXTRA_SHIFT | start)
            expansions += found
    stored = np.array(table + expansions, np.uint32)
    stored[: f.CODE_POINTS] -= np.arange(f.CODE_POINTS, dtype=np.uint32)
    f.TABLE_FILE.write_bytes(pa.Codec("zstd", 19).compress(stored.tobytes(), asbytes=True))


if __name__ == "__main__":
    main()
