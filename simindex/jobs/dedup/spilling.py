"""Candidates' texts from their segments to their batches, by way of scratch files."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from simindex.jobs.build.sync import LARGE_JOB_BYTES
from simindex.jobs.dedup.participants import Participants
from simindex.jobs.runner import Runner, current_task, log
from simindex.messages import Note
from simindex.native.kernel import I32, I64, U8, Allocate, Array, Out, kernel
from simindex.native.ragged import Ragged, bounds_of, number_array, numbers_of, run_bounds, slices
from simindex.sources.batches import SECTIONS
from simindex.store.rereading import texts_of
from simindex.store.scratch import require_space
from simindex.store.segment import Segment
from simindex.store.spills import write_scratch

_BATCH_SHINGLES = 1 << 20  # a batch's tables then stay in the cache
_SPILLED = pa.schema({"position": pa.int32(), "text": pa.large_string(), "sections": SECTIONS})

Piece = tuple[Path, int, int]  # a scratch file, and a range of its rows


class _SegmentTexts(NamedTuple):
    """Some rows of a segment, their positions in keep order, and the order in which they go to the file."""

    segment: Segment
    rows: I32
    positions: I32
    order: I32
    path: Path


def spill_by_group(
    participants: Participants, documents: I32, groups: I32, scratch: Path, runner: Runner
) -> tuple[list[I32], list[list[Piece]]]:
    """Batches of whole groups: the rising positions of each one's documents, and the pieces that hold their texts."""
    _require_scratch_space(participants, documents, scratch)
    batch_of = _batch_numbers(groups, participants.gather("shingles", documents))
    by_batch = np.argsort(batch_of, kind="stable").astype(np.int32)
    members_of = np.split(by_batch, run_bounds(batch_of[by_batch])[1:-1])
    return members_of, _spill_texts(participants, documents, batch_of, scratch, runner)


def _require_scratch_space(participants: Participants, documents: I32, scratch: Path) -> None:
    needed = int(participants.gather("bytes", documents).sum(dtype=np.int64))
    if needed >= LARGE_JOB_BYTES:
        log.info(Note.of("scratch_size", (f"{len(documents):,}", f"{needed / 1e9:.1f}")))
    require_space(scratch, needed, "comparing the candidates")


def _batch_numbers(groups: I32, sizes: Array) -> I32:
    """Groups of like size go together, since a batch of small ones needs no filter."""
    order = np.argsort(np.bincount(groups)[groups] << 32 | groups).astype(np.int32)
    group_bounds = run_bounds(groups[order])
    batch_of = np.empty(len(groups), np.int32)
    for batch, (start, stop) in enumerate(slices(bounds_of(sizes[order])[group_bounds], _BATCH_SHINGLES, 1 << 30)):
        batch_of[order[group_bounds[start] : group_bounds[stop]]] = batch
    return batch_of


def _spill_texts(
    participants: Participants, documents: I32, batch_of: I32, scratch: Path, runner: Runner
) -> list[list[Piece]]:
    """Write each segment's texts batch by batch, so that none is unpacked twice. Returns each batch's pieces."""
    pieces: list[list[Piece]] = [[] for _ in range(int(batch_of.max()) + 1)]
    rising = np.argsort(documents).astype(np.int32)
    spills: list[_SegmentTexts] = []
    for segment, rows, place in participants.by_segment(documents[rising]):
        path, positions = scratch / f"texts-{len(spills)}", rising[place]
        by_batch = np.argsort(batch_of[positions], kind="stable").astype(np.int32)
        batches = batch_of[positions[by_batch]]
        for start, stop in pairwise(run_bounds(batches).tolist()):
            pieces[batches[start]].append((path, start, stop))
        spills.append(_SegmentTexts(segment, rows.astype(np.int32), positions, by_batch, path))
    read_together = groupby(spills, lambda spill: spill.segment.info.place or spill.path)
    runner.run(
        "Reading candidates",
        runner.spread(write_texts, participants.text_bytes),
        [(list(run),) for _, run in read_together],
    )
    return pieces


def write_texts(spills: Sequence[_SegmentTexts]) -> None:
    wanted = [(spill.segment.transient(), spill.rows.astype(np.int64)) for spill in spills]
    for spill, (segment, rows), texts in zip(spills, wanted, texts_of(wanted), strict=True):
        current_task().advance()
        sections = segment.documents(rows, ["sections"])[0].combine_chunks()
        table = pa.record_batch([number_array(spill.positions), texts, sections], _SPILLED.names)
        write_scratch(spill.path, np.frombuffer(table.take(number_array(spill.order)).serialize(), np.uint8))


def read_pieces(pieces: Sequence[Piece], allocate: Allocate) -> tuple[Any, Ragged]:
    """A batch's texts in keep order, and where their sections end."""
    tables = []
    for path, start, stop in pieces:
        with pa.memory_map(str(path)) as file:
            tables.append(pa.ipc.read_record_batch(file.read_buffer(), _SPILLED).slice(start, stop - start))
    order = np.argsort(np.concatenate([numbers_of(table["position"]) for table in tables]))
    sections = pa.concat_arrays([table["sections"] for table in tables]).take(number_array(order))
    return _in_order([table["text"] for table in tables], order, allocate), Ragged.of_lists(sections)


def _in_order(parts: Sequence[Any], order: I64, allocate: Allocate) -> Any:
    """What Arrow's `take` gives, but in memory from `allocate`, and without joining the parts first."""
    utf8 = [Ragged.of_strings(part) for part in parts]
    bounds = bounds_of(np.concatenate([part.lengths for part in utf8])[order])
    data, starts = allocate(int(bounds[-1]), np.uint8), np.empty(len(order), np.int64)
    starts[order] = bounds[:-1]
    for part, its_starts in zip(utf8, np.split(starts, np.cumsum(list(map(len, utf8)))[:-1]), strict=True):
        _place_texts(part.values, part.bounds, its_starts, data)
    return Ragged(data, bounds).as_strings()


@kernel
def _place_texts(utf8: U8, bounds: I64, starts: I64, data: Out[U8]) -> None:
    for text in range(len(starts)):
        origin, target = utf8[bounds[text] : bounds[text + 1]], data[starts[text] :]
        for at in range(len(origin)):
            target[at] = origin[at]
