"""G: loading, towing and unloading. E: Partisans in civilian vehicles."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_to_board, choose_to_tow
from simcc.games.afv.battle.rules.board_state import place_in_hex, remove_from_hex
from simcc.games.afv.battle.rules.casualties import (
    break_infantry,
    eliminate_piece,
    find_free_neighbour,
    remove_from_play,
)
from simcc.games.afv.battle.rules.queries.board import is_hostile
from simcc.games.afv.battle.rules.queries.movement import has_seat
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    Status,
    count_seats,
    is_gun_crew,
    is_on_map,
    is_riding_in,
)


@battle_function
def load_rider(battle: Battle, piece: Piece, vehicle: Piece) -> None:
    if piece.hex != NO_HEX:
        remove_from_hex(battle, piece)
    piece.status, piece.riding_in, piece.hex = Status.RIDING, vehicle.number, NO_HEX
    vehicle.seats_taken += count_seats(piece)
    battle.game.sides[piece.side].has_riders = True
    log_event(battle, Event.LOAD, piece, vehicle.number)


@battle_function
def offer_boarding(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """G.3: infantry with a movement point left may load into a vehicle in its hex."""
    game = battle.game
    side = game.sides[piece.side]
    for number in side.vehicles[: side.vehicle_count]:
        vehicle = side.pieces[number]
        if is_on_map(piece) and is_on_map(vehicle) and vehicle.hex == piece.hex and has_seat(vehicle, piece):
            if choose_to_board(game, tables, battle.players[piece.side], piece, vehicle):
                load_rider(battle, piece, vehicle)


@battle_function
def offer_towing(battle: Battle, tables: MapTables, vehicle: Piece) -> None:
    """G.5: a transport that starts its move in a gun's hex may load it."""
    game = battle.game
    side = game.sides[vehicle.side]
    for piece in side.pieces[: side.piece_count]:
        if is_on_map(piece) and piece.hex == vehicle.hex and is_gun_crew(piece) and not piece.broken:
            if has_seat(vehicle, piece) and choose_to_tow(game, tables, battle.players[vehicle.side], vehicle):
                load_rider(battle, piece, vehicle)


@battle_function
def is_towing(side: Side, vehicle: Piece) -> bool:
    for piece in side.pieces[: side.piece_count]:
        if is_riding_in(piece, vehicle) and is_gun_crew(piece):
            return True
    return False


@battle_function
def unload_piece(battle: Battle, tables: MapTables, piece: Piece, vehicle: Piece) -> bool:
    """Place `piece` in the hex of `vehicle`, or else next to it. Returns whether there was a hex for it."""
    game, hex = battle.game, vehicle.hex
    if not tables.hex_terrain[hex].firm or game.hex_states[hex].blaze or is_hostile(game, piece.side, hex):
        hex = find_free_neighbour(game, tables, piece.side, hex, vehicle.facing)
    if hex != NO_HEX:
        log_event(battle, Event.UNLOAD, piece, hex)
        misses_enemy_turn = is_gun_crew(piece) and piece.side == game.active_side  # G.5
        piece.activation_turn, piece.riding_in = game.turn + misses_enemy_turn, NO_INDEX
        place_in_hex(battle, tables, piece, hex)
    return hex != NO_HEX


@battle_function
def unload_riders(battle: Battle, tables: MapTables, vehicle: Piece) -> None:
    side = battle.game.sides[vehicle.side]
    for piece in side.pieces[: side.piece_count]:
        if is_riding_in(piece, vehicle) and unload_piece(battle, tables, piece, vehicle):
            vehicle.seats_taken -= count_seats(piece)


@battle_function
def deploy_partisan(battle: Battle, tables: MapTables, car: Piece, is_broken: bool) -> bool:
    """E: deploy the next waiting Partisan unit from `car`. Returns whether one was deployed."""
    side = battle.game.sides[car.side]
    for piece in side.pieces[: side.piece_count]:
        if piece.status == Status.WAITING and unload_piece(battle, tables, piece, car):
            side.waiting_count -= 1
            piece.activation_turn = 0
            if is_broken:
                break_infantry(battle, piece)
            return True
    return False


@battle_function
def remove_car(battle: Battle, side: Side) -> None:
    """Waiting Partisan units for which no civilian vehicle is left are eliminated."""
    side.car_count -= 1
    for piece in side.pieces[: side.piece_count]:
        if side.waiting_count > side.car_count and piece.status == Status.WAITING:
            side.waiting_count -= 1
            eliminate_piece(battle, piece)


@battle_function
def replace_car_with_partisan(battle: Battle, tables: MapTables, car: Piece) -> None:
    """E: a vehicle from which a Partisan unit deploys leaves the game."""
    if deploy_partisan(battle, tables, car, False):
        log_event(battle, Event.WITHDRAW, car)
        remove_from_play(battle, car, Status.LEFT)
        remove_car(battle, battle.game.sides[car.side])
