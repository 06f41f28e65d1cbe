import numpy as np
import pytest

import simcc
from simcc.engine.roster import Roster
from simcc.study.prices import study_prices
from simcc.study.prices.budgets import compute_cost_scale
from simcc.study.prices.request import find_battle_model
from tests.support.synthetic_game import GAME, SyntheticUnit, build_roster


def scale_costs(roster, factor):
    return Roster(unit.model_copy(update={"cost": factor * unit.cost}) for unit in roster)


@pytest.mark.parametrize(
    ("game", "costs", "expected"),
    [
        ("afv", [1, 1, 30], 1),
        ("afv", [3, 5, 900], 1),
        ("afv", [150, 250, 300], 50),
        ("aam", [3, 8, 56], 1),
        ("aam", [1, 1, 2], 0.05),
    ],
)
def test_scale_is_one_unless_the_default_budget_is_unusable(game, costs, expected):
    assert compute_cost_scale(find_battle_model(game), np.array(costs)) == pytest.approx(expected)


def test_prices_are_invariant_to_the_cost_scale():
    """The costs are such that the scale is exactly 100. The worthless unit reaches every lower limit on a price."""
    roster = build_roster(SyntheticUnit(name="Worthless", cost=1))
    tables = ["prices", "break_even", "rivals", "stats", "rules", "grid"]
    original, scaled = (
        study_prices("Heavy", game=GAME, units=units, battles=20_000, tables=tables)
        for units in (roster, scale_costs(roster, 100))
    )
    assert scaled.price_estimates[0].config.budget == 2_000
    for table, column in (("prices", "fair"), ("stats", "worth"), ("rivals", "rival_worth")):
        assert list(scaled.tables[table][column] / 100) == pytest.approx(list(original.tables[table][column]), abs=0.05)
    assert scaled.tables["rules"]["rule"][0].startswith("cost = 5 × armour × gun")
    assert scaled.tables["rules"]["gap_closed"].min() > 0.5


def test_pointbuy_scales_its_default_budgets():
    roster = scale_costs(build_roster(SyntheticUnit(name="Worthless", cost=1)), 100)
    table = simcc.pointbuy(game=GAME, units=roster, battles=4_000, prices="listed,fitted", jobs=1)
    assert list(table["points"]) == [1_000, 2_000, 3_000]
    assert table["fitted_even_share"].notna().all()
