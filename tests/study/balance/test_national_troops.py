"""In the synthetic game with troops=own, Italian troops add one logit, and Russian ones gain 0.4 a year."""

import numpy as np
import pytest
from scipy import special

import simcc
from simcc.engine.battle.armies import encode_army
from simcc.engine.roster import Roster
from simcc.study.balance import study_balance
from tests.support.synthetic_game import GAME, SyntheticUnit

ROSTER = Roster(
    SyntheticUnit(name=f"{nation} {name}", nation=nation, year=year, armour=armour, gun=10, cost=armour // 2)
    for nation in ("German", "Italian", "Russian")
    for name, armour, year in (("Light", 6, 1941), ("Medium", 10, 1941), ("Heavy", 16, 1943))
)
SETTINGS = {"game": GAME, "units": ROSTER, "troops": "own", "base": 10}


@pytest.fixture(scope="module")
def result():
    return study_balance(20, battles=40_000, **SETTINGS)


def test_win_model_recovers_the_troops_of_each_nation_and_year(result):
    [estimate] = result.price_estimates
    pairs = [(("Italian", 1941), ("Russian", 1941)), (("German", 1941), ("Russian", 1941))]
    pairs.append((("German", 1943), ("Russian", 1943)))
    codes = np.array([[encode_army(*army) for army in pair] for pair in pairs])
    assert estimate.win_model.compute_troop_lead(codes) == pytest.approx([1.4, 0.4, -0.4], abs=0.25)


@pytest.mark.parametrize(("table", "column"), [("worth", "worth"), ("costs", "new_cost")])
def test_equal_units_are_not_charged_for_their_nations_troops(result, table, column):
    rows = result.frame(table)
    totals = rows.groupby(rows["name"].str.split().str[0])[column].sum()
    assert totals["Italian"] / totals["German"] == pytest.approx(1, abs=0.12)


def test_starting_vp_offset_the_stronger_troops(result):
    changes = result.frame("changes").query("setting == 'starting_vp'").set_index("subject")["new"]
    assert changes["German"] - changes.get("Italian", 0) == pytest.approx(10, abs=3)
    nations = result.frame("nations").set_index(["prices", "nation"])["score"]
    assert nations["listed", "Italian"] > 0.65
    assert nations[result.facts["recommended"], "Italian"] == pytest.approx(0.5, abs=0.06)


def test_balance_and_pointbuy_play_each_army_in_its_year(result):
    audited = simcc.pointbuy(20, table="nations", prices="listed", battles=20_000, jobs=1, **SETTINGS)
    for table in (result.frame("armies").query("prices == 'listed'"), audited):
        scores = table.set_index(["nation", "year"])["score"]
        assert [scores["German", 1941], scores["German", 1943]] == pytest.approx(special.expit([0.4, -0.4]), abs=0.06)
