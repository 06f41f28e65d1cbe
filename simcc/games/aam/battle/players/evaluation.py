"""The heuristic player's estimates of unit values and attack losses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.linking import inline_battle_function
from simcc.games.aam import attack_types
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.rules.queries.pieces import can_be_disrupted, get_distance, is_at_objective
from simcc.games.aam.battle.state.game import Phase
from simcc.games.aam.house_rules import MAX_SUCCESSES_NEEDED
from simcc.games.aam.rules import FLAMETHROWER_SIXES, FLAMMABLE_ROLL, NO_COVER, get_success_multiplier
from simcc.games.aam.shots import MAX_ATTACK_DICE, Shot, is_flame_attack


def tabulate_success_survival() -> NDArray[np.float64]:
    """Return P(successes >= n), by hit_on, whether a 6 counts twice, dice count and n."""
    pmf = np.zeros((7, 2, MAX_ATTACK_DICE + 1, 2 * MAX_ATTACK_DICE + 1))
    pmf[:, :, 0, 0] = 1
    for hit_on in range(2, 7):
        for doubles_sixes, face_counts in enumerate(([hit_on - 1, 7 - hit_on, 0], [hit_on - 1, 6 - hit_on, 1])):
            by_dice = pmf[hit_on, doubles_sixes]
            for dice in range(MAX_ATTACK_DICE):
                by_dice[dice + 1] = np.convolve(by_dice[dice], face_counts)[:-2] / 6
    return np.ascontiguousarray(pmf[..., ::-1].cumsum(axis=-1)[..., ::-1][..., : MAX_SUCCESSES_NEEDED + 1])


SUCCESS_SURVIVAL = tabulate_success_survival()


@inline_battle_function
def select_larger(first: float, second: float) -> float:
    """Return the maximum in one instruction. Numba's `max` also handles NaN, which slows the hot loops."""
    return second if second > first else first


@inline_battle_function
def estimate_value(memory: Any, piece: Any) -> float:
    return float(piece.card.cost * memory.value_factor[piece.damaged])


@inline_battle_function
def get_exposure(memory: Any, hex_table: Any, kind: int) -> float:
    """Return the estimated fraction of its loss that a unit of `kind` still takes in a hex, given its cover."""
    return float(memory.exposure[kind, hex_table.terrain])


@inline_battle_function
def estimate_target_value(game: Any, hexes: Any, memory: Any, target: Any) -> float:
    """Return the value of an enemy on the map, which is higher while it keeps the objective contested."""
    is_holder = is_at_objective(game, hexes, target.hex) & (target.on_ground != 0)
    return float(estimate_value(memory, target) * (1 + memory.holder_bonus * is_holder))


@inline_battle_function
def compute_shot_loss(
    game: Any, hexes: Any, memory: Any, piece: Any, attack_type: int, target: Any, shot: Shot
) -> float:
    """Return the expected fraction of its value that `target` loses, beyond that of the hits that it already has."""
    survival = SUCCESS_SURVIVAL[shot.hit_on, int(has_ability(piece.card, Ability.VAST_EXPERIENCE)), shot.dice]
    loss = memory.loss_by_hits[target.durability, target.hits :]
    one_hit, two_hits, three_hits = shot.one_hit, shot.two_hits, shot.three_hits
    multiplier = get_success_multiplier(piece.card, target.card.kind)
    if multiplier > 1:
        one_hit, two_hits, three_hits = (
            -(-one_hit // multiplier),
            -(-two_hits // multiplier),
            -(-three_hits // multiplier),
        )
    first_hit_loss = survival[one_hit] * (loss[1] - loss[0])
    if attack_type == attack_types.SNIPING:  # its disruption ends with the turn, so the target must have yet to fire
        return float(first_hit_loss * (can_be_disrupted(target) and piece.side == game.first_side))
    full_loss = first_hit_loss + survival[two_hits] * (loss[2] - loss[1]) + survival[three_hits] * (loss[3] - loss[2])
    cover_probability = (NO_COVER - shot.cover_roll) * (1 / 6)
    expected_loss = (1 - cover_probability) * full_loss + cover_probability * first_hit_loss * (target.hits == 0)
    if has_ability(target.card, Ability.FLAMMABLE):
        expected_loss += (7 - FLAMMABLE_ROLL) / 6 * (1 - loss[0] - expected_loss)
    if is_flame_attack(piece.card, target.card.kind, attack_type, get_distance(hexes, piece.hex, target.hex)):
        expected_loss += SUCCESS_SURVIVAL[6, 0, shot.dice, FLAMETHROWER_SIXES] * (1 - loss[0] - expected_loss)
    return float(expected_loss)


@inline_battle_function
def is_resting(game: Any, memory: Any, piece: Any) -> bool:
    """Return whether the piece chose to keep its hex in the movement phase, and so forgoes a second search."""
    had_choice = game.turn > 0 and piece.card.speed > 0 and not piece.halted
    return bool(had_choice and not (piece.has_moved[Phase.MOVEMENT.value] or memory.weights.moves_after_rest))


@inline_battle_function
def is_needed_at_objective(game: Any, hexes: Any, piece: Any, lead_turns: int) -> bool:
    """Return whether `objective_turn` is at most `lead_turns` away and no other friendly piece holds the objective."""
    other_count = game.sides[piece.side].objective_holder_count - is_at_objective(game, hexes, piece.hex)
    return bool(other_count == 0 and game.turn >= game.rules.objective_turn - lead_turns)
