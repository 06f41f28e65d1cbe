"""Deferred linking and unsigned-index lowering of battle functions."""

import numba
import numpy as np
import pytest
from numba.core.codegen import JITCodeLibrary

from simcc.engine.compilation.jit import compile_rule
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.compilation.lowering import UnsignedIndexLower


@pytest.mark.parametrize(("decorate", "is_optimized"), [(battle_function, False), (compile_rule, True)])
def test_a_battle_function_is_optimized_only_as_part_of_its_kernel(monkeypatch, decorate, is_optimized):
    library_names, optimize = [], JITCodeLibrary._optimize_final_module

    def record_library(library):
        library_names.append(library.name)
        optimize(library)

    monkeypatch.setattr(JITCodeLibrary, "_optimize_final_module", record_library)

    @decorate
    def clamp_roll(roll):
        return min(roll, 6)

    @decorate
    def add_rolls(first, second):
        return clamp_roll(first) + clamp_roll(second)

    assert numba.njit(lambda roll: add_rolls(roll, 2) + clamp_roll(roll))(9) == 14
    assert any(name.endswith(("rule", "clamp_roll")) for name in library_names) == is_optimized


@pytest.mark.parametrize("decorate", [battle_function, inline_battle_function])
def test_array_indices_are_unsigned(monkeypatch, decorate):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)

    @decorate
    def copy_item(values, source, destination):
        values[0, destination] = values[0][source]

    kernel = numba.njit(lambda values, source, destination: copy_item(values, source, destination))
    kernel(values := np.array([[1, 2, 3]]), 2, 0)
    assert values.tolist() == [[3, 2, 3]]
    for indices in [(-1, 0), (0, -1)]:
        with pytest.raises(IndexError):
            kernel(values, *indices)


def test_loops_carry_metadata_that_disables_runtime_unrolling(monkeypatch):
    modules, post_lower = [], UnsignedIndexLower.post_lower

    def record_module(lower):
        post_lower(lower)
        modules.append(str(lower.module))

    monkeypatch.setattr(UnsignedIndexLower, "post_lower", record_module)

    @battle_function
    def sum_values(values):
        total = 0
        for value in values:
            total += value
        return total

    assert numba.njit(lambda values: sum_values(values))(np.arange(5)) == 10
    assert "!llvm.loop" in modules[0]
    assert "llvm.loop.unroll.runtime.disable" in modules[0]
