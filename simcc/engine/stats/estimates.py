"""Scalar estimates with 95% confidence intervals, from samples. The formulas are in `intervals`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simcc.engine.stats.intervals import (
    Bounds,
    compute_difference_interval,
    compute_mean_interval,
    compute_normal_interval,
    compute_paired_proportion_interval,
    compute_proportion_interval,
)


class Interval(NamedTuple):
    """A point estimate and the bounds of its 95% confidence interval."""

    value: float
    low: float
    high: float

    @staticmethod
    def from_bounds(value: float, bounds: Bounds) -> Interval:
        return Interval(float(value), *(float(np.squeeze(bound)) for bound in bounds))

    @staticmethod
    def from_error(value: float, standard_error: float) -> Interval:
        return Interval.from_bounds(value, compute_normal_interval(value, standard_error))

    def clip(self, minimum: float, maximum: float = np.inf) -> Interval:
        return Interval(*np.clip(self, minimum, maximum).tolist())

    def scale(self, factor: float) -> Interval:
        """Multiply by a constant. A negative `factor` swaps the bounds."""
        value, low, high = np.multiply(self, factor).tolist()
        return Interval(value, high, low) if factor < 0 else Interval(value, low, high)

    def format(self, spec: str = ".1f") -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def to_columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


UNKNOWN = Interval(np.nan, np.nan, np.nan)


def estimate_proportion(flags: ArrayLike) -> Interval:
    """Estimate the probability of a true flag. An empty sample gives `UNKNOWN`."""
    sample = np.asarray(flags, bool)
    if not sample.size:
        return UNKNOWN
    return Interval.from_bounds(sample.mean(), compute_proportion_interval(sample.sum(), sample.size))


def estimate_mean(values: ArrayLike) -> Interval:
    """Estimate the mean of independent counts, scores or paired differences. An empty sample gives `UNKNOWN`."""
    sample = np.asarray(values, float)
    if not sample.size:
        return UNKNOWN
    bounds = compute_mean_interval(sample.sum(), np.square(sample).sum(), sample.size, step=1)
    return Interval.from_bounds(sample.mean(), bounds)


def estimate_proportion_change(after: ArrayLike, before: ArrayLike) -> Interval:
    """Estimate the change in the probability of a true flag, from trials that share their random numbers."""
    changes = np.subtract(after, before, dtype=float)
    bounds = compute_paired_proportion_interval((changes > 0).sum(), (changes < 0).sum(), changes.size)
    return Interval.from_bounds(changes.mean(), bounds)


def estimate_difference(first: Interval, second: Interval) -> Interval:
    """Estimate `first - second`, for independent estimates."""
    return Interval.from_bounds(first.value - second.value, compute_difference_interval(first, second))
