"""Goodness of fit: the win model's calibration, and the counters and synergies that one price per unit misses."""

import numpy as np
import pandas as pd
from scipy import optimize, sparse, special

from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import TAIL, Floats
from simcc.study.prices.matchup_runner import CYCLE, estimate_score
from simcc.study.prices.price_estimation import PriceEstimate

CALIBRATION_BIN_COUNT = 8
MIN_PAIR_COUNT = 30  # with fewer pairs of forces, the normal approximation fails in the far tails


def compute_calibration(estimate: PriceEstimate, battles: int) -> pd.DataFrame:
    """Compare predicted and observed scores on held-out forces and trials, in bins of equal size."""
    runner = estimate.runner.fork_stream("calibration", battles)
    a, b, armies = estimate.design.sample_pairs(runner.rng, battles // CYCLE)
    codes, vp = estimate.design.army_codes[armies], compute_starting_vp(runner.roster, a, b, runner.settings)
    scores, predicted = runner.play_pairs(a, b, armies=codes), estimate.win_model.compute_probability(a, b, vp, codes)
    bins = np.array_split(np.argsort(predicted, kind="stable"), CALIBRATION_BIN_COUNT)
    return pd.DataFrame(
        [(predicted[rows].mean(), *estimate_score(scores[rows]), CYCLE * len(rows)) for rows in bins],
        columns=["predicted", "observed", "observed_low", "observed_high", "battles"],
    )


def find_interactions(estimate: PriceEstimate) -> pd.DataFrame:
    """Return the pairs of units whose residuals are significant after a Bonferroni correction.

    `shift` is the change in the win probability of the side with `unit`, when `other` opposes or accompanies it.
    """
    matchups, pool = estimate.win_model_fit.matchups, estimate.config.pool
    residuals = _compute_price_residuals(estimate)
    a, b = matchups.a.sign(), matchups.b.sign()
    only_a, only_b = a - a.multiply(b), b - a.multiply(b)
    critical_z_score = special.ndtri(1 - TAIL / (len(pool) * (len(pool) - 1)))
    is_positive = estimate.fit.unconstrained_values > 0  # a value truncated at zero has residuals with every unit
    rows = []
    for kind, with_a, with_b in (("counters", only_b, only_a), ("beside", only_a, only_b)):
        # Sums over the pairs of forces that contain both units, signed for the side of the first unit.
        pair_counts, totals, squares = (
            (only_a.T @ sparse.diags_array(for_a) @ with_a + only_b.T @ sparse.diags_array(for_b) @ with_b).toarray()
            for for_a, for_b in ((np.ones_like(residuals),) * 2, (residuals, -residuals), (residuals**2,) * 2)
        )
        is_significant = (pair_counts >= MIN_PAIR_COUNT) & (np.abs(totals) > critical_z_score * np.sqrt(squares))
        is_significant &= np.outer(is_positive, is_positive)
        is_significant &= totals > 0 if kind == "counters" else np.triu(is_significant, 1)
        for unit, other in zip(*np.nonzero(is_significant), strict=True):
            shift, error = np.array([totals[unit, other], np.sqrt(squares[unit, other])]) / pair_counts[unit, other]
            relation = kind if kind == "counters" else "gains beside" if shift > 0 else "loses beside"
            name, other_name = map(estimate.runner.get_unit_name, pool[[unit, other]])
            rows.append((name, relation, other_name, *Interval.from_error(shift, error)))
    table = pd.DataFrame(rows, columns=["unit", "relation", "other", "shift", "shift_low", "shift_high"])
    return table.sort_values("shift", key=lambda shifts: -shifts.abs(), kind="stable", ignore_index=True)


def _compute_price_residuals(estimate: PriceEstimate) -> Floats:
    """Return the scores less the best prediction from the two sides' fair points, starting VP and troops alone."""
    matchups, scores = estimate.win_model_fit.matchups, estimate.win_model_fit.scores
    a, b = matchups.a @ estimate.fit.values, matchups.b @ estimate.fit.values
    troop_lead = estimate.win_model.compute_troop_lead(matchups.armies)

    def compute_residuals(parameters: Floats) -> Floats:
        slope, log_base, vp_logit = parameters
        base = estimate.config.budget * np.exp(log_base.clip(-10, 10))
        logits = slope * np.log((a + base) / (b + base)) + vp_logit * matchups.vp + troop_lead
        residuals: Floats = scores - special.expit(logits)
        return residuals

    return compute_residuals(optimize.least_squares(compute_residuals, [2.0, -1.0, 0.0]).x)
