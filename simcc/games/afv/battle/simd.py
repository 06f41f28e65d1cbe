"""Numeric casts and padding that let loops compile to vector instructions."""

from typing import Any

import numpy as np

from simcc.engine.compilation.linking import inline_battle_function

LANES, FLOAT_LANES = 32, 16  # the 16-bit and the 32-bit values in the widest vector
f32: Any = np.float32
i8: Any = np.int8
i32: Any = np.int32
i64: Any = np.int64  # widens a narrow field, so that a callee is compiled for one signature only


@inline_battle_function
def pad_length(count: int, lanes: int = LANES) -> int:
    """Round `count` up to a multiple of `lanes`."""
    return count + lanes - 1 & -lanes
