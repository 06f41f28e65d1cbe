"""Grants, supply, purchases and banking."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.aam.campaign.players import dispatch
from simcc.games.aam.campaign.rules.queries.roster import (
    can_fit,
    count_affordable_obstacles,
    count_free_points,
    count_free_slots,
    is_for_sale,
)
from simcc.games.aam.campaign.rules.roster import add_offer, retire_group
from simcc.games.aam.campaign.state import (
    NO_OFFER,
    CampaignEvent,
    Catalog,
    Limit,
    Role,
    SupplyAction,
    log_campaign_event,
)
from simcc.games.aam.rules import IllegalChoiceError


@battle_function
def buy_offer(campaign: Any, plan: Any, army: Any, catalog: Catalog, offer_index: int, budget: int) -> int:
    """Validate a purchase that a player chose, add its units, and return its cost."""
    if not 0 <= offer_index < len(catalog.offers):
        raise IllegalChoiceError("Purchase: the offer is not in the player's catalog.")
    offer = catalog.offers[offer_index]
    if offer.cost > budget:
        raise IllegalChoiceError("Purchase: the offer costs more points than the player has.")
    if not can_fit(plan, army, offer.size, offer.cost):
        raise IllegalChoiceError("Purchase: the offer would exceed slots or roster_cap.")
    return add_offer(campaign, army, catalog, offer_index)


@battle_function
def spend_grant(campaign: Any, plan: Any, army: Any, catalog: Catalog, points: int) -> int:
    """Let the player buy a core force or replacements. Return the unspent `points`."""
    while True:
        offer_index = dispatch.choose_grant_purchase(campaign, plan, army, catalog, points)
        if offer_index == NO_OFFER:
            return points
        points -= buy_offer(campaign, plan, army, catalog, offer_index, points)


@battle_function
def spend_supply(campaign: Any, plan: Any, army: Any, catalog: Catalog, allotment: int) -> None:
    """Operation Resources: add `allotment` to the pool, let the player buy and retire, and bank the remainder."""
    army.pool += allotment
    campaign.game.result.supplied[army.player] += allotment
    log_campaign_event(campaign.log, CampaignEvent.SUPPLY, army.player, allotment, army.rank, army.pool)
    buy_obstacles(campaign, plan, army)
    while True:
        action, index = dispatch.choose_supply_action(campaign, plan, army, catalog)
        if action == SupplyAction.STOP:
            break
        if action == SupplyAction.BUY:
            army.pool -= buy_offer(campaign, plan, army, catalog, index, army.pool)
        elif action == SupplyAction.RETIRE and 0 <= index < army.member_count:
            retire_group(campaign, plan, army, index)
        else:
            raise IllegalChoiceError("choose_supply_action: the action is unknown, or the member is not in the roster.")
    bank_supply(campaign, plan, army, catalog, allotment)


@battle_function
def buy_obstacles(campaign: Any, plan: Any, army: Any) -> None:
    count = dispatch.choose_obstacle_count(campaign, plan, army)
    if count:
        if not 0 < count <= count_affordable_obstacles(plan, army):
            raise IllegalChoiceError("choose_obstacle_count: the count exceeds the pool, slots or roster_cap.")
        army.obstacle_count = count
        army.pool -= count * plan.obstacle_cost
        log_campaign_event(campaign.log, CampaignEvent.OBSTACLES, army.player, count, count * plan.obstacle_cost, 0)


@battle_function
def bank_supply(campaign: Any, plan: Any, army: Any, catalog: Catalog, allotment: int) -> None:
    """Banking Supplies: cap the pool at `bank_limit`, and record why any of `allotment` was not spent."""
    result, limit = campaign.game.result, find_binding_limit(plan, army, catalog)
    bank_limit = plan.operations[campaign.game.operation_index].bank_limit
    lost_points, held_points = max(army.pool - bank_limit, 0), min(army.pool, allotment)
    result.held_by_slots[army.player] += (limit == Limit.SLOTS) * held_points
    result.held_by_cap[army.player] += (limit == Limit.CAP) * held_points
    result.lost_to_bank[army.player] += lost_points
    army.pool -= lost_points
    log_campaign_event(campaign.log, CampaignEvent.BANK, army.player, army.pool, lost_points, limit.value)


@battle_function
def find_binding_limit(plan: Any, army: Any, catalog: Catalog) -> Limit:
    """Return the roster limit that prevents buying a combat unit that the pool could pay for."""
    min_cost = 1 << 30
    for offer in catalog.offers:
        if offer.role < Role.COMMAND:
            min_cost = min(min_cost, offer.cost)
    if army.pool < min_cost:
        return Limit.NONE
    if count_free_points(plan, army) < min_cost:
        return Limit.CAP
    return Limit.NONE if count_free_slots(plan, army) else Limit.SLOTS


@battle_function
def retire_disallowed_units(campaign: Any, plan: Any, army: Any, catalog: Catalog) -> None:
    """Ruling: units that a new operation does not allow are retired, unless they are spoils of war."""
    index = 0
    while index < army.member_count:
        if army.members[index].is_spoil or is_for_sale(catalog, army.members[index].card_index):
            index += 1
        else:
            retire_group(campaign, plan, army, index)
            index = 0
