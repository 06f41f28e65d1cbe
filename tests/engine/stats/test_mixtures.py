"""The coverage of the mixture interval is tested through its use, in tests/study/pointbuy/test_win_distribution.py."""

import numpy as np
import pytest
from scipy import stats

from simcc.engine.stats.mixtures import estimate_mixture_share, fit_mixture_weights

IS_MEMBER = np.array([True, False])


def estimate_share(likelihood, counts):
    return estimate_mixture_share(likelihood, counts, fit_mixture_weights(likelihood, counts, np.ones(2)), IS_MEMBER)


def test_noiseless_observations_give_a_proportion_interval():
    share = estimate_share(np.eye(2).repeat([60, 140], axis=0), np.ones(200))
    assert share == pytest.approx((0.3, *stats.binomtest(60, 200).proportion_ci()), abs=0.005)


def test_uninformative_observations_exclude_no_share():
    assert estimate_share(np.ones((200, 2)), np.ones(200))[1:] == (0, 1)


@pytest.mark.parametrize(("likelihood_ratio", "expected_low"), [(3, 0), (1_000, 0.98)])
def test_copies_of_one_observation_are_not_independent_evidence(likelihood_ratio, expected_low):
    share = estimate_share(np.array([[likelihood_ratio, 1.0]]), np.array([200.0]))
    assert share[1:] == pytest.approx((expected_low, 1), abs=0.01)
