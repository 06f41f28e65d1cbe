"""The kernel's records: a battle's settings, a game's tables, and the state of two armies.

A stack is all the figures of one unit type on one side. They move together, and lose one unit at a time.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.linking import inline_battle_function
from simcc.engine.rng import STREAM_WORDS

MAX_UNIT_TYPES = 200
WORD_COUNT = 2**32  # a probability is stored as the number of random 32-bit words that are below it
NO_TARGET = NO_GOAL = -1

FIRE_MODES = ("simultaneous", "alternate")
SIMULTANEOUS, ALTERNATE = range(2)
FIRST_SIDES = ("a", "b", "swap", "roll")
SWAP, ROLL = 2, 3
LOSS_ORDERS = ("aimed", "sheet", "cheapest", "random")
AIMED, SHEET, CHEAPEST, RANDOM = range(4)
TIEBREAKS = ("draw", "health")
NO_TIEBREAK = 0

INTEGER_SETTINGS = ("fire", "first", "distance", "extra_distance", "rounds", "tiebreak", "frontage", "losses", "spill")
SETTINGS = np.dtype(
    [(name, np.int64) for name in (*INTEGER_SETTINGS, "morale", "variant", "first_trial")]
    + [("break_point", np.float64)]
)

SETTING_NAMES = frozenset(SETTINGS.names or ())

UNIT = np.dtype([(name, np.int32) for name in ("figures", "health", "move", "cost")])
ATTACK = np.dtype(
    [
        ("start", np.int32),  # in `damage_thresholds`
        ("max_damage", np.int32),
        ("kill_rate", np.float32),  # 1 / the mean number of attacks that remove an unhurt figure
        ("goal", np.int32),  # the distance to which the attacker advances, or NO_GOAL if it cannot harm the target
    ]
)


class Tables(NamedTuple):
    """A variant is one set of stats and of the functions' parameters."""

    units: NDArray[Any]  # by variant and unit
    attacks: NDArray[Any]  # by variant, attacker, target, distance (the last stands for any greater) and `moved`
    peak_kill_rates: NDArray[np.float32]  # by variant, attacker and target
    damage_thresholds: NDArray[np.int64]  # for each attack, the probabilities of at least 1, 2, … damage
    morale_thresholds: NDArray[np.int64]  # the probability of passing, by variant, unit and figures lost


STACK = np.dtype(
    [
        (name, np.int32)
        for name in (
            "unit",
            "unit_size",
            "health",
            "move",
            "initial_figures",
            "figures",
            "front_health",  # of the one figure that takes the next damage
            "advance",  # from the army's starting line
            "has_moved",
            "is_engaged",
            "ready_figures",  # those that stood when this side's attacks were declared
            "recent_losses",  # since the last morale phase
        )
    ]
    + [("threat", np.float32), ("loss_priority", np.float32)]
)
ARMY = np.dtype(
    [(name, np.int64) for name in ("side", "stack_count", "initial_figures", "figures", "recent_losses")]
    + [("rng", np.uint32, STREAM_WORDS), ("stacks", STACK, MAX_UNIT_TYPES + 1)]  # one spare, for sorting
)
BATTLE = np.dtype(
    [(name, np.int64) for name in ("distance", "round", "shots", "move_count", "event_count")]
    + [("rng", np.uint32, STREAM_WORDS), ("armies", ARMY, 2)]
)


class Event(IntEnum):
    """A row of the log is the event, the round, the side, the unit, and then the details listed here."""

    START = 0  # the distance
    MOVE = 1  # the length of the move, the distance to the nearest enemy
    ATTACK = 2  # the target, the distance, attacks made, damage rolled, figures removed
    MORALE = 3  # units tested, units fled, figures fled


EVENT_WIDTH = 9


@inline_battle_function
def log_event(
    battle: Any, log: Any, event: Event, side: int, unit: int, details: tuple[int, int, int, int, int]
) -> None:
    """Outside a replay, `log` has no rows."""
    if battle["event_count"] < len(log):
        row = log[battle["event_count"]]
        row[0], row[1], row[2], row[3] = event.value, battle["round"], side, unit
        row[4], row[5], row[6], row[7], row[8] = details
        battle["event_count"] += 1


@inline_battle_function
def get_distance(battle: Any, stack: Any, enemy_stack: Any) -> Any:
    return battle["distance"] - stack["advance"] - enemy_stack["advance"]


@inline_battle_function
def get_attack(attacks: Any, stack: Any, target: Any, distance: int) -> Any:
    """`attacks` is one variant's table."""
    moved = min(stack["has_moved"], attacks.shape[3] - 1)
    return attacks[stack["unit"], target["unit"], min(distance, attacks.shape[2] - 1), moved]


@inline_battle_function
def can_harm(stack: Any, target: Any, distance: int, attack: Any) -> bool:
    """A stack in contact attacks only the enemies that it touches."""
    return bool(target["figures"] > 0 and attack["max_damage"] > 0 and (distance == 0 or not stack["is_engaged"]))
