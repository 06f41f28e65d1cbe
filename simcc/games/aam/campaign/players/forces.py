"""Building FORCE records from rosters, offers and other forces."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.campaign.player_memory import MAX_FORCE_ENTRIES
from simcc.games.aam.campaign.state import Catalog

MIN_SHARE = 0.01  # of a force's points; every further entry slows each estimate of worth


@inline_battle_function
def clear_force(force: Any) -> None:
    force.entry_count = force.initiative = 0
    force.points = 0.0


@battle_function
def add_card(force: Any, cards: Any, card_index: int, count: float) -> None:
    """Add `count` units. A roster always fits, so only forecast units are dropped from a full force."""
    index = 0
    while index < force.entry_count and force.card_indices[index] != card_index:
        index += 1
    if index == MAX_FORCE_ENTRIES:
        return
    if index == force.entry_count:
        force.card_indices[index], force.counts[index] = card_index, 0.0
        force.entry_count += 1
    force.counts[index] += count
    force.points += count * cards[card_index].cost


@noinline_battle_function
def load_roster(force: Any, cards: Any, army: Any) -> None:
    """Set `force` to the members of `army`."""
    clear_force(force)
    for index in range(army.member_count):
        add_card(force, cards, army.members[index].card_index, 1.0)
        force.initiative = max(force.initiative, army.members[index].card.initiative)


@battle_function
def add_offer_cards(force: Any, catalog: Catalog, offer_index: int, count: float) -> None:
    offer = catalog.offers[offer_index]
    for index in range(offer.start, offer.start + offer.size):
        add_card(force, catalog.cards, to_int64(catalog.offer_cards[index]), count)


@noinline_battle_function
def add_in_proportion(force: Any, cards: Any, source: Any, points: float) -> None:
    """Add `points` of units to `force`, in the proportions of `source`. Entries under MIN_SHARE are left out."""
    for index in range(source.entry_count if points > 0 else 0):
        card_index, count = source.card_indices[index], source.counts[index]
        if count * cards[card_index].cost >= MIN_SHARE * source.points:
            add_card(force, cards, card_index, count * points / source.points)
