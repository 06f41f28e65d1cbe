"""The Move and Advance orders."""

from simcc.engine.board import count_turns
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import (
    choose_final_facing,
    choose_next_follower,
    choose_route,
    choose_stack,
    choose_to_exit,
    choose_to_fire,
    choose_to_fire_first,
    choose_to_go_upstairs,
    choose_to_move_follower,
    choose_to_unload,
)
from simcc.games.afv.battle.rules.close_combat import resolve_close_combat
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece, validate_direction
from simcc.games.afv.battle.rules.fire_orders import activate_piece, offer_assault_fire
from simcc.games.afv.battle.rules.hand import play_action_card, start_order
from simcc.games.afv.battle.rules.hidden_units import reveal_voluntarily
from simcc.games.afv.battle.rules.markers import place_smoke
from simcc.games.afv.battle.rules.movement import can_continue_move, roll_bog
from simcc.games.afv.battle.rules.queries.movement import can_exit
from simcc.games.afv.battle.rules.queries.objectives import DOUBLE_EXIT_CHIT, get_vp_multiplier
from simcc.games.afv.battle.rules.queries.orders import (
    can_activate,
    can_share_order,
    can_take_order,
    count_action_cards,
    find_leader,
    is_in_command,
)
from simcc.games.afv.battle.rules.queries.selections import Selection
from simcc.games.afv.battle.rules.queries.setup import has_unit
from simcc.games.afv.battle.rules.reinforcements import schedule_return
from simcc.games.afv.battle.rules.requests import request_hex
from simcc.games.afv.battle.rules.routes import (
    STOPPED,
    execute_route,
    rotate_vehicle,
    take_free_shot,
    validate_and_store_route,
)
from simcc.games.afv.battle.rules.stacks import dissolve_stack, form_stack
from simcc.games.afv.battle.rules.transport import (
    is_towing,
    offer_boarding,
    offer_towing,
    replace_car_with_partisan,
    unload_riders,
)
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    is_deployed,
    is_on_map,
    is_riding_in,
    is_vehicle,
)
from simcc.games.afv.cards import Action, Order


@battle_function
def offer_exit(battle: Battle, tables: MapTables, piece: Piece) -> bool:
    """Q.2: a unit that exits scores its VP, and at least 1, as do its riders. Returns whether it exited."""
    game = battle.game
    side = game.sides[piece.side]
    if not (can_exit(game, tables, piece) and choose_to_exit(game, tables, battle.players[piece.side], piece)):
        return False
    for other in side.pieces[: side.piece_count]:
        if other.number == piece.number or is_riding_in(other, piece):
            vp = max(1, other.vp) * get_vp_multiplier(game, DOUBLE_EXIT_CHIT)
            log_event(battle, Event.EXIT, other, vp)
            side.vp += vp
            schedule_return(battle, other)
    return True


@battle_function
def mark_group(game: GameState, tables: MapTables, leader: Piece, order: Order) -> None:
    """Mark the units that `leader` lets move: those in command and, by telephone, an American AFV in its hex (A.1)."""
    side = game.sides[leader.side]
    for piece in side.pieces[: side.piece_count]:
        if can_activate(game, piece) and can_take_order(piece, order):
            by_telephone = side.american and piece.american and is_on_map(piece) and piece.hex == leader.hex
            if piece.number == leader.number or by_telephone or is_in_command(tables, leader, piece):
                piece.pending_order = game.order_id


@battle_function
def mark_vehicles(game: GameState, tables: MapTables, vehicle: Piece, order: Order) -> None:
    """Mark the vehicles that may share the order of `vehicle` under `vehicles_per_order`."""
    side = game.sides[vehicle.side]
    for number in side.vehicles[: side.vehicle_count]:
        other = side.pieces[number]
        if can_share_order(game, tables, vehicle, other) and can_take_order(other, order):
            other.pending_order = game.order_id


