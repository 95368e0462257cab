"""Documents to a new segment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simindex.lookup.postings import PostingsBuilder
from simindex.native.kernel import I64, Array
from simindex.native.ragged import Ragged, number_array, numbers_of, run_starts, slices, string_array
from simindex.recipe import Recipe
from simindex.sketch.digests import count_characters, text_digests
from simindex.sketch.keys import name_keys
from simindex.sketch.signatures import sign
from simindex.sketch.simhash import simhashes
from simindex.sources.batches import ORIGIN_COLUMNS, Batch
from simindex.sources.places import Place
from simindex.store.arrays import write_arrays
from simindex.store.files import NO_FILE, FileInfo, write_file
from simindex.store.manifest import PassingSegmentInfo, SegmentInfo
from simindex.store.marking import add_marks, write_marks
from simindex.store.segment import Segment
from simindex.text.shingles import all_shingles, distinct_shingles
from simindex.text.tokens import tokenize_in_chunks

SEGMENT_BYTES = 32 << 20
_SEGMENT_ROWS = 1 << 17
_TEXT_GROUP_BYTES = 64 << 10  # reading one document unpacks about this much
_DOCUMENT_GROUP_ROWS = 1024
_PARQUET = {"compression": "zstd", "compression_level": 1, "use_dictionary": False, "write_statistics": False}


class SegmentWriter:
    """Sketches and compresses batches as they come; `finish` writes the files.

    With a `place`, the text stays there, and only what proposes duplicates is made. `passing` files are not synced.
    """

    def __init__(
        self, folder: Path, recipe: Recipe, passages: bool, place: Place | None = None, passing: bool = False
    ) -> None:
        self._folder, self._recipe, self._place, self._sync = folder, recipe, place, not passing
        self._postings = PostingsBuilder() if passages else None
        self._texts = None if place else _TextFile()
        self._origins: list[Any] = []
        self._sketches: list[dict[str, Array]] = []
        self._rows = self._text_bytes = 0

    @property
    def is_full(self) -> bool:
        return self._text_bytes > SEGMENT_BYTES * (4 if self._place else 1.25) or self._rows >= _SEGMENT_ROWS

    def add(self, batch: Batch) -> I64:
        """Add the documents that have tokens, and return the positions of the others."""
        done, chunks, has_tokens = 0, [], np.empty(len(batch), np.bool_)
        for tokens in tokenize_in_chunks(batch.texts):
            has_tokens[done : done + len(tokens)] = tokens.lengths > 0
            chunks.append(self._sketch_tokens(batch.texts.slice(done, len(tokens)), tokens))
            done += len(tokens)
        if has_tokens.any():
            kept = batch if has_tokens.all() else batch.take(np.flatnonzero(has_tokens))
            sketch = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
            self._sketches.append(sketch | _sketch_bytes(kept))
            self._origins.append(kept.origins)
            self._rows, self._text_bytes = self._rows + len(kept), self._text_bytes + kept.text_bytes
            if self._texts:
                self._texts.add(kept.texts)
        return np.flatnonzero(~has_tokens)

    def add_live_rows(self, segment: Segment, origins: Any) -> None:
        """`origins` has their `ORIGIN_COLUMNS`. Nothing that is derived is read."""
        done = 0
        for texts in segment.text_batches(segment.live_rows()):
            self.add(Batch(origins.slice(done, len(texts)), texts))
            done += len(texts)

    def finish(self) -> SegmentInfo | None:
        texts = self._texts.finish() if self._texts else None
        if not self._sketches:
            return None
        sketch = {name: np.concatenate([chunk[name] for chunk in self._sketches]) for name in self._sketches[0]}
        sketch["digests"] = np.column_stack([sketch["digests"], sketch["signatures"].view(np.uint64).sum(axis=1)])
        table = self._with_sizes_and_fingerprints(pa.concat_tables(self._origins).combine_chunks(), sketch)
        info = SegmentInfo(
            len(table),
            self._text_bytes,
            _write_documents(self._folder, table, self._sync),
            _write_parquet(self._folder, "texts", texts, self._sync) if texts else NO_FILE,
            _write_sketch(self._folder, table, sketch, self._sync),
            write_marks(self._folder, self._postings.finish()) if self._postings else None,
        )
        return PassingSegmentInfo(*msgspec.structs.astuple(info), read_from=self._place) if self._place else info

    def _sketch_tokens(self, texts: Any, tokens: Ragged) -> dict[str, Array]:
        """Of the texts that have any."""
        if not tokens.lengths.all():
            texts = texts.take(number_array(np.flatnonzero(tokens.lengths)))
            tokens = Ragged(tokens.values, tokens.bounds[run_starts(tokens.bounds)])
        shingles = (all_shingles if self._place else distinct_shingles)(tokens, self._recipe.shingle)
        signatures, further = sign(shingles, self._recipe.minhash_seed)
        sketch: dict[str, Array] = {"signatures": signatures, "shingles": shingles.lengths.astype(np.uint32)}
        if self._postings and len(tokens):
            add_marks(self._postings, tokens)
        if self._place:
            return sketch
        return sketch | {"further": further, "codes": simhashes(Ragged.of_strings(texts), tokens, self._recipe)}

    def _with_sizes_and_fingerprints(self, table: Any, sketch: dict[str, Array]) -> Any:
        if "codes" in sketch:
            codes, kind = pa.py_buffer(sketch["codes"].astype(">u8")), pa.binary(self._recipe.bits // 8)
            table = table.add_column(1, "simhash", pa.Array.from_buffers(kind, len(table), [None, codes]))
        for name in ("characters", "bytes", "shingles"):
            table = table.append_column(name, number_array(sketch[name].astype(np.int64)))
        return table


def _sketch_bytes(batch: Batch) -> dict[str, Array]:
    utf8, section_ends = Ragged.of_strings(batch.texts), Ragged.of_lists(batch.origins["sections"].combine_chunks())
    digests = text_digests(batch.texts, section_ends)
    return {"digests": digests, "bytes": utf8.lengths.astype(np.uint32), "characters": count_characters(utf8)}


class _TextFile:
    """The texts' Parquet file, in memory."""

    def __init__(self) -> None:
        self._stream, schema = pa.BufferOutputStream(), pa.schema({"text": pa.large_string()})
        self._writer = pq.ParquetWriter(self._stream, schema, write_page_checksum=True, **_PARQUET)

    def add(self, texts: Any) -> None:
        table = pa.Table.from_arrays([texts], ["text"])
        for start, stop in slices(Ragged.of_strings(texts).bounds, _TEXT_GROUP_BYTES):
            self._writer.write_table(table.slice(start, stop - start))

    def finish(self) -> Any:
        self._writer.close()
        return self._stream.getvalue()


