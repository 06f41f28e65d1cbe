"""Validating and following the route that a player declares for a move."""

from typing import Any

from simcc.engine.board import count_turns, reverse_direction
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.map_tables.terrain import BARRED, ROAD_BONUS
from simcc.games.afv.battle.players.dispatch import choose_to_fire_en_route
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, validate_direction
from simcc.games.afv.battle.rules.fire_orders import fire_weapons
from simcc.games.afv.battle.rules.movement import enter_hex
from simcc.games.afv.battle.rules.queries.movement import (
    can_stop,
    compute_movement_points,
    compute_step_cost,
    is_toward_own_edge,
    is_wire_step,
)
from simcc.games.afv.battle.rules.queries.stacks import compute_stack_points, is_in_stack
from simcc.games.afv.battle.rules.stacks import find_stack_member, validate_stack_stop
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import MAX_STEPS, GameState
from simcc.games.afv.battle.state.pieces import NO_INDEX, Piece, is_on_map, is_vehicle
from simcc.games.afv.cards import Order

STOPPED = -1  # the movement points of a unit whose move was interrupted


@battle_function
def validate_vehicle_step(
    game: GameState, tables: MapTables, vehicle: Piece, hex: int, direction: int, facing: int, is_first_step: bool
) -> None:
    validate_direction(facing)
    is_reversing = direction == reverse_direction(facing)
    if direction != facing and not is_reversing:
        raise IllegalChoiceError("A vehicle moves only forward or in reverse (B.2).")
    if is_first_step and vehicle.hull_down and not (is_reversing and facing == vehicle.facing):
        raise IllegalChoiceError("A hull-down vehicle must reverse out of its hex (C.1).")
    next_hex = tables.hex_terrain[hex].neighbour[direction]
    if vehicle.broken and not (is_reversing and is_toward_own_edge(game, tables, vehicle, hex, next_hex)):
        raise IllegalChoiceError("A broken vehicle only reverses toward its own edge (O).")


@battle_function
def compute_allowance(game: GameState, piece: Piece, step: int) -> int:
    return compute_stack_points(game, piece, step) if game.has_stack else compute_movement_points(game, piece)


@battle_function
def validate_and_store_route(game: GameState, tables: MapTables, piece: Piece, order: Order, route: Any) -> None:
    """Validate `route` on the present board, and copy it to `game.route`."""
    if not 0 <= route.step_count <= (MAX_STEPS if order == Order.MOVE else 1):
        raise IllegalChoiceError("The route has too many steps for the order.")
    game.route.step_count = route.step_count
    if not route.step_count:
        return
    hex, facing, spent, road_bonus = piece.hex, piece.facing, 0, 0
    for step in range(route.step_count):
        direction, turn_count = route.directions[step], 0
        validate_direction(direction)
        cost = compute_step_cost(game, tables, piece, hex, direction, order)
        if cost == BARRED:
            raise IllegalChoiceError("The unit cannot enter the hex.")
        if is_vehicle(piece):
            validate_vehicle_step(game, tables, piece, hex, direction, route.facings[step], step == 0)
            turn_count, facing = count_turns(facing, route.facings[step]), route.facings[step]
        previous_hex, hex = hex, tables.hex_terrain[hex].neighbour[direction]
        if step + 1 < route.step_count and is_wire_step(game, piece, previous_hex, hex):
            raise IllegalChoiceError("Entering or leaving wire ends a Move (F106).")
        if order == Order.MOVE:
            if tables.hex_terrain[hex].road:
                road_bonus = ROAD_BONUS
            spent += cost + turn_count
            if spent > compute_allowance(game, piece, step) + road_bonus:
                raise IllegalChoiceError("The route costs more movement points than the unit has.")
        elif turn_count > 1 or (is_vehicle(piece) and not compute_movement_points(game, piece)):
            raise IllegalChoiceError("An Advance needs a movement point, and allows one change of facing.")
        if game.has_stack:
            validate_stack_stop(game, game.sides[piece.side], hex, step + 1)
        game.route.directions[step], game.route.facings[step] = direction, facing
    if not can_stop(game, piece, hex):
        raise IllegalChoiceError("The unit cannot end its move in the hex.")


@battle_function
def rotate_vehicle(battle: Battle, vehicle: Piece, facing: int) -> int:
    """B: change facing, and return its cost in movement points."""
    turn_count = count_turns(vehicle.facing, facing)
    if turn_count:
        vehicle.facing = facing
        battle.game.board_version += 1
        log_event(battle, Event.FACE, vehicle, facing)
    return turn_count


@battle_function
def take_free_shot(battle: Battle, tables: MapTables, vehicle: Piece) -> bool:
    """A.1. Returns whether `vehicle` can still move, since a trigger of the attack may break or wreck it."""
    game, was_broken = battle.game, vehicle.broken
    game.has_free_shot = False
    fire_weapons(battle, tables, vehicle)
    return is_on_map(vehicle) and vehicle.broken == was_broken and not game.ending


@battle_function
def execute_route(battle: Battle, tables: MapTables, piece: Piece, order: Order) -> int:
    """Follow `game.route`. Returns the movement points left (for an Advance, the free turns), or `STOPPED`.

    The allowance is computed again for each step, since an event can lower it.
    """
    game, route, end_hex = battle.game, battle.game.route, piece.hex
    for step in range(route.step_count):
        end_hex = tables.hex_terrain[end_hex].neighbour[route.directions[step]]
    spent, road_bonus, hex, first_number = 0, 0, piece.hex, piece.number
    for step in range(route.step_count):
        game.route_step = step
        if game.has_stack and not is_in_stack(piece, hex, step):  # the others continue without it
            number = find_stack_member(game.sides[piece.side], hex, step)
            if number == NO_INDEX:
                return STOPPED
            piece = game.sides[piece.side].pieces[number]
        if is_vehicle(piece):
            if (
                step
                and game.has_free_shot
                and choose_to_fire_en_route(game, tables, battle.players[piece.side], piece, end_hex)
            ):
                if not take_free_shot(battle, tables, piece):
                    return STOPPED
            spent += rotate_vehicle(battle, piece, route.facings[step])
        hex = tables.hex_terrain[hex].neighbour[route.directions[step]]
        if tables.hex_terrain[hex].road:
            road_bonus = ROAD_BONUS
        points = compute_allowance(game, piece, step) + road_bonus - spent
        cost = enter_hex(battle, tables, piece, route.directions[step], order, points)
        if cost == BARRED:
            return STOPPED
        spent += cost * (order == Order.MOVE)
    if piece.number != first_number or (game.has_stack and piece.broken):
        return STOPPED
    return (
        max(0, compute_allowance(game, piece, max(route.step_count - 1, 0)) + road_bonus - spent)
        if order == Order.MOVE
        else 1 - spent
    )
