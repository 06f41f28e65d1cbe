"""Queries on the status of one piece."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import MAX_DEFENSE, Ability, has_ability
from simcc.games.aam.battle.map_tables import AIR
from simcc.games.aam.battle.state.game import ARMORED, FRAGILE, NO_HEX, NO_INDEX
from simcc.games.aam.cards import AIRCRAFT


@inline_battle_function
def get_distance(hexes: Any, hex: int, other_hex: int) -> int:
    return to_int64(hexes[hex].range[AIR, other_hex])


@inline_battle_function
def is_at_objective(game: Any, hexes: Any, hex: int) -> bool:
    """Return whether `hex` is the objective or adjacent to it."""
    return get_distance(hexes, game.objective, hex) <= 1


@inline_battle_function
def is_in_reserve(piece: Any) -> bool:
    """Return whether the piece is a Hero or a Paratrooper that has not entered."""
    return bool(piece.hex == NO_HEX and piece.card.kind != AIRCRAFT and not piece.removed)


@inline_battle_function
def is_doomed(piece: Any) -> bool:
    """Return whether this turn's hits are enough to destroy any piece with its armor."""
    return bool(piece.hits >= 3 + piece.heavy_armor)


@inline_battle_function
def can_be_disrupted(piece: Any) -> bool:
    return not (piece.disrupted or has_ability(piece.card, Ability.FANATIC))


@inline_battle_function
def encode_defense_profile(piece: Any, defense: int, resolve: int) -> int:
    """Combine the piece's durability, whether `resolve` exceeds 1, and `defense` into one table index."""
    durability = to_int64(piece.durability) if piece.durability <= ARMORED else FRAGILE
    return to_int64((2 * durability + (resolve > 1)) * (MAX_DEFENSE + 1) + defense)


@battle_function
def find_piece_index(side: Any, piece_id: int) -> int:
    for index in range(side.piece_count):
        if side.pieces[index].id == piece_id:
            return index
    return NO_INDEX


@noinline_battle_function
def is_capturable(game: Any, hexes: Any, piece: Any) -> bool:
    """Return whether an enemy that is not disrupted is within `capture_range` of the piece."""
    enemy = game.sides[1 - piece.side]
    if piece.on_ground:
        distances = hexes[piece.hex].range[AIR]
        for index in range(enemy.piece_count):
            captor = enemy.pieces[index]
            if captor.on_ground and not captor.disrupted and distances[captor.hex] <= game.rules.capture_range:
                return True
    return False
