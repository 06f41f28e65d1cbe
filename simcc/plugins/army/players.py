"""The players' choices: how far to advance, and what to attack. Both come from the exact odds in the tables."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.linking import inline_battle_function
from simcc.plugins.army.state import NO_GOAL, NO_TARGET, can_harm, get_attack, get_distance

MIN_THREAT = 1e-6  # so that harmless targets are still ranked by how easily they fall
MIN_KILL_RATE = 1e-3  # added to the enemy's, so that among safe distances the most damaging is preferred
TIE_TOLERANCE = 1e-5


def tabulate_goals(kill_rates: NDArray[np.float32]) -> NDArray[np.int64]:
    """Return the distance to advance to, by attacker, target and present distance, which also index `kill_rates`.

    It is the one with the best ratio of the attacker's kill rate to the target's, and the farthest of equal ones.
    """
    ratios = kill_rates / (kill_rates.swapaxes(0, 1) + MIN_KILL_RATE)
    is_best = (ratios > 0) & (ratios >= np.maximum.accumulate(ratios, axis=2) * (1 - TIE_TOLERANCE))
    return np.maximum.accumulate(np.where(is_best, np.arange(ratios.shape[2]), NO_GOAL), axis=2)


@inline_battle_function
def estimate_threat(peak_kill_rates: Any, stack: Any, enemy: Any) -> float:
    """The health that one figure removes in an attack, averaged over the health of the `enemy` army."""
    damage = total_health = 0.0
    for index in range(enemy["stack_count"]):
        target = enemy["stacks"][index]
        health = target["initial_figures"] * target["health"]
        damage += health * peak_kill_rates[stack["unit"], target["unit"]] * target["health"]
        total_health += health
    return damage / max(total_health, 1.0) + MIN_THREAT


@inline_battle_function
def choose_move(battle: Any, attacks: Any, stack: Any, enemy: Any) -> int:
    """Return the distance from the stack to its goal against the nearest enemy that it can harm."""
    nearest_distance, length = battle["distance"] + 1, 0
    for index in range(enemy["stack_count"]):
        target = enemy["stacks"][index]
        distance = get_distance(battle, stack, target)
        if target["figures"] and distance < nearest_distance:
            goal = get_attack(attacks, stack, target, distance)["goal"]
            if goal != NO_GOAL:
                nearest_distance, length = distance, distance - goal
    return length


@inline_battle_function
def choose_target(battle: Any, attacks: Any, stack: Any, enemy: Any) -> int:
    """Return the index of the enemy stack on which an attack removes the most threat, or NO_TARGET."""
    best_index, best_value = NO_TARGET, -1.0
    for index in range(enemy["stack_count"]):
        target = enemy["stacks"][index]
        if target["figures"]:
            distance = get_distance(battle, stack, target)
            attack = get_attack(attacks, stack, target, distance)
            value = attack["kill_rate"] * target["threat"]
            if value > best_value and can_harm(stack, target, distance, attack):
                best_index, best_value = index, value
    return best_index
