"""The costs that a proposal may have: within limits, and never lower for a clearly stronger unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph

from simcc.engine.stats.intervals import Floats
from simcc.study.balance.proposal import Integers
from simcc.study.prices.budgets import ROUND_SCALES
from simcc.study.prices.price_estimation import PriceEstimate

STRONGER_Z_SCORE = 2.5  # below the 2.8 at which two 95% intervals stop overlapping
STRONGER_MARGIN = 0.1  # of the stronger unit's worth
MAX_STEP_COUNT = 120  # of costs up to the maximum, so that costs in the thousands stay round numbers
# For large forces.
MIN_MEDIAN_STEP_COUNT = 40
MIN_MEAN_COST, MIN_FORCE_SIZE = 12, 8


@dataclass(frozen=True)
class CostConstraints:
    """Arrays are by roster index. A unit outside the pool, or one that is kept, has equal `low` and `high`."""

    low: Integers
    high: Integers
    is_stronger: NDArray[np.bool_]  # whether a row's unit may not cost less than a column's; transitive and reflexive
    step: int
    targets: Floats | None = None  # from `compute_target_costs`

    @staticmethod
    def from_estimate(estimate: PriceEstimate, kept: Sequence[int], max_cost: int) -> CostConstraints:
        pool, costs = estimate.config.pool, estimate.runner.costs.astype(np.int64)
        step = int(ROUND_SCALES[np.searchsorted(ROUND_SCALES, max(max_cost / MAX_STEP_COUNT, 1))])
        if (targets := compute_target_costs(estimate, kept, max_cost)) is not None:
            max_step = max(np.median(targets[pool]) / MIN_MEDIAN_STEP_COUNT, 1)
            step = int(ROUND_SCALES[np.searchsorted(ROUND_SCALES, max_step, side="right") - 1])
        is_stronger = np.eye(len(costs), dtype=np.bool_)
        is_stronger[np.ix_(pool, pool)] = np.isfinite(csgraph.shortest_path(find_stronger_units(estimate), "D"))
        fixed = [*kept]
        high = np.where(is_stronger[fixed], costs[fixed, None], max_cost).min(axis=0, initial=max_cost)
        low = np.where(is_stronger[:, fixed], costs[fixed], step).max(axis=1, initial=step)
        is_free = np.isin(np.arange(len(costs)), np.setdiff1d(pool, fixed))
        return CostConstraints(
            np.where(is_free, np.minimum(low, high), costs), np.where(is_free, high, costs), is_stronger, step, targets
        )

    def project(self, costs: Floats) -> Integers:
        """Round `costs`, and raise each to that of the dearest unit that it is stronger than."""
        rounded = self.step * np.round(costs / self.step).astype(np.int64).clip(min=1)
        clipped = rounded.clip(self.low, self.high)
        projected: Integers = (self.is_stronger * clipped).max(axis=1).clip(self.low, self.high)
        return projected

    def with_cost(self, costs: Integers, unit: int, cost: int) -> Integers:
        """Return `costs` with one changed, and with the others moved as far as the order requires."""
        cost = int(np.clip(cost, self.low[unit], self.high[unit]))
        raised = np.where(self.is_stronger[:, unit], np.maximum(costs, cost), costs)
        moved: Integers = np.where(self.is_stronger[unit], np.minimum(raised, cost), raised).clip(self.low, self.high)
        return moved

    def measure_inversions(self, costs: Integers) -> float:
        """Return the mean relative amount by which a stronger unit costs less than a weaker one."""
        stronger, weaker = np.nonzero(self.is_stronger)
        return float((np.maximum(costs[weaker] - costs[stronger], 0) / costs[weaker]).mean())


def compute_target_costs(estimate: PriceEstimate, kept: Sequence[int], max_cost: int) -> Floats | None:
    """For large forces, return the worth on the scale that new costs should keep. Otherwise the scale is free.

    The scale decides how many units the points buy, which is the designer's choice.
    It is that of the `kept` units, or else the listed one, raised if integers would be too coarse.
    """
    if not estimate.runner.model.has_large_forces:
        return None
    worth, pool = estimate.worth, estimate.config.pool
    if kept and (kept_worth := worth[[*kept]].sum()) > 0:
        return worth * estimate.runner.costs[[*kept]].sum() / kept_worth
    scale = max(min(MIN_MEAN_COST, estimate.config.budget / MIN_FORCE_SIZE) / worth[pool].mean(), 1)
    return worth * min(scale, max_cost / worth[pool].max())


def find_stronger_units(estimate: PriceEstimate) -> NDArray[np.bool_]:
    """Return, by columns of the pool, whether one unit is clearly worth more than another or has every stat as good.

    Stats decide only where the battles do not contradict them, since a unit may have a weakness that they omit.
    """
    values, covariance = estimate.fit.unconstrained_values, estimate.fit.covariance
    differences = values[:, None] - values
    errors = np.sqrt(np.maximum(covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance, 0))
    is_worth_more = differences > np.maximum(STRONGER_Z_SCORE * errors, STRONGER_MARGIN * np.abs(values)[:, None])
    units: list[Any] = [estimate.runner.roster.units[unit] for unit in estimate.config.pool]
    model = estimate.runner.model
    signs = {stat: model.stat_directions.get(stat, 1) for stat in model.priced_stats}
    stats = np.array([[sign * (getattr(unit, stat) or 0) for stat, sign in signs.items()] for unit in units])
    profiles = [*map(model.get_profile, units)]
    kinds = np.array([*map(profiles.index, profiles)])
    dominates = (stats[:, None] >= stats).all(axis=2) & (kinds[:, None] == kinds)
    is_stronger: NDArray[np.bool_] = is_worth_more | (dominates & ~is_worth_more.T)
    return is_stronger
