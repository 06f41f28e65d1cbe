import numpy as np
import pytest
from scipy import special

from simcc.engine.battle.model import NO_UNIT
from simcc.study.prices.point_lists import MAX_TYPE_COUNT, PointLists, regress_worth
from simcc.study.prices.win_model import Matchups

PRICES, POOL = np.array([4.0, 9, 15, 60]), np.arange(4)


def sample_pairs(budget, prices=PRICES, count=3_000):
    rng = np.random.default_rng(1)
    types = rng.integers(4, size=(2, count, MAX_TYPE_COUNT))
    return types, PointLists.from_prices(POOL, PRICES, prices, budget, 500).sample_pairs(rng, *types)


@pytest.mark.parametrize("budget", [30, 400, 10_000])
def test_lists_hold_their_first_type_and_fit_the_limit(budget):
    types, forces = sample_pairs(budget, np.array([0.0, 9, 15, 60]))
    for side_types, lists in zip(types, forces, strict=True):
        assert lists.shape[1] <= 500
        assert (lists[:, 0] == side_types[:, 0]).all()
        assert (np.diff((lists == NO_UNIT).astype(int)) >= 0).all()


def test_lists_spend_about_the_budget_and_about_equal_points():
    a, b = (np.append(PRICES, 0)[lists].sum(axis=1) for lists in sample_pairs(400)[1])
    assert a.mean() == pytest.approx(400, rel=0.03)
    assert np.log(a / b).std() < 0.2


def test_regression_recovers_values_that_the_costs_misstate():
    values, matchups = np.array([12.0, 9, 30, 37]), Matchups.from_forces(*sample_pairs(400)[1], POOL)
    scores = special.expit(20 * (matchups.a - matchups.b) @ values / ((matchups.a + matchups.b) @ values))
    np.testing.assert_allclose(regress_worth(matchups, scores, PRICES) / 20, values, rtol=0.02)
