"""Choices that arise outside the player's own orders."""

from collections.abc import Callable
from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import compute_reveal_cost, get_hold_fire_value, get_worth
from simcc.games.afv.battle.players.shot_cache import locate_unit, toggle_marker
from simcc.games.afv.battle.rules.queries.board import get_distance, may_see
from simcc.games.afv.battle.rules.queries.movement import can_evade, can_retreat
from simcc.games.afv.battle.rules.queries.orders import (
    can_react,
    can_react_with_ordnance,
    count_action_cards,
    has_reacted,
)
from simcc.games.afv.battle.rules.queries.weapons import ORDNANCE, can_snipe, is_in_melee
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.pieces import NO_DIRECTION, NO_HEX, NO_INDEX, Piece, Status, Weapon, is_on_map
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Action, Order


@battle_function
def compute_card_cost(player: Player) -> float:
    """The value that opportunity fire must exceed to be worth a Fire card."""
    return player.weights.min_shot_value + player.weights.opportunity_share * get_hold_fire_value(player)


@battle_function
def select_opportunity_fire(
    game: GameState,
    tables: MapTables,
    player: Player,
    mover: Piece,
    order: Order,
    card_cost: float,
    evaluate_attack: Callable[..., Any],
) -> tuple[int, int]:
    """The unit with the best net value, or `NO_INDEX`, and its attack type. A hidden unit tries both markers."""
    side, chosen, chosen_type, best = game.sides[player.side], NO_INDEX, ORDNANCE, 0.0
    for piece in side.pieces[: side.piece_count]:
        is_exempt = (piece.status == Status.HIDDEN) | (piece.spotted_order == game.order_id)
        if can_react(game, side, piece, mover, order) & (may_see(game, tables, mover.hex, piece) | is_exempt):
            cost = 0.0 if has_reacted(game, piece) else card_cost + compute_reveal_cost(game, player, piece)
            with_ordnance = can_react_with_ordnance(game, piece, mover)
            located = locate_unit(player, piece)
            attack_type, value = evaluate_attack(game, tables, player, located, mover, with_ordnance, best + cost)
            if value == 0 and piece.decoy != NO_HEX:
                toggle_marker(player, piece)
                player.units[piece.number].shot_version = NO_INDEX
                located = locate_unit(player, piece)
                attack_type, value = evaluate_attack(game, tables, player, located, mover, with_ordnance, best + cost)
            if value - cost > best:
                chosen, chosen_type, best = piece.number, attack_type, value - cost
    return chosen, chosen_type


@battle_function
def select_ambush_fire(
    game: GameState, tables: MapTables, player: Player, target: Piece, evaluate_attack: Callable[..., Any]
) -> tuple[int, int]:
    side, chosen, chosen_type, best = game.sides[player.side], NO_INDEX, ORDNANCE, 0.0
    for number in side.vehicles[: side.vehicle_count]:
        vehicle = side.pieces[number]
        if is_on_map(vehicle):
            attack_type, value = evaluate_attack(game, tables, player, vehicle, target, True, best)
            if value > best:
                chosen, chosen_type, best = vehicle.number, attack_type, value
    return chosen, chosen_type


@battle_function
def choose_ambush_casualty(side: Side, hex: int) -> int:
    """The unit in `hex` that an enemy's Ambush breaks: the weakest, and if possible an unbroken one."""
    chosen = NO_INDEX
    for piece in side.pieces[: side.piece_count]:
        if is_in_melee(piece, hex):
            other = piece if chosen == NO_INDEX else side.pieces[chosen]
            if chosen == NO_INDEX or (piece.broken, piece.firepower) < (other.broken, other.firepower):
                chosen = piece.number
    return chosen


@battle_function
def choose_to_attack_in_hex(piece: Piece, vehicle: Piece) -> bool:
    """I, I.1: a hand weapon is always used on a vehicle in the same hex."""
    return True


@battle_function
def find_covered_direction(game: GameState, tables: MapTables, piece: Piece, is_allowed: Callable[..., bool]) -> int:
    """The allowed direction with the most cover, or `NO_DIRECTION`."""
    neighbours, best = tables.hex_terrain[piece.hex].neighbour, NO_DIRECTION
    for direction in range(6):
        if is_allowed(game, tables, piece, direction):
            if (
                best == NO_DIRECTION
                or tables.hex_terrain[neighbours[direction]].cover > tables.hex_terrain[neighbours[best]].cover
            ):
                best = direction
    return best


@battle_function
def choose_evasion(game: GameState, tables: MapTables, piece: Piece) -> int:
    """I.1: the direction in which an overrun unit leaves, or `NO_DIRECTION`. It stays if it can play Demolitions."""
    if count_action_cards(game.sides[piece.side], Action.DEMOLITIONS):
        return NO_DIRECTION
    return find_covered_direction(game, tables, piece, can_evade)


@battle_function
def choose_retreat(game: GameState, tables: MapTables, piece: Piece) -> int:
    """The direction in which a routed unit retreats, or `NO_DIRECTION` if it cannot."""
    return find_covered_direction(game, tables, piece, can_retreat)


@battle_function
def choose_sniper_target(game: GameState, tables: MapTables, player: Player, hex: int) -> int:
    """The number of the most valuable enemy piece at or next to `hex`, or `NO_INDEX`."""
    enemy, chosen, best = get_enemy(game, player), NO_INDEX, 0.0
    for target in enemy.pieces[: enemy.piece_count]:
        if can_snipe(game, tables, hex, target):
            value = get_worth(player, target) * (1 + player.weights.sniper_broken_bonus * target.broken)
            if value > best:
                chosen, best = target.number, value
    return chosen


@battle_function
def choose_to_take_weapon(game: GameState, tables: MapTables, player: Player, piece: Piece, weapon: Weapon) -> bool:
    """K: a dropped weapon is always picked up, and a concealed one is taken when an enemy vehicle is in its range."""
    if weapon.hex != NO_HEX:
        return True
    enemy = get_enemy(game, player)
    for number in enemy.vehicles[: enemy.vehicle_count]:
        vehicle = enemy.pieces[number]
        if is_on_map(vehicle) and get_distance(tables, piece.hex, vehicle.hex) <= weapon.range:
            return True
    return False


@battle_function
def choose_to_deploy_from_wreck(side: Side) -> bool:
    """E: a Partisan unit deploys from a wreck only if no vehicle would be left for it."""
    return side.waiting_count >= side.car_count
