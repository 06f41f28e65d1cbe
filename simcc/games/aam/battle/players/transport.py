"""The choice of passengers, and of when they get off."""

from typing import Any

from simcc.engine.compilation.linking import noinline_battle_function
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.map_tables import GROUND
from simcc.games.aam.battle.rules.queries.deployment import can_board
from simcc.games.aam.battle.rules.queries.pieces import get_distance
from simcc.games.aam.battle.state.game import NO_INDEX, Phase


@noinline_battle_function
def is_near_battle(game: Any, hexes: Any, memory: Any, carrier: Any) -> bool:
    """Return whether `carrier` is near the objective, or sees an enemy within `unloading_range`."""
    enemy, ranges = game.sides[1 - carrier.side], hexes[carrier.hex].range[GROUND]
    for index in range(enemy.piece_count):
        if enemy.pieces[index].on_ground and ranges[enemy.pieces[index].hex] <= memory.weights.unloading_range:
            return True
    return bool(get_distance(hexes, game.objective, carrier.hex) <= memory.weights.unloading_distance)


@noinline_battle_function
def select_passenger(game: Any, hexes: Any, memory: Any, carrier: Any) -> int:
    """Return the Soldier on foot, other than a commander, with farthest to walk, or else a light gun, or NO_INDEX."""
    side, best_index, best_priority = game.sides[carrier.side], NO_INDEX, 0
    if game.turn and (carrier.disrupted or side.is_withdrawing or is_near_battle(game, hexes, memory, carrier)):
        return NO_INDEX
    for index in range(side.piece_count):
        piece, card = side.pieces[index], side.pieces[index].card
        is_ready = game.turn == 0 or (piece.hex == carrier.hex and not (piece.disrupted or piece.halted))
        stays_behind = has_ability(card, Ability.COMMANDER_ABILITIES) or has_ability(card, Ability.INDIRECT_FIRE)
        if is_ready and card.speed <= 1 and not (stays_behind or card.is_large) and can_board(side, piece, carrier):
            distance = get_distance(hexes, game.objective, piece.hex) + has_ability(card, Ability.COMMAND_DEPENDENT)
            priority = max(distance - memory.weights.passenger_distance, 0) * (game.hex_count if card.speed else 1)
            if priority > best_priority:
                best_index, best_priority = index, priority
    return best_index


@noinline_battle_function
def should_unload(game: Any, hexes: Any, memory: Any, piece: Any, carrier: Any) -> bool:
    """Get off near the battle, or if the carrier has stopped. One that can fire from it stays until the endgame."""
    if game.sides[piece.side].is_withdrawing:
        return False
    is_safer_aboard = carrier.card.rear_defense >= piece.card.defense and not (carrier.disrupted or carrier.damaged)
    if piece.is_on_platform and is_safer_aboard and not (piece.card.artillery or memory.is_endgame):
        return False
    return not carrier.has_moved[Phase.MOVEMENT.value] or is_near_battle(game, hexes, memory, carrier)
