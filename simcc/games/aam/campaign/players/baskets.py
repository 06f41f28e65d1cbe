"""The best way to spend points, given each offer's worth: a knapsack, solved over baskets of two kinds of offer."""

from typing import Any, NamedTuple

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.engine.rng import compute_stream_key
from simcc.games.aam.campaign.player_memory import MAX_CANDIDATES
from simcc.games.aam.campaign.players.worth import estimate_card_worth, predict_day_log_odds
from simcc.games.aam.campaign.state import NO_OFFER, Catalog, Role


class Budget(NamedTuple):
    points: int
    free_points: int
    free_slots: int
    bank_limit: int
    bank_rate: float  # the worth of each point that is left and can be banked


class Basket(NamedTuple):
    """Copies of two offers. The first costs at least as much as the second, and is NO_OFFER in an empty basket."""

    worth: float
    first_offer: int
    first_count: int
    second_offer: int
    second_count: int


@noinline_battle_function
def list_candidates(memory: Any, catalog: Catalog, noise: float) -> None:
    """Fill `memory.candidates` with the undominated offers for `memory.own` against `memory.enemy`.

    Each worth is multiplied by a factor within `noise` of 1, which depends on `memory.noise_key` and the offer.
    """
    own, weights, memory.candidate_count = memory.own, memory.policy.weights, 0
    predict_day_log_odds(memory, catalog.cards)
    for offer_index in range(len(catalog.offers)):
        offer = catalog.offers[offer_index]
        if offer.role == Role.UNARMED:
            continue
        worth, initiative = 0.0, own.initiative
        for index in range(offer.start, offer.start + offer.size):
            card_index = to_int64(catalog.offer_cards[index])
            worth += estimate_card_worth(memory, catalog.cards, card_index)
            initiative = max(initiative, catalog.cards[card_index].initiative)
        worth += weights.strength_initiative * (initiative - own.initiative)
        uniform = compute_stream_key(memory.noise_key, offer_index, 0, 0) / 2.0**64
        insert_candidate(memory, offer_index, offer, worth * (1 + noise * (2 * uniform - 1)))


@battle_function
def insert_candidate(memory: Any, offer_index: int, offer: Any, worth: float) -> None:
    """Keep only the offers for which no other is worth as much for as few points and slots."""
    candidates, kept_count = memory.candidates, 0
    for index in range(memory.candidate_count):
        other = candidates[index]
        if other.worth >= worth and other.cost <= offer.cost and other.slot_count <= offer.size:
            return
    for index in range(memory.candidate_count):
        other = candidates[index]
        if not (worth >= other.worth and offer.cost <= other.cost and offer.size <= other.slot_count):
            candidates[kept_count] = other
            kept_count += 1
    candidate = candidates[min(kept_count, MAX_CANDIDATES - 1)]
    candidate.offer_index, candidate.cost, candidate.slot_count, candidate.worth = (
        offer_index,
        offer.cost,
        offer.size,
        worth,
    )
    memory.candidate_count = min(kept_count + 1, MAX_CANDIDATES)


@battle_function
def find_best_rate(memory: Any, max_cost: int) -> float:
    """Return the highest worth per point among the candidates that cost at most `max_cost`."""
    rate = 0.0
    for index in range(memory.candidate_count):
        candidate = memory.candidates[index]
        if candidate.cost <= max_cost:
            rate = max(rate, candidate.worth / candidate.cost)
    return rate


@inline_battle_function
def count_affordable(candidate: Any, points: int, slots: int) -> int:
    return int(min(points // candidate.cost, slots // candidate.slot_count))


@inline_battle_function
def compute_bank_worth(budget: Budget, spent_points: int) -> float:
    return budget.bank_rate * min(budget.points - spent_points, budget.bank_limit)


@noinline_battle_function
def select_basket(memory: Any, budget: Budget) -> Basket:
    """Return the basket of candidates with the highest worth, including that of the points that it leaves."""
    best, points = (
        Basket(compute_bank_worth(budget, 0), NO_OFFER, 0, NO_OFFER, 0),
        min(budget.points, budget.free_points),
    )
    for first_index in range(memory.candidate_count):
        first = memory.candidates[first_index]
        for first_count in range(1, count_affordable(first, points, budget.free_slots) + 1):
            first_cost, slots = first_count * first.cost, budget.free_slots - first_count * first.slot_count
            for second_index in range(memory.candidate_count):
                second = memory.candidates[second_index]
                if second.cost > first.cost:
                    continue
                # Pairing an offer with itself stands for buying no second offer.
                second_count = count_affordable(second, points - first_cost, slots) * (second_index != first_index)
                worth = first_count * first.worth + second_count * second.worth
                worth += compute_bank_worth(budget, first_cost + second_count * second.cost)
                if worth > best.worth:
                    best = Basket(worth, first.offer_index, first_count, second.offer_index, second_count)
    return best
