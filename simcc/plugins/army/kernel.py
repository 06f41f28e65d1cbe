"""The sequence of play: each round the armies move, attack and test morale, until one is gone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.rng import draw_integer, seed_stream
from simcc.plugins.army.attacks import declare_attacks, resolve_attacks
from simcc.plugins.army.morale import resolve_morale
from simcc.plugins.army.movement import move_army
from simcc.plugins.army.players import estimate_threat
from simcc.plugins.army.state import CHEAPEST, NO_TIEBREAK, ROLL, SIMULTANEOUS, SWAP, Event, Tables, log_event

DICE_STREAM, BATTLE_STREAM = range(2)


@battle_function
def build_stacks(settings: Any, units: Any, counts: Any, army: Any) -> None:
    """Make a stack of each unit type that has copies in `counts`."""
    army["stack_count"] = army["initial_figures"] = 0
    for unit_index in range(len(counts)):
        if counts[unit_index]:
            unit, stack = units[unit_index], army["stacks"][army["stack_count"]]
            stack["unit"], stack["unit_size"] = unit_index, unit["figures"]
            stack["health"], stack["move"] = unit["health"], unit["move"]
            stack["initial_figures"] = counts[unit_index] * unit["figures"]
            is_by_cost = settings["losses"] == CHEAPEST
            stack["loss_priority"] = -unit["cost"] / unit["figures"] if is_by_cost else -unit_index
            army["initial_figures"] += stack["initial_figures"]
            army["stack_count"] += 1


@battle_function
def sort_stacks(peak_kill_rates: Any, army: Any, enemy: Any) -> None:
    """Insertion sort by descending threat, so that the strongest figures attack first and fill the frontage."""
    stacks, spare = army["stacks"], len(army["stacks"]) - 1
    for index in range(army["stack_count"]):
        stacks[index]["threat"] = estimate_threat(peak_kill_rates, stacks[index], enemy)
        stacks[spare], position = stacks[index], index
        while position and stacks[position - 1]["threat"] < stacks[spare]["threat"]:
            stacks[position] = stacks[position - 1]
            position -= 1
        stacks[position] = stacks[spare]


@battle_function
def deploy_armies(battle: Any, settings: Any, seed: int, trial: int) -> None:
    seed_stream(battle["rng"], seed, trial, 0, BATTLE_STREAM)
    battle["distance"] = settings["distance"] + draw_integer(battle["rng"], settings["extra_distance"] + 1)
    battle["round"] = battle["shots"] = battle["move_count"] = 0
    for side in range(2):
        army = battle["armies"][side]
        seed_stream(army["rng"], seed, trial, side, DICE_STREAM)
        army["side"], army["figures"], army["recent_losses"] = side, army["initial_figures"], 0
        for index in range(army["stack_count"]):
            stack = army["stacks"][index]
            stack["figures"], stack["front_health"] = stack["initial_figures"], stack["health"]
            stack["advance"] = stack["has_moved"] = stack["recent_losses"] = 0


@inline_battle_function
def play_turn(battle: Any, settings: Any, tables: Tables, log: Any, first_side: int, side_count: int) -> None:
    """Play each phase for `first_side`, and for the other side too if `side_count` is 2."""
    armies, attacks = battle["armies"], tables.attacks[settings["variant"]]
    for step in range(side_count if battle["distance"] else 0):
        move_army(battle, attacks, log, armies[first_side ^ step], armies[first_side ^ step ^ 1])
    for step in range(side_count):
        declare_attacks(battle, armies[first_side ^ step], armies[first_side ^ step ^ 1])
    for step in range(side_count):
        army, enemy = armies[first_side ^ step], armies[first_side ^ step ^ 1]
        resolve_attacks(battle, settings, attacks, tables.damage_thresholds, log, army, enemy)
    for step in range(side_count if settings["morale"] and is_undecided(battle) else 0):
        thresholds = tables.morale_thresholds[settings["variant"]]
        resolve_morale(battle, settings, thresholds, log, armies[first_side ^ step ^ 1])


@inline_battle_function
def is_undecided(battle: Any) -> bool:
    return bool(battle["armies"][0]["figures"] and battle["armies"][1]["figures"])


@inline_battle_function
def play_rounds(battle: Any, settings: Any, tables: Tables, log: Any, trial: int) -> None:
    """Stop early after a round in which nothing moved or attacked, since every later one would be the same."""
    first_side = trial & 1 if settings["first"] == SWAP else settings["first"]
    side_count, action_count = 2 if settings["fire"] == SIMULTANEOUS else 1, -1
    while is_undecided(battle) and battle["round"] < settings["rounds"]:
        if action_count == battle["shots"] + battle["move_count"]:
            return
        action_count = battle["shots"] + battle["move_count"]
        battle["round"] += 1
        if settings["first"] == ROLL:
            first_side = draw_integer(battle["rng"], 2)
        for turn in range(2 // side_count):
            if is_undecided(battle):
                play_turn(battle, settings, tables, log, first_side ^ turn, side_count)


@battle_function
def compute_health_share(army: Any) -> float:
    health = initial_health = 0
    for index in range(army["stack_count"]):
        stack = army["stacks"][index]
        initial_health += stack["initial_figures"] * stack["health"]
        if stack["figures"]:
            health += (stack["figures"] - 1) * stack["health"] + stack["front_health"]
    return health / initial_health


@inline_battle_function
def record_result(battle: Any, settings: Any, result: Any) -> None:
    a, b = battle["armies"][0], battle["armies"][1]
    lead = float(min(a["figures"], 1) - min(b["figures"], 1))
    if is_undecided(battle) and settings["tiebreak"] != NO_TIEBREAK:
        lead = compute_health_share(a) - compute_health_share(b)
    result[0], result[1], result[2] = lead > 0, lead < 0, lead == 0
    result[3], result[4] = battle["shots"], battle["round"]
    result[5], result[6] = a["initial_figures"] - a["figures"], b["initial_figures"] - b["figures"]


@compile_kernel
def play_battles(
    cell_settings: NDArray[Any],
    counts: NDArray[np.int16],
    tables: Tables,
    seed: int,
    start: int,
    battle: Any,
    log: NDArray[np.int32],
    results: NDArray[np.int32],
) -> None:
    """Fill `results[cell, trial]` with the outcomes. `counts` holds the copies by cell, side and unit."""
    state, armies = battle[0], battle[0]["armies"]
    for cell in range(len(cell_settings)):
        settings = cell_settings[cell]
        for side in range(2):
            build_stacks(settings, tables.units[settings["variant"]], counts[cell, side], armies[side])
        for side in range(2):
            sort_stacks(tables.peak_kill_rates[settings["variant"]], armies[side], armies[side ^ 1])
        for offset in range(results.shape[1]):
            trial = settings["first_trial"] + start + offset
            deploy_armies(state, settings, seed, trial)
            log_event(state, log, Event.START, 0, 0, (state["distance"], 0, 0, 0, 0))
            play_rounds(state, settings, tables, log, trial)
            record_result(state, settings, results[cell, offset])
