"""Helpers that define the record types of the state."""

from typing import Any

import numpy as np

from simcc.engine.dtypes import CACHE_LINE, make_record_dtype


def make_fields(dtype: Any, *names: str) -> list[tuple[str, Any]]:
    return [(name, dtype) for name in names]


def make_padded_dtype(*fields: Any) -> np.dtype[Any]:
    """A record type whose size is a multiple of the cache line, so that the record after it is aligned too."""
    size = make_record_dtype(*fields).itemsize
    return make_record_dtype(*fields, ("padding", np.uint8, CACHE_LINE - size % CACHE_LINE))


def add_header_view(dtype: Any, first_field: str, stop_field: str) -> np.dtype[Any]:
    """Add `header_words`, which overlays the fields from `first_field` up to `stop_field`, for copying them at once."""
    start, stop = dtype.fields[first_field][1], dtype.fields[stop_field][1]
    layout: Any = {
        "names": [*dtype.names, "header_words"],
        "formats": [*(dtype[name] for name in dtype.names), (np.int64, ((stop - start + 7) // 8,))],
        "offsets": [*(dtype.fields[name][1] for name in dtype.names), start],
        "itemsize": dtype.itemsize,
    }
    return np.dtype((dtype.type, np.dtype(layout, align=True)), align=True)
