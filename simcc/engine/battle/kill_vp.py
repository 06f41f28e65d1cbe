"""The two rules that set the VP for eliminating a unit: the roster column `kill_vp`, and `kill_vp_per_point`."""

from collections.abc import Mapping
from typing import Any

from simcc.engine.battle.starting_vp import convert_points_to_vp
from simcc.engine.parameters import Number

MAX_KILL_VP = 999
KILL_VP_PER_POINT = Number(
    "kill_vp_per_point",
    "The VP for eliminating a unit is its cost times this, rounded down, unless the roster gives its kill_vp.",
    None,
    0,
    99,
)


def compute_kill_vp(unit: Any, settings: Mapping[str, Any], default: int) -> int:
    """The first that is given of `unit.kill_vp`, its cost times `kill_vp_per_point`, and `default`."""
    if unit.kill_vp is not None:
        return int(unit.kill_vp)
    if (vp_per_point := settings.get(KILL_VP_PER_POINT.name)) is None:
        return default
    return min(int(convert_points_to_vp(unit.cost, vp_per_point)), MAX_KILL_VP)
