"""What prices need to know of a sheet: its budgets, its stats, and whether more of each is better."""

from contextlib import suppress
from typing import Any

import numpy as np

from simcc.engine.errors import UserError
from simcc.engine.roster import NO_ROLL, Roster
from simcc.plugins.army.functions import Arguments, GameFunctions
from simcc.plugins.army.settings import list_used_fields
from simcc.plugins.army.sheet import ArmyUnit

DEFAULT_ARMY_SIZE = 20  # in units of mean cost
ROUND_BUDGETS = np.outer(10 ** np.arange(7), [4, 8, 12, 16, 20, 24]).ravel()
BUDGET_QUARTERS = (3, 4, 5)
MAX_SAMPLE_SIZE = 6  # of the units on which a stat's direction is tested
MIN_EFFECT = 1e-7


def choose_budgets(roster: Roster[ArmyUnit]) -> tuple[int, ...]:
    """Return a round budget that buys about `DEFAULT_ARMY_SIZE` units, and a quarter less and more."""
    points = DEFAULT_ARMY_SIZE * np.mean([unit.cost for unit in roster])
    budget = int(ROUND_BUDGETS[np.abs(np.log(ROUND_BUDGETS / points)).argmin()])
    return tuple(budget * quarters // 4 for quarters in BUDGET_QUARTERS)


def find_stat_directions(functions: GameFunctions, roster: Roster[ArmyUnit], arguments: Arguments) -> dict[str, int]:
    """Return, for each number or yes/no column in play, 1 if more is better, -1 if less is, and otherwise 0.

    A stat is better if it raises the damage dealt or the chance to pass morale, or lowers the damage taken.
    """
    unit_type, sample = type(roster.units[0]), _sample_units(roster)
    for unit in sample:  # reports the game's own errors, and records the columns that it reads indirectly
        _measure_unit(functions, unit, sample, arguments)
    directions = {}
    for stat in list_used_fields(unit_type, functions.list_used_names()):
        if stat in unit_type.engine_fields.values():
            directions[stat] = 1
        elif not isinstance(getattr(sample[0], stat), str):
            signs = set()
            for unit in sample:
                measures = [*_measure_values(functions, roster, unit, stat, arguments).values()]
                changes = np.diff(measures, axis=0) if measures else np.zeros(0)
                signs.update(np.sign(changes[np.abs(changes) > MIN_EFFECT]).tolist())
            directions[stat] = int(sum(signs))
    return directions


def list_stat_values(
    functions: GameFunctions, roster: Roster[ArmyUnit], unit: ArmyUnit, stat: str, arguments: Arguments
) -> list[Any]:
    """Return the unit's value and those one step from it, in ascending order, for which the game has odds."""
    return list(_measure_values(functions, roster, unit, stat, arguments))


def _sample_units(roster: Roster[ArmyUnit]) -> list[ArmyUnit]:
    by_cost = sorted(roster, key=lambda unit: (unit.cost, unit.name))
    return [by_cost[index] for index in np.unique(np.linspace(0, len(by_cost) - 1, MAX_SAMPLE_SIZE).astype(int))]


def _measure_values(
    functions: GameFunctions, roster: Roster[ArmyUnit], unit: ArmyUnit, stat: str, arguments: Arguments
) -> dict[Any, list[float]]:
    measures, sample = {}, _sample_units(roster)
    for value in _list_candidates(roster, unit, stat):
        with suppress(UserError):  # the value is outside the stat's limits, or the game's own tables
            changed = roster.with_changes({(unit.name, stat): value}).find(unit.name)
            measures[value] = _measure_unit(functions, changed, sample, arguments)
    return measures


def _list_candidates(roster: Roster[ArmyUnit], unit: ArmyUnit, stat: str) -> list[Any]:
    """A column of 0 and 1 is a flag. A step is 1, or for fractions the power of ten that suits the column."""
    value, column = getattr(unit, stat), {getattr(each, stat) for each in roster}
    is_engine_stat = stat in unit.engine_fields.values()
    if isinstance(value, bool) or (column == {0, 1} and not is_engine_stat):
        return [type(value)(0), type(value)(1)]
    if value == NO_ROLL and not is_engine_stat:
        return [value]
    step = 1 if isinstance(value, int) else min(10.0 ** np.floor(np.log10(max(map(abs, column)) / 2 or 1)).item(), 1)
    return [round(value + offset, 9) for offset in (-step, 0, step) if value + offset >= 0 or min(column) < 0]


def _measure_unit(
    functions: GameFunctions, unit: ArmyUnit, enemies: list[ArmyUnit], arguments: Arguments
) -> list[float]:
    return [
        *(functions.compute_mean_damage(unit, enemy, arguments) for enemy in enemies),
        *(-functions.compute_mean_damage(enemy, unit, arguments) for enemy in enemies),
        float(functions.tabulate_morale(unit, arguments).mean()),
    ]
