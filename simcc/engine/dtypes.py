"""Aligned arrays, and record dtypes whose fields are attributes in both kernels and Python."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64  # bytes
# Numba promotes unsigned + signed to float, and keeps a narrow type through `int`, so table entries are converted.
to_int64 = cast(Callable[[Any], int], np.int64)


def allocate_aligned(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Return a zeroed array that starts on a cache line, since a vector load across two lines is much slower."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, buffer.data, -buffer.ctypes.data % CACHE_LINE)


def make_record_dtype(*fields: Any) -> np.dtype[Any]:
    """Return an aligned record dtype. Each field is a NumPy field tuple, or only a name for a 64-bit integer."""
    packed = np.dtype([(field, np.int64) if isinstance(field, str) else field for field in fields])
    names, aligned = packed.names or (), _align_dtype(packed)
    aligned_fields: Any = aligned.fields
    layout: Any = {
        "names": names,
        "formats": [packed[name] for name in names],
        "offsets": [aligned_fields[name][1] for name in names],
        "itemsize": aligned.itemsize,
    }
    return np.dtype((np.record, np.dtype(layout, align=True)), align=True)


def _align_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return `dtype` as an aligned struct, since NumPy drops the alignment of a nested record dtype."""
    if dtype.subdtype:
        return np.dtype((_align_dtype(dtype.base), dtype.shape))
    return np.dtype([(name, _align_dtype(dtype[name])) for name in dtype.names], align=True) if dtype.names else dtype
