"""Running the parsers of pages, PDF and Word files side by side, in processes that may crash."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from simindex.isolation import ProcessPool, WorkerLostError
from simindex.results import Skip
from simindex.sources.documents import Deferred, Document, Parsed
from simindex.sources.refusals import RefusedError, as_refusal, skip_for
from simindex.sources.whole_files import read_in_part

_LOOK_AHEAD = 4  # parses queued for each process

T = TypeVar("T")
_Parsing = tuple[Deferred, Future[Parsed]]


def parsed(items: Iterable[T | Deferred], processes: ProcessPool) -> Iterator[T | Document | Skip]:
    """The items in their order, with every text filled in."""
    waiting: deque[T | _Parsing] = deque()
    for item in items:
        if isinstance(item, Deferred):
            waiting.append((item, processes.submit(item.format.seconds, _parse, item.format.code, item.arguments)))
        elif waiting:
            waiting.append(item)
        else:
            yield item
        while waiting and (len(waiting) > _LOOK_AHEAD * processes.size or not isinstance(waiting[0], tuple)):
            yield from _finished(waiting.popleft())
    while waiting:
        yield from _finished(waiting.popleft())


def _parse(parser: Callable[..., Parsed], arguments: tuple[object, ...]) -> Parsed:
    """Runs in a parser process. Libraries' errors do not all survive pickling."""
    try:
        return parser(*arguments)
    except ImportError:
        raise
    except Exception as error:
        raise as_refusal(error, "broken") from None


def _finished(item: T | _Parsing) -> Iterator[T | Document | Skip]:
    if not isinstance(item, tuple):
        yield item
        return
    deferred, future = item
    document = deferred.document
    try:
        result = future.result()
    except RefusedError as error:
        yield skip_for(document.id, error, document.row or None)
    except WorkerLostError as error:
        yield Skip.of(document.id, document.row or None, "parser_lost", (str(error),))
    else:
        document.text = result.text
        notes = [read_in_part(document, deferred.content, result.left_out)] if result.left_out else []
        yield document
        yield from notes
