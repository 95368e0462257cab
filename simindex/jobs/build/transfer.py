"""Copying documents from one index into segments of another."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from simindex.jobs.build.ingest import Target, ingest
from simindex.jobs.passes import Pass, in_lots, plan_passes
from simindex.jobs.runner import Runner
from simindex.native.kernel import Array
from simindex.native.ragged import number_array, string_scalar
from simindex.sources.batches import ORIGIN_COLUMNS, Batch
from simindex.store.collection import Collection
from simindex.store.pending import Receipt
from simindex.store.rereading import text_batches_of

_FEWEST_IN_A_TASK = 256  # documents


def transfer(
    collection: Collection, rising: Array, target: Target, runner: Runner, first_number: int | None = None
) -> list[Receipt]:
    """With a `first_number`, they become added texts: they lose their files, and are numbered from there."""
    size, tasks, done = max(_FEWEST_IN_A_TASK, -(-len(rising) // runner.workers)), [], 0
    for passes in in_lots(plan_passes(collection, rising), lambda each: len(each.documents), size):
        tasks.append((target, passes, None if first_number is None else first_number + done))
        done += sum(len(each.documents) for each in passes)
    return runner.run("Copying documents", ingest_passes, tasks)


def ingest_passes(target: Target, passes: Sequence[Pass], first_number: int | None) -> Receipt:
    batches = (batch for each in passes for batch in _batches(each))
    return ingest(target, batches if first_number is None else _as_added(batches, first_number))


def _batches(a_pass: Pass) -> Iterator[Batch]:
    collection = Collection(a_pass.segments)
    wanted = [(segment, rows) for segment, rows, _ in collection.by_segment(a_pass.documents - a_pass.base)]
    origins, done = pa.concat_tables(segment.documents(rows, ORIGIN_COLUMNS) for segment, rows in wanted), 0
    for texts in text_batches_of(wanted):
        yield Batch(origins.slice(done, len(texts)).combine_chunks(), texts)
        done += len(texts)


def _as_added(batches: Iterator[Batch], number: int) -> Iterator[Batch]:
    for batch in batches:
        nothing = pa.repeat(string_scalar(""), len(batch))
        changed = {"file": nothing, "part": nothing, "row": number_array(np.arange(number, number + len(batch)))}
        yield Batch(pa.Table.from_pydict({name: batch.origins[name] for name in ORIGIN_COLUMNS} | changed), batch.texts)
        number += len(batch)
