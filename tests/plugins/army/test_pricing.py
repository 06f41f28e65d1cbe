"""Prices of a designer's game, against the square law."""

import numpy as np
import pytest

import simcc
from simcc.dice import Die
from simcc.study.balance.cost_rule import compute_rule_costs
from simcc.study.balance.study import study_balance

pytestmark = pytest.mark.slow

SHEET = """
    name,hit,health,elite,cost
    Foot,11+,1,no,{}
    Twin,11+,1,no,{}
    Keen,9+,1,no,{}
    Ogre,9+,2,no,{}
    Hero,11+,1,yes,{}
"""


@pytest.fixture
def square_law():
    @simcc.game(losses="random")
    def square_law(attacker, roll=Die(12)):
        return roll + 2 * attacker.elite >= attacker.hit

    return square_law


@pytest.mark.parametrize(
    ("costs", "points"), [((10, 10, 10, 10, 10), 200), ((9_000, 300, 2_000, 700, 3_000), 900_000)], ids=["20", "300"]
)
def test_twins_price_alike_and_twice_the_hit_chance_is_worth_root_two(square_law, write_sheet, costs, points):
    table = simcc.price(game=square_law, units=write_sheet(SHEET.format(*costs)), points=points, battles=6_000, jobs=1)
    fair = table.set_index("name").fair
    assert fair["Twin"] / fair["Foot"] == pytest.approx(1, abs=0.04)
    assert fair["Keen"] / fair["Foot"] == pytest.approx(2**0.5, rel=0.05)


def test_abilities_and_stats_get_the_worth_of_the_units_that_have_them(square_law, write_sheet):
    sheet = write_sheet(SHEET.format(10, 10, 14, 20, 14))
    table = simcc.price("Foot", game=square_law, units=sheet, table="stats", battles=4_000, jobs=1).set_index("stat")
    assert table.loc["elite", "worth"] == pytest.approx(10 * (2**0.5 - 1), rel=0.15)
    assert table.loc["hit", "worth"] == pytest.approx(-10 * (1.5**0.5 - 1), rel=0.25)
    assert table.loc["hit", ["without", "with"]].tolist() == [11, 10]


def test_balance_keeps_the_scale_and_prints_a_formula_that_the_rule_parser_accepts(square_law, write_sheet):
    sheet = write_sheet(SHEET.format(30, 10, 20, 20, 20))
    result = study_balance(400, game=square_law, units=sheet, battles=6_000)
    costs = result.frame("costs").set_index("name").new_cost
    assert costs["Foot"] == costs["Twin"] < costs["Keen"] < costs["Ogre"]
    assert costs.sum() == pytest.approx(100, rel=0.3)
    listed, new, _ = result.frame("comparison").even_share
    assert listed < 0.6 < 0.8 < new
    rule_costs = compute_rule_costs(result.facts["formula"], square_law.read_roster(sheet), np.arange(5))
    np.testing.assert_allclose(rule_costs, costs[["Foot", "Twin", "Keen", "Ogre", "Hero"]], rtol=0.2)
