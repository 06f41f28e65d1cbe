"""Lowering for battle functions, whose loops are short and whose array indices are never negative.

Numba implements Python's negative indices with a test at every access. Here an index is unsigned, so a negative one
is out of bounds, which `NUMBA_BOUNDSCHECK=1` detects.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


def _convert_to_unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([*map(_convert_to_unsigned, index)])
    return types.uintp if isinstance(index, types.Integer) else index


def _make_index_unsigned(signature: Any) -> Any:
    container, index, *value = signature.args
    return (
        signature.replace(args=(container, _convert_to_unsigned(index), *value))
        if isinstance(container, types.Array)
        else signature
    )


class UnsignedIndexLower(Lower):  # type: ignore[misc]
    def lower_getitem(self, result: Any, expression: Any, container: Any, index: Any, signature: Any) -> Any:
        return super().lower_getitem(result, expression, container, index, _make_index_unsigned(signature))

    def lower_setitem(self, container: Any, index: Any, value: Any, signature: Any) -> Any:
        return super().lower_setitem(container, index, value, _make_index_unsigned(signature))

    def post_lower(self) -> None:
        """Disable runtime unrolling and interleaving: in a loop over a few units, they only add mispredictions."""
        super().post_lower()
        add = self.module.add_metadata
        hints = add([add(["llvm.loop.unroll.runtime.disable"]), add(["llvm.loop.interleave.count", ir.IntType(32)(1)])])
        hints.operands = (hints, *hints.operands)  # LLVM requires loop metadata to refer to itself
        headers = [self.blkmap[header] for header in compute_cfg_from_blocks(self.blocks).loops()]
        for block in self.function.blocks:
            if block.is_terminated and any(
                target is header for target in block.terminator.operands for header in headers
            ):
                block.terminator.set_metadata("llvm.loop", hints)


@register_pass(mutates_CFG=True, analysis_only=False)
class UnsignedIndexLowering(NativeLowering):  # type: ignore[misc]
    _name = "simcc_unsigned_index_lowering"
    lowering_class = UnsignedIndexLower
