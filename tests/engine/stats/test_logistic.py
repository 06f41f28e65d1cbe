import numpy as np
import pytest
from scipy import special

from simcc.engine.stats.estimates import Interval, estimate_mean
from simcc.engine.stats.logistic import estimate_logistic_root

XS = np.linspace(2, 12, 7)


@pytest.mark.slow
@pytest.mark.parametrize(("slope", "root", "sample_size"), [(-0.3, 8, 200), (0.05, 4, 200), (1.5, 11, 70)])
def test_interval_covers_the_root(slope, root, sample_size):
    rng, probabilities = np.random.default_rng(0), special.expit(slope * (XS - root))[:, None]
    samples = rng.binomial(4, probabilities, (300, len(XS), sample_size)) / 4
    _, low, high = np.transpose([estimate_logistic_root(XS, [*map(estimate_mean, sample)]) for sample in samples])
    assert 0.93 <= np.mean((low < root) & (root < high)) / np.mean(~np.isnan(low)) <= 0.995


@pytest.mark.parametrize("xs", [XS, np.zeros(7)])
def test_flat_curve_has_no_root(xs):
    assert np.isnan(estimate_logistic_root(xs, [Interval(0.5, 0.48, 0.52)] * 7)).all()
