"""Adding members to a roster, and removing and retiring them."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.aam.campaign.rules.queries.formulas import compute_platoon_value, compute_refund
from simcc.games.aam.campaign.rules.queries.roster import is_same_group, measure_group
from simcc.games.aam.campaign.state import NO_PLATOON, CampaignEvent, Catalog, log_campaign_event


@battle_function
def add_member(campaign: Any, army: Any, catalog: Catalog, card_index: int, platoon_id: int) -> int:
    """Insert a unit with its printed card in sorted order, and return its index."""
    index, sort_ranks = int(army.member_count), catalog.sort_ranks
    while index and sort_ranks[army.members[index - 1].card_index] > sort_ranks[card_index]:
        army.members[index] = army.members[index - 1]
        index -= 1
    army.member_count += 1
    army.last_id += 1
    member = army.members[index]
    member.card, member.card_index = catalog.cards[card_index], card_index
    member.id, member.platoon_id = army.last_id, platoon_id
    member.experience = member.threshold_count = member.damaged = member.is_spoil = member.removal = 0
    log_campaign_event(campaign.log, CampaignEvent.JOIN, army.player, member.id, card_index, platoon_id)
    return index


@battle_function
def add_offer(campaign: Any, army: Any, catalog: Catalog, offer_index: int) -> int:
    """Add an offer's units to the roster, and return its cost."""
    offer = catalog.offers[offer_index]
    log_campaign_event(campaign.log, CampaignEvent.BUY, army.player, catalog.first_offer + offer_index, offer.cost, 0)
    platoon_id = army.last_id + 1 if offer.size > 1 else NO_PLATOON
    for card_index in catalog.offer_cards[offer.start : offer.start + offer.size]:
        member = army.members[add_member(campaign, army, catalog, card_index, platoon_id)]
        member.platoon_cost, member.platoon_size = offer.cost, offer.size
    return int(offer.cost)


@battle_function
def remove_marked_members(army: Any) -> None:
    kept_count = 0
    for index in range(army.member_count):
        if not army.members[index].removal:
            if kept_count < index:
                army.members[kept_count] = army.members[index]
            kept_count += 1
    army.member_count = kept_count


@battle_function
def retire_group(campaign: Any, plan: Any, army: Any, index: int) -> None:
    """Retired Units: remove member `index`, with the rest of its platoon, and add the refund to the pool."""
    cost, survivor_count, size = measure_group(army, index)
    for other_index in range(army.member_count):
        member = army.members[other_index]
        if is_same_group(member, army.members[index]):
            member.removal = True
            log_campaign_event(campaign.log, CampaignEvent.RETIRE, army.player, member.id, 0, 0)
    refund = compute_refund(cost, survivor_count, size, plan.retire_percent)
    value = compute_platoon_value(cost, survivor_count, size)
    army.pool += refund
    log_campaign_event(campaign.log, CampaignEvent.REFUND, army.player, refund, value, 0)
    remove_marked_members(army)
