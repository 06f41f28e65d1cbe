"""Playing and discarding the cards in a hand."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.players.dispatch import choose_discard, choose_order_card, choose_to_play_action
from simcc.games.afv.battle.rules.errors import IllegalChoiceError
from simcc.games.afv.battle.rules.queries.orders import count_action_cards
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import ACTION, ORDER, get_card_field
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.pieces import NO_INDEX
from simcc.games.afv.cards import Action, Order


@battle_function
def spend_card(battle: Battle, side: Side, index: int, event: Event) -> None:
    """Move the card at `index` in the hand to the discard pile."""
    card = side.hand[index]
    side.hand_count -= 1
    side.hand[index] = side.hand[side.hand_count]
    side.cards[side.deck_count] = card
    side.deck_count += 1
    side.orders_held[get_card_field(card, ORDER)] -= 1
    side.actions_held[get_card_field(card, ACTION)] -= 1
    log_event(battle, event, side, card)


@battle_function
def play_order_card(battle: Battle, side: Side, order: Order, event: Event) -> None:
    index = choose_order_card(side, order)
    if not 0 <= index < side.hand_count or get_card_field(side.hand[index], ORDER) != order:
        raise IllegalChoiceError("The hand has no such card for the order.")
    spend_card(battle, side, index, event)


@battle_function
def start_order(battle: Battle, side: Side, order: Order) -> None:
    game = battle.game
    play_order_card(battle, side, order, Event.ORDER)
    game.order_id += 1
    game.volley_start = game.shot_count


@battle_function
def offer_action(battle: Battle, side: Side, action: Action, benefit: int) -> bool:
    """Play a card for `action`, if one is held and the player chooses to. `benefit` is the size of its effect."""
    if count_action_cards(side, action) and choose_to_play_action(action, benefit):
        play_action_card(battle, side, action)
        return True
    return False


@battle_function
def play_action_card(battle: Battle, side: Side, action: Action) -> None:
    """The caller has checked that the hand holds `action`."""
    for index in range(side.hand_count):
        if get_card_field(side.hand[index], ACTION) == action:
            spend_card(battle, side, index, Event.ACTION)
            return


@battle_function
def discard_cards(battle: Battle, side: Side) -> int:
    """A side that gives no order may discard up to its nation's limit. Returns the number discarded."""
    discard_count = 0
    while True:
        index = choose_discard(battle.game, battle.players[side.side], discard_count)
        if index == NO_INDEX:
            return discard_count
        if discard_count == side.discard_limit:
            raise IllegalChoiceError("The discard limit is exceeded.")
        if not 0 <= index < side.hand_count:
            raise IllegalChoiceError("The hand has no such card to discard.")
        spend_card(battle, side, index, Event.DISCARD)
        discard_count += 1
