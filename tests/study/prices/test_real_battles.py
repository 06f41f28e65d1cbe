"""Invariants of valid prices, checked in CC:AFV battles with and without infantry."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

from simcc.engine.roster import Roster
from simcc.games.afv.units import load_roster
from simcc.study.execution.sampling import Sampler
from simcc.study.prices import study_prices
from simcc.study.prices.verdicts import build_price_table

CRITICAL_Z_SCORE = 3.5  # standard errors, which allows for the number of comparisons
GUNS = {"Gun 6": 6, "Gun 8": 8, "M4 Sherman": 10, "Gun 12": 12, "Gun 15": 15}
BATTLES = {"meeting": 16_000, "random": 32_000}

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("scenario", BATTLES)]


def build_pool():
    built_in = load_roster()
    sherman = built_in.find("M4 Sherman")
    guns = (sherman.model_copy(update={"name": name, "firepower": gun}) for name, gun in GUNS.items())
    twin = sherman.model_copy(update={"name": "Twin", "nation": "Italian"})
    return Roster([*guns, twin, *map(built_in.find, ("Tiger I", "Panzer III", "PaK 40"))])


def estimate_pool(roster, scenario, seed):
    found = study_prices(units=roster, scenario=scenario, battles=BATTLES[scenario], sampler=Sampler(seed))
    return found.price_estimates[0]


@cache
def get_baseline_estimate(scenario):
    return estimate_pool(build_pool(), scenario, seed=1)


def compute_z_score(estimate, better, worse):
    """Return the difference between two units' values, in standard errors."""
    names = np.array([*map(estimate.runner.get_unit_name, estimate.config.pool)])
    weights = 1.0 * (names == better) - (names == worse)
    return weights @ estimate.fit.values / np.sqrt(weights @ estimate.fit.covariance @ weights)


def test_identical_units_get_the_same_price(scenario, request):
    values = build_price_table(get_baseline_estimate(scenario), {}).set_index("name")["fair"]
    if not 2 / 3 < values["Twin"] / values["M4 Sherman"] < 3 / 2:
        pytest.fail("The twins' prices are far apart.")
    if scenario == "random":
        reason = "A known bias: a unit that is alone in its army is priced about 12% lower. See docs/prices.md."
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=False))
    assert abs(compute_z_score(get_baseline_estimate(scenario), "Twin", "M4 Sherman")) < CRITICAL_Z_SCORE


def test_better_gun_is_never_cheaper(scenario):
    assert (
        min(compute_z_score(get_baseline_estimate(scenario), better, worse) for worse, better in combinations(GUNS, 2))
        > -CRITICAL_Z_SCORE
    )
    assert compute_z_score(get_baseline_estimate(scenario), "Gun 15", "Gun 6") > CRITICAL_Z_SCORE


def test_half_and_double_the_fair_cost_are_flagged(scenario):
    fair = build_price_table(get_baseline_estimate(scenario), {}).set_index("name")["fair"]
    costs = fair * [{"Tiger I": 0.5, "M4 Sherman": 2}.get(name, 1) for name in fair.index]
    roster = build_pool().with_changes({(name, "cost"): max(round(cost), 1) for name, cost in costs.items()})
    verdicts = build_price_table(estimate_pool(roster, scenario, seed=2), {}).set_index("name")["verdict"]
    assert list(verdicts[["Tiger I", "M4 Sherman"]]) == ["too cheap", "too dear"]


def test_flat_starting_costs_give_the_same_prices(scenario):
    first, units = get_baseline_estimate(scenario).fit, build_pool()
    flat_cost, rest = divmod(sum(unit.cost for unit in units), len(units))
    flat = units.with_changes({(unit.name, "cost"): flat_cost + (n < rest) for n, unit in enumerate(units)})
    second = estimate_pool(flat, scenario, seed=3).fit
    assert (np.abs(first.values - second.values) / np.hypot(first.errors, second.errors)).max() < CRITICAL_Z_SCORE
