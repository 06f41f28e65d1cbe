"""The actions that answer an opponent who passes and discards."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.entry_events import place_support_unit
from simcc.games.afv.battle.rules.hand import offer_action, play_action_card
from simcc.games.afv.battle.rules.markers import remove_fortification
from simcc.games.afv.battle.rules.queries.orders import count_action_cards
from simcc.games.afv.battle.rules.queries.selections import Selection
from simcc.games.afv.battle.rules.queries.weapons import find_afv
from simcc.games.afv.battle.rules.reinforcements import add_support_item
from simcc.games.afv.battle.rules.requests import request_unit
from simcc.games.afv.battle.rules.triggers import roll_dice
from simcc.games.afv.battle.rules.vehicle_damage import wreck_vehicle
from simcc.games.afv.battle.rules.victory import check_surrender
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side, get_enemy
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX
from simcc.games.afv.cards import Action


@battle_function
def offer_demolitions(battle: Battle, tables: MapTables, side: Side) -> None:
    """A31: wreck an enemy AFV, or else remove a fortification, in the hex of a unit of `side`."""
    enemy = get_enemy(battle.game, side)
    while count_action_cards(side, Action.DEMOLITIONS):
        number = request_unit(battle, tables, side, Selection.DEMOLITIONS.value, NO_HEX)[1]
        if number == NO_INDEX:
            return
        play_action_card(battle, side, Action.DEMOLITIONS)
        hex = side.pieces[number].hex
        vehicle_number = find_afv(enemy, hex)
        if vehicle_number == NO_INDEX:
            remove_fortification(battle, side, hex)
        else:
            wreck_vehicle(battle, tables, enemy.pieces[vehicle_number])
            check_surrender(battle)


@battle_function
def offer_hidden_unit(battle: Battle, tables: MapTables, side: Side) -> None:
    """A35.4: a defender's free support unit, which is not a gun, appears in cover in its set-up area."""
    game = battle.game
    while (
        side.conditions.posture == Posture.DEFEND
        and not game.ending
        and offer_action(battle, side, Action.HIDDEN_UNIT, 1)
    ):
        card = roll_dice(battle, tables, side)
        if game.ending:
            return
        log_event(battle, Event.SUPPORT_ROLL, side, card)
        number = add_support_item(battle, side, get_dice_sum(card), False, False)
        if number != NO_INDEX:
            place_support_unit(battle, tables, side.pieces[number], Selection.HIDDEN_UNIT.value, NO_HEX)
