"""Draw the pictures of docs/: the reports, from data/; and given the public data's folder, the plots."""

import random
import shutil
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from benchmarks.quality import long_texts
from benchmarks.setting import LANGUAGES, TOKEN, Setting, edit
from playwright.sync_api import sync_playwright

import simindex

ROOT = Path(__file__).parent.parent
CORPUS, PICTURES = ROOT / "data" / "corpus", ROOT / "docs" / "pictures"


def reports(work):
    simindex.dedup(CORPUS, work / "index", report=work / "dedup.html", lang="en")
    simindex.open(work / "index").check(ROOT / "data" / "essay.txt", report=work / "check.html", lang="en")
    simindex.strip(CORPUS, report=work / "strip.html", lang="en")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, height in (("dedup", 940), ("check", 900), ("strip", 640)):
            page.set_viewport_size({"width": 1200, "height": height})
            page.goto((work / f"{name}.html").as_uri())
            if name == "check":
                page.locator("article span").first.click()
            page.screenshot(path=PICTURES / f"{name}.png")


def plots(setting):
    chance, (figure, axes) = random.Random(0), plt.subplots(1, 2, figsize=(11, 3.6), layout="constrained")
    texts = [text for language in LANGUAGES for text in chance.sample(long_texts(setting, language), 1000)]
    donors = [TOKEN.findall(" ".join(half[::20])) for half in (texts[:1000], texts[1000:])]
    copies = {
        f"{share:.0%} edited": [edit(text, share, chance, donors[at // 1000]) for at, text in enumerate(texts)]
        for share in (0.02, 0.05, 0.1, 0.2)
    }
    for label, others in (copies | {"unrelated": [*texts[1:], texts[0]]}).items():
        pairs = [simindex.compare(*pair) for pair in zip(texts, others, strict=True)]
        axes[0].hist([each.distance for each in pairs], np.arange(0, 90, 2), alpha=0.6, label=label)
        axes[1].hist([each.jaccard for each in pairs], np.arange(0, 1.02, 0.02), alpha=0.6)
    for axis, label, marks in ((axes[0], "SimHash distance, of 128 bits", [43]), (axes[1], "Jaccard", [0.2, 0.7])):
        axis.set(xlabel=label, ylabel="pairs", ylim=(0, 600))
        axis.vlines(marks, 0, 600, "black", "dashed")
    axes[0].legend()
    figure.savefig(PICTURES / "edits.png", dpi=100)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        reports(Path(folder))
        if sys.argv[1:]:
            plots(Setting(Path(sys.argv[1]), Path(folder), sys.executable, None))
