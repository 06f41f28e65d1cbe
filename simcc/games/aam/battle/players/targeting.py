"""The heuristic player's choice of targets."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam import attack_types
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.players.evaluation import (
    compute_shot_loss,
    estimate_target_value,
    estimate_value,
    is_needed_at_objective,
    is_resting,
)
from simcc.games.aam.battle.rules.queries.combat import (
    can_overrun,
    compute_shot,
    get_shot,
    get_splash_type,
    is_in_splash,
    is_legal_second_target,
)
from simcc.games.aam.battle.rules.queries.modifiers import has_command
from simcc.games.aam.battle.rules.queries.movement import get_speed
from simcc.games.aam.battle.rules.queries.pieces import can_be_disrupted, is_at_objective, is_doomed
from simcc.games.aam.battle.rules.queries.sight import get_terrain_range
from simcc.games.aam.battle.state.game import NO_INDEX
from simcc.games.aam.cards import AIRCRAFT, SOLDIER
from simcc.games.aam.modifiers import Stat


@inline_battle_function
def list_candidate_targets(enemy: Any, hexes: Any, memory: Any, piece: Any, command: int, attack_type: int) -> int:
    """Fill `memory.target_indices` with the enemies that may be in range and are not doomed. Return the count."""
    has_other_dice = (
        attack_type >= attack_types.HULL_CANNON
        or has_command(command, Ability.IMPROVED_ACCURACY)
        or has_ability(piece.card, Ability.INDIRECT_FIRE)
        or has_ability(enemy, Ability.OPEN_BACK)
        or piece.modified_stats >> Stat.SHORT_RANGE.value & 1 != 0
    )
    origin, own_kind, count = hexes[piece.hex], piece.card.kind, 0
    for index in range(enemy.piece_count):
        target = enemy.pieces[index]
        is_in_range = piece.card.dice[target.card.kind, get_terrain_range(origin, own_kind, target)] > 0
        is_candidate = (is_in_range | has_other_dice) & (target.is_attackable != 0) & (not is_doomed(target))
        # Branch-free, because the condition is unpredictable: the next index overwrites a rejected one.
        memory.target_indices[count] = index
        count += is_candidate
    return count


@noinline_battle_function
def estimate_splash_value(
    game: Any, hexes: Any, memory: Any, piece: Any, command: int, splash_type: int, target: Any
) -> float:
    """Return the expected loss of the enemies around `target`, less that of friends."""
    total = 0.0
    for side_index in range(2):
        side, sign = game.sides[side_index], -1 if side_index == piece.side else 1
        for index in range(side.piece_count):
            other = side.pieces[index]
            if is_in_splash(hexes, piece, splash_type, target, target.hex, other):
                shot = get_shot(game, hexes, piece, command, splash_type, other)
                loss = compute_shot_loss(game, hexes, memory, piece, splash_type, other, shot) if shot.dice else 0.0
                total += sign * loss * estimate_value(memory, other)
    return total


@noinline_battle_function
def find_best_target(
    game: Any, hexes: Any, memory: Any, piece: Any, command: int, attack_type: int, first_index: int
) -> tuple[int, float]:
    """Return the index of the target with the highest expected loss, or NO_INDEX, and that loss."""
    enemy, best_index, best_value = game.sides[1 - piece.side], NO_INDEX, 0.0
    splash_type = get_splash_type(piece.card, attack_type)
    for candidate in range(list_candidate_targets(enemy, hexes, memory, piece, command, attack_type)):
        index = to_int64(memory.target_indices[candidate])
        target = enemy.pieces[index]
        shot = compute_shot(game, hexes, piece, command, attack_type, target)
        if shot.dice and is_legal_second_target(hexes, enemy, attack_type, first_index, index):
            value = compute_shot_loss(game, hexes, memory, piece, attack_type, target, shot)
            value *= estimate_target_value(game, hexes, memory, target)
            if splash_type != attack_types.NO_ATTACK and target.card.kind != AIRCRAFT:
                value += estimate_splash_value(game, hexes, memory, piece, command, splash_type, target)
            if value > best_value:
                best_index, best_value = index, value
    return best_index, best_value


@battle_function
def select_target(
    game: Any, hexes: Any, memory: Any, piece: Any, command: int, attack_type: int, first_index: int, may_move: bool
) -> int:
    """Return the best target, or NO_INDEX if a second move is worth more, or Rapid Fire is not worth its risk."""
    weights, min_fraction = memory.weights, 0.0
    if may_move and get_speed(piece, True) > 0:
        if game.sides[piece.side].is_withdrawing:
            return NO_INDEX
        if not (is_at_objective(game, hexes, piece.hex) or is_resting(game, memory, piece)):
            if is_needed_at_objective(game, hexes, piece, 0):
                return NO_INDEX
            min_fraction = weights.min_attack_value * (piece.card.strike_and_fade == 0)
    if attack_type == attack_types.RAPID:
        min_fraction = weights.disrupted_loss * (1 - (5 / 6) ** to_int64(piece.card.dice[SOLDIER, 2]))
    index, value = find_best_target(game, hexes, memory, piece, command, attack_type, first_index)
    return index if value >= min_fraction * estimate_value(memory, piece) else NO_INDEX


@noinline_battle_function
def should_use_special_attack(game: Any, hexes: Any, memory: Any, piece: Any, command: int) -> bool:
    """Return whether the once-a-game attack beats the normal one by `special_attack_gain`, or at all in the endgame."""
    special_value = find_best_target(
        game, hexes, memory, piece, command, to_int64(piece.card.special_attack), NO_INDEX
    )[1]
    normal_value = find_best_target(game, hexes, memory, piece, command, to_int64(piece.card.first_attack), NO_INDEX)[1]
    min_gain = 0.0 if memory.is_endgame else memory.weights.special_attack_gain * estimate_value(memory, piece)
    return bool(special_value > normal_value + min_gain)


@noinline_battle_function
def select_overrun_target(game: Any, mover: Any) -> int:
    """Return the most expensive legal target that can be disrupted, or NO_INDEX."""
    enemy = game.sides[1 - mover.side]
    for index in range(enemy.piece_count):
        if can_overrun(mover, enemy.pieces[index]) and can_be_disrupted(enemy.pieces[index]):
            return index
    return NO_INDEX
