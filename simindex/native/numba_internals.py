"""Two savings that numba has no option for. All that leans on its internals is here."""

from typing import Any

from numba.core import caching, codegen, compiler


class QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's own first imports all that it can compile, and SciPy. That takes 0.3 s, and loading needs none of it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    """Makes code only to be linked into kernels. numba would optimise and assemble it again at each level of calls."""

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
