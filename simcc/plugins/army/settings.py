"""The parameters and outcomes that every game's battle has, and the notes that state them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from simcc.engine.battle.model import BATTLE_OUTCOMES
from simcc.engine.io.validation import get_field_names
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.name_index import format_names
from simcc.engine.parameters import Choice, Flag, Integer, Number, Text
from simcc.plugins.army.sheet import MAX_DISTANCE, ArmyUnit
from simcc.plugins.army.state import FIRE_MODES, FIRST_SIDES, LOSS_ORDERS, TIEBREAKS

MAX_ROUNDS = 1_000
MAX_FIGURES = 10_000  # a side

FORCES = (Text("a", "An army, such as 10x NAME + 2x NAME."), Text("b", "Its opponent."))
BATTLE_SETTINGS = (
    Choice("fire", "Whether casualties strike back in the round in which they fall.", "simultaneous", FIRE_MODES),
    Choice("first", "Who acts first: a, b, each in every other battle, or by a roll each round.", "swap", FIRST_SIDES),
    Integer("distance", "The armies' starting distance. Default: the sheet's longest range.", None, 0, MAX_DISTANCE),
    Integer("extra_distance", "Each battle adds a random 0 to this much to the distance.", 0, 0, MAX_DISTANCE),
    Integer("rounds", "Rounds after which the battle ends.", 100, 1, MAX_ROUNDS),
    Choice("tiebreak", "If both armies stand then: a draw, or the larger share of health wins.", "draw", TIEBREAKS),
    Integer("frontage", "The most figures of a side that attack in contact each round. 0 is any.", 0, 0, MAX_FIGURES),
    Choice("losses", "Who is hit: the attacker's choice, or else an order of loss.", "aimed", LOSS_ORDERS),
    Flag("spill", "Excess damage passes to the next figure of the same unit type.", False),
)
MORALE_SETTINGS = (
    Flag("morale", "Units test morale.", True),
    Number("break_point", "The share of its figures lost from which a whole army tests after each loss.", 0.5, 0, 1),
)
OUTCOMES = (
    *BATTLE_OUTCOMES,
    Outcome("length", "Rounds played.", OutcomeKind.NUMBER),
    Outcome("a_losses", "Figures of a that fell or fled.", OutcomeKind.NUMBER),
    Outcome("b_losses", "Figures of b that fell or fled.", OutcomeKind.NUMBER),
)
SCOPE_NOTE = (
    "The armies close on one line, with no terrain, facing or retreat. Each unit advances to its best range by the "
    "exact odds."
)


def format_conditions(game_name: str, values: Mapping[str, Sequence[Any]]) -> str:
    """State each setting as it would be typed. One that is swept is a column of the result instead."""
    texts = (f"{name}={choices[0]}" for name, choices in values.items() if len(choices) == 1)
    return f"{game_name} is played with {' '.join(texts).replace('True', 'true').replace('False', 'false')}."


def list_used_fields(unit_type: type[ArmyUnit], used_names: Collection[str]) -> list[str]:
    """Return the sheet's fields that the battle rules or the game's functions read."""
    used_fields = {field for key, field in get_field_names(unit_type).items() if key in used_names}
    return [field for field in unit_type.sheet_fields if field in {*used_fields, *unit_type.engine_fields.values()}]


def list_sheet_notes(unit_type: type[ArmyUnit], used_names: Collection[str]) -> list[str]:
    used_fields = list_used_fields(unit_type, used_names)
    unused_fields = [field for field in unit_type.sheet_fields if field not in used_fields]
    return [f"No rule reads these columns, so they have no effect: {format_names(unused_fields)}."] * bool(
        unused_fields
    )
