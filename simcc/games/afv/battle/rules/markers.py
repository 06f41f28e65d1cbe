"""Smoke, and the fortifications that appear or are removed during play."""

from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import draw_integer
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.board_state import TOWERING_LEVEL, set_obstruction
from simcc.games.afv.battle.rules.queries.selections import can_fortify, can_hold_smoke
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.rules import SMOKE_CHIT_COUNT, get_smoke_hindrance

SMOKE_LEVEL = TOWERING_LEVEL + 1  # identifies the obstructions that are smoke


@battle_function
def set_smoke(game: GameState, tables: MapTables, hex: int, hindrance: int) -> None:
    """Set the smoke of `hex`, reusing its obstruction or else one of removed smoke."""
    state, terrain, obstructions = game.hex_states[hex], tables.hex_terrain[hex], game.obstructions
    slot = game.obstruction_count
    for index in range(game.obstruction_count):
        if obstructions.level[index] == SMOKE_LEVEL and obstructions.hindrance[index] == state.smoke:
            if not state.smoke or (obstructions.x[index] == terrain.x and obstructions.y[index] == terrain.y):
                slot = index
    game.obstruction_count += slot == game.obstruction_count
    set_obstruction(game, tables, slot, hex, hindrance, True)
    obstructions.level[slot] = SMOKE_LEVEL
    game.smoke_count += int(hindrance > 0) - int(state.smoke > 0)
    state.smoke = hindrance
    game.board_version += 1


@battle_function
def draw_smoke(game: GameState, tables: MapTables, side: Side, hex: int) -> int:
    """Draw a smoke chit for `hex`, and return its hindrance. The thicker of the old and the new smoke stays."""
    hindrance = i64(get_smoke_hindrance(draw_integer(side.dice_rng, SMOKE_CHIT_COUNT)))
    set_smoke(game, tables, hex, max(hindrance, i64(game.hex_states[hex].smoke)))
    return hindrance


@battle_function
def place_smoke(battle: Battle, tables: MapTables, side: Side, hex: int) -> None:
    """Place random smoke, unless `hex` has water or a blaze."""
    if can_hold_smoke(battle.game, tables, hex):
        draw_smoke(battle.game, tables, side, hex)
        log_event(battle, Event.SMOKE, side, hex, i64(battle.game.hex_states[hex].smoke))


@battle_function
def remove_smoke(battle: Battle, tables: MapTables, side: Side, hex: int) -> None:
    if battle.game.hex_states[hex].smoke:
        set_smoke(battle.game, tables, hex, 0)
        log_event(battle, Event.SMOKE, side, hex, 0)


@battle_function
def place_fortification(
    battle: Battle, tables: MapTables, side: Side, fortification: int, hex: int, owner: int
) -> None:
    """Fortify `hex` if it is free. Secret mines there are revealed instead. `owner` is a side index or `NO_INDEX`."""
    state = battle.game.hex_states[hex]
    if can_fortify(battle.game, tables, hex):
        if state.fortification == Fortification.SECRET_MINES:
            state.fortification = Fortification.ANTI_TANK_MINES
        else:
            state.fortification, state.fortification_owner = fortification, owner
        battle.game.board_version += 1
        log_event(battle, Event.FORTIFICATION, side, i64(state.fortification), hex)


@battle_function
def remove_fortification(battle: Battle, side: Side, hex: int) -> None:
    state = battle.game.hex_states[hex]
    if state.fortification:
        log_event(battle, Event.BREACH, side, hex, i64(state.fortification))
        state.fortification, state.fortification_owner = Fortification.NONE, 0
        battle.game.board_version += 1
