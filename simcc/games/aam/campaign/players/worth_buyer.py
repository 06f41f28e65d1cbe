"""The default buyer: it buys and retires by worth against the force that it expects to meet."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.aam.battle.state.game import NO_INDEX
from simcc.games.aam.campaign.players.baskets import Budget, find_best_rate, list_candidates, select_basket
from simcc.games.aam.campaign.players.forces import add_in_proportion, clear_force, load_roster
from simcc.games.aam.campaign.players.worth import estimate_card_worth
from simcc.games.aam.campaign.rules.queries.formulas import compute_platoon_value, compute_refund
from simcc.games.aam.campaign.rules.queries.roster import (
    count_free_points,
    count_free_slots,
    is_first_of_group,
    is_same_group,
    measure_group,
)
from simcc.games.aam.campaign.state import Catalog

REASSESSMENT_POINTS = 20  # assessing before every purchase would take longer than the battles


@battle_function
def assess_offers(memory: Any, forecast: Any, army: Any, catalog: Catalog, points: int) -> None:
    """List the candidates for a roster that is about to grow by `points`, unless it has changed little since."""
    cards, weights, initiative = catalog.cards, memory.policy.weights, memory.own.initiative
    load_roster(memory.own, cards, army)
    if memory.own.points < memory.assessed_points + REASSESSMENT_POINTS and memory.own.initiative == initiative:
        return
    memory.assessed_points = memory.own.points
    add_in_proportion(memory.own, cards, forecast.purchases[0], points * weights.own_forecast_share)
    clear_force(memory.enemy)
    add_in_proportion(memory.enemy, cards, memory.seen_enemy, memory.seen_enemy.points)
    add_in_proportion(memory.enemy, cards, forecast.purchases[1], memory.enemy_budget + weights.enemy_future_points)
    list_candidates(memory, catalog, weights.worth_noise)


@battle_function
def select_grant_offer(
    memory: Any, forecast: Any, plan: Any, army: Any, catalog: Catalog, points: int, pending_points: int
) -> int:
    """Return an offer to buy with a grant, or NO_OFFER. `pending_points` keep their share of the free slots."""
    free_points = count_free_points(plan, army)
    total_points = max(min(points + pending_points, free_points), 1)
    slots = -(-count_free_slots(plan, army) * min(points + 1, total_points) // total_points)
    assess_offers(memory, forecast, army, catalog, total_points)
    return select_basket(memory, Budget(points, free_points, slots, 0, 0.0)).first_offer


@battle_function
def select_purchase_or_retirement(
    memory: Any, forecast: Any, plan: Any, army: Any, catalog: Catalog, bank_limit: int
) -> tuple[int, int]:
    """Return an offer to buy from the pool. If that is NO_OFFER, also return a member worth retiring, or NO_INDEX."""
    free_points, next_pool = count_free_points(plan, army), bank_limit + plan.supply[army.rank]
    assess_offers(memory, forecast, army, catalog, min(army.pool, free_points))
    bank_rate = memory.bank_factor * find_best_rate(memory, next_pool)
    budget = Budget(army.pool, free_points, count_free_slots(plan, army), bank_limit, bank_rate)
    basket = select_basket(memory, budget)
    if basket.first_count:
        return basket.first_offer, NO_INDEX
    return basket.first_offer, select_retirement(memory, plan, army, catalog, budget, basket.worth)


@battle_function
def select_retirement(memory: Any, plan: Any, army: Any, catalog: Catalog, budget: Budget, bank_worth: float) -> int:
    """Return the member whose replacement gains the most worth over `bank_worth`, or NO_INDEX if none gains any."""
    best_index, best_gain = NO_INDEX, 0.0
    for index in range(army.member_count):
        if army.members[index].id > memory.last_old_id or not is_first_of_group(army, index):
            continue
        cost, survivor_count, size = measure_group(army, index)
        replacement = select_basket(
            memory,
            Budget(
                budget.points + compute_refund(cost, survivor_count, size, plan.retire_percent),
                budget.free_points + compute_platoon_value(cost, survivor_count, size),
                budget.free_slots + survivor_count,
                budget.bank_limit,
                budget.bank_rate,
            ),
        )
        if replacement.first_count:
            lost_worth = estimate_group_worth(memory, army, catalog, index)
            gain = replacement.worth - bank_worth - lost_worth * (1 + memory.policy.weights.retire_margin)
            if gain > best_gain:
                best_index, best_gain = index, gain
    return best_index


@battle_function
def estimate_group_worth(memory: Any, army: Any, catalog: Catalog, index: int) -> float:
    """Return the worth that the roster loses with the group of member `index`, including its initiative bonus."""
    weights, worth, other_initiative = memory.policy.weights, 0.0, 0
    for other_index in range(army.member_count):
        member = army.members[other_index]
        if is_same_group(member, army.members[index]):
            card_worth = estimate_card_worth(memory, catalog.cards, member.card_index)
            worth += card_worth * (1 + weights.worth_earned_ability * member.threshold_count)
        else:
            other_initiative = max(other_initiative, member.card.initiative)
    return float(worth + weights.strength_initiative * (memory.own.initiative - other_initiative))
