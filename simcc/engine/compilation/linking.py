"""Decorators for battle kernels, which have hundreds of functions.

Numba optimises each function, and generates its machine code, together with all of its callees. In a deep call graph
that repeats the same work dozens of times. A function decorated here is only translated to LLVM IR, and the kernel
optimises all of them once. Roll models use the decorators of `jit`, since their loops run several times slower if
their rules are not optimised first.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, cast

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NativeLowering
from numba.extending import register_jitable

from simcc.engine.compilation.jit import OPTIONS
from simcc.engine.compilation.lowering import UnsignedIndexLowering


class UnoptimizedLibrary(JITCodeLibrary):  # type: ignore[misc]
    """One function's LLVM IR, which is only linked into kernels and never executed by itself."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        """Return this function's module, with a private copy of each transitive callee."""
        libraries = [self]
        for library in libraries:
            if isinstance(library, UnoptimizedLibrary):
                libraries += [each for each in dict.fromkeys(library._linking_libraries) if each not in libraries]
        module = self._final_module.clone()
        exported_names = {function.name for function in module.functions if not function.is_declaration}
        # Numba's helper libraries are linked last, since the linker drops any that has no caller yet.
        for library in sorted(libraries[1:], key=lambda library: not isinstance(library, UnoptimizedLibrary)):
            is_deferred = isinstance(library, UnoptimizedLibrary)
            module.link_in(library._final_module if is_deferred else library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration:
                function.linkage = "linkonce_odr" if function.name in exported_names else "internal"
        return module


class NoInlineLibrary(UnoptimizedLibrary):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)


class DeferredLinkCompiler(Compiler):  # type: ignore[misc]
    library_class = UnoptimizedLibrary

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = self.library_class(self.state.targetctx.codegen(), "rule")

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [
            (UnsignedIndexLowering if cls is NativeLowering else cls, doc) for cls, doc in pipeline.passes
        ]
        return [pipeline]


class NoInlineCompiler(DeferredLinkCompiler):
    library_class = NoInlineLibrary


def battle_function[F: Callable[..., Any]](function: F) -> F:
    """Make `function` callable from kernels. Unlike in `compile_rule`, its array indices must not be negative."""
    return cast(F, register_jitable(pipeline_class=DeferredLinkCompiler, **OPTIONS)(function))


def noinline_battle_function[F: Callable[..., Any]](function: F) -> F:
    """A `battle_function` that stays a call.

    LLVM inlines any function that has one caller, Numba passes `forceinline` on from a caller to its callees, and
    LLVM's loop passes take time quadratic in a function's size.
    """
    return cast(F, register_jitable(pipeline_class=NoInlineCompiler, forceinline=False, **OPTIONS)(function))


def inline_battle_function[F: Callable[..., Any]](function: F) -> F:
    """A `battle_function` that is always inlined. Nested large functions of this kind compile very slowly."""
    return cast(F, register_jitable(pipeline_class=DeferredLinkCompiler, forceinline=True, **OPTIONS)(function))
