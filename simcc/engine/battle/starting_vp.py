"""The two rules that give a force starting VP: the setting `unspent_vp`, and the roster column `starting_vp`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.parameters import Number

if TYPE_CHECKING:
    from simcc.engine.battle.model import Forces
    from simcc.engine.roster import Roster

UNSPENT_VP = Number(
    "unspent_vp", "Starting VP for each point by which a force costs less than the enemy's, rounded down.", 0, 0, 99
)


def convert_points_to_vp(points: Any, vp_per_point: Any) -> NDArray[np.int64]:
    """The product, rounded toward zero. It is first rounded to 6 decimals, since 100 * 0.29 < 29 in floating point."""
    return np.asarray(np.trunc(np.round(np.multiply(points, vp_per_point), 6)), np.int64)


def compute_starting_vp(roster: Roster[Any], a: Forces, b: Forces, settings: Mapping[str, Any]) -> NDArray[np.int64]:
    """Force a's lead in each row from both rules, which is zero in a game without them.

    The last axis of `a` and `b` lists a force's units. The other axes broadcast, as does `settings["unspent_vp"]`.
    """
    # The appended zero is the value of NO_UNIT, which is -1.
    costs = np.array([*(unit.cost for unit in roster), 0], np.int32)
    unit_vp = np.array([*(getattr(unit, "starting_vp", None) or 0 for unit in roster), 0], np.int32)
    vp_per_point = settings.get(UNSPENT_VP.name, 0)
    if not (unit_vp.any() or np.any(vp_per_point)):  # long lists are slow to sum
        return np.zeros(np.broadcast_shapes(a.shape[:-1], b.shape[:-1], np.shape(vp_per_point)), np.int64)
    unspent_points = costs[b].sum(axis=-1) - costs[a].sum(axis=-1)
    roster_lead = unit_vp[a].max(axis=-1, initial=0) - unit_vp[b].max(axis=-1, initial=0)
    lead: NDArray[np.int64] = convert_points_to_vp(unspent_points, vp_per_point) + roster_lead
    return lead
