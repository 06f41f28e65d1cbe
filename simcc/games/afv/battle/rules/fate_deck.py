"""The Fate decks: rolls, hands and the Time track."""

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.rng import draw_integer
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import (
    choose_to_reroll_time,
)
from simcc.games.afv.battle.rules.fortification_actions import offer_dig_in
from simcc.games.afv.battle.rules.markers import remove_smoke
from simcc.games.afv.battle.rules.queries.selections import Selection
from simcc.games.afv.battle.rules.queries.victory import get_leading_side
from simcc.games.afv.battle.rules.reinforcements import enter_timed_reinforcements
from simcc.games.afv.battle.rules.requests import request_hex
from simcc.games.afv.battle.rules.victory import check_objective_victory, end_battle
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import ACTION, ORDER, get_card_field, get_dice_sum
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Ending, Side
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import NO_HEX


@battle_function
def draw_card(side: Side) -> int:
    """Move the top card to the discard pile. Picking it at random is equivalent to having shuffled."""
    cards, index = side.cards, draw_integer(side.dice_rng, side.draw_count)
    side.draw_count -= 1
    card = cards[index]
    cards[index], cards[side.draw_count] = cards[side.draw_count], card
    return i64(card)


@battle_function
def spend_initiative(battle: Battle, side: Side, card: int) -> None:
    """Pass the Initiative card to the opponent, to cancel the roll of `card`."""
    battle.game.initiative = 1 - side.side
    log_event(battle, Event.REROLL, side, card)


@noinline_battle_function
def advance_time(battle: Battle, tables: MapTables, side: Side) -> None:
    """Time!: the deck of `side` is reshuffled, and the game may end by sudden death.

    If it does not: a defender gains 1 VP, a smoke is removed, reinforcements enter, and Dig In may be played.
    """
    game = battle.game
    game.time += 1
    side.draw_count = side.deck_count
    dice_sum = 0
    if game.time >= game.special.sudden_death:
        check_objective_victory(battle)
        card = draw_card(side)
        if choose_to_reroll_time(game, battle.players[game.initiative], card):
            spend_initiative(battle, game.sides[game.initiative], card)
            card = draw_card(side)
        dice_sum = get_dice_sum(card)
    log_event(battle, Event.TIME, side, game.time, dice_sum)
    if 0 < dice_sum < game.time:
        end_battle(battle, Ending.SUDDEN_DEATH, get_leading_side(game))
    for index in range(2):
        game.sides[index].vp += game.sides[index].conditions.posture == Posture.DEFEND
    if game.smoke_count and not game.ending:
        hex = request_hex(
            battle, tables, side, Selection.SMOKE_REMOVAL.value, NO_HEX, battle.catalog.units[side.crew_id]
        )
        remove_smoke(battle, tables, side, hex)
    enter_timed_reinforcements(battle, tables)
    offer_dig_in(battle, tables)


@battle_function
def reveal_card(battle: Battle, tables: MapTables, side: Side) -> int:
    """Draw a card, and ignore its trigger."""
    card = draw_card(side)
    if not side.draw_count:
        advance_time(battle, tables, side)
    return card


@battle_function
def refill_hand(battle: Battle, tables: MapTables, side: Side) -> None:
    while side.hand_count < side.hand_limit:
        card = draw_card(side)
        side.deck_count -= 1
        side.cards[side.draw_count] = side.cards[side.deck_count]
        side.hand[side.hand_count] = card
        side.hand_count += 1
        side.orders_held[get_card_field(card, ORDER)] += 1
        side.actions_held[get_card_field(card, ACTION)] += 1
        log_event(battle, Event.DRAW_CARD, side, card)
        if not side.draw_count:
            advance_time(battle, tables, side)
