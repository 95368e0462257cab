"""Any file to documents: the one way in for every command."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import IO

from simindex.isolation import ProcessPool, WorkerLostError
from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.documents import (
    EMPTY,
    PARTIAL,
    UNREADABLE,
    Allowance,
    Deferred,
    Document,
    Entry,
    Item,
    Parsed,
    ReadOptions,
    RefusedError,
    refusal,
)
from simindex.sources.formats import ARCHIVES, ending_of, record_reader
from simindex.sources.single import read_bytes
from simindex.sources.streams import COMPRESSIONS, check_size, decompressed, read_whole
from simindex.sources.walk import SourceFile, is_hidden

_LOOK_AHEAD = 4  # parses queued for each process


@dataclass(frozen=True)
class LineRange:
    """Whole lines of a file: their bytes, and the number of the first."""

    start: int
    stop: int
    first_line: int


def open_entry(file: SourceFile, stream: IO[bytes], options: ReadOptions) -> Entry:
    allowance = Allowance(max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * file.size))
    return Entry(file.id, file.path, stream, file.id, file.modified, options, allowance)


def read_file(
    file: SourceFile, options: ReadOptions, lines: LineRange | None = None, position: list[int] | None = None
) -> Iterator[Item]:
    """What a file holds, or some lines of it. Pass the items through `parsed`.

    `position[0]` follows how far into the file the reading is.
    """
    try:
        with open(file.path, "rb", buffering=1 << 16) as stream:
            entry = open_entry(file, stream, options)
            if lines:
                stream.seek(lines.start)
                entry.first_line, entry.size = lines.first_line, lines.stop - lines.start
            for count, item in enumerate(read_entry(entry, file.size)):
                if position and count % 256 == 0:
                    position[0] = max(position[0], stream.tell())
                yield item
    except OSError as error:
        yield refusal(file.id, error)


def read_entry(entry: Entry, size: int = 0) -> Iterator[Item]:
    try:
        ending, count = ending_of(entry), 0
        if ending in COMPRESSIONS:
            with decompressed(entry, ending) as inner:
                yield from read_entry(inner)
            return
        if ending in ARCHIVES:
            items = _read_archive(entry, ending)
        elif reader := record_reader(ending):
            items = reader.read(entry)
        else:
            check_size(size, limits.FILE_BYTES)
            data = read_whole(entry.stream, limits.FILE_BYTES)
            yield read_bytes(entry.document(""), entry.name, data, entry.options)
            return
        for count, item in enumerate(items, 1):  # noqa: B007
            yield item
        if not count and entry.first_line == 1:
            raise RefusedError(EMPTY, "is empty")
    except ImportError:
        raise
    except Exception as error:
        yield refusal(entry.id, error)


def _read_archive(entry: Entry, ending: str) -> Iterator[Item]:
    from simindex.sources import archives

    for member in archives.zip_members(entry) if ending == ".zip" else archives.tar_members(entry):
        if member.is_file and not any(is_hidden(part) for part in member.path.split("/") if part != ".."):
            try:
                yield from read_entry(member.open())
            except (RefusedError, NotImplementedError) as error:
                yield refusal(member.id, error)
            entry.allowance.spend(0)


def parsed(items: Iterable[Item], processes: ProcessPool) -> Iterator[Document | Skip]:
    """Run the deferred parses side by side, keeping the items' order."""
    waiting: deque[tuple[Document | Skip, Future[Parsed] | None]] = deque()
    for item in items:
        if type(item) is Deferred:
            future = processes.submit(limits.PARSE_SECONDS, _parse, item.parser, item.arguments)
            waiting.append((item.document, future))
        elif not isinstance(item, Deferred):
            if not waiting:
                yield item
                continue
            waiting.append((item, None))
        while waiting and (len(waiting) > _LOOK_AHEAD * processes.size or waiting[0][1] is None):
            yield from _finished(*waiting.popleft())
    while waiting:
        yield from _finished(*waiting.popleft())


def _parse(parser: object, arguments: tuple[object, ...]) -> Parsed:
    """Runs in a parser process. Libraries' own errors do not all survive pickling."""
    try:
        return parser(*arguments)  # type: ignore[operator, no-any-return]
    except ImportError:
        raise
    except Exception as error:
        skip = refusal("", error)
        raise RefusedError(skip.kind, skip.reason) from None


def _finished(item: Document | Skip, future: Future[Parsed] | None) -> Iterator[Document | Skip]:
    if future is None or isinstance(item, Skip):
        yield item
        return
    try:
        result = future.result()
    except RefusedError as error:
        yield refusal(item.id, error, item.row or None)
    except WorkerLostError as error:
        yield Skip(item.id, item.row or None, UNREADABLE, f"its parser {error}: save a fresh copy of it")
    else:
        item.text = result.text
        yield item
        if result.left_out:
            yield Skip(item.id, item.row or None, PARTIAL, result.left_out)


def no_text(document: Document) -> Skip:
    """For a document that turns out to have no tokens."""
    return Skip(document.part, document.row or None, EMPTY, "has no text")
