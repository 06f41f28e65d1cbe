"""The support tables, and the offers that a player chooses among."""

from typing import Any

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.rules.errors import IllegalChoiceError


@battle_function
def add_offer(offers: Any, row: int, cost: int) -> None:
    offers.rows[offers.offer_count], offers.costs[offers.offer_count] = row, cost
    offers.offer_count += 1


@battle_function
def get_chosen_row(offers: Any, index: int) -> int:
    if not 0 <= index < offers.offer_count:
        raise IllegalChoiceError("The index of the offer is out of range.")
    return offers.rows[index]


@battle_function
def is_item_offered(nation: Any, item: Any, conditions: Any, year: int, dice_sum: int) -> bool:
    """Whether the `SUPPORT_ITEM` is in the column `dice_sum`, for `year` and the side's formation."""
    if item.formations and (conditions.formation < 0 or not item.formations >> conditions.formation & 1):
        return False
    return item.years[dice_sum] >> nation.table_years[year] & 1 == 1


@battle_function
def is_radio(item: Any) -> bool:
    return item.unit == NO_UNIT
