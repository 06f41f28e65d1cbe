"""The sequence of play: each turn, both sides roll for chips, and then each card activates one side."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.rng import draw_integer, roll_d6, seed_stream
from simcc.games.atkm.firefight.fire import choose_target, is_afv, resolve_fire
from simcc.games.atkm.firefight.state import CARDS_PER_COLOUR, GREEN, NO_TARGET, SPENT, FightState

DICE_STREAM, DECK_STREAM = range(2)


@inline_battle_function
def deploy_force(fight: Any, forces: NDArray[Any], state: FightState, side: int) -> None:
    state.unit_counts[side] = fight["sides"][side]["unit_count"]
    for index in range(state.unit_counts[side]):
        unit, piece = forces[fight["sides"][side]["force_index"], index], state.pieces[side, index]
        piece["smgs"], piece["crew"] = unit["smgs"], unit["crew"]
        piece["lmgs"], piece["mmgs"] = unit["lmgs"], unit["mmgs"]
        piece["calibre"], piece["armour"] = unit["calibre"], unit["armour"]
        piece["figures"] = unit["rifles"] + unit["smgs"] + unit["crew"]


@inline_battle_function
def start_turn(fight: Any, state: FightState, side: int) -> None:
    """Ruling: every unit returns to green, all cards return to the deck, and unspent chips are lost."""
    for index in range(fight["sides"][side]["unit_count"]):
        state.pieces[side, index]["colour"] = GREEN
    state.cards[side], state.chips[side] = CARDS_PER_COLOUR, 0
    for _ in range(fight["sides"][side]["chip_dice"]):
        state.chips[side] += roll_d6(state.dice_rng[side])


@inline_battle_function
def can_fire(fight: Any, state: FightState, side: int, piece: Any) -> bool:
    return bool(piece["figures"] and piece["colour"] < SPENT and choose_target(fight, state, side, piece) != NO_TARGET)


@battle_function
def fire_platoon(fight: Any, state: FightState, side: int) -> bool:
    """Spend one chip to fire all the AFVs of `side`, if at least two can fire. Return whether they fired."""
    unit_count, ready_count = fight["sides"][side]["unit_count"], 0
    for index in range(unit_count):
        ready_count += is_afv(state.pieces[side, index]) and can_fire(fight, state, side, state.pieces[side, index])
    if ready_count < 2:
        return False
    state.chips[side] -= 1
    for index in range(unit_count):
        piece = state.pieces[side, index]
        if is_afv(piece) and can_fire(fight, state, side, piece):
            resolve_fire(fight, state, side, piece, choose_target(fight, state, side, piece))
    return True


@battle_function
def activate_side(fight: Any, state: FightState, side: int) -> bool:
    """Fire the platoon, or else the first unit of the freshest colour. Return False if no unit can fire.

    A yellow or red unit costs one chip.
    """
    if fight["sides"][side]["radios"] and state.chips[side] and fire_platoon(fight, state, side):
        return True
    for colour in range(SPENT if state.chips[side] else GREEN + 1):
        for index in range(fight["sides"][side]["unit_count"]):
            piece = state.pieces[side, index]
            if piece["figures"] and piece["colour"] == colour:
                target = choose_target(fight, state, side, piece)
                if target != NO_TARGET:
                    state.chips[side] -= colour != GREEN
                    resolve_fire(fight, state, side, piece, target)
                    return True
    return False


@battle_function
def play_turn(fight: Any, state: FightState) -> None:
    for side in range(2):
        start_turn(fight, state, side)
    finished_sides = 0  # one bit per side; a side that cannot activate stays inactive until the turn ends
    for _ in range(fight["cards"]):
        side = int(draw_integer(state.deck_rng, state.cards[0] + state.cards[1]) >= state.cards[0])
        state.cards[side] -= 1
        if not (finished_sides >> side & 1 or activate_side(fight, state, side)):
            finished_sides |= 1 << side
        if finished_sides == 0b11 or not state.unit_counts[1 - side]:
            return


@compile_kernel
def play_fights(
    fights: NDArray[Any], forces: NDArray[Any], seed: int, start: int, state: FightState, results: NDArray[np.int32]
) -> None:
    """Fill `results[cell, trial]` with a_wins, b_wins, draw, length, a_losses and b_losses."""
    for cell in range(len(fights)):
        fight = fights[cell]
        for trial in range(results.shape[1]):
            seed_stream(state.deck_rng, seed, start + trial, 0, DECK_STREAM)
            for side in range(2):
                seed_stream(state.dice_rng[side], seed, start + trial, side, DICE_STREAM)
                deploy_force(fight, forces, state, side)
            turns = 0
            while turns < fight["turns"] and state.unit_counts[0] and state.unit_counts[1]:
                play_turn(fight, state)
                turns += 1
            result, (a_survivors, b_survivors) = results[cell, trial], state.unit_counts
            result[0], result[1], result[2] = b_survivors == 0, a_survivors == 0, a_survivors * b_survivors > 0
            result[3] = turns
            result[4] = fight["sides"][0]["unit_count"] - a_survivors
            result[5] = fight["sides"][1]["unit_count"] - b_survivors
