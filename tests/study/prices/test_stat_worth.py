"""A synthetic unit's value is armour × gun / 20, so a step of either is worth the other over 20."""

import numpy as np
import pytest

from simcc.engine.roster import Roster
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.stat_worth import COLUMNS, estimate_stat_worth
from simcc.study.prices.study import study_prices
from tests.support.synthetic_game import GAME, SyntheticUnit, build_roster


def estimate_worth(name, roster, stat_battles, seed=1, **options):
    options = {"game": GAME, "units": roster, "battles": 20_000, "sampler": Sampler(seed)} | options
    [estimate] = study_prices(**options).price_estimates
    return estimate_stat_worth(estimate, roster.find_index(name), stat_battles).set_index("stat")


def is_covered(table, expected):
    return (table["worth_low"] <= expected) & (table["worth_high"] >= expected)


def test_each_stat_is_measured_apart_from_the_others():
    table = estimate_worth("Hunter", build_roster(), 80_000, base=20)
    assert ["stat", *table.columns] == COLUMNS
    assert table["now"].to_dict() == {"armour": 6, "gun": 15, "speed": 1}
    assert table["worth"].tolist() == pytest.approx([0.75, 0.3, 0], abs=0.08)
    assert (table["worth_high"] - table["worth_low"]).max() < 0.25


def test_a_stat_at_its_minimum_is_only_raised():
    roster = build_roster(SyntheticUnit(name="Glass", armour=1, gun=20, cost=1))
    assert estimate_worth("Glass", roster, 80_000, base=20).loc["armour", "worth"] == pytest.approx(1, abs=0.15)


def test_a_pool_of_two_units_gives_the_known_values():
    roster = Roster([SyntheticUnit(name="Medium", armour=10, gun=10, cost=9), build_roster().find("Heavy")])
    table = estimate_worth("Heavy", roster, 40_000, base=20)
    assert is_covered(table, [0.5, 1, 0]).all()
    assert np.isfinite(table["worth_high"]).all()


def test_intervals_are_open_when_points_do_not_affect_the_score():
    table = estimate_worth("Heavy", build_roster(), 4_000, beta=0)
    assert np.isinf(table[["worth_low", "worth_high"]]).all(axis=None)


@pytest.mark.slow
def test_intervals_cover_the_known_values_when_the_conversion_to_points_dominates():
    tables = [estimate_worth("Heavy", build_roster(), 60_000, seed, battles=8_000) for seed in range(40)]
    assert np.mean([is_covered(table, [0.5, 1, 0])[:2] for table in tables]) >= 0.93
