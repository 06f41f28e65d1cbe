"""C, D: setting up a side's units and fortifications."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.map_tables.terrain import BOAT
from simcc.games.afv.battle.players.dispatch import (
    choose_decoy_hex,
    choose_fortification_hex,
    choose_setup_facing,
    choose_setup_hex,
    choose_starting_rider,
)
from simcc.games.afv.battle.rules.board_state import add_rubble, place_in_hex
from simcc.games.afv.battle.rules.casualties import remove_from_play
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece, validate_direction, validate_hex
from simcc.games.afv.battle.rules.queries.movement import has_seat
from simcc.games.afv.battle.rules.queries.setup import (
    UNUSABLE,
    can_hide,
    can_place_decoy,
    compute_fortification_overflow,
    compute_setup_overflow,
    get_fortification_area,
    get_setup_area,
    has_unit,
    is_unplaced,
)
from simcc.games.afv.battle.rules.transport import load_rider
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, Status, is_gun_crew, is_on_map, is_vehicle


@battle_function
def validate_setup_hex(game: GameState, tables: MapTables, piece: Piece, hex: int) -> None:
    """`NO_HEX` is legal only if no hex is usable."""
    overflow = UNUSABLE
    if hex != NO_HEX:
        validate_hex(tables, hex)
        overflow = compute_setup_overflow(game, tables, piece, hex)
        if overflow == UNUSABLE:
            raise IllegalChoiceError("The unit cannot set up in the hex.")
    for other in range(tables.hex_count if overflow else 0):
        if compute_setup_overflow(game, tables, piece, other) < overflow:
            raise IllegalChoiceError("The unit must set up in its side's area while there is room.")


@battle_function
def validate_fortification_hex(game: GameState, tables: MapTables, side: Side, fortification: int, hex: int) -> None:
    validate_hex(tables, hex)
    overflow = compute_fortification_overflow(game, tables, side, fortification, hex)
    if overflow == UNUSABLE:
        raise IllegalChoiceError("The fortification cannot be placed in the hex.")
    for other in range(tables.hex_count if overflow else 0):
        is_vacant = not has_unit(game, side.side, other)
        if is_vacant and compute_fortification_overflow(game, tables, side, fortification, other) < overflow:
            raise IllegalChoiceError("The fortification must be in its side's area while there is room.")


@battle_function
def hide_piece(battle: Battle, tables: MapTables, ranking: Any, piece: Piece, hex: int) -> None:
    game = battle.game
    piece.status, piece.hex = Status.HIDDEN, hex
    game.sides[piece.side].hidden_count += 1
    game.hex_states[hex].markers[piece.side] += 1
    if piece.entry_hex != NO_HEX:  # a ruling: a unit in a named hex has no second marker
        return
    decoy = choose_decoy_hex(game, tables, battle.players[piece.side], ranking, piece)
    if decoy != NO_HEX:
        validate_hex(tables, decoy)
        if not can_place_decoy(game, tables, piece, decoy):
            raise IllegalChoiceError("A Hidden marker cannot be placed in the hex.")
        piece.decoy = decoy
        game.hex_states[decoy].markers[piece.side] += 1


@noinline_battle_function
def deploy_piece(battle: Battle, tables: MapTables, ranking: Any, piece: Piece) -> None:
    game = battle.game
    side = game.sides[piece.side]
    hex = i64(piece.entry_hex)
    if hex == NO_HEX:
        hex = choose_setup_hex(game, tables, battle.players[piece.side], ranking, piece)
        validate_setup_hex(game, tables, piece, hex)
    if hex == NO_HEX:
        if piece.mobility != BOAT:  # a boat is left out of a battle that has no water for it
            game.setup_failure = 1 + get_setup_area(piece)
        remove_from_play(battle, piece, Status.LEFT)
        side.conditions.surrender -= piece.purchase != NO_INDEX
        return
    facing = choose_setup_facing(tables, side, hex)
    validate_direction(facing)
    piece.facing = facing
    is_gun_or_afv = is_gun_crew(piece) or (is_vehicle(piece) and not piece.civilian)
    if is_gun_or_afv and side.conditions.hidden and can_hide(game, tables, side, hex):
        hide_piece(battle, tables, ranking, piece, hex)
    else:
        place_in_hex(battle, tables, piece, hex)
    piece.hull_down = is_gun_or_afv and side.conditions.hull_down > 0
    flags = piece.hull_down + 2 * (piece.status == Status.HIDDEN)
    log_event(battle, Event.SET_UP, piece, hex, piece.facing, piece.decoy, flags)


@battle_function
def load_starting_riders(battle: Battle, side: Side, vehicle: Piece) -> None:
    """G.2: units that are not yet set up may start in a vehicle."""
    while True:
        number = choose_starting_rider(battle.game, battle.players[side.side], vehicle)
        if number == NO_INDEX:
            return
        piece = get_chosen_piece(side, number)
        if is_vehicle(piece) or not (is_unplaced(piece) and has_seat(vehicle, piece)):
            raise IllegalChoiceError("The unit cannot start in the vehicle.")
        load_rider(battle, piece, vehicle)


@battle_function
def add_fortification(battle: Battle, tables: MapTables, side: Side, fortification: int, hex: int) -> None:
    log_event(battle, Event.FORTIFICATION, side, fortification, hex)
    if fortification == Fortification.RUBBLE:
        add_rubble(battle.game, tables, hex)
    else:
        state = battle.game.hex_states[hex]
        state.fortification, state.fortification_owner = fortification, side.side


@battle_function
def deploy_fortification(battle: Battle, tables: MapTables, ranking: Any, side: Side, fortification: int) -> None:
    hex = choose_fortification_hex(battle.game, tables, ranking, side, fortification)
    if hex == NO_HEX:
        battle.game.setup_failure = 1 + get_fortification_area(fortification)
    else:
        validate_fortification_hex(battle.game, tables, side, fortification, hex)
        add_fortification(battle, tables, side, fortification, hex)


@battle_function
def deploy_named_pieces(battle: Battle, tables: MapTables, ranking: Any, side: Side) -> None:
    for piece in side.pieces[: side.piece_count]:
        if piece.entry_hex != NO_HEX and is_unplaced(piece):
            deploy_piece(battle, tables, ranking, piece)


@battle_function
def deploy_side(battle: Battle, tables: MapTables, ranking: Any, side: Side) -> None:
    """In order: vehicles with their riders, leaders, and other infantry."""
    for number in side.vehicles[: side.vehicle_count]:
        vehicle = side.pieces[number]
        if is_unplaced(vehicle):
            deploy_piece(battle, tables, ranking, vehicle)
        if is_on_map(vehicle) and side.has_unarmoured:
            load_starting_riders(battle, side, vehicle)
    for number in side.leaders[: side.leader_count]:
        if is_unplaced(side.pieces[number]):
            deploy_piece(battle, tables, ranking, side.pieces[number])
    for piece in side.pieces[: side.piece_count]:
        if is_unplaced(piece):
            deploy_piece(battle, tables, ranking, piece)
