"""One PDFium function for many objects at once. With the usual bindings, a page's thousands take too long."""

import ctypes
import functools
from array import array
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import pypdfium2.raw as raw

Handle = int


def handle_of(wrapper: Any) -> Handle:
    return ctypes.cast(wrapper.raw, ctypes.c_void_p).value or 0


@functools.cache
def function(name: str, arguments: int = 1, returns: Any = ctypes.c_int) -> Any:
    """It takes handles, whole numbers and addresses as plain integers."""
    address = ctypes.cast(getattr(raw, name), ctypes.c_void_p).value or 0
    return ctypes.PYFUNCTYPE(returns, *[ctypes.c_void_p] * arguments)(address)


def children(name: str, parent: Handle, count: int) -> list[Handle]:
    return list(map(function(name, 2, ctypes.c_void_p), repeat(parent), range(count)))


def four_each(
    name: str, code: str, count: int, *arguments: Iterable[int], unset: Sequence[float] = (0, 0, 0, 0)
) -> list[Any]:
    """For a function that writes four numbers of an `array` type code. Where it fails, they are `unset`."""
    numbers = array(code, unset) * count
    start, size = numbers.buffer_info()[0], numbers.itemsize
    addresses = (range(start + at * size, start + 4 * size * count, 4 * size) for at in range(4))
    deque(map(function(name, len(arguments) + 4), *arguments, *addresses), 0)
    return list(zip(*[iter(numbers)] * 4, strict=True))


def structs(name: str, fields: int, count: int, *arguments: Iterable[int]) -> list[Any]:
    """For one that fills a structure of floats."""
    numbers = array("f", bytes(4 * fields * count))
    start = numbers.buffer_info()[0]
    deque(map(function(name, len(arguments) + 1), *arguments, range(start, start + 4 * fields * count, 4 * fields)), 0)
    return list(zip(*[iter(numbers)] * fields, strict=True))


def single(name: str, kind: Any, handle: Handle, count: int = 1) -> Any:
    """The first of the values that a function writes for one object."""
    values = [kind() for _ in range(count)]
    function(name, 1 + count)(handle, *map(ctypes.addressof, values))
    return values[0].value
