"""Converting the rules of a hit, house rules included, to the stats of each cell."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.house_rules.cell_rules import CellRules
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.unit_stats import UnitStatReader
from simcc.games.afv.house_rules import (
    ATTACK_TOTAL_RULE,
    DEFENSE_MORALE_RULE,
    DEFENSE_RESULT_RULE,
    DICE_SUMS,
    FACING_NAMES,
)
from simcc.games.afv.roll_models.attack import BROKEN, EXPOSED, RESULT_BITS, SUPPRESSED
from simcc.games.afv.rules import FRONT, REAR, SIDE, adjust_facing_morale, compute_condition_modifier

FACINGS = ("front", "side", "rear")  # the choices of a parameter


def read_facing(cells: ParameterGrid, name: str) -> Any:
    """Return the parameter `name` as FRONT, REAR or SIDE."""
    return np.array([*map(FACING_NAMES.index, FACINGS)])[cells.get_numeric_values(name).astype(int)]


def build_facing_stats(
    cells: ParameterGrid, rules: CellRules, target: UnitStatReader, facing: Any, morale: Any, broken_morale: Any
) -> dict[str, Any]:
    """Return the unbroken and broken morale with which a vehicle defends that `facing`."""

    def select_by_facing(side_value: Any, rear_value: Any) -> Any:
        return np.select([facing == SIDE, facing == REAR], [side_value, rear_value], FRONT)

    offset = select_by_facing(*map(cells.get_numeric_values, ("side_morale_offset", "rear_morale_offset")))
    roster_morale = select_by_facing(
        target.read_each(lambda unit: unit.side_morale or 0), target.read_each(lambda unit: unit.rear_morale or 0)
    )
    return {
        name: adjust_facing_morale(
            rules.evaluate(DEFENSE_MORALE_RULE, value, facing), roster_morale, offset, value, np.maximum(morale, 1)
        )
        for name, value in {"attack.morale": morale, "attack.broken_morale": broken_morale}.items()
    }


def needs_hit_table(rules: CellRules) -> bool:
    return rules.is_replaced(ATTACK_TOTAL_RULE, DEFENSE_RESULT_RULE)


def build_hit_table(
    rules: CellRules, attack: Mapping[str, Any], target: Mapping[str, Any], strength: Any, statuses: Any
) -> NDArray[np.float64]:
    """Return each cell's table for `resolve_hit`. Each of `statuses` is a scalar, or an array indexed by cell."""
    rolls = np.array(DICE_SUMS)[:, None]
    attack_totals = rules.evaluate(ATTACK_TOTAL_RULE, strength, rolls)
    columns = [*attack_totals]
    for status in (np.asarray(status, np.intp) for status in statuses):
        is_broken = status & BROKEN != 0
        morale = np.where(is_broken, attack["attack.broken_morale"], attack["attack.morale"])
        morale = morale + compute_condition_modifier(target["target.veteran"], 1 * (status & SUPPRESSED != 0))
        defense_totals = morale + target["target.cover"] * (status & EXPOSED == 0) + rolls
        for attack_total in attack_totals:
            for doubles in range(2):
                arguments = attack_total, defense_totals, doubles, is_broken, target["target.civilian"]
                results = rules.evaluate(DEFENSE_RESULT_RULE, *arguments).astype(np.int64)
                columns.append((results << RESULT_BITS * (rolls - rolls[0])).sum(axis=0))
    return np.stack([np.broadcast_to(column, len(rules.indices)) for column in columns], axis=-1, dtype=np.float64)
