"""Deconvolution: the distribution of a latent value that each observation measures with noise.

`likelihood` has a row for each distinct observation and a column for each grid point of the latent value. `counts`
holds the multiplicity of each row.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import TAIL, Floats, compute_proportion_interval
from simcc.engine.stats.root_finding import find_crossings

FIT_ITERATION_COUNT = 30  # stopping EM early keeps the fitted distribution smooth
PROFILE_ITERATION_COUNT = 150
PROFILE_SHARES = np.linspace(0, 1, 51)
# Set by simulation: with clusters the likelihood ratio has a heavier tail than chi-squared, most of all at 0 and 1.
CRITICAL_Z_SCORES = np.interp(np.abs(PROFILE_SHARES - 0.5), [0.35, 0.5], [2.1, 2.8])
MIN_PROBABILITY = 1e-100  # keeps logarithms finite, and products out of the slow subnormal range


def fit_mixture_weights(likelihood: Floats, counts: Floats, initial_weights: Floats) -> Floats:
    """Return the probability of each grid point, by expectation maximization (EM) from `initial_weights`."""
    weights = initial_weights
    for _ in range(FIT_ITERATION_COUNT):
        weights = weights * ((counts / (likelihood @ weights)) @ likelihood) / counts.sum()
    return weights


def estimate_mixture_share(
    likelihood: Floats, counts: Floats, weights: Floats, is_member: NDArray[np.bool_]
) -> Interval:
    """Estimate the total probability of the grid points in `is_member`, given the fitted `weights`.

    The bounds are those of the profile likelihood over every distribution on the grid. They assume no smoothness, so
    they widen where a cluster could lie on either side of the set's boundary.
    """
    share, sample_size = weights[is_member].sum().clip(0, 1), counts.sum()
    # The likelihood ratio under-covers at small counts, so the interval is at least that of a plain proportion.
    shares = [*compute_proportion_interval(np.round(share * sample_size), sample_size)]
    # The copies of a repeated row have one latent value, so they are classified together by its confidence set.
    is_repeated = counts > 1
    critical_z_score = special.ndtri(1 - TAIL / 2 / max(int(is_repeated.sum()), 1))
    is_plausible = likelihood >= likelihood.max(axis=1, keepdims=True) * np.exp(-(critical_z_score**2) / 2)
    certain, possible = ~is_plausible[:, ~is_member].any(axis=1), is_plausible[:, is_member].any(axis=1)
    for members in np.unique([certain[is_repeated], possible[is_repeated]], axis=0):
        classified = linalg.block_diag(likelihood[~is_repeated], np.eye(2))
        row_counts = np.append(counts[~is_repeated], [counts[is_repeated] @ members, counts[is_repeated] @ ~members])
        shares.append(_find_accepted_shares(classified, row_counts, np.append(is_member, [True, False])))
    return Interval(float(share), float(np.concatenate(shares).min()), float(np.concatenate(shares).max()))


def _find_accepted_shares(likelihood: Floats, counts: Floats, is_member: NDArray[np.bool_]) -> Floats:
    """Return shares that the likelihood ratio test accepts, including the smallest and the largest."""
    log_likelihoods = _compute_profile_log_likelihoods(np.maximum(likelihood, MIN_PROBABILITY), counts, is_member)
    excess = np.sqrt(2 * (log_likelihoods.max() - log_likelihoods)) - CRITICAL_Z_SCORES
    return np.append(PROFILE_SHARES[excess <= 0], find_crossings(PROFILE_SHARES, excess, 0))


def _compute_profile_log_likelihoods(likelihood: Floats, counts: Floats, is_member: NDArray[np.bool_]) -> Floats:
    """Maximize the likelihood with the members' total probability fixed at each of `PROFILE_SHARES`."""
    group_totals = np.where(is_member, PROFILE_SHARES[:, None], 1 - PROFILE_SHARES[:, None])
    same_group = np.equal.outer(is_member, is_member).astype(float)
    weights = np.ones_like(group_totals) / same_group.sum(axis=0)  # sum to 1 within each of the two groups
    for _ in range(PROFILE_ITERATION_COUNT):
        weights = weights * ((counts / ((weights * group_totals) @ likelihood.T)) @ likelihood) + MIN_PROBABILITY
        weights /= weights @ same_group
    log_likelihoods: Floats = np.log((weights * group_totals) @ likelihood.T) @ counts
    return log_likelihoods
