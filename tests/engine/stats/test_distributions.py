import numpy as np
import pytest
from scipy import stats

from simcc.engine.stats.distributions import compute_statistics, estimate_statistics


def test_the_statistics_of_a_die():
    expected = {"mean": 3.5, "sd": (35 / 12) ** 0.5, "p5": 1, "p25": 2, "p50": 3, "p75": 5, "p95": 6}
    assert compute_statistics(np.arange(1.0, 7), np.full(6, 1 / 6)) == pytest.approx(expected)


@pytest.mark.parametrize("trials", [100, 2_000])
@pytest.mark.parametrize(
    "weights", [[1, 1], [99, 1], 0.85 ** np.arange(99), stats.binom.pmf(range(301), 300, 0.3)], ids=range(4)
)
def test_intervals_of_the_deviation_and_percentiles_cover(weights, trials):
    values, probabilities = np.arange(len(weights), dtype=float), np.divide(weights, np.sum(weights))
    expected = compute_statistics(values, probabilities)
    del expected["mean"]
    covered = []
    for counts in np.random.default_rng(1).multinomial(trials, probabilities, 300).astype(float):
        intervals = estimate_statistics(values[counts > 0], counts[counts > 0])
        covered.append([intervals[name].low <= value <= intervals[name].high for name, value in expected.items()])
    assert np.mean(covered, axis=0).min() >= 0.93
