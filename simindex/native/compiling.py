"""A kernel to machine code, through numba and some of its internals."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from numba.core import codegen, compiler, compiler_lock
from numba.extending import intrinsic

from simindex.native.declarations import Inlined, Operation, Parameter, parameters_of
from simindex.native.entry_point import entry_module

_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True, "error_model": "numpy"}
_RUNTIME_PREFIXES = ("numba", "NRT_")


def compile_kernel(kernel: Callable[..., Any], symbol: str) -> bytes:
    """An object file that defines `symbol`, and needs only Python and the C library."""
    signature = tuple(map(_numba_type, parameters_of(kernel)))
    dispatcher = _compilable(Inlined(kernel))
    with compiler_lock.global_compiler_lock:
        dispatcher.compile(signature)
        compiled = dispatcher.overloads[signature]
        library = compiled.target_context.codegen().create_library(symbol)
        library.enable_object_caching()
        library.add_linking_library(compiled.library)
        library.add_ir_module(entry_module(compiled, symbol))
        library.finalize()
    _require_self_contained(library)
    return cast(bytes, library._get_compiled_object())


def _numba_type(parameter: Parameter) -> Any:
    number = numba.from_dtype(parameter.dtype)
    return numba.types.Array(number, 1, "C", readonly=not parameter.is_written) if parameter.is_array else number


@functools.cache
def _compilable(helper: Inlined | Operation) -> Any:
    if isinstance(helper, Operation):
        return _intrinsic(helper)
    function = cast(FunctionType, helper.function)
    names = function.__globals__
    called = {
        name: names[name] for name in function.__code__.co_names if isinstance(names.get(name), Inlined | Operation)
    }
    names = names | {name: _compilable(each) for name, each in called.items()}
    bound = FunctionType(function.__code__, names, argdefs=function.__defaults__)
    return numba.njit(forceinline=True, pipeline_class=_LinkedOnlyCompiler, **_OPTIONS)(bound)


def _intrinsic(operation: Operation) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, numba.types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return operation.emit(builder, *operands)

    @functools.wraps(operation.emit)  # numba counts the parameters
    def typed(_: Any, *given: Any) -> Any:
        kinds = zip(given, operation.takes, strict=True)
        takes = [kind if wanted is np.ndarray else numba.from_dtype(wanted) for kind, wanted in kinds]
        returns = numba.void if operation.returns is None else numba.from_dtype(operation.returns)
        return returns(*takes), generate

    return intrinsic(typed)


def _require_self_contained(library: Any) -> None:
    """Such code would work in this process, and crash the next, which has not loaded numba."""
    called = [each.name for each in library._final_module.functions if each.is_declaration]
    of_numba = [name for name in called if name.startswith(_RUNTIME_PREFIXES)]
    if of_numba or library.has_dynamic_globals:
        raise TypeError(f"{library.name} needs numba's runtime: {of_numba or 'for a global object'}")


class _LinkedOnlyCompiler(compiler.Compiler):  # type: ignore[misc]
    """Makes code only to be linked. numba would optimise and assemble it again at each level of calls."""

    def __init__(self, typing: Any, target: Any, _library: Any, *others: Any) -> None:
        super().__init__(typing, target, _LinkedOnly(target.codegen(), "helper"), *others)


class _LinkedOnly(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, *_: Any) -> None:
        pass
