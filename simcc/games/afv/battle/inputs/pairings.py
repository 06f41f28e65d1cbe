"""The nations and the year of a random scenario: as rolled, given the settings and the purchases."""

from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.armies import ARMIES, decode_armies
from simcc.engine.battle.model import NO_UNIT
from simcc.engine.errors import UserError
from simcc.engine.nations import NATIONS, get_alliance
from simcc.games.afv.battle.inputs.catalog_builder import load_generator_tables
from simcc.games.afv.battle.inputs.formations import CENTURY
from simcc.games.afv.battle.inputs.infantry import BASE_PIECES, parse_spans
from simcc.games.afv.battle.inputs.unit_table import BASE_NAMES, UnitTable
from simcc.games.afv.battle.state.input_records import FIRST_YEAR, NATION_COUNT, UNSPECIFIED, YEAR_COUNT, YEARS
from simcc.games.afv.cards import DECK_NATIONS

FROM_PURCHASES, DRAWN = "purchases", "drawn"
COMMONWEALTH = ("Australian", "Canadian", "South African", "New Zealand")
MINOR_NATION_TABLES = {"axis": "Italian", "allies": "French"}  # as in the base game; a ruling for Japan and China
IS_AXIS = np.array([get_alliance(nation) == "axis" for nation in DECK_NATIONS])


class Pairing(NamedTuple):
    """Nations are indices into `DECK_NATIONS`, or `UNSPECIFIED`. Years are indices into `YEARS`."""

    a_nation: int
    b_nation: int
    first_year: int
    last_year: int

    @property
    def axis_side(self) -> int:
        for side, nation in enumerate((self.a_nation, self.b_nation)):
            if nation != UNSPECIFIED:
                return side if IS_AXIS[nation] else 1 - side
        return UNSPECIFIED


def get_table_nation(nation: str | None) -> int:
    """The index of the nation whose tables `nation` uses, or `UNSPECIFIED`."""
    if nation not in DECK_NATIONS:
        nation = "British" if nation in COMMONWEALTH else MINOR_NATION_TABLES.get(get_alliance(nation or "") or "")
    return DECK_NATIONS.index(nation) if nation else UNSPECIFIED


def find_pairings(unit_table: UnitTable, forces: NDArray[np.int16], settings: Any) -> NDArray[np.int64]:
    """A row of `Pairing` fields for each pair of `forces`.

    A force of one nation gives its side that nation, unless the other side is of the same alliance. Armies in
    `settings` take precedence over the forces.
    """
    if ARMIES in settings:
        army_nations, army_years = decode_armies(settings[ARMIES])
        year_indices = np.clip((settings["year"] or army_years) % 100 + CENTURY - FIRST_YEAR, 0, YEAR_COUNT - 1)
        table_nations = np.array([*map(get_table_nation, NATIONS)])[army_nations]
        return np.hstack([table_nations, np.broadcast_to(year_indices, army_years.shape)])
    base_nations = [BASE_PIECES[name].stats["nation"] if name in BASE_PIECES else None for name in BASE_NAMES]
    unit_nations = [*map(get_table_nation, [*base_nations, *(unit.nation for unit in unit_table.units)]), NO_UNIT]
    bought = np.array(unit_nations, np.int8)[forces]
    highest = bought.max(axis=2)
    nations = np.where(((bought == highest[..., None]) | (bought == UNSPECIFIED)).all(axis=2), highest, UNSPECIFIED)
    choices = settings["a_nation"], settings["b_nation"]
    for side, choice in enumerate(choices):
        if choice != FROM_PURCHASES:
            nations[:, side] = UNSPECIFIED if choice == DRAWN else DECK_NATIONS.index(choice)
    are_allied = (nations != UNSPECIFIED).all(axis=1) & (IS_AXIS[nations[:, 0]] == IS_AXIS[nations[:, 1]])
    if are_allied.any() and FROM_PURCHASES not in choices:
        raise UserError(
            f"a_nation={choices[0]} and b_nation={choices[1]} are allies: one must be German or Italian, and one not."
        )
    nations[are_allied[:, None] & (np.array(choices) == FROM_PURCHASES)] = UNSPECIFIED
    if settings["year"] is not None:
        return np.column_stack([nations, np.full((len(forces), 2), settings["year"] - FIRST_YEAR)])
    years = [*[0] * len(BASE_NAMES), *(CENTURY + (unit.year or 0) % 100 - FIRST_YEAR for unit in unit_table.units), 0]
    first_years = np.clip(years, 0, YEAR_COUNT - 1).astype(np.int8)[forces].max(axis=(1, 2))
    return np.column_stack([nations, first_years, np.full(len(forces), YEAR_COUNT - 1)])


def _count_rolls(spans: str) -> int:
    """The number of the 36 rolls whose total is in `spans`."""
    return sum(6 - abs(total - 7) for total in parse_spans(spans))


@cache
def compute_published_weights() -> NDArray[np.int64]:
    """RS.2: the number of the 36³ outcomes that give each Axis nation, Allied nation and year."""
    tables, weights = load_generator_tables(), np.zeros((NATION_COUNT, NATION_COUNT, YEAR_COUNT), np.int64)
    for axis, years in tables["years"].items():
        for year, row in years.items():
            for ally, spans in row["allies"].items():
                weights[DECK_NATIONS.index(axis), DECK_NATIONS.index(ally), YEARS.index(int(year))] = (
                    _count_rolls(tables["axis_rolls"][axis]) * _count_rolls(row["rolls"]) * _count_rolls(spans)
                )
    return weights


@cache
def compute_pairing_weights(pairing: Pairing) -> tuple[NDArray[np.int64], bool]:
    """The published weights of the outcomes that fit `pairing`, and whether there are any.

    If there are none, the outcomes that fit have equal weights.
    """
    is_allowed = np.zeros_like(compute_published_weights())
    for axis, ally in product(np.flatnonzero(IS_AXIS), np.flatnonzero(~IS_AXIS)):
        if {pairing.a_nation, pairing.b_nation} <= {axis, ally, UNSPECIFIED}:
            is_allowed[axis, ally, pairing.first_year : pairing.last_year + 1] = 1
    weights = is_allowed * compute_published_weights()
    return (weights, True) if weights.any() else (is_allowed, False)
