"""Placing and removing pieces and markers."""

from simcc.engine.board import BLOCKED
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.victory import update_control
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.pieces import Piece, Status, is_vehicle

TOWERING_LEVEL = 99  # the level that smoke and blazes reach


@battle_function
def update_occupancy(game: GameState, piece: Piece, change: int) -> None:
    state = game.hex_states[piece.hex]
    state.vehicles[piece.side] += change * is_vehicle(piece)
    state.figures[piece.side] += change * piece.figures
    if not is_vehicle(piece) or (game.special.vehicles_take_objectives and not piece.civilian):  # Q
        state.holders[piece.side] += change
    game.board_version += 1


@battle_function
def remove_from_hex(battle: Battle, piece: Piece) -> None:
    update_occupancy(battle.game, piece, -1)
    update_control(battle, piece.hex)
    piece.upstairs = piece.hull_down = False
    if is_vehicle(piece):
        battle.game.obstructions.hindrance[piece.obstruction_index] = 0


@battle_function
def place_in_hex(battle: Battle, tables: MapTables, piece: Piece, hex: int) -> None:
    piece.hex, piece.status = hex, Status.ON_MAP
    update_occupancy(battle.game, piece, 1)
    if is_vehicle(piece):
        set_obstruction(battle.game, tables, i64(piece.obstruction_index), hex, i64(piece.cover), False)
    update_control(battle, hex)


@battle_function
def displace_piece(battle: Battle, tables: MapTables, piece: Piece, hex: int) -> None:
    """A forced move into an adjacent hex, which triggers no fire, mines or bog roll."""
    log_event(battle, Event.RETREAT, piece, hex, piece.facing)
    remove_from_hex(battle, piece)
    place_in_hex(battle, tables, piece, hex)


@battle_function
def set_obstruction(
    game: GameState, tables: MapTables, index: int, hex: int, hindrance: int, is_towering: bool
) -> None:
    obstructions, terrain = game.obstructions, tables.hex_terrain[hex]
    obstructions.x[index], obstructions.y[index], obstructions.hindrance[index] = terrain.x, terrain.y, hindrance
    obstructions.level[index] = TOWERING_LEVEL if is_towering else terrain.level


@battle_function
def add_obstruction(game: GameState, tables: MapTables, hex: int, hindrance: int, is_towering: bool) -> None:
    """Hinder lines of sight through `hex`. Those from a higher level are hindered only if `is_towering`."""
    set_obstruction(game, tables, game.obstruction_count, hex, hindrance, is_towering)
    game.obstruction_count += 1
    game.board_version += 1


@battle_function
def add_rubble(game: GameState, tables: MapTables, hex: int) -> None:
    if not game.hex_states[hex].rubble:
        game.hex_states[hex].rubble = True
        add_obstruction(game, tables, hex, BLOCKED, False)
