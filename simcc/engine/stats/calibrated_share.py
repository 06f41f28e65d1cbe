"""The distribution of win probabilities over a population of pairs, from a prediction for each and battles for a few.

Without predictions, a cluster of probabilities beside a threshold cannot be excluded, so `mixtures` needs about ten
times the battles for the same width. Here a pair's probability is a line in its prediction plus a normal error. The
line and the error's deviation are estimated from the battles, so a biased or uninformative prediction only widens the
interval.
"""

import numpy as np
from scipy import special

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats

DRAW_COUNT = 1_000
ERROR_DEVIATIONS = np.linspace(0.005, 0.5, 60) ** 2  # equally likely before the battles, and so mostly small
PRIOR_LINE, PRIOR_LINE_VARIANCES = np.array([0.0, 1.0]), np.array([0.1, 0.7]) ** 2  # intercept and slope
POSTERIOR_TAIL = 0.005  # set by simulation for 95% coverage when errors are not normal, or probabilities cluster
MIN_ERROR_SCALE = 0.4  # errors shrink towards certainty, down to this fraction


def draw_probabilities(rng: np.random.Generator, predictions: Floats, scores: Floats, variances: Floats) -> Floats:
    """Return posterior draws (rows) of each pair's win probability (columns), which may fall outside 0 to 1.

    `scores` are the mean results of the pairs' battles, with these `variances`. An unplayed pair has infinite variance.
    """
    signs, is_played = np.where(predictions < 0.5, -1, 1), np.isfinite(variances)
    design = np.column_stack([np.ones_like(predictions), signs * (predictions - 0.5)])
    observed = np.where(is_played, signs * (scores - 0.5), 0)
    scales = np.maximum(4 * predictions * (1 - predictions), MIN_ERROR_SCALE) ** 2

    # The line is integrated out at each deviation of the grid.
    weights = 1 / (np.outer(ERROR_DEVIATIONS**2, scales[is_played]) + variances[is_played])
    residuals = (observed - design @ PRIOR_LINE)[is_played]
    precisions = np.einsum("gp,pi,pj->gij", weights, design[is_played], design[is_played])
    covariances = np.linalg.inv(precisions + np.diag(1 / PRIOR_LINE_VARIANCES))
    gradients = (weights * residuals) @ design[is_played]
    shifts = np.einsum("gij,gj->gi", covariances, gradients)
    deviances = weights @ residuals**2 - (gradients * shifts).sum(axis=1) - np.log(weights).sum(axis=1)
    deviances -= np.linalg.slogdet(covariances)[1]
    posterior = special.softmax(-deviances / 2)

    picks = rng.choice(len(posterior), DRAW_COUNT, p=posterior)
    noise = np.einsum("dij,dj->di", np.linalg.cholesky(covariances)[picks], rng.standard_normal((DRAW_COUNT, 2)))
    means, error_variances = (
        (PRIOR_LINE + shifts[picks] + noise) @ design.T,
        np.outer(ERROR_DEVIATIONS[picks] ** 2, scales),
    )
    gains = error_variances / (error_variances + variances)
    draws = (
        means + gains * (observed - means) + np.sqrt(error_variances * (1 - gains)) * rng.standard_normal(means.shape)
    )
    probabilities: Floats = 0.5 + signs * draws
    return probabilities


def estimate_share(rng: np.random.Generator, flags: np.ndarray, counts: Floats) -> Interval:
    """Estimate the population's share of true flags, from posterior draws of them for pairs sampled `counts` times."""
    # The Bayesian bootstrap, with Jeffreys' prior for the kinds of pair that were never sampled.
    weights, unseen = rng.gamma(counts, size=flags.shape), rng.gamma(0.5, size=(2, len(flags)))
    shares = ((weights * flags).sum(axis=1) + unseen[0]) / (weights.sum(axis=1) + unseen.sum(axis=0))
    value = float(flags.mean(axis=0) @ counts / counts.sum())
    low, high = np.quantile(shares, [POSTERIOR_TAIL, 1 - POSTERIOR_TAIL]).tolist()
    margin = 1 / counts.sum()  # so that the bounds can reach 0 and 1
    return Interval(value, min(low, value) - margin, max(high, value) + margin).clip(0, 1)
