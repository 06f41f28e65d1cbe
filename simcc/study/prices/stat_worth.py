"""The worth in points of one step of each of a unit's stats.

It is a ratio: the score that the step gains in played battles, over the score that a point of the unit's price costs by
the win model. All stats change at once in an orthogonal design, so every battle measures every stat.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, special

from simcc.engine.battle.model import Forces
from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.stats.intervals import Floats, Z, compute_mean_interval, compute_ratio_interval
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner
from simcc.study.prices.price_estimation import PriceEstimate
from simcc.study.prices.unit_analysis import perturb_stat
from simcc.study.prices.win_model import Matchups

COLUMNS = ["stat", "now", "worth", "worth_low", "worth_high"]
MIN_CANDIDATE_COUNT, MAX_CANDIDATE_COUNT = 20_000, 200_000  # pairs, from which those of nearly equal points are drawn
BANDWIDTH = 0.06  # of the Gaussian weight: the difference in points over their sum
MIN_RELATIVE_WEIGHT = 1e-3
MIN_PAIR_COUNT = 30
MIN_GAP_VARIANCE = 1e-12
# A relative standard error, for the regression's bias: the score is not linear in the gap, whose prices are estimates.
LINEARIZATION_ERROR = 0.035


class _Pairs(NamedTuple):
    """Lists that hold the unit, and enemies that hold fewer copies. `weights` sum to 1."""

    a: Forces
    b: Forces
    weights: Floats
    gaps: Floats  # force a's points less force b's, over `sizes`
    sizes: Floats  # the sum of their points
    copy_counts: Floats  # force a's less force b's
    matchups: Matchups
    logits: Floats  # by the win model


def estimate_stat_worth(estimate: PriceEstimate, unit: int, battles: int) -> pd.DataFrame:
    """Estimate the worth of a step of each stat as the slope from −1 to +1, or over the half of it that is valid."""
    runner = estimate.runner.fork_stream(f"{estimate.runner.get_unit_name(unit)}: stats", battles)
    if not (levels := _list_levels(runner, unit)):
        return pd.DataFrame(columns=COLUMNS)
    pairs = _sample_pairs(estimate, runner.rng, unit, min(max(3 * battles, MIN_CANDIDATE_COUNT), MAX_CANDIDATE_COUNT))
    # A Hadamard matrix with its negation keeps each stat's effect apart from the interaction of any two stats.
    hadamard = linalg.hadamard(1 << (len(levels) - 1).bit_length())[:, : len(levels)]
    signs = np.vstack([hadamard, -hadamard]).astype(np.float64)
    widths = np.array([high - low for low, high in levels.values()])
    differences, variances = _estimate_score_differences(runner, unit, levels, signs, pairs, battles)
    slope, slope_variance = _estimate_score_per_point(estimate, pairs)
    steps = widths * _compute_saturation(pairs, signs * differences / 2)
    gains = differences / steps
    bounds = compute_ratio_interval(gains, slope, variances / steps**2, slope_variance, 0)
    values = [getattr(runner.roster.units[unit], stat) for stat in levels]
    worth = gains / slope if slope > 0 else np.nan
    return pd.DataFrame(dict(zip(COLUMNS, (list(levels), values, worth, *bounds), strict=True)))


def _list_levels(runner: MatchupRunner, unit: int) -> dict[str, tuple[int, int]]:
    """Return the low and high value of each stat that the unit has. None is lowered to 0, which would remove it."""
    levels = {}
    for stat in runner.model.priced_stats:
        if value := getattr(runner.roster.units[unit], stat):
            low = value - (value > 1 and perturb_stat(runner, unit, stat, -1) is not None)
            high = value + (perturb_stat(runner, unit, stat, 1) is not None)
            if low < high:
                levels[stat] = low, high
    return levels


def _sample_pairs(estimate: PriceEstimate, rng: np.random.Generator, unit: int, count: int) -> _Pairs:
    """Sample the lists that define fair prices, and weight each pair by how nearly equal its points are."""
    a, b = estimate.design.sample_holders(rng, np.full(count, unit))
    prices = np.append(estimate.worth, 0)  # `NO_UNIT` indexes the last entry
    a_points, b_points = prices[a].sum(axis=1), prices[b].sum(axis=1)
    sizes = a_points + b_points + estimate.config.small_price
    gaps = (a_points - b_points) / sizes
    copy_counts = ((a == unit).sum(axis=1) - (b == unit).sum(axis=1)).astype(np.float64)
    weights = (copy_counts > 0) * np.exp(-((gaps / BANDWIDTH) ** 2) / 2)
    rows = weights >= MIN_RELATIVE_WEIGHT * weights.max()
    a, b, weights = a[rows], b[rows], weights[rows] / weights[rows].sum()
    vp = compute_starting_vp(estimate.runner.roster, a, b, estimate.runner.settings)
    matchups = Matchups.from_forces(a, b, estimate.win_model.pool, vp)
    logits = estimate.win_model.compute_logits(matchups)
    return _Pairs(a, b, weights, gaps[rows], sizes[rows], copy_counts[rows], matchups, logits)


def _estimate_score_differences(
    runner: MatchupRunner, unit: int, levels: dict[str, tuple[int, int]], signs: Floats, pairs: _Pairs, battles: int
) -> tuple[Floats, Floats]:
    """Return the score at each stat's high value less that at its low one, and the variance.

    Each row of `signs` is a run, and every run has the same lists and dice.
    """
    pair_count = max(battles // CYCLE // len(signs), MIN_PAIR_COUNT)
    rows, first_trials = runner.rng.choice(len(pairs.a), pair_count, p=pairs.weights), runner.reserve_trials(pair_count)
    name, scores = runner.get_unit_name(unit), []
    for run in signs:
        changes = {(name, stat): levels[stat][int(sign > 0)] for stat, sign in zip(levels, run, strict=True)}
        changes[name, "cost"] = runner.roster.units[unit].cost  # or it could follow the stats, and change the VP
        variant = runner.with_roster(runner.roster.with_changes(changes))
        variant.battle_counts = runner.battle_counts  # one progress bar for all runs
        scores.append(variant.play_pairs(pairs.a[rows], pairs.b[rows], first_trials=first_trials))
    gains = np.transpose(scores) @ signs / (len(signs) / 2)
    low, high = compute_mean_interval(gains.sum(axis=0), np.square(gains).sum(axis=0), pair_count, step=1 / CYCLE)
    return gains.mean(axis=0), np.square((high - low) / (2 * Z))


def _compute_saturation(pairs: _Pairs, shifts: Floats) -> Floats:
    """Return, by stat, the mean slope of the logistic curve over the runs, relative to that with no stat changed.

    `shifts` is the change in the mean score, by run and stat.
    """
    factors = pairs.copy_counts / pairs.sizes

    def compute_slope(logit_shift: float) -> float:
        probability = special.expit(pairs.logits + logit_shift * factors)
        return float(pairs.weights @ (factors * probability * (1 - probability)))

    # The mean over a stat's own step is taken by two-point Gaussian quadrature.
    totals = shifts.sum(axis=1, keepdims=True) - shifts * (1 - 3**-0.5)
    central_slope = compute_slope(0)
    return np.mean([[compute_slope(total / central_slope) for total in run] for run in totals], axis=0) / central_slope


def _estimate_score_per_point(estimate: PriceEstimate, pairs: _Pairs) -> tuple[float, float]:
    """Return the score that force a loses when the unit costs a point more, and its variance."""
    model, fit, probability = estimate.win_model, estimate.fit, special.expit(pairs.logits)
    # A point of the price moves the gap by the number of copies, so this regression on the gap estimates the slope.
    x, factors = pairs.gaps - pairs.weights @ pairs.gaps, pairs.copy_counts / pairs.sizes
    y = (probability - pairs.weights @ probability) * factors
    influence = pairs.weights * x / max(float(pairs.weights @ x**2), MIN_GAP_VARIANCE)
    slope = float(influence @ y)
    # The delta method, for the sample of pairs, the model's parameters, and the scale that an anchor sets.
    by_logits = (influence * factors - pairs.weights * (influence @ factors)) * probability * (1 - probability)
    gradient = np.concatenate([by_logits @ part for part in model.compute_jacobian(pairs.matchups)])
    variances = (
        influence**2 @ (y - slope * x) ** 2,
        gradient @ linalg.solve(estimate.win_model_fit.information, gradient, assume_a="pos"),
        slope**2 * fit.covariance.sum() / fit.values.sum() ** 2,
        (slope * LINEARIZATION_ERROR) ** 2,
    )
    return slope, float(sum(variances))
