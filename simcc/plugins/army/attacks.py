"""The rules of attacks: who may attack, who is hit, and what damage removes."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.rng import draw_integer, draw_word
from simcc.plugins.army.movement import find_nearest_distance
from simcc.plugins.army.players import choose_target
from simcc.plugins.army.state import AIMED, NO_TARGET, RANDOM, Event, can_harm, get_attack, get_distance, log_event


@battle_function
def declare_attacks(battle: Any, army: Any, enemy: Any) -> None:
    """Record which figures attack, so that under simultaneous fire those that then fall still do."""
    gap = find_nearest_distance(battle, enemy)
    for index in range(army["stack_count"]):
        stack = army["stacks"][index]
        stack["ready_figures"], stack["is_engaged"] = stack["figures"], stack["advance"] == gap


@battle_function
def resolve_attacks(battle: Any, settings: Any, attacks: Any, thresholds: Any, log: Any, army: Any, enemy: Any) -> None:
    """Resolve each declared attack in turn. The frontage limits those in contact."""
    free_frontage = settings["frontage"] or army["initial_figures"]
    for index in range(army["stack_count"]):
        stack = army["stacks"][index]
        remaining = min(stack["ready_figures"], free_frontage) if stack["is_engaged"] else stack["ready_figures"]
        while remaining:
            if settings["losses"] == AIMED:
                target_index = choose_target(battle, attacks, stack, enemy)
            else:
                target_index = find_next_loss(battle, settings, attacks, stack, enemy)
            if target_index == NO_TARGET:
                break
            target = enemy["stacks"][target_index]
            distance, figures = get_distance(battle, stack, target), target["figures"]
            attack, limit = get_attack(attacks, stack, target, distance), remaining
            if settings["losses"] == RANDOM:
                limit = 1
            count, damage = roll_attacks(army["rng"], thresholds, attack, limit, target, settings["spill"])
            removed = figures - target["figures"]
            target["recent_losses"] += removed
            enemy["recent_losses"] += removed
            enemy["figures"] -= removed
            battle["shots"] += count
            remaining -= count
            free_frontage -= count * stack["is_engaged"]
            details = target["unit"] + 0, distance, count, damage, removed + 0
            log_event(battle, log, Event.ATTACK, army["side"], stack["unit"], details)


@inline_battle_function
def find_next_loss(battle: Any, settings: Any, attacks: Any, stack: Any, enemy: Any) -> int:
    """Return the first stack in the order of loss that `stack` can harm, or that of a random such figure."""
    chosen_index, best_priority, figure_count = NO_TARGET, 0.0, 0
    for index in range(enemy["stack_count"]):
        target = enemy["stacks"][index]
        if target["figures"]:
            distance = get_distance(battle, stack, target)
            if can_harm(stack, target, distance, get_attack(attacks, stack, target, distance)):
                figure_count += target["figures"]
                if settings["losses"] == RANDOM:  # reservoir sampling
                    is_chosen = draw_integer(enemy["rng"], figure_count) < target["figures"]
                else:
                    is_chosen = chosen_index == NO_TARGET or target["loss_priority"] > best_priority
                if is_chosen:
                    chosen_index, best_priority = index, target["loss_priority"]
    return chosen_index


@inline_battle_function
def roll_attacks(rng: Any, thresholds: Any, attack: Any, limit: int, target: Any, spills: int) -> tuple[int, int]:
    """Attack `target` until it is gone, at most `limit` times. Return the attacks made and the damage rolled."""
    figures, health, front_health = target["figures"] + 0, target["health"] + 0, target["front_health"] + 0
    count = total_damage = 0
    while count < limit and figures > 0:
        word, damage = draw_word(rng), 0
        for index in range(attack["start"], attack["start"] + attack["max_damage"]):
            damage += word < thresholds[index]
        count, total_damage, front_health = count + 1, total_damage + damage, front_health - damage
        if spills:
            while front_health <= 0:
                figures, front_health = figures - 1, front_health + health
        else:  # free of branches, since whether a figure falls cannot be predicted
            has_fallen = front_health <= 0
            figures, front_health = figures - has_fallen, front_health + has_fallen * (health - front_health)
    target["figures"], target["front_health"] = max(figures, 0), front_health
    return count, total_damage
