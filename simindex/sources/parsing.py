"""Running the parsers of pages, PDF and Word files side by side, in processes that may crash."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from simindex.isolation import ProcessPool, WorkerLostError, available_cores
from simindex.messages import MESSAGES, PARTIAL
from simindex.results import Skip
from simindex.sources.documents import Deferred, Document
from simindex.sources.formats import PICTURE, Format
from simindex.sources.parsers.contract import Line, NeedsOcr, Parsed
from simindex.sources.refusals import RefusedError, as_refusal, skip_for
from simindex.sources.whole_files import read_in_part

_LOOK_AHEAD = 4  # parses queued for each process
_PROGRESS_SECONDS = 10

T = TypeVar("T")
_Parsing = tuple[Deferred, Future[Parsed | NeedsOcr]]


def parsed(items: Iterable[T | Deferred], processes: ProcessPool) -> Iterator[T | Document | Skip]:
    """The items in their order, with every text filled in."""
    waiting: deque[T | _Parsing] = deque()
    for item in items:
        if isinstance(item, Deferred):
            waiting.append((item, processes.submit(item.format.seconds, _parse, item.format, item.arguments)))
        elif waiting:
            waiting.append(item)
        else:
            yield item
        while waiting and (len(waiting) > _LOOK_AHEAD * processes.size or not isinstance(waiting[0], tuple)):
            yield from _finished(waiting.popleft(), processes)
    while waiting:
        yield from _finished(waiting.popleft(), processes)


def _parse(format: Format, arguments: tuple[object, ...]) -> Parsed | NeedsOcr:
    """Runs in a parser process, which alone imports the parser."""
    return _refusing(format.code, *arguments)  # type: ignore[no-any-return]


def _refusing(function: Callable[..., T], *arguments: object) -> T:
    """Libraries' errors do not all survive pickling."""
    try:
        return function(*arguments)
    except ImportError:
        raise
    except Exception as error:
        raise as_refusal(error, "broken") from None


def _finished(item: T | _Parsing, processes: ProcessPool) -> Iterator[T | Document | Skip]:
    if not isinstance(item, tuple):
        yield item
        return
    deferred, future = item
    document = deferred.document
    try:
        if isinstance(result := future.result(), NeedsOcr):
            result = _recognized(result, document.id, processes)
    except RefusedError as error:
        yield skip_for(document.id, error, document.row or None)
    except WorkerLostError as error:
        yield Skip.of(document.id, document.row or None, "parser_lost", (str(error),))
    else:
        missing = [note for note in result.notes if MESSAGES[note.code].kind == PARTIAL]
        document.text, document.hidden = result.text, result.hidden
        document.notes = tuple(note for note in result.notes if note not in missing)
        skips = [read_in_part(document, deferred.content, note) for note in missing]
        yield document
        yield from skips


def _recognized(waiting: NeedsOcr, id: str, processes: ProcessPool) -> Parsed:
    """Each picture is a call of its own, so that the processes share a long scan, and its time limit grows with it."""
    threads = max(1, available_cores() // processes.size)
    futures = [processes.submit(PICTURE.seconds, _refusing, picture, threads) for picture in waiting.pictures]
    recognized: list[list[Line]] = []
    shown = 0.0
    try:
        for future in futures:
            if time.monotonic() - shown > _PROGRESS_SECONDS:
                logging.getLogger("simindex").info(
                    f"OCR of {id}: {len(recognized):,} of {len(futures):,} pictures read."
                )
                shown = time.monotonic()
            recognized.append(future.result())
    finally:
        for future in futures:
            future.cancel()
    return waiting.finish(recognized)
