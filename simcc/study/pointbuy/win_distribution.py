"""The distribution of win probabilities over random pairs of forces, deconvolved from the sampling noise.

A pair's score is its win probability plus noise, so raw scores are more dispersed than the probabilities are. Whether
a pair is even is in doubt only near 40% and 60%, so most battles go to the pairs whose scores are nearest to those.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats, compute_mean_interval
from simcc.engine.stats.mixtures import estimate_mixture_share, fit_mixture_weights
from simcc.engine.stats.root_finding import Indices
from simcc.study.prices.evenness import BIN_CENTRES, EVEN_MARGIN

BLOCK_SIZE = 8  # battles; blocks are independent, so their variance measures the noise
INITIAL_BLOCK_COUNT = 6  # for each sampled pair
REFINEMENT_ROUND_COUNT = 12
MIN_BATTLE_COUNT = 2_000
PAIR_COUNT_FACTOR = 0.17
MIN_POOLED_SHARE = 0.08  # of the sample: the copies of a pair that is this frequent pool their battles
POOLED_DISPERSION_WEIGHT = 20  # in degrees of freedom

# The grid of distances from 50%. Its cells shrink towards `EVEN_MARGIN`, where the scores are most precise.
_OFFSETS = EVEN_MARGIN * np.linspace(0, 1, 15) ** 2
_EDGES = np.concatenate([EVEN_MARGIN - _OFFSETS[:0:-1], EVEN_MARGIN + _OFFSETS[:-1], np.linspace(0.2, 0.5, 19)])
DISTANCES = (_EDGES[:-1] + _EDGES[1:]) / 2

BlockPlayer = Callable[[Indices], Floats]  # the score of a new block of battles for each index into the sample


@dataclass(frozen=True)
class WinDistribution:
    bin_shares: Floats  # of pairs, by `BIN_CENTRES`
    even_share: Interval
    rms: Interval  # of the distance of win probabilities from 50%


def compute_pair_count(battle_count: int) -> int:
    """Return the sample size for a budget. It is sublinear, so that the battles per pair grow with the budget too."""
    return int(PAIR_COUNT_FACTOR * max(battle_count, MIN_BATTLE_COUNT) ** (2 / 3))


def estimate_win_distribution(play_blocks: BlockPlayer, pair_ids: Indices, battle_count: int) -> WinDistribution:
    """Play about `battle_count` battles between the sampled pairs. Identical pairs have equal `pair_ids`."""
    representatives, pair_indices, counts = _pool_frequent_pairs(pair_ids)
    block_pairs = pair_indices.repeat(INITIAL_BLOCK_COUNT)
    scores = play_blocks(representatives[block_pairs])
    rms = estimate_rms(scores.reshape(-1, INITIAL_BLOCK_COUNT))  # later blocks depend on the scores, and would bias it
    round_size = (max(battle_count, MIN_BATTLE_COUNT) // BLOCK_SIZE - len(scores)) // REFINEMENT_ROUND_COUNT
    for _ in range(REFINEMENT_ROUND_COUNT):
        selected = _select_ambiguous_pairs(block_pairs, scores, round_size)
        block_pairs = np.append(block_pairs, selected)
        scores = np.append(scores, play_blocks(representatives[selected]))

    likelihood = _compute_likelihood(block_pairs, scores)
    weights = fit_mixture_weights(likelihood, counts, np.diff(_EDGES))
    upper_shares = np.histogram(DISTANCES, len(BIN_CENTRES) // 2, (0, 0.5), weights=weights / 2)[0]
    even_share = estimate_mixture_share(likelihood, counts, weights, DISTANCES < EVEN_MARGIN)
    even_share = Interval(*np.round(even_share, 7).tolist())  # EM only approaches 0 and 1
    return WinDistribution(np.append(upper_shares[::-1], upper_shares), even_share, rms)


def _pool_frequent_pairs(pair_ids: Indices) -> tuple[Indices, Indices, Floats]:
    """Return each pooled pair's first index in the sample, each sampled pair's pooled index, and the copy counts."""
    _, first, inverse, counts = np.unique(pair_ids, return_index=True, return_inverse=True, return_counts=True)
    is_frequent = counts[inverse] >= MIN_POOLED_SHARE * len(pair_ids)
    pooled = np.unique_all(np.where(is_frequent, first[inverse], np.arange(len(pair_ids))))
    return pooled.values, pooled.inverse_indices, pooled.counts.astype(float)


def compute_squared_distances(scores: Floats) -> Floats:
    """Return an unbiased estimate of the squared distance of each pair's win probability from 50%."""
    squares: Floats = (scores.mean(axis=1) - 0.5) ** 2 - scores.var(axis=1, ddof=1) / scores.shape[1]
    return squares


def estimate_rms(scores: Floats) -> Interval:
    """`scores` has a row for each sampled pair and a column for each block."""
    squares = compute_squared_distances(scores)
    mean = max(squares.mean(), 0)
    squares += mean - squares.mean()  # a negative mean is noise, and must not lower the upper bound
    moments = squares.sum(), (squares**2).sum(), len(squares)
    # A rare kind of pair that was never sampled can raise the mean, by up to 0.25 a pair, but can hardly lower it.
    low, high = compute_mean_interval(*moments, step=0)[0], compute_mean_interval(*moments, step=0.25)[1]
    return Interval(*np.sqrt(Interval.from_bounds(mean, (low, high)).clip(0, 0.25)).tolist())


def _select_ambiguous_pairs(block_pairs: Indices, scores: Floats, block_count: int) -> Indices:
    """Allocate `block_count` blocks by doubling the blocks of the pairs fewest standard errors from `EVEN_MARGIN`."""
    played = np.bincount(block_pairs)
    distances = np.abs(np.bincount(block_pairs, scores) / played - 0.5)
    order = np.argsort(np.abs(distances - EVEN_MARGIN) * np.sqrt(played), kind="stable")
    return np.resize(order.repeat(played[order]), block_count)


def _compute_likelihood(block_pairs: Indices, scores: Floats) -> Floats:
    """Return the quasi-binomial likelihood of each pooled pair (rows) at each of `DISTANCES` (columns)."""
    played = np.bincount(block_pairs)
    means = np.bincount(block_pairs, scores) / played
    # Draws and swapped roles make the variance less than binomial. Each pair's ratio is shrunk to the pooled one.
    observed = np.bincount(block_pairs, (scores - means[block_pairs]) ** 2)
    binomial = (played - 1) * means * (1 - means) / BLOCK_SIZE
    prior = POOLED_DISPERSION_WEIGHT / 4 / BLOCK_SIZE
    pooled = observed.sum() / max(binomial.sum(), 1e-12)
    dispersion = np.clip((observed + prior * pooled) / (binomial + prior), 0.1, 2)
    battles = (played * BLOCK_SIZE / dispersion)[:, None]
    wins = means[:, None] * battles
    upper, lower = np.log(0.5 + DISTANCES), np.log(0.5 - DISTANCES)
    log_likelihood = np.logaddexp(wins * upper + (battles - wins) * lower, wins * lower + (battles - wins) * upper)
    return special.softmax(log_likelihood, axis=1)
