import numpy as np
import pytest
from scipy import special

from simcc.engine.stats.estimates import estimate_proportion
from simcc.engine.stats.root_finding import bracket_roots, find_crossings, find_root, interpolate_root


def test_bisection_needs_logarithmically_many_evaluations():
    evaluated = []

    def evaluate(x):
        evaluated.append(x)
        return x * x

    assert find_root(evaluate, range(1_025), 500_000) == pytest.approx([500_000**0.5] * 3, abs=0.001)
    assert len(set(evaluated)) == len(evaluated) == 12


def test_every_crossing_of_every_curve_is_bracketed():
    centres = np.array([300, 600])

    def evaluate(curves, candidates):
        return np.tile(np.abs(candidates - centres[curves]), (3, 1))

    curves, candidates, band = bracket_roots(evaluate, 2, 1_000, 100.5)
    for curve, centre in enumerate(centres):
        xs = candidates[curves == curve]
        assert set(xs) >= {centre - 101, centre - 100, centre + 100, centre + 101}
        assert list(find_crossings(xs, band[0, curves == curve], 100.5)) == [centre - 100.5, centre + 100.5]


@pytest.mark.parametrize(
    ("target", "expected"),
    [(5, (5, 4, 6)), (0.5, (0.5, -np.inf, 1.5)), (10.5, (np.nan, 9.5, np.inf)), (20, (np.nan, np.nan, np.nan))],
)
def test_bounds_beyond_the_range_are_infinite(target, expected):
    xs = np.array([0.0, 10.0])
    assert interpolate_root(xs, np.array([xs, xs - 1, xs + 1]), target) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("slope", "target"), [(0.1, 0.5), (-0.5, 0.5), (0.005, 0.5), (0.3, 0.97)])
def test_root_interval_covers_with_common_random_numbers(slope, target):
    rng, root, covered = np.random.default_rng(0), 11.5, []
    for _ in range(150):
        thresholds = special.logit(rng.random(300)) - special.logit(target)
        _, low, high = find_root(lambda x, t=thresholds: estimate_proportion(t < slope * (x - root)), range(33), target)
        covered.append(low <= root <= high)
    assert np.mean(covered) >= 0.93
