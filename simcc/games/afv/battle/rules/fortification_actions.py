"""The actions that place a fortification."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.hand import offer_action, play_action_card
from simcc.games.afv.battle.rules.markers import place_fortification
from simcc.games.afv.battle.rules.queries.board import FORTIFICATION_COVER
from simcc.games.afv.battle.rules.queries.orders import count_action_cards
from simcc.games.afv.battle.rules.queries.selections import Selection, can_fortify
from simcc.games.afv.battle.rules.requests import request_unit
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, is_vehicle
from simcc.games.afv.cards import Action


@battle_function
def offer_dig_in(battle: Battle, tables: MapTables) -> None:
    """A32: at the end of a Time advance, the inactive side first."""
    game = battle.game
    for index in (1 - game.active_side, game.active_side):
        side = game.sides[index]
        while count_action_cards(side, Action.DIG_IN):
            number = request_unit(battle, tables, side, Selection.DIG_IN.value, NO_HEX)[1]
            if number == NO_INDEX:
                break
            play_action_card(battle, side, Action.DIG_IN)
            place_fortification(battle, tables, side, Fortification.FOXHOLES.value, side.pieces[number].hex, index)


@battle_function
def offer_hidden_cover(battle: Battle, tables: MapTables, side: Side, hex: int) -> None:
    """A35.1, A35.3: before a defense roll by a defender's infantry in `hex`."""
    game, terrain = battle.game, tables.hex_terrain[hex]
    if not can_fortify(game, tables, hex):
        return
    pillbox, foxholes = Fortification.PILLBOXES.value, Fortification.FOXHOLES.value
    can_place_pillbox = game.hex_states[hex].objective > 0 and not game.is_pillbox_used
    if can_place_pillbox and offer_action(
        battle, side, Action.HIDDEN_PILLBOX, FORTIFICATION_COVER[pillbox] - terrain.cover
    ):
        game.is_pillbox_used = True
        place_fortification(battle, tables, side, pillbox, hex, side.side)
    elif not terrain.building and offer_action(
        battle, side, Action.HIDDEN_ENTRENCHMENTS, FORTIFICATION_COVER[foxholes] - terrain.cover
    ):
        place_fortification(battle, tables, side, foxholes, hex, side.side)


@battle_function
def offer_hidden_obstacles(battle: Battle, tables: MapTables, side: Side, mover: Piece) -> None:
    """A35.2, A35.5: a defender may place mines or wire in the hex that `mover` has just entered."""
    game, hex = battle.game, mover.hex
    if not can_fortify(game, tables, hex):
        return
    spares_own_units = game.hex_states[hex].figures[side.side] == 0
    if offer_action(battle, side, Action.HIDDEN_MINES, int(spares_own_units and not mover.armoured)):
        place_fortification(battle, tables, side, Fortification.MINES.value, hex, side.side)
    elif offer_action(battle, side, Action.HIDDEN_WIRE, int(spares_own_units and not is_vehicle(mover))):
        place_fortification(battle, tables, side, Fortification.WIRE.value, hex, side.side)
