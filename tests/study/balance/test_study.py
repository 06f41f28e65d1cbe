from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import special

import simcc
from simcc.engine.roster import Roster
from simcc.study.balance import study_balance
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.legal_purchases import build_purchase_space
from tests.support.synthetic_game import GAME, SyntheticUnit, build_national_roster, build_roster, compute_true_value


def run_balance(units=None, **options):
    return study_balance(game=GAME, units=units or build_roster(), **{"battles": 20_000} | options)


@cache
def get_default_result():
    return run_balance(battles=80_000, rule="armour ÷ 2")


def compute_true_even_share(result, costs, starting_vp=None, unspent_vp=0):
    """The share of even pairs by the synthetic game's own formula, over lists from the point-buy's sampler."""
    [estimate], rng, shares = result.price_estimates, np.random.default_rng(5), []
    changes = {(name, "cost"): cost for name, cost in costs.items()}
    changes |= {(name, "starting_vp"): vp for name, vp in (starting_vp or {}).items()}
    runner = estimate.runner.with_roster(estimate.runner.roster.with_changes(changes))
    for budget in result.facts["budgets"]:
        space = build_purchase_space(runner, estimate.config.pool, runner.costs, budget, None, None)
        a, b = (space.sample_forces(rng, armies) for armies in space.sample_army_pairs(rng, 4_000))
        inputs = GAME.matchups(
            runner.roster, a, b, np.zeros(len(a), int), {**runner.settings, "unspent_vp": unspent_vp}
        )
        shares.append(np.mean(np.abs(special.expit(inputs.rows["logit"]) - 0.5) <= 0.1))
    return np.mean(shares)


@pytest.mark.slow
def test_each_list_has_its_true_even_share():
    result = get_default_result()
    table, rows = result.tables["costs"].join(result.tables["formula"].iloc[:, 2:]), result.tables["comparison"]
    assert list(result.frame("costs")) == ["name", "cost", "new_cost", "score", "score_low", "score_high"]
    assert list(rows["prices"]) == ["listed", "new costs", "formula", "your rule"]
    for row, column in zip(rows.itertuples(), ["cost", "new_cost", "formula_cost", "rule_cost"], strict=True):
        true_share = compute_true_even_share(result, dict(zip(table["name"], table[column], strict=True)))
        assert row.even_share_low - 0.01 <= true_share <= row.even_share_high + 0.01
    assert rows["even_share"][0] < 0.5 < 0.8 < rows["even_share"][1]
    assert table["score"].between(0.4, 0.6).all()
    assert result.tables["changes"].empty


@pytest.mark.slow
def test_new_costs_follow_the_true_values():
    costs = get_default_result().tables["costs"]["new_cost"].to_numpy()
    values = np.array([*map(compute_true_value, build_roster())])
    assert not ((values[:, None] > 1.15 * values) & (costs[:, None] < costs)).any()
    assert np.corrcoef(costs, values)[0, 1] > 0.97


@pytest.mark.slow
def test_kept_units_and_the_highest_cost_are_respected():
    table = run_balance(keep="Medium,heavy", max_cost=8, vary="cost").tables["costs"].set_index("name")
    assert list(table.loc[["Medium", "Heavy"], "new_cost"]) == [5, 6]
    assert table["new_cost"].between(1, 6).all()  # nothing weaker than the kept Heavy may cost more


@pytest.mark.slow
def test_weak_nation_gets_starting_vp_when_costs_are_not_enough():
    result = run_balance(build_national_roster(), base=20, battles=80_000)
    rows, columns = result.tables["comparison"].set_index("prices"), result.facts["column_changes"]
    assert result.facts["recommended"] == "new costs and VP"
    assert result.sentences["changes"][0].startswith("Costs alone are not enough")
    assert set(result.tables["nations"]["nation"]) == {"German", "Italian", "Russian"}
    true_share = compute_true_even_share(
        result, columns["cost"], columns.get("starting_vp"), result.facts["settings"].get("unspent_vp", 0)
    )
    assert true_share > rows.loc["new costs", "even_share_high"]
    assert rows.loc["new costs and VP", "even_share"] == pytest.approx(true_share, abs=0.1)


@pytest.mark.slow
def test_unit_that_no_price_fixes_is_named_and_can_be_weakened():
    roster = build_roster(SyntheticUnit(name="Giant", armour=8, gun=70, cost=6))
    options = {"points": 20, "keep": "Medium", "max_cost": 8, "battles": 80_000}
    unfixable = run_balance(roster, vary="cost", **options).tables["unfixable"].set_index("name")
    assert unfixable.loc["Giant", "reason"] == "too strong at the highest cost allowed"
    result = run_balance(roster, vary="cost,stats", **options)
    assert result.facts["column_changes"]["armour"]["Giant"] < 8
    assert result.tables["costs"].set_index("name").loc["Giant", "score"] < unfixable.loc["Giant", "score"]


@pytest.mark.slow
def test_costs_in_the_hundreds_are_round_numbers_on_their_scale():
    result = run_balance(Roster(unit.model_copy(update={"cost": 100 * unit.cost}) for unit in build_roster()))
    costs = result.tables["costs"]["new_cost"]
    assert result.facts["budgets"] == [1_000, 2_000, 3_000]
    assert not (costs % 50).any()
    assert result.tables["comparison"].query("recommended")["even_share"].item() > 0.7


@pytest.mark.slow
def test_result_is_independent_of_threads():
    small_jobs = replace(GAME, trials_per_job=500)
    other = study_balance(game=small_jobs, units=build_roster(), battles=4_000, sampler=Sampler(runner=ThreadRunner(3)))
    assert other.tables["costs"].equals(run_balance(battles=4_000).tables["costs"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": "prices"}, "Unknown vary"),
        ({"keep": "Havy"}, "Did you mean Heavy"),
        ({"keep": "Heavy", "points": 5}, "not affordable at 5"),
        ({"max_cost": 31}, "affordable at 30"),
        ({"rule": "armor + 1"}, "armour"),
        ({"points": "1:40"}, "the limit is 30"),
        ({"beta": 0, "battles": 2_000}, "no measurable effect"),
    ],
)
def test_invalid_arguments_are_rejected(options, message):
    with pytest.raises(simcc.UserError, match=message):
        run_balance(**options)
