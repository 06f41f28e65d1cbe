"""The teams, guns and tanks that a force can contain. Team sizes are from the rule text; other stats are rulings."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.name_index import NameIndex
from simcc.games.atkm.rules import CLASSES, INFANTRY_AT, NO_CALIBRE

MAX_UNITS = 30  # per side
NO_ARMOUR = -1

# `crew` is the number of figures that serve the machine gun or the heavy weapon, and 1 for a tank.
UNIT = np.dtype([(name, np.int16) for name in ("rifles", "smgs", "crew", "lmgs", "mmgs", "calibre", "armour")])
PRIORITY_FIELDS = ("armour", "calibre", "mmgs", "lmgs", "smgs", "rifles", "crew")  # the sort key, major field first


def make_unit(**stats: int) -> tuple[int, ...]:
    stats = {"calibre": NO_CALIBRE, "armour": NO_ARMOUR} | stats
    return tuple(stats.get(name, 0) for name in UNIT.names or ())


def format_tank_name(armour: str, gun: str) -> str:
    return f"{armour} tank" if armour == gun else f"{armour} tank with {gun} gun"


UNITS = {
    "rifle team": make_unit(rifles=5),
    "smg team": make_unit(smgs=5),
    "fire team": make_unit(rifles=4, crew=2, lmgs=1),
    "lmg team": make_unit(crew=2, lmgs=1),
    "mmg team": make_unit(crew=2, mmgs=1),
    "bazooka team": make_unit(crew=2, calibre=INFANTRY_AT),
    **{f"{name} gun": make_unit(crew=3, calibre=size) for size, name in enumerate(CLASSES)},
    **{
        format_tank_name(CLASSES[armour], CLASSES[gun]): make_unit(crew=1, lmgs=1, calibre=gun, armour=armour)
        for armour, gun in product(range(len(CLASSES)), repeat=2)
    },
}


def parse_force(text: str) -> NDArray[Any]:
    """Return a `UNIT` record for each unit in `text`, such as `2x rifle team + medium tank`, heaviest first.

    The kernel breaks ties between firers and between targets by index. Sorting by stats makes the result independent of
    the order in which the units are typed.
    """
    # Not a global: an index memoizes its lookups, which would change the model's digest as it runs.
    indices = NameIndex(list(UNITS), {f"{name}s": name for name in UNITS}).parse_force(text)
    if len(indices) > MAX_UNITS:
        raise UserError(f"A force of {len(indices)} units is over the firefight's limit of {MAX_UNITS}.")
    return np.sort(np.array(list(UNITS.values()), UNIT)[indices], order=PRIORITY_FIELDS)[::-1]
