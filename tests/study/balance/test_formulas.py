from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcc.engine.roster import Roster
from simcc.games.aam.units import load_roster as load_aam_roster
from simcc.games.afv.units import Unit
from simcc.study.balance.cost_rule import compute_rule_costs
from simcc.study.balance.formulas import search_formula
from simcc.study.prices.expressions import rank_formulas, read_present_stats

MODEL = SimpleNamespace(
    has_large_forces=False,
    formula_stats=(("morale", range(3, 17)), ("firepower", range(3, 17))),
    priced_stats=("morale", "firepower", "range", "movement"),
)
UNITS = {  # kind, morale, firepower, range and target cost
    "Jeep": ("afv", 3, None, None, 1),
    "Half-track": ("afv", 5, None, None, 1),
    "Scout": ("afv", 5, 4, 10, 1),
    "Light": ("afv", 8, 8, 14, 2),
    "Sherman": ("afv", 10, 10, 16, 6),
    "Panzer IV": ("afv", 10, 12, 18, 13),
    "Panther": ("afv", 12, 13, 19, 23),
    "Tiger I": ("afv", 13, 13, 19, 30),
    "Tiger II": ("afv", 15, 16, 22, 30),
    "Light gun": ("gun", None, 6, 12, 1),
    "Medium gun": ("gun", None, 12, 18, 5),
    "Heavy gun": ("gun", None, 14, 20, 8),
    "Rocket": ("weapon", None, 12, 2, 1),
}
ROSTER = Roster(
    Unit(name=name, kind=kind, morale=morale, firepower=firepower, range=gun_range)
    for name, (kind, morale, firepower, gun_range, _) in UNITS.items()
)
POOL = np.arange(len(ROSTER))
TARGET_COSTS = np.array([stats[-1] for stats in UNITS.values()])


def make_loss(ideal_costs):
    return lambda costs: float(np.abs(np.log(costs / ideal_costs)).mean())


@pytest.mark.parametrize("scale", [1, 20])
def test_formula_follows_convex_costs_on_any_scale(scale):
    target_costs = scale * TARGET_COSTS
    text, costs = search_formula(MODEL, ROSTER, POOL, target_costs, make_loss(target_costs), 1, 30 * scale, 600)
    assert [clause.split(":")[0] for clause in text.split("; ")] == ["afv", "gun, weapon"]
    assert (np.abs(costs - target_costs) <= scale + 0.25 * target_costs).all()
    assert costs[ROSTER.find_index("Sherman")] >= 4 * costs[ROSTER.find_index("Jeep")]
    assert compute_rule_costs(text, ROSTER, POOL).tolist() == costs.tolist()


def test_loss_overrides_the_distance_from_the_target():
    compute_loss = make_loss(np.minimum(np.ceil(0.7 * TARGET_COSTS), 30))
    _, nearest = search_formula(MODEL, ROSTER, POOL, TARGET_COSTS, compute_loss, 1, 30, 0)
    _, best = search_formula(MODEL, ROSTER, POOL, TARGET_COSTS, compute_loss, 1, 30, 600)
    assert compute_loss(best) < 0.7 * compute_loss(nearest)


@pytest.mark.parametrize("max_evaluations", [0, 1, 40])
def test_search_respects_its_limits_and_the_pool(max_evaluations):
    evaluated = []

    def record_costs(costs):
        evaluated.append(costs)
        return 1.0

    _, costs = search_formula(MODEL, ROSTER, POOL[1:], TARGET_COSTS, record_costs, 3, 20, max_evaluations)
    assert max_evaluations // 2 <= len(evaluated) <= max_evaluations
    assert (costs[0], costs[1:].min(), costs[1:].max()) == (ROSTER.units[0].cost, 3, 20)


def test_one_unit_gets_a_constant():
    assert search_formula(MODEL, ROSTER, POOL[4:5], TARGET_COSTS, make_loss(TARGET_COSTS), 1, 30, 50)[0] == "6"


@pytest.mark.slow
def test_game_without_formula_stats_uses_its_priced_stats():
    model = SimpleNamespace(
        has_large_forces=False, formula_stats=(), priced_stats=("defense", "rear_defense", "speed", "vehicle_medium")
    )
    roster = load_aam_roster()
    pool, target_costs = np.arange(len(roster)), np.array([unit.cost for unit in roster])
    text, costs = search_formula(model, roster, pool, target_costs, make_loss(target_costs), 1, 100, 200)
    assert np.corrcoef(costs, target_costs)[0, 1] > 0.95
    assert compute_rule_costs(text, roster, pool).tolist() == costs.tolist()


@pytest.mark.slow
@settings(deadline=None, max_examples=25)
@given(
    rows=st.lists(st.tuples(st.integers(1, 18), st.integers(0, 18), st.floats(0, 40)), min_size=1, max_size=6),
    scale=st.sampled_from([1, 7, 300]),
    min_cost=st.integers(1, 5),
    max_cost=st.integers(5, 5_000),
)
def test_every_formula_parses_to_its_costs_and_is_monotonic(rows, scale, min_cost, max_cost):
    roster = Roster(
        Unit(name=f"Tank {index}", morale=morale, firepower=firepower, range=10)
        for index, (morale, firepower, _) in enumerate(rows)
    )
    table, pool = np.array(rows), np.arange(len(rows))
    is_at_least_as_strong = (table[:, None, :2] >= table[:, :2]).all(axis=-1)
    stats = read_present_stats(roster, pool, ["morale", "firepower"])
    for formula in rank_formulas(stats, scale * table[:, 2], min_cost, max_cost):
        assert compute_rule_costs(f"cost = {formula.text}", roster, pool).tolist() == formula.costs.tolist()
        assert (formula.costs[:, None] >= formula.costs)[is_at_least_as_strong].all()


def test_nearest_formula_weighs_relative_error():
    stats = read_present_stats(ROSTER, POOL[:9], ["morale", "firepower"])
    best = rank_formulas(stats, np.array([0, 0, 0, 0.1, 2.7, 9, 17, 19.5, 42]))[0]
    assert best.costs[0] == 1
    assert 2 <= best.costs[ROSTER.find_index("Sherman")] <= 4
