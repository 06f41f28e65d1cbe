"""The mean, standard deviation and percentiles of a discrete distribution, exact or estimated from counts."""

import numpy as np

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats, compute_mean_interval, compute_proportion_interval

PERCENTILES = (5, 25, 50, 75, 95)
STATISTIC_NAMES = ("mean", "sd", *(f"p{percentile}" for percentile in PERCENTILES))
CUMULATIVE_TOLERANCE = 1e-12  # so that the median of a d6 is 3 despite rounding


def find_percentiles(values: Floats, cumulative: Floats) -> Floats:
    """Return the lowest of the ascending `values` at which `cumulative` reaches each percentile, or infinity."""
    levels = np.divide(PERCENTILES, 100) - CUMULATIVE_TOLERANCE
    return np.append(values, np.inf)[np.searchsorted(cumulative, levels)]


def compute_statistics(values: Floats, probabilities: Floats) -> dict[str, float]:
    """Return the value of each of `STATISTIC_NAMES`."""
    mean = values @ probabilities
    deviation = np.sqrt(np.square(values - mean) @ probabilities)
    statistics = [mean, deviation, *find_percentiles(values, probabilities.cumsum())]
    return dict(zip(STATISTIC_NAMES, map(float, statistics), strict=True))


def estimate_statistics(values: Floats, counts: Floats) -> dict[str, Interval]:
    """Estimate each of `STATISTIC_NAMES` from the number of trials that gave each of the ascending `values`.

    The variance has the interval of a mean, that of the squared deviations. A percentile's interval has every value
    at which the interval of the cumulative share includes that percentile.
    """
    trials = counts.sum()
    statistics = compute_statistics(values, counts / trials)
    squares = np.square(values - statistics["mean"])
    # A deviation somewhat beyond the largest seen may be under-sampled, which is what `step` allows for.
    variance = compute_mean_interval(squares @ counts, squares**2 @ counts, trials, step=max(1.5 * squares.max(), 1))
    low_shares, high_shares = compute_proportion_interval(np.append(0, counts.cumsum()), trials)
    candidates = np.append(-np.inf, values)
    bounds = [
        compute_mean_interval(values @ counts, values**2 @ counts, trials, step=1),
        np.sqrt(np.maximum(variance, 0)),
        *zip(find_percentiles(candidates, high_shares), find_percentiles(candidates, low_shares), strict=True),
    ]
    return {name: Interval.from_bounds(statistics[name], each) for name, each in zip(statistics, bounds, strict=True)}  # type: ignore[arg-type]
