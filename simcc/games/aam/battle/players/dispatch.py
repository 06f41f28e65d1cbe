"""Every choice that the rules ask of a player.

Each function passes the game and the choosing side's memory to the player that `player_type` selects. Where the random
player has no function of its own, both players use the same one. A yes-or-no choice is offered only when it is legal.
"""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.battle.map_tables import MAX_UNITS
from simcc.games.aam.battle.players import (
    aircraft,
    deployment,
    facing,
    initialization,
    movement,
    random_player,
    retreat,
    targeting,
    transport,
)
from simcc.games.aam.battle.rules.queries.pieces import can_be_disrupted
from simcc.games.aam.battle.state.game import PILLBOX, Stance
from simcc.games.aam.battle.state.player_memory import RANDOM_PLAYER


@battle_function
def prepare_player(battle: Any, side_index: int) -> None:
    """Tell a player that the set-up or a turn starts."""
    initialization.prepare_player(battle.game, battle.players[side_index], side_index)


@battle_function
def choose_deployment_hex(battle: Any, hexes: Any, piece: Any) -> int:
    memory = battle.players[piece.side]
    candidate_count = MAX_UNITS if memory.weights.player_type == RANDOM_PLAYER else memory.weights.candidate_hex_count
    return deployment.select_deployment_hex(battle.game, hexes, memory, piece, candidate_count)


@battle_function
def choose_entry_hex(battle: Any, hexes: Any, piece: Any) -> int:
    """Return the hex in which a Hero or a Paratrooper enters, or NO_HEX to keep it off the map."""
    return deployment.select_entry_hex(battle.game, hexes, battle.players[piece.side], piece)


@battle_function
def choose_passenger(battle: Any, hexes: Any, carrier: Any) -> int:
    """Return the index of a friendly piece that boards `carrier`, or NO_INDEX."""
    return transport.select_passenger(battle.game, hexes, battle.players[carrier.side], carrier)


@inline_battle_function
def choose_obstacle_hex(battle: Any, side_index: int, obstacle_index: int) -> int:
    """Return a hex, or NO_HEX to leave the obstacle unplaced."""
    list_index = int(battle.game.rules.obstacle_type == PILLBOX)
    return to_int64(battle.players[side_index].ranking.obstacle_hexes[list_index, obstacle_index])


@inline_battle_function
def choose_demolition(battle: Any, piece: Any) -> bool:
    """Return whether `piece` tries to remove the obstacle in its hex. A pillbox protects it."""
    return bool(battle.game.rules.obstacle_type != PILLBOX)


@inline_battle_function
def choose_initiative_reroll(battle: Any, piece: Any) -> bool:
    """Return whether the side of `piece` re-rolls an initiative that it has lost."""
    return True


@battle_function
def choose_stance(battle: Any, hexes: Any, side_index: int) -> Stance:
    return retreat.select_stance(battle.game, hexes, battle.players[side_index], side_index)


@inline_battle_function
def choose_first_move(battle: Any, side_index: int) -> bool:
    """Return whether the winner of the initiative goes first. Going second lets it see the enemy's moves."""
    return False


@battle_function
def choose_destination(battle: Any, hexes: Any, piece: Any, speed: int, occasion: int) -> int:
    """Return the hex in which `piece` ends its move, which may be its current one."""
    memory = battle.players[piece.side]
    if memory.weights.player_type == RANDOM_PLAYER:
        return random_player.select_destination(battle.game, hexes, memory, piece, speed, occasion)
    return movement.select_destination(battle.game, hexes, memory, piece, speed, occasion)


@inline_battle_function
def choose_exit(battle: Any, piece: Any) -> bool:
    """Return whether `piece` leaves the map by its own edge."""
    return bool(battle.game.sides[piece.side].is_withdrawing)


@battle_function
def choose_facing(battle: Any, hexes: Any, piece: Any) -> int:
    memory = battle.players[piece.side]
    if memory.weights.player_type == RANDOM_PLAYER:
        return to_int64(piece.facing)
    return facing.select_facing(battle.game, hexes, memory, piece)


@battle_function
def choose_unload(battle: Any, hexes: Any, piece: Any, carrier: Any) -> bool:
    return transport.should_unload(battle.game, hexes, battle.players[piece.side], piece, carrier)


@battle_function
def choose_smoke(battle: Any, hexes: Any, piece: Any) -> bool:
    return movement.should_lay_smoke(battle.game, hexes, battle.players[piece.side], piece)


@battle_function
def choose_aircraft_hex(battle: Any, hexes: Any, piece: Any) -> int:
    """Return the hex in which an Aircraft is placed, or NO_HEX to keep it off the map."""
    memory = battle.players[piece.side]
    if memory.weights.player_type == RANDOM_PLAYER:
        return random_player.select_aircraft_hex(battle.game, hexes, memory, piece)
    return aircraft.select_aircraft_hex(battle.game, hexes, memory, piece)


@battle_function
def choose_special_attack(battle: Any, hexes: Any, piece: Any, command: int) -> bool:
    """Return whether `piece` makes its once-a-game attack in place of its first."""
    return targeting.should_use_special_attack(battle.game, hexes, battle.players[piece.side], piece, command)


@battle_function
def choose_target(
    battle: Any, hexes: Any, piece: Any, command: int, attack_type: int, first_index: int, may_move: bool
) -> int:
    """Return the index of an enemy piece, or NO_INDEX. If `may_move`, a piece that makes no attack moves instead."""
    memory = battle.players[piece.side]
    if memory.weights.player_type == RANDOM_PLAYER:
        return random_player.select_target(battle.game, hexes, memory, piece, command, attack_type, first_index)
    return targeting.select_target(battle.game, hexes, memory, piece, command, attack_type, first_index, may_move)


@inline_battle_function
def choose_defensive_fire(battle: Any, piece: Any, mover: Any) -> bool:
    """Return whether `piece` fires at `mover`."""
    return can_be_disrupted(mover)


@battle_function
def choose_overrun_target(battle: Any, mover: Any) -> int:
    """Return the index of an enemy Soldier in the hex of `mover`, or NO_INDEX."""
    return targeting.select_overrun_target(battle.game, mover)