@battle_function
def unload_after_move(battle: Battle, tables: MapTables, vehicle: Piece, order: Order) -> None:
    """G.1: riders unload at no cost, and after a Move a leader among them can activate others."""
    side, leader_number = battle.game.sides[vehicle.side], NO_INDEX
    for number in side.leaders[: side.leader_count]:
        if is_riding_in(side.pieces[number], vehicle):
            leader_number = number
    unload_riders(battle, tables, vehicle)
    if leader_number != NO_INDEX and order == Order.MOVE and is_on_map(side.pieces[leader_number]):
        mark_group(battle.game, tables, side.pieces[leader_number], order)


@battle_function
def move_vehicle(battle: Battle, tables: MapTables, vehicle: Piece, order: Order) -> None:
    """A.1: a vehicle's move, with one free shot before, during or after it."""
    game, player = battle.game, battle.players[vehicle.side]
    side = game.sides[vehicle.side]
    reveal_voluntarily(battle, tables, vehicle, NO_HEX)
    validate_and_store_route(game, tables, vehicle, order, choose_route(player))
    if vehicle.carrier and order == Order.MOVE:
        offer_towing(battle, tables, vehicle)
    game.has_free_shot = game.route.step_count > 0 or game.rulings.stationary_free_shot != 0
    can_move, was_broken = True, vehicle.broken
    if game.has_free_shot and choose_to_fire_first(game, tables, player, vehicle):
        can_move = take_free_shot(battle, tables, vehicle)
    if vehicle.bogged and can_move:
        roll_bog(battle, tables, vehicle)
    can_move = can_move and can_continue_move(game, vehicle, vehicle.hex, was_broken)
    points = execute_route(battle, tables, vehicle, order) if can_move else STOPPED
    if not is_on_map(vehicle) or game.ending:
        return
    if points > 0 and (order == Order.MOVE or not game.route.step_count) and offer_exit(battle, tables, vehicle):
        return
    if vehicle.seats_taken and choose_to_unload(game, tables, player, vehicle):
        cost = int(is_towing(side, vehicle))  # G.5
        if not cost or points > 0 or vehicle.bogged or vehicle.immobilized:
            points -= cost
            unload_after_move(battle, tables, vehicle, order)
    if points > 0:
        facing = choose_final_facing(game, tables, player, vehicle, points)
        validate_direction(facing)
        if count_turns(vehicle.facing, facing) > points:
            raise IllegalChoiceError("The change of facing costs more movement points than are left.")
        rotate_vehicle(battle, vehicle, facing)
    if game.has_free_shot:
        take_free_shot(battle, tables, vehicle)
    if (
        vehicle.civilian
        and is_on_map(vehicle)
        and side.waiting_count
        and choose_to_unload(game, tables, player, vehicle)
    ):
        replace_car_with_partisan(battle, tables, vehicle)


@battle_function
def toggle_floor(battle: Battle, piece: Piece) -> None:
    piece.upstairs = not piece.upstairs
    battle.game.board_version += 1
    log_event(battle, Event.STAIRS, piece, i64(piece.upstairs))


