import numpy as np
import pytest
from scipy import stats

from simcc.engine.stats.estimates import (
    Interval,
    estimate_difference,
    estimate_mean,
    estimate_proportion,
    estimate_proportion_change,
)


def test_proportion_matches_scipy():
    expected = stats.binomtest(3, 20).proportion_ci()
    assert estimate_proportion(np.arange(20) < 3) == pytest.approx((0.15, *expected))


def test_constant_sample_has_a_positive_width():
    assert estimate_mean(np.zeros(100)) == pytest.approx((0, -0.0384, 0.0384), abs=1e-4)


def test_undersized_samples_have_nan_bounds():
    assert np.isnan([estimate_mean([]), estimate_proportion([])]).all()
    assert estimate_mean([4]) == pytest.approx((4, np.nan, np.nan), nan_ok=True)


def test_paired_change_is_narrower_than_the_independent_difference():
    after, before = np.arange(1_000) < 520, np.arange(1_000) < 500
    paired = estimate_proportion_change(after, before)
    independent = estimate_difference(estimate_proportion(after), estimate_proportion(before))
    assert (paired.value, independent.value) == pytest.approx((0.02, 0.02))
    assert independent.low < 0 < paired.low < paired.high < independent.high


def test_negative_scale_swaps_the_bounds():
    assert Interval(2, 1, 5).scale(-2) == (-4, -10, -2)
