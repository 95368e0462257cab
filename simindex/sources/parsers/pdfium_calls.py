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


def columns_of(
    name: str, code: str, count: int, *arguments: Iterable[int], unset: Sequence[Any] = (0, 0, 0, 0)
) -> list[Any]:
    """For a function that writes some numbers of an `array` type code. Where it fails, they are `unset`."""
    columns = [array(code, [value]) * count for value in unset]
    deque(map(function(name, len(arguments) + len(unset)), *arguments, *map(_addresses, columns)), 0)
    return columns


def four_each(
    name: str, code: str, count: int, *arguments: Iterable[int], unset: Sequence[Any] = (0, 0, 0, 0)
) -> list[Any]:
    return list(zip(*columns_of(name, code, count, *arguments, unset=unset), strict=True))


def structs(name: str, fields: int, count: int, *arguments: Iterable[int]) -> list[Any]:
    """For one that fills a structure of floats."""
    numbers = array("f", bytes(4 * fields * count))
    deque(map(function(name, len(arguments) + 1), *arguments, _addresses(numbers)[::fields]), 0)
    return list(zip(*[iter(numbers)] * fields, strict=True))


def _addresses(numbers: "array[Any]") -> range:
    start, count = numbers.buffer_info()
    return range(start, start + count * numbers.itemsize, numbers.itemsize)
