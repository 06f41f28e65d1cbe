"""Queries on set-up, on entry from off the map, and on passengers."""

from typing import Any

from simcc.engine.compilation.linking import inline_battle_function, noinline_battle_function
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.rules.queries.combat import is_enemy_adjacent
from simcc.games.aam.battle.rules.queries.movement import has_room
from simcc.games.aam.cards import AIRCRAFT, DRIVING, ON_FOOT, SOLDIER, VEHICLE


@inline_battle_function
def is_passable(hex_table: Any, piece: Any) -> bool:
    return bool(hex_table.is_passable[DRIVING if piece.card.kind == VEHICLE else ON_FOOT])


@inline_battle_function
def is_in_set_up_area(game: Any, hex_table: Any, piece: Any) -> bool:
    is_near_edge = hex_table.edge_distance[game.sides[piece.side].edge] < game.deployment_depth
    return bool(is_near_edge and is_passable(hex_table, piece))


@inline_battle_function
def is_partisan_hex(game: Any, hexes: Any, piece: Any, hex: int) -> bool:
    is_empty = game.sides[0].stack_sizes[hex] == 0 and game.sides[1].stack_sizes[hex] == 0
    return bool(hexes[hex].is_on_edge and is_empty and is_passable(hexes[hex], piece))


@noinline_battle_function
def can_deploy_in(game: Any, hexes: Any, piece: Any, hex: int) -> bool:
    """Rulings: with no empty edge hex a Partisan sets up as others do, and Vehicles share hexes in a full area."""
    if not 0 <= hex < game.hex_count:
        return False
    if has_ability(piece.card, Ability.PARTISAN):
        for other_hex in range(game.hex_count):
            if is_partisan_hex(game, hexes, piece, other_hex):
                return is_partisan_hex(game, hexes, piece, hex)
    if not is_in_set_up_area(game, hexes[hex], piece):
        return False
    if has_room(game, piece, hex):
        return True
    for other_hex in range(game.hex_count):
        other_hex = other_hex if game.sides[piece.side].edge == 0 else game.hex_count - 1 - other_hex  # own edge first
        if has_room(game, piece, other_hex) and is_in_set_up_area(game, hexes[other_hex], piece):
            return False
    return bool(game.sides[piece.side].stack_sizes[hex] < game.rules.stack_limit)


@inline_battle_function
def can_place_obstacle(game: Any, hexes: Any, side: Any, hex: int) -> bool:
    """Return whether `hex` is passable and outside the set-up area of the enemy of `side`."""
    if not 0 <= hex < game.hex_count:
        return False
    return bool(hexes[hex].is_passable[ON_FOOT] and hexes[hex].edge_distance[1 - side.edge] >= game.deployment_depth)


@inline_battle_function
def is_compatriot(hero: Any, other: Any) -> bool:
    return bool(other.card.kind == SOLDIER and other.card.nation == hero.card.nation)


@noinline_battle_function
def starts_in_reserve(side: Any, piece: Any) -> bool:
    """Ruling: a Hero sets up as others do if its force has no Soldier of its nation but Heroes."""
    if has_ability(piece.card, Ability.HERO):
        for index in range(side.piece_count):
            if is_compatriot(piece, side.pieces[index]) and not has_ability(side.pieces[index].card, Ability.HERO):
                return True
        return False
    return has_ability(piece.card, Ability.PARATROOPER)


@noinline_battle_function
def can_enter_in(game: Any, hexes: Any, piece: Any, hex: int) -> bool:
    """Return whether a Hero or a Paratrooper in reserve may enter in `hex`."""
    side = game.sides[piece.side]
    if not (0 <= hex < game.hex_count and has_room(game, piece, hex) and is_passable(hexes[hex], piece)):
        return False
    if not has_ability(piece.card, Ability.HERO):
        return not is_enemy_adjacent(game.sides[1 - piece.side], hexes, hex)
    for index in range(side.piece_count):
        other = side.pieces[index]
        if other.hex == hex and other.on_ground and is_compatriot(piece, other):
            return True
    return False


@noinline_battle_function
def can_fly_to(game: Any, hex: int) -> bool:
    """Return whether `hex` is on the map and has no Aircraft of either side."""
    for side_index in range(2):
        side = game.sides[side_index]
        for index in range(side.piece_count if side.has_aircraft else 0):
            if side.pieces[index].hex == hex and side.pieces[index].card.kind == AIRCRAFT:
                return False
    return bool(0 <= hex < game.hex_count)


@inline_battle_function
def has_free_seat(carrier: Any) -> bool:
    is_carrier = carrier.on_ground and has_ability(carrier.card, Ability.TRANSPORT)
    return bool(is_carrier and carrier.passenger_count < carrier.card.capacity)


@noinline_battle_function
def can_board(side: Any, piece: Any, carrier: Any) -> bool:
    """Return whether `carrier` has a seat for a passenger of this type, wherever the two are."""
    if not (piece.card.may_ride and piece.on_ground and has_free_seat(carrier)):
        return False
    card, is_light = carrier.card, has_ability(piece.card, Ability.LIGHT_ARTILLERY)
    if has_ability(card, Ability.LIGHT_TOWING):
        return is_light
    if not piece.card.artillery or has_ability(card, Ability.HEAVY_TRANSPORT):
        return True
    if not has_ability(card, Ability.LARGE_TRANSPORT):
        return is_light or (has_ability(card, Ability.GUN_TRANSPORT) and not piece.card.is_large)
    for index in range(side.piece_count):
        other = side.pieces[index]
        if other.carrier_id == carrier.id and other.card.artillery and not other.removed:
            return False
    return True
