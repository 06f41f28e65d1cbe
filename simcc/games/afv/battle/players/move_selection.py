"""Planning a unit's move, and the choices during it."""

from collections.abc import Callable
from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import get_worth
from simcc.games.afv.battle.players.goal_selection import update_goal
from simcc.games.afv.battle.players.influence_maps import compute_influence_maps
from simcc.games.afv.battle.players.path_planning import find_best_facing
from simcc.games.afv.battle.players.shot_cache import locate_unit
from simcc.games.afv.battle.rules.queries.movement import can_exit, is_exit_hex
from simcc.games.afv.battle.simd import pad_length
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    Status,
    has_hand_weapon,
    is_ready,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order

MAX_TURN_COUNT = 3  # hexsides between any two facings


@battle_function
def choose_route(player: Player) -> Any:
    """The `ROUTE` of the unit that is about to move, which was planned when the unit was chosen."""
    return player.route


@battle_function
def choose_to_exit(game: GameState, tables: MapTables, player: Player, piece: Piece) -> bool:
    """Q.2: a unit exits if its goal is on the exit edge."""
    goal = player.units[piece.number].goal
    return goal != NO_HEX and is_exit_hex(tables, game.sides[piece.side], goal)


@battle_function
def choose_to_go_upstairs(piece: Piece) -> bool:
    """F.8: a hand weapon strikes a vehicle's rear from a second floor."""
    return has_hand_weapon(piece)


@battle_function
def compute_fire_first_threshold(tables: MapTables, player: Player, vehicle: Piece) -> float:
    """A share of the value of the best shot from the end of the planned route."""
    hex = vehicle.hex
    for step in range(player.route.step_count):
        hex = tables.hex_terrain[hex].neighbour[player.route.directions[step]]
    return player.weights.fire_first_share * player.gain[hex]


@battle_function
def plan_move(
    game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order, find_route: Callable[..., bool]
) -> bool:
    """Plan the goal and the route of `piece`, and return whether the move is worth an order."""
    located = locate_unit(player, piece)
    update_goal(game, tables, player, located)
    player.move_value = 0.0
    compute_influence_maps(game, tables, player, located, order)
    if find_route(game, tables, player, piece, order, NO_HEX):
        return True
    is_exiting = can_exit(game, tables, locate_unit(player, piece)) and choose_to_exit(game, tables, player, piece)
    if is_exiting or piece.seats_taken:
        player.move_value = get_worth(player, piece)
        return True
    if not is_vehicle(piece) or piece.bogged or piece.status == Status.HIDDEN:
        return False
    gain = find_best_facing(game, tables, player, piece, MAX_TURN_COUNT if order == Order.MOVE else 1)[1]
    player.move_value = player.weights.facing_value_share * gain
    return gain > player.weights.min_facing_gain


@battle_function
def plan_stationary_shot(player: Player, vehicle: Piece) -> None:
    """A.1: plan an order in which `vehicle` only takes its free shot."""
    player.route.step_count, player.threat_hex, player.move_value = 0, NO_HEX, 0.0
    player.gain[vehicle.hex] = player.danger[vehicle.hex] = 0


@battle_function
def copy_route(destination: Any, source: Any) -> None:
    destination.step_count = source.step_count
    for step in range(source.step_count):
        destination.directions[step], destination.facings[step] = source.directions[step], source.facings[step]


@battle_function
def save_plan(tables: MapTables, player: Player) -> None:
    """Keep what a move reads while it is executed, so that another can be planned."""
    copy_route(player.saved_route, player.route)
    saved = player.saved_hexes
    saved[0], saved[1], saved[2] = player.threat_hex, player.influence_start, player.influence_stop
    for hex in range(pad_length(tables.hex_count)):
        player.saved_maps[0, hex], player.saved_maps[1, hex] = player.gain[hex], player.danger[hex]


@battle_function
def restore_plan(tables: MapTables, player: Player) -> None:
    copy_route(player.route, player.saved_route)
    saved = player.saved_hexes
    player.threat_hex, player.influence_start, player.influence_stop = saved[0], saved[1], saved[2]
    for hex in range(pad_length(tables.hex_count)):
        player.gain[hex], player.danger[hex] = player.saved_maps[0, hex], player.saved_maps[1, hex]


@battle_function
def choose_next_follower(game: GameState, player: Player, first: Piece, previous: Piece) -> int:
    """The next unit of the group of `first`, or `NO_INDEX`. Leaders go first, and the others gather around them."""
    if previous.number == first.number:
        player.group_anchor, player.shares_influence = first.hex, not (is_vehicle(first) or is_ready(first.main))
    elif previous.kind == PieceKind.LEADER:
        player.group_anchor = previous.hex
    side, chosen = game.sides[player.side], NO_INDEX
    for piece in side.pieces[: side.piece_count]:
        if piece.pending_order == game.order_id and (chosen == NO_INDEX or piece.kind == PieceKind.LEADER):
            chosen = piece.number
    return chosen


@battle_function
def plan_follower_move(
    game: GameState,
    tables: MapTables,
    player: Player,
    piece: Piece,
    first: Piece,
    order: Order,
    find_route: Callable[..., bool],
) -> bool:
    """Infantry shares the goal of `first` and, unless it has a main weapon, the group's influence maps."""
    memory = player.units[piece.number]
    if is_vehicle(piece):
        is_useful = plan_move(game, tables, player, piece, order, find_route)
        player.shares_influence = False
    else:
        if is_ready(piece.main) or not player.shares_influence:
            compute_influence_maps(game, tables, player, piece, order)
        player.shares_influence, memory.goal = not is_ready(piece.main), player.units[first.number].goal
        memory.goal_value = player.units[first.number].goal_value
        is_useful = find_route(game, tables, player, piece, order, player.group_anchor)
    if is_useful or piece.kind == PieceKind.LEADER:
        memory.move_turn = game.turn
    return is_useful
