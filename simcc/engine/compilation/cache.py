"""A replacement for Numba's disk cache, keyed on all the code that a kernel can reach."""

import pickle
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from types import FunctionType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps

from simcc.engine.compilation.cache_files import acquire_entry_lock, read_entry, write_entry
from simcc.engine.compilation.code_digest import CodeGraph, Definition, DefinitionDigest

CODEGEN_SETTINGS = ("OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")

# Numba compiles a function once per process, and reuses that code even if the function or its globals change later.
_compiled_definitions: dict[Definition, DefinitionDigest] = {}


class KernelCache(NullCache):  # type: ignore[misc]
    """The `_cache` of a dispatcher or C callback. Numba loads and saves while it holds its compiler lock."""

    def __init__(self, function: FunctionType, options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._entry_name: str | None = None  # where to save the compilation that follows a miss
        self._entry_locks = ExitStack()

    def attach_to(self, compilable: Any) -> None:
        """Become the cache of a dispatcher or C callback, and release locks when its compilation ends or fails."""
        compile_function: Callable[..., Any] = compilable.compile

        def compile_and_unlock(*signature: Any) -> Any:
            with global_compiler_lock, self._entry_locks:
                return compile_function(*signature)

        compilable._cache, compilable.compile = self, compile_and_unlock

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        target_context.refresh()
        graph = CodeGraph((self._function, self._options, signature, _describe_compiler(target_context)))
        name = f"{self._function.__name__.strip('<>')}_{graph.digest}"
        # Symbols are named after `__qualname__`, and must differ between kernels that different processes compiled.
        self._function.__qualname__ = name
        if (payload := read_entry(name)) is None:
            # Processes that start together, such as a cluster's workers, compile a kernel once between them.
            self._entry_locks.enter_context(acquire_entry_lock(name))
            payload = read_entry(name)
        if payload is not None:
            with suppress(ImportError, AttributeError):  # the entry refers to a module or class that has moved
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        self._entry_name = name if _register_definitions(graph) else None
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._entry_name and not result.library.has_dynamic_globals:  # an address is valid in one process only
            write_entry(self._entry_name, dumps(result._reduce()))


def _describe_compiler(target_context: Any) -> tuple[Any, ...]:
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    settings = [repr(getattr(numba.config, name)) for name in CODEGEN_SETTINGS]
    return versions, settings, numba.config.BOUNDSCHECK, target_context.codegen().magic_tuple()


def _register_definitions(graph: CodeGraph) -> bool:
    """Record what is about to be compiled. Return False if Numba may hold an earlier version of any of it."""
    changed_names = [
        definition.__name__
        for definition, digest in graph.definitions.items()
        if _compiled_definitions.setdefault(definition, digest) != digest
    ]
    if changed_names:
        warnings.warn(
            f"{', '.join(changed_names)} changed after being compiled, so kernels may still run the earlier version. "
            "Restart Python to apply the change.",
            RuntimeWarning,
            stacklevel=1,
        )
    return not changed_names
