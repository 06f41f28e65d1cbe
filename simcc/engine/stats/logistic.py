"""Logistic smoothing of a noisy curve of proportions, to locate its 50% point from a few independent samples."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from simcc.engine.stats.estimates import UNKNOWN, Interval
from simcc.engine.stats.intervals import Floats, Z, compute_normal_interval
from simcc.engine.stats.root_finding import interpolate_root

# Widths of the Gaussian weights that localize the fit, since the curve needs to be logistic only near its root.
Y_BANDWIDTH = 0.3
X_BANDWIDTH = 0.55  # as a fraction of the range of x
BAND_OFFSETS = np.linspace(-1, 1, 201)  # from the mean x, likewise


def estimate_logistic_root(xs: Floats, estimates: Sequence[Interval]) -> Interval:
    """Fit a local logistic curve to independent `estimates` at `xs`, and return the x at which it equals 0.5.

    Inverting the curve's confidence band gives Fieller's interval. The result is `UNKNOWN` if the slope is not
    significant, or if the root is further from the mean of `xs` than their range.
    """
    if not (x_range := np.ptp(xs)):
        return UNKNOWN
    offsets = (xs - xs.mean()) / x_range
    means, low, high = np.transpose(estimates)
    errors = (high - low) / (2 * Z)
    weights = np.exp(-(((means - 0.5) / Y_BANDWIDTH) ** 2)) / errors
    (intercept, slope), _ = _fit_line(offsets, means, errors, weights)
    if abs(intercept) < abs(slope):
        weights *= np.exp(-(((offsets - np.clip(-intercept / slope, -0.5, 0.5)) / X_BANDWIDTH) ** 2))
    (intercept, slope), covariance = _fit_line(offsets, means, errors, weights)
    if abs(slope) <= Z * np.sqrt(covariance[1, 1]) or abs(intercept) > abs(slope):
        return UNKNOWN
    design = np.vander(BAND_OFFSETS, 2, increasing=True)
    logits, logit_errors = design @ [intercept, slope], np.sqrt((design @ covariance * design).sum(axis=1))
    band = np.array([logits, *compute_normal_interval(logits, logit_errors)])
    return interpolate_root(xs.mean() + x_range * BAND_OFFSETS, band, 0)


def _fit_line(xs: Floats, means: Floats, errors: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return the intercept and slope of the logit, by weighted least squares on `means`, and their covariance."""

    def compute_residuals(line: Floats) -> Floats:
        residuals: Floats = weights * (special.expit(line[0] + line[1] * xs) - means)
        return residuals

    fit = optimize.least_squares(compute_residuals, np.zeros(2))
    sensitivity = np.linalg.pinv(np.asarray(fit.jac)) * weights * errors
    return fit.x, sensitivity @ sensitivity.T
