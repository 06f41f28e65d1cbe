from math import log
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import special

import simcc
from simcc.engine.roster import Roster
from simcc.study.pointbuy.audit import Audit
from simcc.study.pointbuy.dominated_units import build_never_table, describe_never_table
from simcc.study.prices.legal_purchases import Purchase
from tests.support.pointbuy import ExactWinModel, build_space, run_pointbuy
from tests.support.synthetic_game import GAME, SyntheticUnit

# All cost 10, and are worth 2, 15 and 20 on one scale.
ROSTER = Roster(
    SyntheticUnit(name=name, armour=20, gun=gun, cost=10) for name, gun in {"Weak": 2, "Good": 15, "Best": 20}.items()
)


def test_dominated_units_are_listed():
    never = set(run_pointbuy("10,20,30", table="never", prices="listed")["name"])
    assert never >= {"Bunker", "Cruiser"}
    assert not never & {"Heavy", "Hunter"}


def test_underpriced_unit_is_listed_with_the_better_buy():
    table = run_pointbuy(20, ROSTER, table="never", prices="listed")
    rows, prices = table.set_index("name"), simcc.price(game=GAME, units=ROSTER, jobs=1).set_index("name")
    assert rows[["cost", "fair", "verdict"]].equals(prices.loc[rows.index, ["cost", "fair", "verdict"]])
    assert table.attrs["verdicts"] == [
        "Never worth buying at listed prices: Weak (too dear); Good (too cheap, but Best is a better buy)."
    ]
    assert rows.loc["Good", "lost_score"] == pytest.approx(0.5 - special.expit(4 * log(35 / 40)), abs=0.02)


def test_equal_units_are_all_worth_buying():
    twins = Roster(SyntheticUnit(name=name, armour=10, gun=10, cost=5) for name in ("One", "Two"))
    table = run_pointbuy(20, twins, table="never", prices="listed")
    assert table.empty
    assert table.attrs["verdicts"] == ["Never worth buying at listed prices: none."]


def test_unit_that_only_the_win_model_rejects_is_not_listed():
    space = build_space(ROSTER, 20)
    inverted = ExactWinModel(ROSTER.with_changes({("Best", "gun"): 1}))
    estimate = SimpleNamespace(
        win_model=inverted,
        worth=np.ones(3),
        fit=SimpleNamespace(bounds=(np.ones(3), np.ones(3))),
        config=SimpleNamespace(get_column=int),
    )
    audit = Audit(space, "listed", estimate, 8_000)
    vars(audit).update(dict.fromkeys(("best", "counter"), (Purchase(0, ()), None)))
    assert list(build_never_table([audit])["name"]) == ["Weak"]


def test_unconfirmed_units_are_named_separately():
    table = pd.DataFrame({"name": ["A", "B"], "verdict": "too dear", "reason": "", "confirmed": [True, False]})
    assert describe_never_table(table, "listed") == (
        "Never worth buying at listed prices: A (too dear). "
        "The win model also rejects B, which these battles do not confirm."
    )
