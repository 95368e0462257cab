"""Documents to a new segment."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from simindex.lookup.postings import Postings, PostingsBuilder
from simindex.native.kernel import I64, Array
from simindex.native.ragged import Ragged, bounds_of, number_array, numbers_of, slices, string_array
from simindex.recipe import Recipe
from simindex.sketch.digests import text_digests
from simindex.sketch.keys import name_keys
from simindex.sketch.marks import passage_marks
from simindex.sketch.minhash import signatures
from simindex.sketch.simhash import simhashes
from simindex.sources.documents import Document
from simindex.store.arrays import write_arrays
from simindex.store.files import FileInfo, write_file
from simindex.store.manifest import SegmentInfo
from simindex.store.segment import Segment
from simindex.text.shingles import distinct_shingles
from simindex.text.tokens import tokenize_in_chunks

SEGMENT_BYTES = 32 << 20
ORIGIN_COLUMNS = ["id", "file", "part", "row", "url", "modified", "sections", "partial"]
SECTIONS = pa.large_list(pa.field("element", pa.int32()))  # as Parquet gives it back
_TEXT_GROUP_BYTES = 64 << 10  # reading one document unpacks about this much
_DOCUMENT_GROUP_ROWS = 1024
_PARQUET = {"compression": "zstd", "compression_level": 1, "use_dictionary": False, "write_statistics": False}


class SegmentWriter:
    """Sketches and compresses batches as they come; `finish` writes the files."""

    def __init__(self, folder: Path, recipe: Recipe, passages: bool) -> None:
        self._folder, self._recipe = folder, recipe
        self._postings = PostingsBuilder() if passages else None
        self._origins: list[Any] = []
        self._sketches: list[dict[str, Array]] = []
        self._text_file = pa.BufferOutputStream()
        schema = pa.schema({"text": pa.large_string()})
        self._text_writer = pq.ParquetWriter(self._text_file, schema, write_page_checksum=True, **_PARQUET)
        self.text_bytes = 0

    def add_documents(self, documents: Sequence[Document]) -> I64:
        """Add those that have tokens, and return the positions of the others."""
        origins = {
            "id": string_array([document.id for document in documents]),
            "file": string_array([document.file for document in documents]),
            "part": string_array([document.part for document in documents]),
            "row": number_array(np.array([document.row for document in documents], np.int64)),
            "url": _optional_strings([document.url for document in documents]),
            "modified": number_array(np.array([document.modified for document in documents], np.int64)),
            "sections": sections_array([document.sections for document in documents]),
            "partial": number_array(np.array([document.partial for document in documents], np.int64)),
        }
        return self._add(pa.Table.from_pydict(origins), string_array([document.text for document in documents]))

    def add_live_rows(self, segment: Segment, origins: Any) -> None:
        """`origins` has their `ORIGIN_COLUMNS`. Nothing that is derived is read."""
        done = 0
        for texts in segment.text_batches(segment.live_rows()):
            self._add(origins.slice(done, len(texts)), texts)
            done += len(texts)

    def _add(self, origins: Any, texts: Any) -> I64:
        done, present, all_sections = 0, np.empty(len(texts), np.bool_), origins["sections"].combine_chunks()
        for tokens in tokenize_in_chunks(texts):
            chunk = texts.slice(done, len(tokens))
            sections = all_sections.slice(done, len(tokens))
            has_tokens = present[done : done + len(tokens)] = tokens.lengths > 0
            done += len(tokens)
            if not has_tokens.all():
                rows = np.flatnonzero(has_tokens)
                chunk, sections = chunk.take(number_array(rows)), sections.take(number_array(rows))
                tokens = tokens.take(rows)
            if len(tokens):
                self._sketch(chunk, Ragged.of_lists(sections), tokens)
                self._store(chunk)
        self._origins.append(origins if present.all() else origins.take(number_array(np.flatnonzero(present))))
        return np.flatnonzero(~present)

    def finish(self) -> SegmentInfo | None:
        self._text_writer.close()
        if not self._sketches:
            return None
        sketch = {name: np.concatenate([chunk[name] for chunk in self._sketches]) for name in self._sketches[0]}
        table = pa.concat_tables(self._origins).combine_chunks()
        codes = pa.py_buffer(sketch["codes"].astype(">u8"))
        simhash = pa.Array.from_buffers(pa.binary(self._recipe.bits // 8), len(table), [None, codes])
        table = table.add_column(1, "simhash", simhash)
        for name in ("characters", "bytes", "shingles"):
            table = table.append_column(name, number_array(sketch[name].astype(np.int64)))
        return SegmentInfo(
            len(table),
            self.text_bytes,
            _write_documents(self._folder, table),
            _write_parquet(self._folder, "texts", self._text_file.getvalue()),
            _write_sketch(self._folder, table, sketch),
            write_marks(self._folder, self._postings.finish()) if self._postings else None,
        )

    def _sketch(self, texts: Any, section_ends: Ragged, tokens: Ragged) -> None:
        shingles = distinct_shingles(tokens, self._recipe.shingle)
        self._sketches.append(
            {
                "codes": simhashes(texts, tokens, self._recipe),
                "signatures": signatures(shingles, self._recipe.minhash_seed),
                "digests": np.add.reduceat(shingles.values, shingles.bounds[:-1]),
                "text_digests": text_digests(texts, section_ends),
                "shingles": shingles.lengths.astype(np.uint32),
                "bytes": Ragged.of_strings(texts).lengths.astype(np.uint32),
                "characters": numbers_of(pc.utf8_length(texts)).astype(np.uint32),
            }
        )
        if self._postings:
            _add_marks(self._postings, tokens)

    def _store(self, texts: Any) -> None:
        bounds, table = Ragged.of_strings(texts).bounds, pa.Table.from_arrays([texts], ["text"])
        for start, stop in slices(bounds, _TEXT_GROUP_BYTES):
            self._text_writer.write_table(table.slice(start, stop - start))
        self.text_bytes += int(bounds[-1] - bounds[0])


def export_schema(recipe: Recipe) -> Any:
    """The columns of the documents file that mean something without the text."""
    text, number = pa.large_string(), pa.int64()
    origins = {"file": text, "part": text, "row": number, "url": text, "modified": number}
    sizes = dict.fromkeys(("characters", "bytes", "shingles"), number)
    return pa.schema({"id": text, "simhash": pa.binary(recipe.bits // 8), **origins, **sizes})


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


def postings_of(batches: Iterable[Any]) -> Postings:
    """Postings for batches of texts."""
    builder = PostingsBuilder()
    for texts in batches:
        for tokens in tokenize_in_chunks(texts):
            _add_marks(builder, tokens)
    return builder.finish()


def with_marks(folder: Path, info: SegmentInfo) -> SegmentInfo:
    postings = postings_of(Segment(folder, info).text_batches(np.arange(info.rows)))
    return msgspec.structs.replace(info, marks=write_marks(folder, postings))


def write_marks(folder: Path, postings: Postings) -> FileInfo:
    arrays = {name: getattr(postings, name) for name in ("directory", "entries", "first_blocks")}
    return write_arrays(folder, "marks", arrays)


def _add_marks(builder: PostingsBuilder, tokens: Ragged) -> None:
    marks = passage_marks(tokens)
    builder.add(marks.hashes, marks.positions, tokens.bounds)


def sections_array(sections: Sequence[Sequence[int]]) -> Any:
    bounds = bounds_of(np.fromiter(map(len, sections), np.int64, len(sections)))
    ends = np.fromiter(itertools.chain.from_iterable(sections), np.int32, bounds[-1])
    return pa.LargeListArray.from_arrays(number_array(bounds), number_array(ends), type=SECTIONS)


def _optional_strings(values: Sequence[str | None]) -> Any:
    if not any(values):
        return pa.nulls(len(values), pa.large_string())
    present = pa.py_buffer(np.packbits(list(map(bool, values)), bitorder="little"))
    _, offsets, data = string_array([value or "" for value in values]).buffers()
    return pa.LargeStringArray.from_buffers(len(values), offsets, data, present)


def _write_sketch(folder: Path, table: Any, sketch: dict[str, Array]) -> FileInfo:
    ids, files = table["id"].chunk(0), table["file"].chunk(0)
    keys = {"id_keys": name_keys(ids), "file_keys": name_keys(files), "source_keys": name_keys(files, True)}
    more = {"sorted_id_keys": np.sort(keys["id_keys"]), "partial": numbers_of(table["partial"].chunk(0))}
    return write_arrays(folder, "sketch", sketch | keys | more)


def _write_documents(folder: Path, table: Any) -> FileInfo:
    stream = pa.BufferOutputStream()
    pq.write_table(table, stream, row_group_size=_DOCUMENT_GROUP_ROWS, **_PARQUET)
    return _write_parquet(folder, "documents", stream.getvalue())


def _write_parquet(folder: Path, kind: str, data: Any) -> FileInfo:
    body = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    return write_file(folder, kind, [data[:body]], data[body:])
