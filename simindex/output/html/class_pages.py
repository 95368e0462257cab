"""The report on a batch: an overview, and a folder beside it with a page for each paper and each pair."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

from simindex.output.anonymizing import ANONYMIZED
from simindex.output.check_summary import searched_line, without_papers
from simindex.output.html.check_page import pair_page, paper_page
from simindex.output.html.rendering import render
from simindex.output.wording import Wording
from simindex.results import CheckBatch

SHEET = "authors.csv"

_MOST_PAIRS = 300


class ClassPages:
    """A paper has a page of its own, so that it can be forwarded alone."""

    def __init__(self, batch: CheckBatch, words: Wording) -> None:
        self._batch, self._words = batch, words
        stems = (re.sub(r"\W+", "-", each.query)[-50:].strip("-") for each in batch)
        self._paper_names = [f"{number}-{stem}.html" for number, stem in enumerate(stems, 1)]
        self._pairs = {f"pair-{number}.html": pair for number, pair in enumerate(batch.pairs[:_MOST_PAIRS], 1)}

    def linked(self) -> Iterator[tuple[str, Callable[[], str]]]:
        """Each page's name in the folder, and what draws it."""
        results = {result.query: result for result in self._batch}
        for name, result in zip(self._paper_names, self._batch, strict=True):
            yield name, partial(paper_page, result, self._words)
        for name, pair in self._pairs.items():
            yield name, partial(pair_page, pair, results[pair.paper], results[pair.other_paper], self._words)

    def overview(self, folder: Path) -> str:
        def link(name: str) -> str:
            return quote(os.fsencode(f"{folder.name}/{name}"))

        batch = self._batch
        return render(
            "overview.html",
            self._words,
            batch=batch,
            subject=None,
            searched=searched_line(batch[0].searched, self._words),
            is_anonymized=ANONYMIZED in batch[0].searched.options,
            pairs=[(pair, link(name)) for name, pair in self._pairs.items()],
            papers=sorted(
                zip(batch, map(link, self._paper_names), strict=True),
                key=lambda each: (-each[0].copied, -each[0].reworded),
            ),
            without_papers=without_papers(batch),
            sheet=link(SHEET),
        )
