"""Rolls, and the triggers that are resolved before a roll is applied."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.fate_deck import advance_time, draw_card, reveal_card
from simcc.games.afv.battle.rules.fate_events import resolve_fate_event
from simcc.games.afv.battle.rules.sniper import resolve_sniper
from simcc.games.afv.battle.rules.victory import check_surrender
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import TRIGGER, get_card_field
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.pieces import NO_INDEX
from simcc.games.afv.cards import Trigger


@battle_function
def resolve_trigger(battle: Battle, tables: MapTables, side: Side, card: int) -> None:
    """Any unit may be broken, displaced or eliminated by this, so the caller must check its own again."""
    game, trigger = battle.game, get_card_field(card, TRIGGER)
    if trigger == Trigger.TIME or not side.draw_count:
        advance_time(battle, tables, side)
    if (trigger == Trigger.SNIPER or (trigger == Trigger.EVENT and game.rulings.events)) and not game.ending:
        attacker, game.attack.side = game.attack.side, NO_INDEX  # the interrupted attack is credited with no kill
        next_card = reveal_card(battle, tables, side)
        if game.ending:
            return
        if trigger == Trigger.SNIPER:
            resolve_sniper(battle, tables, side, next_card)
        else:
            resolve_fate_event(battle, tables, side, next_card)
        log_event(battle, Event.TRIGGER_END, side)
        game.attack.side = attacker
        check_surrender(battle)


@battle_function
def roll_dice(battle: Battle, tables: MapTables, side: Side) -> int:
    """Draw a card for its dice, resolve its trigger, and return it."""
    card = draw_card(side)
    resolve_trigger(battle, tables, side, card)
    return card