def rewrite(folder: Path, recipe: Recipe, infos: Sequence[SegmentInfo], passages: bool) -> SegmentInfo | None:
    """One new segment from the live rows of others."""
    writer = SegmentWriter(folder, recipe, passages)
    for info in infos:
        segment = Segment(folder, info)
        writer.add_live_rows(segment, segment.documents(segment.live_rows(), ORIGIN_COLUMNS))
    return writer.finish()


def rename(folder: Path, info: SegmentInfo, rows: I64) -> SegmentInfo:
    """The segment with `~` and the row number appended to the ids at these rows."""
    segment = Segment(folder, info)
    table = segment.documents(np.arange(info.rows))
    ids, numbers = table["id"].to_pylist(), table["row"].to_pylist()
    for row in rows.tolist():
        ids[row] += f"~{numbers[row]}"
    table = table.set_column(0, "id", string_array(ids)).combine_chunks()
    sketch = {name: segment.sketch.whole(name) for name in segment.sketch.unchecked}
    return msgspec.structs.replace(
        info, documents=_write_documents(folder, table), sketch=_write_sketch(folder, table, sketch)
    )


def _write_sketch(folder: Path, table: Any, sketch: dict[str, Array], sync: bool = True) -> FileInfo:
    ids, files = table["id"].chunk(0), table["file"].chunk(0)
    keys = {"id_keys": name_keys(ids), "file_keys": name_keys(files), "source_keys": name_keys(files, True)}
    more = {"sorted_id_keys": np.sort(keys["id_keys"]), "partial": numbers_of(table["partial"].chunk(0))}
    return write_arrays(folder, "sketch", sketch | keys | more, sync)


def _write_documents(folder: Path, table: Any, sync: bool = True) -> FileInfo:
    stream = pa.BufferOutputStream()
    pq.write_table(table, stream, row_group_size=_DOCUMENT_GROUP_ROWS * (1 if sync else 16), **_PARQUET)
    return _write_parquet(folder, "documents", stream.getvalue(), sync)


def _write_parquet(folder: Path, kind: str, data: Any, sync: bool) -> FileInfo:
    body = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    return write_file(folder, kind, [data[:body]], data[body:], sync)
