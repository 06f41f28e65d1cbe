"""Coverage of each kind of interval: exact where the sampling distribution can be enumerated, otherwise simulated."""

import numpy as np
import pytest
from scipy import stats

from simcc.engine.stats.intervals import (
    compute_difference_interval,
    compute_mean_interval,
    compute_normal_interval,
    compute_paired_proportion_interval,
    compute_proportion_interval,
    compute_ratio_interval,
    compute_trial_count,
)

MIN_COVERAGE = 0.93
SAMPLE_COUNT = 20_000


def compute_coverage(bounds, true_value):
    low, high = bounds
    return np.mean((low <= true_value) & (true_value <= high))


@pytest.mark.parametrize("trials", [1, 5, 30, 250, 2_000])
def test_proportion_interval_covers_every_probability(trials):
    successes = np.arange(trials + 1)
    low, high = compute_proportion_interval(successes, trials)
    probabilities = np.concatenate([np.geomspace(1e-5, 0.01, 30), np.linspace(0, 1, 101)])[:, None]
    is_covered = (low <= probabilities) & (probabilities <= high)
    assert (stats.binom.pmf(successes, trials, probabilities) * is_covered).sum(axis=1).min() >= MIN_COVERAGE


@pytest.mark.parametrize("trials", [2, 12, 60, 1_000])
@pytest.mark.parametrize(
    "distribution",
    [
        {0: 0.999, 1: 0.001},
        {0: 0.95, 1: 0.05},
        {0: 0.5, 1: 0.5},
        {-1: 0.002, 0: 0.99, 1: 0.008},
        {0: 0.1, 0.25: 0.1, 0.5: 0.1, 0.75: 0.1, 1: 0.6},
        dict.fromkeys(range(1, 7), 1 / 6),
    ],
)
def test_mean_interval_covers_rare_and_skewed_values(distribution, trials):
    values, probabilities = np.array(list(distribution.items())).T
    counts = np.random.default_rng(0).multinomial(trials, probabilities, SAMPLE_COUNT)
    bounds = compute_mean_interval(counts @ values, counts @ values**2, trials, step=1)
    assert compute_coverage(bounds, values @ probabilities) >= MIN_COVERAGE


def test_mean_interval_approaches_students_interval():
    values = np.random.default_rng(0).poisson(5, 2_000)
    low, high = compute_mean_interval(values.sum(), (values**2).sum(), len(values), step=1)
    assert (low[0], high[0]) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=1e-4)


def test_normal_interval_has_nominal_coverage():
    bounds = compute_normal_interval(np.random.default_rng(0).normal(3, 2, SAMPLE_COUNT), 2)
    assert compute_coverage(bounds, 3) == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize("trials", [10, 200, 5_000])
@pytest.mark.parametrize(("gain", "loss"), [(0, 0), (0.001, 0), (0.02, 0.01), (0.3, 0.1), (0.5, 0.5), (0.99, 0)])
def test_paired_proportion_interval_covers_the_change(gain, loss, trials):
    gained, lost, _ = np.random.default_rng(0).multinomial(trials, [gain, loss, 1 - gain - loss], SAMPLE_COUNT).T
    assert compute_coverage(compute_paired_proportion_interval(gained, lost, trials), gain - loss) >= MIN_COVERAGE


@pytest.mark.parametrize("trials", [(5, 500), (40, 40), (3_000, 2_000)])
@pytest.mark.parametrize("probabilities", [(0.5, 0.5), (0.99, 0.01), (0.002, 0.3), (1, 1)])
def test_difference_interval_covers_independent_proportions(probabilities, trials):
    successes = np.random.default_rng(0).binomial(trials, probabilities, (SAMPLE_COUNT, 2))
    estimates = np.array([successes / trials, *compute_proportion_interval(successes, trials)])
    bounds = compute_difference_interval(estimates[..., 0], estimates[..., 1])
    assert compute_coverage(bounds, np.subtract(*probabilities)) >= MIN_COVERAGE


def test_trial_count_reaches_the_half_width():
    trials = compute_trial_count(0.01)
    low, high = compute_proportion_interval(trials // 2, trials)
    assert 0.0099 < (high[0] - low[0]) / 2 <= 0.01


@pytest.mark.parametrize("correlation", [-0.8, 0, 0.8])
@pytest.mark.parametrize(("numerator", "denominator"), [(20, 3), (-20, 6), (0, 10), (40, -30), (5, 0.5)])
def test_ratio_interval_covers_the_ratio_of_correlated_estimates(numerator, denominator, correlation):
    covariance = np.array([[4, 2 * correlation], [2 * correlation, 1]])
    samples = np.random.default_rng(1).multivariate_normal([numerator, denominator], covariance, SAMPLE_COUNT)
    coverage = compute_coverage(compute_ratio_interval(*samples.T, 4, 1, covariance[0, 1]), numerator / denominator)
    assert coverage >= 0.945
    assert coverage <= 0.955 or abs(denominator) < 5  # unbounded intervals always cover


def test_ratio_interval_is_unbounded_only_where_the_denominator_is_not_significant():
    low, high = compute_ratio_interval(6, np.array([0, 1.9, -1.9, 2]), 1, 1, 0)
    assert (np.isneginf(low) & np.isposinf(high)).tolist() == [True, True, True, False]
    assert compute_ratio_interval(6, 2, 1, 0, 0) == pytest.approx(compute_normal_interval(3, 0.5))
