"""The random player: a baseline that draws its hexes and targets, and attacks whenever it can."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.engine.rng import draw_integer
from simcc.games.aam.battle.players.aircraft import find_strike_target, list_strike_hexes
from simcc.games.aam.battle.rules.queries.combat import get_shot, is_legal_second_target
from simcc.games.aam.battle.rules.queries.movement import list_destinations
from simcc.games.aam.battle.state.game import NO_HEX, NO_INDEX


@battle_function
def select_destination(game: Any, hexes: Any, memory: Any, piece: Any, speed: int, occasion: int) -> int:
    count = list_destinations(game, hexes, piece, speed, occasion, memory.candidate_hexes)
    return to_int64(memory.candidate_hexes[draw_integer(memory.policy_rng, count)])


@noinline_battle_function
def select_aircraft_hex(game: Any, hexes: Any, memory: Any, aircraft: Any) -> int:
    count = list_strike_hexes(game, hexes, memory, find_strike_target(game, hexes, memory, aircraft)[0])
    return to_int64(memory.candidate_hexes[draw_integer(memory.policy_rng, count)]) if count else NO_HEX


@battle_function
def select_target(
    game: Any, hexes: Any, memory: Any, piece: Any, command: int, attack_type: int, first_index: int
) -> int:
    """Draw one of the legal targets, or return NO_INDEX."""
    enemy, count = game.sides[1 - piece.side], 0
    for index in range(enemy.piece_count):
        if enemy.pieces[index].is_attackable and is_legal_second_target(hexes, enemy, attack_type, first_index, index):
            memory.target_indices[count] = index
            count += get_shot(game, hexes, piece, command, attack_type, enemy.pieces[index]).dice > 0
    return to_int64(memory.target_indices[draw_integer(memory.policy_rng, count)]) if count else NO_INDEX
