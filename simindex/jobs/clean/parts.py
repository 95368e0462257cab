"""From documents back to the files and parts that they were read from."""

from collections.abc import Iterator
from itertools import pairwise

from simindex.native.kernel import I64, Array
from simindex.native.ragged import number_array, numbers_of, run_bounds
from simindex.sketch.keys import name_keys
from simindex.store.collection import Collection


def by_part(collection: Collection, rising: Array) -> Iterator[tuple[str, str, I64, slice]]:
    """Runs of documents from one part: its file, its id, their rows, and their positions. Added texts have none."""
    for segment, rows, place in collection.by_segment(rising):
        origins = segment.documents(rows, ["file", "part", "row"]).combine_chunks()
        bounds, numbers = run_bounds(name_keys(origins["part"].chunk(0))), numbers_of(origins["row"].chunk(0))
        names = origins.take(number_array(bounds[:-1])).select(["file", "part"]).to_pydict().values()
        for file, part, (start, stop) in zip(*names, pairwise(bounds.tolist()), strict=True):
            if file:
                yield file, part, numbers[start:stop], slice(place.start + start, place.start + stop)


def files_of(collection: Collection, rising: Array) -> set[str]:
    return {file for file, *_ in by_part(collection, rising)}
