import numpy as np
import pytest

from simcc.engine.roster import NO_ROLL, BaseUnit, Roster
from simcc.study.balance.cost_rule import compute_rule_costs
from simcc.study.prices.stepwise_formulas import rank_stepwise_formulas

DIRECTIONS = {"attacks": 1, "skill": -1, "save": -1, "flying": 1, "size": 0}


class Unit(BaseUnit):
    attacks: int
    skill: int
    save: int
    flying: bool
    size: float


@pytest.fixture
def stats():
    rng = np.random.default_rng(1)
    choices = ([1, 2, 3, 4], [2, 3, 4, 5], [3, 4, 5, 6, NO_ROLL], [0, 1], [0.5, 1.5, 2.25])
    return {stat: rng.choice(values, 30).astype(float) for stat, values in zip(DIRECTIONS, choices, strict=True)}


def test_a_product_with_a_stat_of_which_less_is_better_is_recovered(stats):
    targets = np.floor(9 * np.sqrt(stats["attacks"] * (7 - stats["skill"])))
    assert rank_stepwise_formulas(stats, DIRECTIONS, targets)[0].text == "9 × sqrt(attacks × (7 − skill))"


def test_a_sum_prices_an_ability_and_a_missing_save(stats):
    targets = 10 + 6 * stats["attacks"] + 20 * stats["flying"] + 4 * (7 - np.minimum(stats["save"], 7))
    best = rank_stepwise_formulas(stats, DIRECTIONS, targets)[0]
    assert best.text.startswith("6 × attacks + 4 × (7 − min(save, 7)) + 20 × flying")
    np.testing.assert_allclose(best.costs, targets, atol=1)


def test_every_formula_gives_the_costs_that_its_text_does(stats):
    targets = np.random.default_rng(2).uniform(0.8, 1.2, 30) * 12 * stats["attacks"] / stats["skill"] * stats["size"]
    roster = Roster(
        Unit(name=f"Unit {index}", cost=1, **{stat: values[index] for stat, values in stats.items()})
        for index in range(30)
    )
    for formula in rank_stepwise_formulas(stats, DIRECTIONS, targets, 2, 25):
        assert compute_rule_costs(formula.text, roster, np.arange(30)).tolist() == formula.costs.tolist(), formula.text
