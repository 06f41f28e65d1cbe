"""Queries on a player's roster. A group is a platoon, or a unit that is in none."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.aam.battle.map_tables import MAX_OBSTACLES
from simcc.games.aam.campaign.rules.queries.formulas import compute_platoon_value
from simcc.games.aam.campaign.state import NO_PLATOON, CampaignTables, Catalog


@battle_function
def measure_group(army: Any, index: int) -> tuple[int, int, int]:
    """Return the original cost, the survivor count and the original size of the group of member `index`."""
    member, survivor_count = army.members[index], 0
    if member.platoon_id == NO_PLATOON:
        return int(member.card.cost), 1, 1
    for other_index in range(army.member_count):
        survivor_count += army.members[other_index].platoon_id == member.platoon_id
    return int(member.platoon_cost), survivor_count, int(member.platoon_size)


@inline_battle_function
def compute_group_value(army: Any, index: int) -> int:
    cost, survivor_count, size = measure_group(army, index)
    return compute_platoon_value(cost, survivor_count, size)


@battle_function
def is_first_of_group(army: Any, index: int) -> bool:
    platoon_id, earlier_count = army.members[index].platoon_id, 0
    if platoon_id != NO_PLATOON:
        for other_index in range(index):
            earlier_count += army.members[other_index].platoon_id == platoon_id
    return earlier_count == 0


@inline_battle_function
def is_same_group(member: Any, other: Any) -> bool:
    return bool(member.id == other.id or member.platoon_id == other.platoon_id != NO_PLATOON)


@battle_function
def sum_roster_points(army: Any) -> int:
    points = 0
    for index in range(army.member_count):
        if army.members[index].platoon_id == NO_PLATOON:
            points += army.members[index].card.cost
        elif is_first_of_group(army, index):
            points += compute_group_value(army, index)
    return points


@inline_battle_function
def count_free_slots(plan: Any, army: Any) -> int:
    return int(plan.slots - army.member_count - army.obstacle_count)


@inline_battle_function
def count_free_points(plan: Any, army: Any) -> int:
    return int(plan.roster_cap - sum_roster_points(army) - army.obstacle_count * plan.obstacle_cost)


@inline_battle_function
def can_fit(plan: Any, army: Any, unit_count: int, cost: int) -> bool:
    return unit_count <= count_free_slots(plan, army) and cost <= count_free_points(plan, army)


@inline_battle_function
def count_affordable_obstacles(plan: Any, army: Any) -> int:
    affordable_count = min(army.pool, count_free_points(plan, army)) // plan.obstacle_cost
    return int(min(affordable_count, count_free_slots(plan, army), MAX_OBSTACLES))


@battle_function
def is_for_sale(catalog: Catalog, card_index: int) -> bool:
    is_found = False
    for offer in catalog.offers:
        for offered_index in catalog.offer_cards[offer.start : offer.start + offer.size]:
            is_found |= offered_index == card_index
    return is_found


@inline_battle_function
def get_catalog(tables: CampaignTables, operation: Any, player: int, core_size: int) -> Catalog:
    """Return a player's offers, followed by the first `core_size` offers of its fixed core force."""
    first_offer = operation.first_offer[player]
    offers = tables.offers[first_offer : first_offer + operation.offer_count[player] + core_size]
    return Catalog(offers, first_offer, tables.offer_cards, tables.cards, tables.sort_ranks)
