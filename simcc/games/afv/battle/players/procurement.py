"""Choices of orders of battle, support, fortifications and objective chits."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import draw_integer
from simcc.games.afv.battle.rules.queries.objectives import CHIT_VALUES
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import CHIT_COUNT, SECRET_CHIT
from simcc.games.afv.battle.state.pieces import NO_INDEX
from simcc.games.afv.battle.state.player import Player


@battle_function
def choose_offer(player: Player, offers: Any, budget: int, is_compulsory: bool) -> int:
    """The index of a random offer within `budget`. Failing that, it is the cheapest if compulsory, or `NO_INDEX`."""
    chosen, cheapest, candidate_count = NO_INDEX, 0, 0
    for index in range(offers.offer_count):
        if offers.costs[index] < offers.costs[cheapest]:
            cheapest = index
        if offers.costs[index] <= budget:
            candidate_count += 1
            if draw_integer(player.policy_rng, candidate_count) == 0:
                chosen = index
    return cheapest if is_compulsory and chosen == NO_INDEX else chosen


@battle_function
def choose_free_offer(offers: Any) -> int:
    """The index of the most expensive offer."""
    chosen = 0
    for index in range(offers.offer_count):
        if offers.costs[index] > offers.costs[chosen]:
            chosen = index
    return chosen


@battle_function
def choose_support_budget(player: Player, lead: int) -> int:
    return int(player.weights.support_share * lead)


@battle_function
def choose_fortification_budget(player: Player, lead: int) -> int:
    return int(player.weights.fortification_share * lead + 0.5)


@battle_function
def choose_to_roll_for_radio(player: Player) -> bool:
    return draw_integer(player.policy_rng, 100) < player.weights.radio_percent


@battle_function
def choose_chit_to_reveal(game: GameState, side: Side) -> int:
    """The secret chit of `side` with the lowest value, or `NO_INDEX` if it has none."""
    chosen = NO_INDEX
    for chit in range(CHIT_COUNT):
        if game.chit_states[chit] == SECRET_CHIT + side.side:
            if chosen == NO_INDEX or CHIT_VALUES[chit] < CHIT_VALUES[chosen]:
                chosen = chit
    return chosen
