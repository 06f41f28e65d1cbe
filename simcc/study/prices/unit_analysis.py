"""Analyses of one unit: its break-even price, and its scores against each rival."""

from contextlib import suppress

import numpy as np
import pandas as pd

from simcc.engine.battle.model import Forces
from simcc.engine.errors import UserError
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.logistic import estimate_logistic_root
from simcc.study.prices.fair_values import compute_gaps
from simcc.study.prices.force_sampling import build_uniform_forces
from simcc.study.prices.list_design import ListDesign
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner, estimate_score
from simcc.study.prices.price_estimation import PriceEstimate

BREAK_EVEN_PRICE_COUNT = 7
CANDIDATE_FACTOR = 24  # pairs sampled for each one that is kept as having equal points
MAX_BATCH_SIZE = 4_096  # pairs
MIN_PAIRS_PER_RIVAL = 12


def estimate_break_even(estimate: PriceEstimate, unit: int, battles: int) -> tuple[pd.DataFrame, Interval]:
    """Return the score of the unit's side against equal points at several prices, and the price that scores 50%."""
    runner = estimate.runner.fork_stream(f"{estimate.runner.get_unit_name(unit)}: break-even", battles)
    cost, worth, margin = runner.costs[unit], estimate.worth[unit], estimate.config.price_unit
    low, high = max(0.7 * min(cost, worth) - margin, 0), 1.3 * max(cost, worth) + margin
    prices = np.linspace(low, high, BREAK_EVEN_PRICE_COUNT).round(1)
    prices[np.abs(prices - cost).argmin()] = cost
    pair_count = battles // CYCLE // BREAK_EVEN_PRICE_COUNT
    scores = [
        estimate_score(runner.play_pairs(*sample_equal_points(estimate, runner, unit, price, pair_count)))
        for price in prices
    ]
    table = pd.DataFrame(scores, columns=["score", "score_low", "score_high"])
    table.insert(0, "price", prices)
    return table, estimate_logistic_root(prices, scores)


def estimate_score_at_price(estimate: PriceEstimate, unit: int, price: float, battles: int) -> Interval:
    """Estimate the score of the unit's side against equal points. Every `price` uses the same random stream."""
    runner = estimate.runner.fork_stream(f"{estimate.runner.get_unit_name(unit)}: cost", battles)
    return estimate_score(runner.play_pairs(*sample_equal_points(estimate, runner, unit, price, battles // CYCLE)))


def estimate_rival_scores(estimate: PriceEstimate, unit: int, battles: int) -> pd.DataFrame:
    """Estimate the score of a force of `unit` against a force of each other unit, at listed and at fair prices.

    The dearer of the two spends as near the budget as it can. The cheaper one's count is rounded stochastically, so
    that the points are equal on average.
    """
    runner = estimate.runner.fork_stream(f"{estimate.runner.get_unit_name(unit)}: rivals", battles)
    config, width = estimate.config, runner.model.max_purchases
    rivals = config.pool[config.pool != unit]
    pair_count = max(battles // CYCLE // len(rivals) // 2, MIN_PAIRS_PER_RIVAL)
    opponents = np.repeat(rivals, pair_count)
    table = pd.DataFrame({"rival": [*map(runner.get_unit_name, rivals)], "rival_worth": estimate.worth[rivals]})
    for column, prices in (("at_cost", runner.costs), ("at_fair", np.maximum(estimate.worth, config.price_unit))):
        higher_prices, lower_prices = (
            np.maximum(prices[unit], prices[opponents]),
            np.minimum(prices[unit], prices[opponents]),
        )
        copy_counts = np.minimum(
            np.round(config.budget / higher_prices), np.floor(width * lower_prices / higher_prices)
        )
        points = np.maximum(copy_counts, 1) * higher_prices
        a, b = (
            build_uniform_forces(units, (points / prices[units] + runner.rng.random(len(points))).astype(int), width)
            for units in (unit, opponents)
        )
        scores = runner.play_pairs(a, b).reshape(len(rivals), pair_count)
        table[[column, f"{column}_low", f"{column}_high"]] = np.array([estimate_score(row) for row in scores])
    return table.sort_values("at_fair", ascending=False, kind="stable", ignore_index=True)


def perturb_stat(runner: MatchupRunner, unit: int, stat: str, step: int) -> MatchupRunner | None:
    """Return a runner with `step` added to the stat, or None if the unit lacks it or the new value is invalid."""
    if value := getattr(runner.roster.units[unit], stat):
        with suppress(UserError):
            return runner.with_roster(runner.roster.with_changes({(runner.get_unit_name(unit), stat): value + step}))
    return None


def sample_equal_points(
    estimate: PriceEstimate, runner: MatchupRunner, unit: int, price: float, pair_count: int
) -> tuple[Forces, Forces]:
    """Return lists that hold `unit` at `price`, and lists of equal points that do not. Other units cost their worth."""
    prices = np.append(estimate.worth, 0)  # `NO_UNIT` indexes the last entry
    mean_total = 2 * estimate.design.mean_size * max(prices[estimate.config.pool].mean(), 1e-9)
    prices[unit] = price
    design = ListDesign.from_pool(runner, estimate.config.pool, estimate.config.budget, prices[:-1])
    has_base_force, batches = runner.model.has_base_force(runner.settings), []
    for start in range(0, pair_count, MAX_BATCH_SIZE):
        count = min(pair_count - start, MAX_BATCH_SIZE)
        a, b = design.sample_holders(runner.rng, np.full(CANDIDATE_FACTOR * count, unit))
        gaps = compute_gaps(prices[a].sum(axis=1), prices[b].sum(axis=1), mean_total, has_base_force)
        gaps[(b == unit).any(axis=1)] = 2  # beyond any real gap
        order = np.argsort(gaps, kind="stable")
        # The run of sorted gaps whose mean is nearest to zero; the smallest gaps alone would favour the commoner sign.
        sums = np.append(0, np.cumsum(gaps[order]))
        rows = order[np.abs(sums[count:] - sums[:-count]).argmin() :][:count]
        batches.append((a[rows], b[rows]))
    a, b = (np.concatenate(forces) for forces in zip(*batches, strict=True))
    return a, b
