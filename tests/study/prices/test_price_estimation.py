from dataclasses import replace

import numpy as np
import pytest

import simcc
from simcc.engine.roster import Roster
from tests.support.synthetic_game import GAME, SyntheticUnit, build_roster, compute_true_prices


def run_price(*names, units=None, **options):
    return simcc.price(*names, game=GAME, units=units or build_roster(), jobs=1, **options)


def compute_z_scores(table, true):
    """Return each price's error in standard errors."""
    return (table["fair"] - table["name"].map(true)) / ((table["fair_high"] - table["fair"]) / 1.96)


@pytest.mark.parametrize("base", [0, 20])
def test_known_values_are_recovered(base):
    table = run_price(battles=200_000, base=base)
    assert compute_z_scores(table, compute_true_prices(build_roster())).abs().max() < 3.5
    assert (table["fair_high"] - table["fair_low"]).max() < 0.35
    assert table["fair"].sum() == pytest.approx(table["cost"].sum())


@pytest.mark.parametrize("base", [0, 20])
@pytest.mark.slow
def test_intervals_cover_the_known_values(base):
    true, covered, covered_in_references = compute_true_prices(build_roster()), [], []
    for seed in range(120):
        table = run_price(battles=8_000, base=base, seed=seed)
        values = table["name"].map(true)
        covered += list(values.between(table["fair_low"], table["fair_high"]))
        in_references = (values / true["Medium"]).between(table["references_low"], table["references_high"])
        covered_in_references += list(in_references[table["name"] != "Medium"])
    assert 0.93 <= np.mean(covered) <= 0.975
    assert 0.93 <= np.mean(covered_in_references) <= 0.975


def test_flat_starting_costs_give_the_same_prices():
    flat = build_roster().with_changes({(unit.name, "cost"): 5 for unit in build_roster()})
    assert compute_z_scores(run_price(units=flat), compute_true_prices(build_roster())).abs().max() < 3.5


@pytest.mark.slow
def test_unit_worth_more_than_the_budget_is_unbiased():
    roster = build_roster(SyntheticUnit(name="Giant", armour=40, gun=20, cost=40))
    tables = [run_price(units=roster, seed=seed).sort_values("name") for seed in range(9)]
    bias = np.mean([compute_z_scores(table, compute_true_prices(roster)) for table in tables], axis=0)
    assert np.abs(bias).max() < 3.5 / np.sqrt(len(tables))
    assert tables[0].set_index("name").loc["Giant", "remark"] == "worth more than the budget"


def test_worthless_and_harmful_units_get_distinct_remarks():
    roster = build_roster(SyntheticUnit(name="Toy", cost=1), SyntheticUnit(name="Burden", burden=1, cost=1))
    table = run_price(units=roster, base=10).set_index("name")
    assert list(table.loc[["Toy", "Burden"], "remark"]) == ["worth under 1 point", "lowers its side's chances"]
    assert list(table.loc[["Toy", "Burden"], "whole_cost"]) == [1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_pure_noise_gives_unsettled_verdicts(seed):
    assert set(run_price(battles=8_000, beta=0, seed=seed)["verdict"]) == {"unsettled"}


def test_sampling_continues_until_the_precision_is_reached():
    table = run_price(battles=4_000, precision=0.02)
    half_widths = (table["fair_high"] - table["fair"]) / table["fair"].clip(lower=5)
    assert 0.01 < half_widths.max() <= 0.02


def test_prices_are_independent_of_threads_and_roster_order():
    table = run_price(battles=8_000)
    small_jobs = replace(GAME, trials_per_job=100)
    other = simcc.price(game=small_jobs, units=Roster(build_roster().units[::-1]), battles=8_000, jobs=3)
    assert table.equals(other)
    assert not table.equals(run_price(battles=8_000, seed=2))


@pytest.mark.parametrize("base", [0, 20])
@pytest.mark.parametrize("seed", range(3))
def test_pool_of_one_useful_unit_is_priced(base, seed):
    """No list of the toy has as many points as one that holds the tank, so the equations are nearly singular."""
    roster = Roster([SyntheticUnit(name="Tank", armour=10, gun=10, cost=5), SyntheticUnit(name="Toy", cost=5)])
    tank = run_price(units=roster, battles=4_000, base=base, seed=seed).set_index("name").loc["Tank"]
    assert 8.5 < tank["fair"] <= 10
    assert tank["fair_low"] < tank["fair_high"] < 12
