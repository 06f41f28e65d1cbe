"""Bounds of 95% confidence intervals, vectorized over arrays of counts and sums."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
import scipy  # loads scipy.special on first use, so exact odds do not pay its import time
from numpy.typing import NDArray

TAIL = 0.025  # the probability outside each bound
SMALL_COUNT = 100  # below this many successes or failures, Wilson's interval can under-cover
Z = NormalDist().inv_cdf(1 - TAIL)

Floats = NDArray[np.float64]
Bounds = tuple[Floats, Floats]


def compute_proportion_interval(successes: Any, trials: Any) -> Bounds:
    """Return the Wilson interval, or the Clopper-Pearson interval below `SMALL_COUNT` successes or failures."""
    successes, trials = np.broadcast_arrays(np.atleast_1d(successes).astype(float), np.asarray(trials, float))
    centre = (successes + Z * Z / 2) / (trials + Z * Z)
    half_width = Z * np.sqrt(successes * (trials - successes) / trials + Z * Z / 4) / (trials + Z * Z)
    low, high = centre - half_width, centre + half_width
    is_small = np.minimum(successes, trials - successes) < SMALL_COUNT
    if is_small.any():
        low[is_small], high[is_small] = _compute_clopper_pearson_interval(successes[is_small], trials[is_small])
    return low, high


def _compute_clopper_pearson_interval(successes: Floats, trials: Floats) -> Bounds:
    # The beta quantile is slow and a sweep repeats the same small counts, so each distinct case is evaluated once.
    minority = np.minimum(successes, trials - successes).astype(np.int64)
    cases, case_indices = np.unique(trials.astype(np.int64) * SMALL_COUNT + minority, return_inverse=True)
    total, count = np.divmod(cases, SMALL_COUNT)
    low = np.where(count > 0, scipy.special.betaincinv(count, total - count + 1, TAIL), 0)[case_indices]
    high = scipy.special.betaincinv(count + 1, total - count, 1 - TAIL)[case_indices]
    is_mirrored = minority != successes
    return np.where(is_mirrored, 1 - high, low), np.where(is_mirrored, 1 - low, high)


def compute_mean_interval(total: Any, squares: Any, trials: Any, step: float) -> Bounds:
    """Return Student's interval for a mean, from the sum and the sum of squares. One trial gives NaN bounds.

    A deviation that is too rare to have been sampled leaves no trace in the variance. To cover deviations of size
    `step`, Z² × `step` / `trials` is added to the half-width in quadrature. Use 1 for counts and for scores.
    """
    trials = np.asarray(trials, float)
    mean = np.atleast_1d(total / trials)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.maximum(squares - total * mean, 0) / (trials - 1)
    counts, count_indices = np.unique(trials, return_inverse=True)
    quantile = scipy.special.stdtrit(counts - 1, 1 - TAIL)[count_indices].reshape(trials.shape)
    half_width = np.hypot(quantile * np.sqrt(variance / trials), Z * Z * step / trials)
    return mean - half_width, mean + half_width


def compute_normal_interval(value: Any, standard_error: Any) -> Bounds:
    """Return the Wald interval of an asymptotically normal estimate, such as a fitted parameter."""
    return value - Z * standard_error, value + Z * standard_error


def compute_standard_error(half_width: Any) -> Any:
    """Return the standard error of the Wald interval that has this `half_width`."""
    return half_width / Z


def compute_difference_interval(first: Any, second: Any, correlation: Any = 0) -> Bounds:
    """Return the MOVER interval of `first - second`, each of which is a `(value, low, high)` triple."""

    def combine_margins(one: Any, other: Any) -> Any:
        return np.sqrt(one**2 + other**2 - 2 * correlation * one * other)

    (value, low, high), (other_value, other_low, other_high) = first, second
    return (
        value - other_value - combine_margins(value - low, other_high - other_value),
        value - other_value + combine_margins(high - value, other_value - other_low),
    )


def widen_for_comparisons(value: Any, bounds: Bounds, count: int) -> Bounds:
    """Return Bonferroni's bounds, which cover all of `count` nearly normal estimates at once."""
    factor = NormalDist().inv_cdf(1 - TAIL / count) / Z
    return value + factor * (bounds[0] - value), value + factor * (bounds[1] - value)


def compute_ratio_interval(
    numerator: Any, denominator: Any, numerator_variance: Any, denominator_variance: Any, covariance: Any
) -> Bounds:
    """Return Fieller's interval of the ratio of two jointly normal estimates.

    Both bounds are infinite where the denominator's own interval contains zero.
    """
    # The bounds are the roots in r of (numerator - r × denominator)² = Z² × Var(numerator - r × denominator).
    quadratic = np.square(denominator) - Z * Z * np.asarray(denominator_variance, float)
    linear = np.multiply(numerator, denominator) - Z * Z * np.asarray(covariance, float)
    constant = np.square(numerator) - Z * Z * np.asarray(numerator_variance, float)
    is_bounded = ~(quadratic <= 0)  # NaN inputs give NaN bounds
    divisor = np.where(is_bounded, quadratic, 1)
    root = np.sqrt(np.maximum(linear**2 - quadratic * constant, 0))
    return (
        np.where(is_bounded, (linear - root) / divisor, -np.inf),
        np.where(is_bounded, (linear + root) / divisor, np.inf),
    )


def compute_paired_proportion_interval(gained: Any, lost: Any, trials: Any) -> Bounds:
    """Return the interval of a change in a proportion, from the paired trials that gained and lost the outcome."""
    gain_rate, loss_rate = gained / trials, lost / trials
    correlation = -np.sqrt(gain_rate * loss_rate / np.maximum((1 - gain_rate) * (1 - loss_rate), 1e-300))
    return compute_difference_interval(
        (gain_rate, *compute_proportion_interval(gained, trials)),
        (loss_rate, *compute_proportion_interval(lost, trials)),
        correlation,
    )


def compute_trial_count(half_width: float) -> int:
    """Return the number of trials that estimates any proportion to within ± `half_width`."""
    return math.ceil((Z / 2 / half_width) ** 2)
