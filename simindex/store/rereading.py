"""Documents' texts: from their segments, or where those store none, from the source again."""

import contextlib
import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.errors import InputError
from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I64, U64
from simindex.native.ragged import Ragged, number_array, numbers_of, run_bounds
from simindex.sketch.digests import text_digests
from simindex.sketch.keys import name_keys
from simindex.sources.batches import Batch
from simindex.sources.places import Place
from simindex.store.segment import Segment

Wanted = tuple[Segment, I64]  # and some rising rows


def texts_of(wanted: Sequence[Wanted]) -> Iterator[Any]:
    """An array for each."""
    with contextlib.closing(text_batches_of(wanted)) as batches:
        waiting, count = [], 0
        for _, rows in wanted:
            while count < len(rows):
                waiting.append(next(batches))
                count += len(waiting[-1])
            texts = pa.concat_arrays(waiting)
            waiting, count = [texts[len(rows) :]], count - len(rows)
            yield texts[: len(rows)]


def text_batches_of(wanted: Sequence[Wanted]) -> Generator[Any, None, None]:
    """The same texts, a few megabytes at a time. Consecutive segments from one place share one reading of it."""
    for place, run in itertools.groupby(wanted, lambda each: each[0].info.place):
        if place is None:
            yield from (texts for segment, rows in run for texts in segment.text_batches(rows))
        else:
            yield from _read_again(place, list(run))


def _read_again(place: Place, wanted: Sequence[Wanted]) -> Iterator[Any]:
    origins = pa.concat_tables(segment.documents(rows, ["file", "part", "row"]) for segment, rows in wanted)
    keys, origins = np.sort(_place_keys(origins)), origins.combine_chunks()
    expected = np.concatenate([segment.gather("digests", rows)[:, 0] for segment, rows in wanted])
    with contextlib.closing(place.read(_rows_by_file(origins))) as batches:
        yield from _checked((_among(batch, keys) for batch in batches), expected, origins["file"])


def _checked(batches: Iterable[Batch], digests: U64, files: Any) -> Iterator[Any]:
    """Their texts, if they are all that was read at first."""
    done = 0
    for batch in batches:
        found = text_digests(batch.texts, Ragged.of_lists(batch.origins["sections"].combine_chunks()))
        if not np.array_equal(found, digests[done : done + len(batch)]):
            done += int(np.argmax(found != np.resize(digests[done:], len(found))))
            break
        done += len(batch)
        yield batch.texts
        if done == len(digests):
            return
    raise InputError(f"{files[min(done, len(files) - 1)]} changed while it was being read: run again")


def _place_keys(origins: Any) -> U64:
    parts, rows = origins["part"].combine_chunks(), numbers_of(origins["row"].combine_chunks())
    keys: U64 = name_keys(parts) + rows.view(np.uint64) * GOLDEN
    return keys


def _rows_by_file(origins: Any) -> dict[str, I64]:
    files, rows = origins["file"].chunk(0), numbers_of(origins["row"].chunk(0))
    bounds = run_bounds(name_keys(files))
    return dict(zip(files.take(number_array(bounds[:-1])).to_pylist(), np.split(rows, bounds[1:-1]), strict=True))


def _among(batch: Batch, keys: U64) -> Batch:
    """The documents that have one of these sorted keys."""
    its_keys = _place_keys(batch.origins)
    is_wanted = keys[np.minimum(keys.searchsorted(its_keys), len(keys) - 1)] == its_keys
    return batch if is_wanted.all() else batch.take(np.flatnonzero(is_wanted))