@battle_function
def offer_smoke_grenades(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """A39: smoke in or next to the hex of a unit with boxed movement."""
    side = battle.game.sides[piece.side]
    hex = request_hex(battle, tables, side, Selection.SMOKE_GRENADES.value, piece.hex, piece)
    if hex != NO_HEX:
        play_action_card(battle, side, Action.SMOKE_GRENADES)
        place_smoke(battle, tables, side, hex)


@battle_function
def move_infantry(battle: Battle, tables: MapTables, piece: Piece, order: Order) -> None:
    game, player = battle.game, battle.players[piece.side]
    side = game.sides[piece.side]
    if order == Order.MOVE and side.leader_count:
        stack_choice = choose_stack(game, tables, player, piece)
        form_stack(game, piece, stack_choice, choose_route(player).step_count)
    route = choose_route(player)
    if route.step_count:
        reveal_voluntarily(battle, tables, piece, NO_HEX)
    validate_and_store_route(game, tables, piece, order, route)
    if piece.upstairs and game.route.step_count:  # F.8: coming down takes the whole order
        toggle_floor(battle, piece)
        return
    if order == Order.MOVE and piece.boxed_movement and count_action_cards(side, Action.SMOKE_GRENADES):
        offer_smoke_grenades(battle, tables, piece)
    points, hex = execute_route(battle, tables, piece, order), piece.hex
    if game.has_stack:
        dissolve_stack(game, side)
    if order == Order.MOVE and count_action_cards(side, Action.ASSAULT_FIRE) and is_on_map(piece) and not game.ending:
        offer_assault_fire(battle, tables, piece)
    if points <= 0 or (order == Order.ADVANCE and game.route.step_count) or not can_continue_move(game, piece, hex, 0):
        return
    if offer_exit(battle, tables, piece):
        return
    state = game.hex_states[piece.hex]
    has_second_floor = game.special.second_floors and tables.hex_terrain[piece.hex].building and not state.collapsed
    if has_second_floor and not piece.upstairs and choose_to_go_upstairs(piece):
        toggle_floor(battle, piece)
    elif state.vehicles[piece.side] and order == Order.MOVE:
        offer_boarding(battle, tables, piece)


@battle_function
def move_piece(battle: Battle, tables: MapTables, piece: Piece, order: Order) -> None:
    activate_piece(battle.game, piece)
    if is_vehicle(piece):
        move_vehicle(battle, tables, piece, order)
    else:
        move_infantry(battle, tables, piece, order)


@battle_function
def move_followers(battle: Battle, tables: MapTables, first: Piece, order: Order) -> None:
    """Offer a move to each unit that a leader has marked, in the sequence that the player chooses."""
    game, player = battle.game, battle.players[first.side]
    piece, is_vehicle_group = first, is_vehicle(first) and game.rulings.vehicles_per_order > 1
    vehicle_count = 1
    while not game.ending:
        number = choose_next_follower(game, player, first, piece)
        if number == NO_INDEX:
            return
        piece = get_chosen_piece(game.sides[first.side], number)
        if piece.pending_order != game.order_id:
            raise IllegalChoiceError("No leader has activated the unit for this order.")
        piece.pending_order = 0
        if not (is_deployed(piece) and can_take_order(piece, order)):
            continue
        shares_order = is_vehicle_group and is_vehicle(piece)
        if shares_order and vehicle_count == game.rulings.vehicles_per_order:
            continue
        is_chosen = choose_to_move_follower(game, tables, player, piece, first, order)
        if shares_order and not is_chosen and game.rulings.stationary_free_shot:
            is_chosen = choose_to_fire(game, tables, player, piece)
        if is_chosen or piece.kind == PieceKind.LEADER:
            vehicle_count += shares_order
            move_piece(battle, tables, piece, order)


@battle_function
def move_group(battle: Battle, tables: MapTables, piece: Piece, order: Order) -> None:
    """Move `piece`, and then the other units that its leader activates. Close combat follows an Advance."""
    game = battle.game
    side = game.sides[piece.side]
    leader_number = NO_INDEX if is_vehicle(piece) else find_leader(game, tables, piece)
    if leader_number != NO_INDEX:
        mark_group(game, tables, side.pieces[leader_number], order)
    elif is_vehicle(piece) and game.rulings.vehicles_per_order > 1:
        mark_vehicles(game, tables, piece, order)
    piece.pending_order = 0
    move_piece(battle, tables, piece, order)
    if side.leader_count or game.rulings.vehicles_per_order > 1:
        move_followers(battle, tables, piece, order)
    if order == Order.ADVANCE:
        for other in side.pieces[: side.piece_count]:
            if other.last_order == game.order_id and is_on_map(other) and not (is_vehicle(other) or game.ending):
                if has_unit(game, 1 - side.side, other.hex):
                    resolve_close_combat(battle, tables, other)


@battle_function
def execute_move_order(battle: Battle, tables: MapTables, piece: Piece, order: Order) -> None:
    if not can_activate(battle.game, piece):
        raise IllegalChoiceError("The unit cannot be activated in this turn.")
    if not can_take_order(piece, order):
        raise IllegalChoiceError("The unit cannot take the order.")
    start_order(battle, battle.game.sides[piece.side], order)
    move_group(battle, tables, piece, order)
