"""The notes that name the conditions of a battle: its scenario, maps and players."""

from collections.abc import Iterable
from typing import Any

from simcc.engine.battle.model import BattleModel
from simcc.engine.parameter_grid import ParameterGrid

PRICING_COMMAND = "simcc battle A B"
TACTICS_PARAMETERS = ("a_tactics", "b_tactics")


def _list_values(cells: ParameterGrid, name: str) -> list[Any]:
    return cells.axes[name].values if cells.is_specified(name) else [cells.parameters[name].default]


def list_tactics(cells: ParameterGrid) -> list[str]:
    """The tactics of either side in any cell."""
    return [tactics for name in TACTICS_PARAMETERS for tactics in _list_values(cells, name)]


def format_conditions(scenario: str, map_names: Iterable[str], tactics: Iterable[str]) -> str:
    """Repeated maps and tactics are named once."""
    return f"{scenario} on {', '.join(dict.fromkeys(map_names))}, with {' and '.join(dict.fromkeys(tactics))} tactics."


def is_pricing_hint(note: str) -> bool:
    return PRICING_COMMAND in note


def format_pricing_hint(model: BattleModel, cells: ParameterGrid) -> str:
    """Name the pricing settings that `cells` do not use, and the command that does."""
    command = f"`{PRICING_COMMAND} --game {model.name.partition('.')[0]}`"
    differences = [
        f"{name}={value}" for name, value in model.pricing_settings if value not in _list_values(cells, name)
    ]
    if differences:
        return f"`simcc price` uses other conditions ({' '.join(differences)}): {command} plays those."
    return f"{command} plays two lists under the conditions that `simcc price` uses, and checks their points."
