"""The passages that save most, with examples. Cuts with the same tokens are one passage."""

from collections.abc import Sequence

import numpy as np

from simindex.jobs.passes import Pass, plan_passes
from simindex.jobs.runner import Runner
from simindex.jobs.strip.outcome import FoundCuts
from simindex.native.ragged import distinct, run_bounds
from simindex.results import Example, RepeatedPassage
from simindex.store.collection import Collection

EXAMPLES = 3  # of a passage

_CONTEXT, _LONGEST_SHOWN = 200, 2400  # characters

Range = tuple[int, int, int]  # a document, and code points in it
Shown = tuple[str, str, str]  # before, within and after


def top_passages(collection: Collection, cuts: FoundCuts, count: int, runner: Runner) -> tuple[RepeatedPassage, ...]:
    """By the bytes that their cuts have, and among equals in reading order."""
    table, order = cuts.table, np.argsort(cuts.table.digests, kind="stable")
    if not len(order):
        return ()
    bounds = run_bounds(table.digests[order])
    sizes = np.add.reduceat(table.sizes[order], bounds[:-1], dtype=np.int64)
    top = np.lexsort((order[bounds[:-1]], -sizes))[:count]
    rows_of = [order[bounds[passage] : bounds[passage + 1]] for passage in top]
    examples_of = [rows[distinct(np.linspace(0, len(rows) - 1, EXAMPLES).astype(np.int64))] for rows in rows_of]

    def range_at(row: int) -> Range:
        return int(table.documents[row]), int(table.starts[row]), int(table.ends[row])

    shown = _read(collection, sorted(range_at(row) for rows in examples_of for row in rows), runner)
    passages = []
    for rows, size, example_rows in zip(rows_of, sizes[top].tolist(), examples_of, strict=True):
        ids = cuts.ids_of(table.documents[example_rows]).to_pylist()
        examples = tuple(Example(id, *shown[range_at(row)]) for id, row in zip(ids, example_rows, strict=True))
        kept, documents = cuts.ids_of(table.kept[rows[:1]])[0].as_py(), len(distinct(table.documents[rows]))
        passages.append(RepeatedPassage(examples[0].text.strip(), len(rows), documents, size, kept, examples))
    return tuple(passages)


def _read(collection: Collection, ranges: Sequence[Range], runner: Runner) -> dict[Range, Shown]:
    passes = plan_passes(collection, distinct(np.array([document for document, _, _ in ranges])))
    found = runner.run("Reading examples", read_ranges, [(texts, ranges) for texts in passes])
    return {range: shown for some in found for range, shown in some.items()}


def read_ranges(texts: Pass, ranges: Sequence[Range]) -> dict[Range, Shown]:
    shown = {}
    for chunk in texts.chunks():
        text_of = dict(zip(chunk.documents.tolist(), chunk.texts.to_pylist(), strict=True))
        for document, start, end in ranges:
            if text := text_of.get(document):
                before = "…" * (start > _CONTEXT) + text[max(0, start - _CONTEXT) : start]
                after = text[end : end + _CONTEXT] + "…" * (end + _CONTEXT < len(text))
                shown[document, start, end] = before, _shortened(text[start:end]), after
    return shown


def _shortened(text: str) -> str:
    third = _LONGEST_SHOWN // 3
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: 2 * third]} [⋯] {text[-third:]}"
