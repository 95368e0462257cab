"""JSON Lines and JSON arrays. The content says which a file is, whatever its ending."""

import codecs
import functools
import itertools
import json
from collections.abc import Container, Iterator
from typing import IO, Any

import msgspec

from simindex.sources import limits
from simindex.sources.decoding import decode, detect
from simindex.sources.documents import Entry, Item
from simindex.sources.records import Row, documents_of
from simindex.sources.streams import LineBlocks, check_size, copy_lines, seekable, split_lines


class _Number(str):
    """A number as it was written, so that the id 1.50 stays 1.50."""


_decode_record = msgspec.json.Decoder(float_hook=_Number).decode


def read(entry: Entry) -> Iterator[Item]:
    blocks = iter(LineBlocks(entry))
    head = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    blocks = itertools.chain([head], blocks)
    by_line = entry.first_line > 1 or holds_lines(entry.name, head)
    return documents_of(
        entry, _lines(blocks, entry.first_line) if by_line else _items(blocks, entry.options.text_field)
    )


def copy(entry: Entry, target: IO[bytes], dropped: Container[int]) -> None:
    stream = seekable(entry)
    entry = msgspec.structs.replace(entry, stream=stream)
    blocks = iter(LineBlocks(entry))
    head = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    if holds_lines(entry.name, head):
        stream.seek(0)
        copy_lines(entry, target, dropped)
    else:
        items = _split_array(itertools.chain([head], blocks))
        kept = [item for row, item in enumerate(items, 1) if row not in dropped]
        target.write(b"[\n" + b",\n".join(kept) + b"\n]\n")


def holds_lines(name: str, head: bytes) -> bool:
    """Whether a file that begins so has a record on each line, rather than one value in all."""
    first, second = (*head[: 1 << 20].lstrip().split(b"\n", 2), b"")[:2]
    first = first.strip()
    if first.startswith(b"["):
        return first.endswith(b"]") and bool(second.strip())
    return not name.lower().endswith(".json") or first.endswith(b"}") or second.startswith(b"{")


def _lines(blocks: Iterator[bytes], number: int) -> Iterator[Row]:
    for block in blocks:
        encoding = functools.cache(functools.partial(detect, block))
        for line in split_lines(block):
            try:
                yield number, number, _decode_record(line)
            except (ValueError, RecursionError):
                if not line.isspace():
                    yield number, number, _lenient(line, encoding)
            number += 1


def _lenient(line: bytes, encoding: Any) -> Any:
    """Read what programs write though JSON forbids it: NaN, lone surrogates, other encodings."""
    try:
        try:
            text = line.decode("utf-8-sig")
        except UnicodeError:
            text = line.decode(encoding())
        return json.loads(text, parse_float=_Number, strict=False)
    except json.JSONDecodeError as error:
        return ValueError(f"not valid JSON ({error.msg}, column {error.pos + 1})")
    except UnicodeError:
        return ValueError("its bytes are not in the file's encoding")
    except (ValueError, RecursionError):
        return ValueError("nested too deeply, or a number is too long")


def _items(blocks: Iterator[bytes], text_field: str) -> Iterator[Row]:
    for number, item in enumerate(_split_array(blocks), 1):
        for _, _, record in _lines(iter([item.replace(b"\n", b" ").replace(b"\r", b" ")]), number):
            yield number, number, {text_field: record} if type(record) is str else record


def _split_array(blocks: Iterator[bytes]) -> list[bytes]:
    """Each item of an array as it was written. Any other value is one item."""
    data = bytearray()
    for block in blocks:
        data += block
        check_size(len(data), limits.FILE_BYTES)
    text = decode(bytes(data)).strip()
    if not text.startswith("["):
        return [text.encode()] if text else []
    scan, skip = json.JSONDecoder(strict=False).raw_decode, json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
    items, at = [], skip(text, 1).end()
    while text[at : at + 1] != "]":
        end = scan(text, at)[1]
        items.append(text[at:end].encode())
        at = skip(text, end).end()
        at = skip(text, at + (text[at : at + 1] == ",")).end()
    if at + 1 < len(text):
        raise json.JSONDecodeError("more follows the array", text, at + 1)
    return items
