"""Decorators that compile rules and kernels."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from numba.core.ccallback import CFunc
from numba.extending import overload, register_jitable

from simcc.engine.compilation.cache import KernelCache

# Without Numba's runtime there is no reference counting to slow a call, and no way to allocate by accident.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compile_rule[F: Callable[..., Any]](function: F) -> F:
    """Make `function` callable from kernels. It remains a Python function, and may not allocate arrays."""
    return cast(F, register_jitable(**OPTIONS)(function))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Make `function` callable from kernels and always inline it, so that an enclosing loop can be vectorised.

    Args:
        function: A rule in the subset of Python that Numba compiles. It may not allocate arrays.
    """
    return cast(F, register_jitable(forceinline=True, **OPTIONS)(function))


def register_overload(function: Callable[..., Any], get_implementation: Callable[..., Callable[..., Any]]) -> None:
    """Make kernels inline `get_implementation(*argument_types)` wherever they call `function`."""
    overload(function, jit_options={"forceinline": True, **OPTIONS})(get_implementation)


def to_int16(value: int) -> int:
    """Truncate `value` to 16 bits in kernels, which quadruples the lanes of a vector. The value must fit."""
    return value


register_overload(to_int16, lambda value: lambda value: np.int16(value))


def compile_kernel[F: Callable[..., Any]](function: F) -> F:
    """Make an entry point from Python: compiled on first call, cached on disk, and run without the GIL."""
    options = OPTIONS | {"nogil": True}
    dispatcher = numba.njit(**options)(function)
    KernelCache(cast(FunctionType, function), options).attach_to(dispatcher)
    return cast(F, dispatcher)


def compile_callback(function: FunctionType, signature: Any) -> Any:
    """Compile `function` now, as a C function. Its `address` is valid while the result is referenced."""
    callback: Any = CFunc(function, (signature.args, signature.return_type), locals={}, options=OPTIONS)
    KernelCache(function, OPTIONS).attach_to(callback)
    callback.compile()
    return callback


def is_loaded(kernel: Any) -> bool:
    """Return whether a call to `kernel` needs neither compilation nor a read of the cache."""
    return bool(getattr(kernel, "signatures", True))
