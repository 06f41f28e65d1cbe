"""The parameters that battles and campaigns share."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from simcc.engine.parameters import Choice, Flag, Integer
from simcc.games.aam.abilities import Ability, make_ability_mask
from simcc.games.aam.battle.map_tables import MIN_STACK_LIMIT
from simcc.games.aam.battle.state.game import OBSTACLE_TYPES
from simcc.games.aam.battle.state.player_memory import BATTLE_WEIGHTS

SIDES = ("a", "b")
TACTICS = tuple(BATTLE_WEIGHTS.presets)
# A flag that is false disables the abilities in its mask.
OPTIONAL_ABILITIES = {
    "fixed_guns": (
        "No Turret attacks Vehicles, and Fixed Howitzer anything, to its front only.",
        make_ability_mask(Ability.NO_TURRET, Ability.FIXED_HOWITZER),
    ),
    "antiair": (
        "Antiair has no −1 against Aircraft, and fires at one placed next to it.",
        make_ability_mask(Ability.ANTIAIR),
    ),
    "relocate": ("Relocate X is speed X in the assault phase.", make_ability_mask(Ability.RELOCATE)),
    "high_gear": ("High Gear X is +X speed for a move wholly along a road.", make_ability_mask(Ability.HIGH_GEAR)),
    "transports": (
        "Transports carry Soldiers, who share their fate.",
        make_ability_mask(Ability.TRANSPORT),
    ),
}
RULE_PARAMETERS = (
    Integer("objective_turn", "From the end of this turn, the only side at the objective wins.", 7, 1, 50),
    Integer("points_turn", "From the end of this turn, the side with more points left wins.", 10, 1, 50),
    Integer("turn_limit", "A battle still tied after this turn is a draw.", 30, 1, 50, ruling=True),
    Integer(
        "stack_limit", "The units of one side that a hex holds: 2 before the rules of 2008.", 3, MIN_STACK_LIMIT, 4
    ),
    Integer("prepared_defense", "What Prepared Defense adds to Artillery next to it.", 1, 0, 9, ruling=True),
    Choice(
        "obstacle_type", "What obstacles are: combined ones hinder every unit.", "combined", OBSTACLE_TYPES, ruling=True
    ),
    Integer("obstacle_roll", "The minimum roll that enters a hex with an obstacle.", 4, 1, 6, ruling=True),
    Flag("disrupted_aircraft_fly", "A disrupted Aircraft may still be placed.", False),
)
BATTLE_RULES = (
    *RULE_PARAMETERS,
    *(Flag(name, doc, True, ruling=name == "transports") for name, (doc, _) in OPTIONAL_ABILITIES.items()),
)


def get_battles_per_job(unit_count: int) -> int:
    """Return a job size that keeps Ctrl-C responsive. A battle's time is quadratic in a side's `unit_count`."""
    return 512 >> 2 * (max(unit_count - 1, 0) // 16).bit_length()


def make_tactics_parameter(side: str) -> Choice:
    return Choice(f"{side}_tactics", f"The preset of player weights for {side}.", TACTICS[0], TACTICS)


def fill_rule_settings(rules: NDArray[Any], get_values: Callable[[str], Any]) -> None:
    """Fill RULE_SETTINGS records. `get_values` returns a parameter by name, as a scalar or an array by cell."""
    for parameter in RULE_PARAMETERS:
        rules[parameter.name] = get_values(parameter.name)
    rules["disabled_abilities"] = sum(
        abilities * (get_values(name) == 0) for name, (_, abilities) in OPTIONAL_ABILITIES.items()
    )
