"""When a player withdraws and concedes."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.aam.battle.players.evaluation import estimate_value
from simcc.games.aam.battle.rules.queries.pieces import is_capturable
from simcc.games.aam.battle.state.game import Stance


@battle_function
def estimate_strength(memory: Any, side: Any) -> float:
    strength = 0.0
    for index in range(side.piece_count):
        strength += estimate_value(memory, side.pieces[index])
    return strength


@battle_function
def select_stance(game: Any, hexes: Any, memory: Any, side_index: int) -> Stance:
    """Fight until strength falls below `retreat_ratio`, then withdraw while that can avoid a capture, then concede."""
    side, enemy = game.sides[side_index], game.sides[1 - side_index]
    if not side.is_withdrawing and (
        memory.retreat_ratio == 0
        or enemy.is_withdrawing
        or estimate_strength(memory, side) >= memory.retreat_ratio * estimate_strength(memory, enemy)
    ):
        return Stance.FIGHT
    for index in range(side.piece_count):
        if memory.withdrawal_turns_left and is_capturable(game, hexes, side.pieces[index]):
            memory.withdrawal_turns_left -= 1
            return Stance.WITHDRAW
    return Stance.CONCEDE
