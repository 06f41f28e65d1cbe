"""When a player buys, banks and retires."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.state.game import NO_INDEX
from simcc.games.aam.campaign.parameters import BANKING, RETIRING
from simcc.games.aam.campaign.player_memory import NO_CARD
from simcc.games.aam.campaign.players.buyers import RANDOM_BUYER, WORTH_BUYER, select_random_offer, select_share_offer
from simcc.games.aam.campaign.players.worth_buyer import select_grant_offer, select_purchase_or_retirement
from simcc.games.aam.campaign.rules.queries.formulas import compute_refund, get_allotment, is_decisive_day
from simcc.games.aam.campaign.rules.queries.roster import (
    can_fit,
    compute_group_value,
    count_free_points,
    count_free_slots,
    is_first_of_group,
    is_same_group,
    measure_group,
)
from simcc.games.aam.campaign.state import NO_OFFER, Catalog, Role, SupplyAction

SAVE = BANKING.index("save")
BY_WORTH, NEVER = RETIRING.index("worth"), RETIRING.index("never")


@battle_function
def select_fixed_offer(
    memory: Any, plan: Any, army: Any, catalog: Catalog, budget: int, pending_points: int, min_cost: int
) -> int:
    """Return, for a buyer that ignores the enemy, an offer from `min_cost` to `budget` that fits, or NO_OFFER.

    `pending_points` are those that the player will also spend before the next battle.
    """
    free_slots, free_points = count_free_slots(plan, army), count_free_points(plan, army)
    limits = min_cost, min(budget, free_points), free_slots
    if memory.policy.weights.buyer_type == RANDOM_BUYER:
        return select_random_offer(memory, catalog, limits)
    return select_share_offer(memory, army, catalog, limits, min(budget + pending_points, free_points))


@battle_function
def find_preferred_offer(memory: Any, plan: Any, army: Any, catalog: Catalog, budget: int) -> int:
    """Return the offer of the policy's preferred unit if it fits the roster and `budget`, or else NO_OFFER."""
    for index in range(len(catalog.offers) if memory.policy.preferred_card != NO_CARD else 0):
        offer = catalog.offers[index]
        if offer.size == 1 and catalog.offer_cards[offer.start] == memory.policy.preferred_card:
            return index if offer.cost <= budget and can_fit(plan, army, 1, offer.cost) else NO_OFFER
    return NO_OFFER


@battle_function
def select_grant_purchase(memory: Any, game: Any, plan: Any, army: Any, catalog: Catalog, points: int) -> int:
    offer_index = find_preferred_offer(memory, plan, army, catalog, points)
    if offer_index != NO_OFFER:
        return offer_index
    pending_points = army.pool + get_allotment(plan, army, 0)
    if memory.policy.weights.buyer_type == WORTH_BUYER:
        forecast = memory.forecasts[game.operation_index]
        return select_grant_offer(memory, forecast, plan, army, catalog, points, pending_points)
    return select_fixed_offer(memory, plan, army, catalog, points, pending_points, 0)


@battle_function
def select_supply_action(memory: Any, game: Any, plan: Any, army: Any, catalog: Catalog) -> tuple[SupplyAction, int]:
    """Buy while an offer fits, then retire. A saver stops at an offer that needs the next day's supply.

    Only the worth buyer can bank by chance and retire by worth. The others spend and upgrade instead.
    """
    policy, operation = memory.policy, plan.operations[game.operation_index]
    min_cost, memory.min_upgrade_cost = memory.min_upgrade_cost, 0
    can_save = army.pool <= operation.bank_limit and not (min_cost or is_decisive_day(game, operation, army.player))
    budget = army.pool + (policy.banking == SAVE and can_save) * plan.supply[army.rank]
    offer_index, member_index = find_preferred_offer(memory, plan, army, catalog, budget), NO_INDEX
    is_worth_buyer = policy.weights.buyer_type == WORTH_BUYER
    if offer_index == NO_OFFER and is_worth_buyer:
        offer_index, member_index = select_purchase_or_retirement(
            memory, memory.forecasts[game.operation_index], plan, army, catalog, to_int64(operation.bank_limit)
        )
    elif offer_index == NO_OFFER:
        offer_index = select_fixed_offer(memory, plan, army, catalog, budget, 0, min_cost)
    if offer_index != NO_OFFER:
        return SupplyAction.BUY if catalog.offers[offer_index].cost <= army.pool else SupplyAction.STOP, offer_index
    if not (is_worth_buyer and policy.retiring == BY_WORTH):
        is_upgrading = policy.retiring != NEVER and not count_free_slots(plan, army)
        member_index = plan_upgrade(memory, plan, army, catalog) if is_upgrading else NO_INDEX
    return SupplyAction.STOP if member_index == NO_INDEX else SupplyAction.RETIRE, member_index


@battle_function
def plan_upgrade(memory: Any, plan: Any, army: Any, catalog: Catalog) -> int:
    """Return a member to retire for a unit of `upgrade_factor` times its value, or NO_INDEX. Store that cost."""
    # The worth buyer ignores `min_upgrade_cost`, so it could retire and buy the same unit without end.
    is_worth_buyer = memory.policy.weights.buyer_type == WORTH_BUYER
    index = find_cheapest_group(army, memory.last_old_id if is_worth_buyer else army.last_id)
    if index == NO_INDEX:
        return NO_INDEX
    cost, survivor_count, size = measure_group(army, index)
    value, refund = compute_group_value(army, index), compute_refund(cost, survivor_count, size, plan.retire_percent)
    min_cost = memory.policy.weights.upgrade_factor * value
    max_cost = min(army.pool + refund, count_free_points(plan, army) + value)
    for offer in catalog.offers:
        if offer.role < Role.COMMAND and offer.size == 1 and min_cost <= offer.cost <= max_cost:
            memory.min_upgrade_cost = min_cost
            return index
    return NO_INDEX


@battle_function
def find_cheapest_group(army: Any, last_id: int) -> int:
    """Return a member of the cheapest group up to `last_id` with no commander or earned ability, or NO_INDEX."""
    best_index, min_value = NO_INDEX, 1 << 30
    for index in range(army.member_count):
        if is_first_of_group(army, index):
            value, is_protected = compute_group_value(army, index), False
            for other_index in range(army.member_count):
                member = army.members[other_index]
                if is_same_group(member, army.members[index]):
                    is_protected |= member.threshold_count > 0 or has_ability(member.card, Ability.COMMANDER_ABILITIES)
            if not is_protected and army.members[index].id <= last_id and value < min_value:
                best_index, min_value = index, value
    return best_index
