"""A side's nation and year as one integer, for battles in which each nation brings its own troops."""

import numpy as np
from numpy.typing import NDArray

from simcc.engine.nations import NATIONS, normalize_nation

ARMIES = "armies"  # the key of `settings` that holds the codes, by row and side
NO_ARMY = -1
YEAR_COUNT = 10_000

ArmyCodes = NDArray[np.int64]


def encode_army(nation: str | None, year: int | None) -> int:
    """Return a code that sorts by nation and then by year, or `NO_ARMY` if either is unknown."""
    name = normalize_nation(nation or "")
    return NATIONS.index(name) * YEAR_COUNT + year if name in NATIONS and year is not None else NO_ARMY


def decode_armies(codes: ArmyCodes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the indices into `NATIONS`, and the years."""
    return np.divmod(codes, YEAR_COUNT)
