"""What the source says of kernels and their helpers, before any of it is compiled."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np


class Inlined(NamedTuple):
    """A helper that is written in Python."""

    function: Callable[..., Any]


class Operation(NamedTuple):
    """A helper that emits LLVM's instructions. `emit` takes a builder, then the numbers and the arrays' addresses."""

    emit: Callable[..., Any]
    takes: tuple[Any, ...]  # NumPy's types of numbers, and `np.ndarray` for any array
    returns: Any


class Parameter(NamedTuple):
    dtype: np.dtype[Any]
    is_array: bool = False
    is_written: bool = False


def parameters_of(kernel: Callable[..., Any]) -> list[Parameter]:
    return [_parameter(hint) for name, hint in kernel.__annotations__.items() if name != "return"]


def _parameter(hint: Any) -> Parameter:
    if hint in (int, float, bool):
        return Parameter(np.dtype(hint))
    is_written = get_origin(hint) is Annotated
    dtype = get_args(get_args(hint)[0] if is_written else hint)[-1]
    return Parameter(np.dtype(get_args(dtype)[0] if get_args(dtype) else dtype), True, is_written)
