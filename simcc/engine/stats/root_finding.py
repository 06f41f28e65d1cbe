"""Root finding on sampled curves: a coarse scan, bisection, and inversion of the confidence band.

A band is an array of three rows: a curve's estimates, their lower bounds and their upper bounds. The three rows of an
exact curve are equal.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats

SCAN_POINT_COUNT = 17

Indices = NDArray[np.intp]


def bracket_roots(
    evaluate: Callable[[Indices, Indices], Floats],
    curve_count: int,
    candidate_count: int,
    target: float,
    scan_point_count: int = SCAN_POINT_COUNT,
) -> tuple[Indices, Indices, Floats]:
    """Scan several curves, then bisect every gap in which a row of the band crosses `target`, down to adjacent points.

    Args:
        evaluate: Maps equal-length arrays of curve indices and candidate indices to their band. No point is repeated.
        curve_count: The number of curves, which are evaluated in shared batches.
        candidate_count: The number of ordered candidate points on each curve.
        target: The level whose crossings are bracketed.
        scan_point_count: The number of evenly spaced points in the scan. 2 gives plain bisection.

    Returns:
        The curve indices, candidate indices and band of all evaluated points, sorted by curve and then candidate.
    """
    scan = np.unique(np.linspace(0, candidate_count - 1, scan_point_count).round().astype(np.intp))
    pending = (np.arange(curve_count)[:, None] * candidate_count + scan).ravel()
    points, band = np.empty(0, np.intp), np.empty((3, 0))
    while len(pending):
        points, band = np.append(points, pending), np.hstack([band, evaluate(*np.divmod(pending, candidate_count))])
        order = np.argsort(points)
        points, band = points[order], band[:, order]
        has_crossing = np.diff(np.sign(band - target)).any(axis=0) & (np.diff(points // candidate_count) == 0)
        gaps = np.flatnonzero(has_crossing & (np.diff(points) > 1))
        pending = (points[gaps] + points[gaps + 1]) // 2
    return *np.divmod(points, candidate_count), band


def find_crossings(xs: Floats, ys: Floats, target: float) -> Floats:
    """Return every x, in ascending order, at which the piecewise linear curve through the points equals `target`."""
    excess = ys - target
    left = np.flatnonzero(excess[:-1] * excess[1:] < 0)
    interpolated = xs[left] + np.diff(xs)[left] * excess[left] / (excess[left] - excess[left + 1])
    return np.sort(np.concatenate([xs[excess == 0], interpolated]))


def interpolate_root(xs: Floats, band: Floats, target: float) -> Interval:
    """Return the first crossing of `target`, and the range of x over which the band contains `target`.

    The value is NaN if the estimates never reach `target`. A bound beyond `xs` is infinite, and both are NaN if the
    band never contains `target`.
    """
    estimates, low, high = band
    roots = find_crossings(xs, estimates, target)
    contains_target = (low < target) & (target < high)
    bounds = [*find_crossings(xs, low, target), *find_crossings(xs, high, target)]
    bounds += [-np.inf] * int(contains_target[0]) + [np.inf] * int(contains_target[-1])
    value = roots[0] if len(roots) else np.nan
    return Interval(float(value), float(min(bounds, default=np.nan)), float(max(bounds, default=np.nan)))


def find_root[X: float](evaluate: Callable[[X], Interval | float], candidates: Sequence[X], target: float) -> Interval:
    """Bisect one curve between the first and last of the ascending `candidates`, and apply `interpolate_root`."""

    def evaluate_band(_: Indices, indices: Indices) -> Floats:
        return np.transpose([np.broadcast_to(evaluate(candidates[index]), 3) for index in indices.tolist()])

    _, indices, band = bracket_roots(evaluate_band, 1, len(candidates), target, scan_point_count=2)
    return interpolate_root(np.array([candidates[index] for index in indices.tolist()], float), band, target)
