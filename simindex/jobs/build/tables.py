"""Indexing data in memory: for one run, or for good."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from simindex.errors import InputError
from simindex.jobs.build.ingest import Target, ingest
from simindex.jobs.build.shards import Sharding
from simindex.jobs.runner import Runner, log
from simindex.messages import Note
from simindex.native.ragged import Ragged
from simindex.recipe import Recipe
from simindex.sources.tables import Table
from simindex.store.locking import open_writer
from simindex.store.passing import PassingIndex, make_segment_folders
from simindex.store.pending import Receipt
from simindex.store.segment_writer import SEGMENT_BYTES
from simindex.store.writer import Writer


def index_in_passing(folder: Path, table: Table, recipe: Recipe, needs_codes: bool, runner: Runner) -> PassingIndex:
    target = Target(make_segment_folders(folder), recipe, passages=False, passing=True)
    size = Sharding.of(table.bytes, runner, passing=True).stretch_size
    receipts = runner.run("Reading", ingest_table, [(target, each, needs_codes) for each in table.slices(size)])
    if not any(receipt.segments for receipt in receipts):
        table.require_text()
    return PassingIndex(folder, recipe, receipts, "data", table)


def add(folder: Path, tables: Iterable[Table], passages: bool | None, runner: Runner) -> int:
    """A text replaces the document that has its id. Those that are only numbered replace nothing."""
    with open_writer(folder, runner) as writer:
        target = Target(folder, writer.recipe, writer.has_marks if passages is None else passages)
        tables = iter(tables)
        first = list(itertools.islice(tables, 1))
        slices = (
            each
            for table in itertools.chain(first, tables)
            for each in _numbered_on(table, writer).slices(SEGMENT_BYTES // 2)
        )
        with runner.progress("Indexing", None, " texts") as show:
            receipts = runner.run_weighted(ingest_table, ((len(each), (target, each, True)) for each in slices), show)
        new = [info for receipt in receipts for info in receipt.segments]
        if first and first[0].ids is not None:
            writer.refuse_repeats(new)
        if first and first[0].ids_are_names:
            writer.replace_with(new)
        else:
            writer.append_beside(new)
        writer.commit()
    if skipped := sum(len(receipt.skipped) for receipt in receipts):
        log.warning(Note.of("textless_rows", (f"{skipped:,}",)))
    return sum(info.rows for info in new)


def ingest_table(target: Target, table: Table, stores_text: bool) -> Receipt:
    return ingest(target, table.batches(), None if stores_text else table)


def _numbered_on(table: Table, writer: Writer) -> Table:
    table.require_text()
    if table.ids is not None and not (lengths := Ragged.of_strings(table.ids).lengths).all():
        raise InputError(f"the document at position {int(lengths.argmin())} has no id; nothing was added")
    writer.texts_added += len(table)
    return replace(table, start=writer.texts_added - len(table))
