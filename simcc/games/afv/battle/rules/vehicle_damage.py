"""O, P: broken and wrecked vehicles."""

from simcc.engine.board import BLOCKED, OFF_MAP, reverse_direction
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_to_deploy_from_wreck
from simcc.games.afv.battle.rules.board_state import add_obstruction, displace_piece, place_in_hex
from simcc.games.afv.battle.rules.casualties import (
    break_infantry,
    eliminate_piece,
    eliminate_with_riders,
    find_free_neighbour,
    mark_needs_recovery,
)
from simcc.games.afv.battle.rules.markers import draw_smoke
from simcc.games.afv.battle.rules.new_pieces import announce_piece
from simcc.games.afv.battle.rules.transport import deploy_partisan, remove_car, unload_riders
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, Piece, is_on_map, is_riding_in, is_vehicle

CIVILIAN_PENALTY = 2  # Q.1, in VP


@battle_function
def break_vehicle(battle: Battle, tables: MapTables, vehicle: Piece) -> None:
    """O, G.4: its riders break too, and unload."""
    vehicle.broken = True
    mark_needs_recovery(battle.game, vehicle)
    log_event(battle, Event.BREAK, vehicle)
    if vehicle.seats_taken:
        side = battle.game.sides[vehicle.side]
        for piece in side.pieces[: side.piece_count]:
            if is_riding_in(piece, vehicle) and not piece.broken:
                break_infantry(battle, piece)
        unload_riders(battle, tables, vehicle)


@battle_function
def resolve_civilian_wreck(battle: Battle, tables: MapTables, car: Piece) -> None:
    """A.3, E, Q.1: the enemy pays a penalty, unless the owner deploys a Partisan unit from the wreck."""
    side = battle.game.sides[car.side]
    if not (choose_to_deploy_from_wreck(side) and deploy_partisan(battle, tables, car, True)):
        get_enemy(battle.game, car).vp -= CIVILIAN_PENALTY
        log_event(battle, Event.PENALTY, car, CIVILIAN_PENALTY)
    remove_car(battle, side)


@battle_function
def place_bailed_out_crew(battle: Battle, tables: MapTables, vehicle: Piece) -> None:
    """A.4, P: a broken Weapon team appears behind the wreck if it can, or else next to it."""
    side = battle.game.sides[vehicle.side]
    hex = find_free_neighbour(battle.game, tables, vehicle.side, vehicle.hex, reverse_direction(vehicle.facing))
    if hex != NO_HEX:
        side.pieces[side.piece_count] = battle.catalog.units[side.crew_id]
        crew = side.pieces[side.piece_count]
        crew.side, crew.number, crew.bailed_out, crew.broken = side.side, side.piece_count, True, True
        side.piece_count += 1
        side.has_unarmoured = True
        announce_piece(battle, crew)
        mark_needs_recovery(battle.game, crew)
        log_event(battle, Event.BAIL_OUT, crew, hex, vehicle.number)
        place_in_hex(battle, tables, crew, hex)


@battle_function
def clear_burning_hex(battle: Battle, tables: MapTables, hex: int) -> None:
    """Infantry leaves a hex with a blaze, and is eliminated if it cannot."""
    game = battle.game
    for index in (1 - game.active_side, game.active_side):
        side = game.sides[index]
        if game.hex_states[hex].figures[index]:
            for piece in side.pieces[: side.piece_count]:
                if is_on_map(piece) and piece.hex == hex and not is_vehicle(piece):
                    neighbour = find_free_neighbour(game, tables, index, hex, 0)
                    if neighbour == NO_HEX:
                        eliminate_piece(battle, piece)
                    else:
                        displace_piece(battle, tables, piece, neighbour)


@battle_function
def wreck_vehicle(battle: Battle, tables: MapTables, vehicle: Piece) -> None:
    """P: the wreck burns, with smoke in the hex behind it. A.3: a civilian wreck has only smoke, in its own hex."""
    game, hex = battle.game, vehicle.hex
    state, smoke_hex = game.hex_states[hex], hex
    if not vehicle.civilian:
        direction = reverse_direction(vehicle.facing)
        while tables.hex_terrain[hex].neighbour[direction] == OFF_MAP:
            direction = (direction + 1) % 6
        smoke_hex, state.blaze = tables.hex_terrain[hex].neighbour[direction], True
    smoke = draw_smoke(game, tables, game.sides[vehicle.side], smoke_hex)
    state.wrecks, state.wreck_cover = state.wrecks + 1, max(state.wreck_cover, vehicle.cover)
    add_obstruction(game, tables, hex, BLOCKED if state.blaze else vehicle.cover, state.blaze > 0)
    log_event(battle, Event.WRECK, vehicle, hex, smoke_hex, smoke)
    eliminate_with_riders(battle, vehicle)
    if vehicle.civilian:
        resolve_civilian_wreck(battle, tables, vehicle)
    else:
        clear_burning_hex(battle, tables, hex)
        place_bailed_out_crew(battle, tables, vehicle)


@battle_function
def eliminate_unit(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """Eliminate infantry, or wreck a vehicle."""
    if is_vehicle(piece):
        wreck_vehicle(battle, tables, piece)
    else:
        eliminate_piece(battle, piece)


@battle_function
def break_unit(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """Break a unit of any kind without a defense roll. A broken or civilian vehicle is wrecked."""
    if not is_vehicle(piece):
        break_infantry(battle, piece)
    elif piece.broken or piece.civilian:
        wreck_vehicle(battle, tables, piece)
    else:
        break_vehicle(battle, tables, piece)
