"""The buyers that ignore the enemy: one that aims at fixed shares of each role, and one that buys at random."""

from typing import Any

import numpy as np

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.rng import draw_integer
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.campaign.state import NO_OFFER, Catalog, Role
from simcc.games.aam.cards import AIRCRAFT, SOLDIER, VEHICLE

SHARE_BUYER, RANDOM_BUYER, WORTH_BUYER = range(3)  # values of the weight `buyer_type`
type OfferLimits = tuple[int, int, int]  # minimum cost, maximum cost, maximum size


@inline_battle_function
def classify_card(card: Any) -> Role:
    if card.kind == VEHICLE:
        return Role.ARMOUR
    if card.kind == AIRCRAFT or card.artillery:
        return Role.SUPPORT
    return Role.COMMAND if has_ability(card, Ability.COMMANDER_ABILITIES) else Role.INFANTRY


@inline_battle_function
def is_candidate(offer: Any, limits: OfferLimits) -> bool:
    min_cost, max_cost, max_size = limits
    return bool(offer.role != Role.UNARMED and offer.size <= max_size and min_cost <= offer.cost <= max_cost)


@battle_function
def select_random_offer(memory: Any, catalog: Catalog, limits: OfferLimits) -> int:
    """Draw uniformly from the candidates, by reservoir sampling."""
    selected_index, candidate_count = NO_OFFER, 0
    for index in range(len(catalog.offers)):
        if is_candidate(catalog.offers[index], limits):
            candidate_count += 1
            if draw_integer(memory.policy_rng, candidate_count) == 0:
                selected_index = index
    return selected_index


@battle_function
def select_share_offer(memory: Any, army: Any, catalog: Catalog, limits: OfferLimits, total_budget: int) -> int:
    """Draw from the role with the largest deficit, among offers that leave slots for the rest of `total_budget`.

    If no offer leaves enough slots, return the one with the highest cost per slot.
    """
    compute_role_deficits(memory, army, total_budget)
    free_slots, points_per_slot = limits[2], memory.policy.weights.points_per_slot
    best_index, best_deficit, tie_count, fallback_index, fallback_cost = NO_OFFER, -np.inf, 0, NO_OFFER, 0.0
    for index in range(len(catalog.offers)):
        offer = catalog.offers[index]
        deficit = memory.role_deficits[offer.role]
        if not is_candidate(offer, limits) or deficit == -np.inf:
            continue
        if offer.cost > fallback_cost * offer.size:
            fallback_index, fallback_cost = index, offer.cost / offer.size
        if deficit >= best_deficit and total_budget - offer.cost <= points_per_slot * (free_slots - offer.size):
            tie_count, best_deficit = 1 + tie_count * (deficit == best_deficit), deficit
            if draw_integer(memory.policy_rng, tie_count) == 0:
                best_index = index
    if best_index == NO_OFFER and fallback_index != NO_OFFER:
        return draw_identical_offer(memory, catalog, fallback_index)
    return best_index


@battle_function
def compute_role_deficits(memory: Any, army: Any, budget: int) -> None:
    """Set `memory.role_deficits` to the points by which each role would fall short after spending `budget`."""
    deficits, weights = memory.role_deficits, memory.policy.weights
    total_points, soldier_count, commander_count = budget, 0, 0
    for role_index in range(len(deficits)):
        deficits[role_index] = 0
    for index in range(army.member_count):
        card = army.members[index].card
        role = classify_card(card)
        deficits[Role.INFANTRY.value if role == Role.COMMAND else role.value] -= card.cost
        total_points += card.cost
        commander_count += has_ability(card, Ability.COMMANDER_ABILITIES)
        soldier_count += (card.kind == SOLDIER) + weights.soldiers_per_commander * has_ability(
            card, Ability.COMMAND_DEPENDENT
        )
    deficits[Role.ARMOUR.value] += weights.armour_share * total_points
    deficits[Role.INFANTRY.value] += weights.infantry_share * total_points
    deficits[Role.SUPPORT.value] += weights.support_share * total_points
    needs_commander = soldier_count >= weights.soldiers_per_commander and not commander_count
    deficits[Role.COMMAND.value] = np.inf if needs_commander else -np.inf


@battle_function
def draw_identical_offer(memory: Any, catalog: Catalog, first_index: int) -> int:
    """Draw uniformly from offer `first_index` and the following offers of units that differ from it only in name."""
    sort_rank, count = catalog.sort_ranks[catalog.offer_cards[catalog.offers[first_index].start]], 0
    for offer in catalog.offers[first_index:]:
        if offer.size > 1 or catalog.sort_ranks[catalog.offer_cards[offer.start]] != sort_rank:
            break
        count += 1
    return first_index + draw_integer(memory.policy_rng, count) if count > 1 else first_index
