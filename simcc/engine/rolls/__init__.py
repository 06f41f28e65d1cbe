"""Models made of dice rolls. Declare the stages once, and get exact odds and vectorised sampling from them."""

from simcc.engine.rolls.draws import (
    Chance,
    Die,
    Draw,
    Highest,
    Lowest,
    Pair,
    Product,
    Successes,
    Sum,
    SumWithDoubles,
    get_roll_total,
    is_doubles,
    unpack_dice,
)
from simcc.engine.rolls.model import RollModel
from simcc.engine.rolls.multi_pass import PassModel
from simcc.engine.rolls.procedure import UNTIL_ABSORBED, Procedure, Stage

__all__ = [
    "UNTIL_ABSORBED",
    "Chance",
    "Die",
    "Draw",
    "Highest",
    "Lowest",
    "Pair",
    "PassModel",
    "Procedure",
    "Product",
    "RollModel",
    "Stage",
    "Successes",
    "Sum",
    "SumWithDoubles",
    "get_roll_total",
    "is_doubles",
    "unpack_dice",
]
