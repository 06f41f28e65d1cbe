"""The rules of movement. The armies face each other on one line, and no stack passes an enemy or retreats."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.plugins.army.players import choose_move
from simcc.plugins.army.state import Event, log_event


@inline_battle_function
def find_nearest_distance(battle: Any, enemy: Any) -> Any:
    """Return the distance from the opposite starting line to the nearest standing stack of `enemy`."""
    advance = 0
    for index in range(enemy["stack_count"]):
        if enemy["stacks"][index]["figures"]:
            advance = max(advance, enemy["stacks"][index]["advance"])
    return battle["distance"] - advance


@battle_function
def move_army(battle: Any, attacks: Any, log: Any, army: Any, enemy: Any) -> None:
    max_advance = find_nearest_distance(battle, enemy)
    for index in range(army["stack_count"]):
        stack = army["stacks"][index]
        length = min(stack["move"], max_advance - stack["advance"]) if stack["figures"] else 0
        if length:
            length = min(length, choose_move(battle, attacks, stack, enemy))
        stack["has_moved"] = length > 0
        if length:
            stack["advance"] += length
            battle["move_count"] += 1
            details = length, max_advance - stack["advance"], 0, 0, 0
            log_event(battle, log, Event.MOVE, army["side"], stack["unit"], details)
