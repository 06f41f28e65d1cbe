"""Random lists for games of large forces: a few unit types, each with a random share of about equal points.

Between large forces a small lead decides, so lists of unrelated sizes would give only one-sided battles. And a long
list of independent purchases holds every unit in the same proportion, so it could not tell their prices apart.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse, special

from simcc.engine.battle.model import NO_UNIT, Forces
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.matchup_runner import CYCLE
from simcc.study.prices.win_model import Matchups

MAX_TYPE_COUNT = 5
BUDGET_DEVIATION = 0.2  # of the logarithm of a pair's points
GAP_DEVIATION, PILOT_GAP_DEVIATION = 0.15, 0.5  # of the logarithm of the ratio of its lists' points
MIN_PRICE_SHARE = 0.05  # of the mean price, so that a worthless unit does not fill a list
REGRESSION_STEP_COUNT, RIDGE = 8, 1e-4
WIDTH_FACTOR = 1.5  # of the most units that the budget buys


@dataclass(frozen=True)
class PointLists:
    """`prices` is by roster index."""

    prices: Floats
    budget: float
    gap_deviation: float
    width: int

    @staticmethod
    def from_prices(
        pool: NDArray[np.intp], costs: Floats, worth: Floats | None, budget: float, max_purchases: int
    ) -> PointLists:
        """Buy at `worth`, scaled to the pool's total cost. Without it, buy at `costs` with a wide range of gaps."""
        prices = costs.copy()
        if worth is not None and (total := worth[pool].clip(0).sum()) > 0:
            prices[pool] = worth[pool] * costs[pool].sum() / total
        prices = prices.clip(MIN_PRICE_SHARE * costs[pool].mean())
        width = min(int(WIDTH_FACTOR * budget / prices[pool].min()) + 2 * MAX_TYPE_COUNT, max_purchases)
        return PointLists(prices, budget, PILOT_GAP_DEVIATION if worth is None else GAP_DEVIATION, width)

    def sample_pairs(
        self, rng: np.random.Generator, a_types: NDArray[np.intp], b_types: NDArray[np.intp]
    ) -> tuple[Forces, Forces]:
        """Each list holds its first type, and some of the others. Types are by pair and up to `MAX_TYPE_COUNT`."""
        a_shares, b_shares = _sample_shares(rng, len(a_types)), _sample_shares(rng, len(b_types))
        points = self.budget * rng.lognormal(-(BUDGET_DEVIATION**2) / 2, BUDGET_DEVIATION, len(a_types))
        ratios = rng.lognormal(0, self.gap_deviation, len(a_types))
        a_density, b_density = (
            (shares / self.prices[types]).sum(axis=1) for shares, types in ((a_shares, a_types), (b_shares, b_types))
        )
        max_size = self.width - MAX_TYPE_COUNT  # rounding adds at most one copy of each type
        points = np.minimum(points, max_size / np.maximum(a_density, ratios * b_density))
        a_counts = self._round_counts(rng, a_types, a_shares * points[:, None])
        points = np.minimum(ratios * (a_counts * self.prices[a_types]).sum(axis=1), max_size / b_density)
        b_counts = self._round_counts(rng, b_types, b_shares * points[:, None])
        return self._build_forces(a_types, a_counts), self._build_forces(b_types, b_counts)

    def _round_counts(self, rng: np.random.Generator, types: NDArray[np.intp], points: Floats) -> NDArray[np.int64]:
        """Round at random from the dearest type down. What each leaves unspent or overspends passes to the next."""
        prices, rows = self.prices[types], np.arange(len(types))
        counts, carried_points = np.zeros(types.shape, np.int64), np.zeros(len(types))
        for columns in np.argsort(np.where(points > 0, -prices, 0), axis=1, kind="stable").T:
            price, share = prices[rows, columns], points[rows, columns]
            count = np.floor((share + carried_points) / price + rng.random(len(rows)))
            counts[rows, columns] = np.where(share > 0, np.maximum(count, columns == 0), 0)
            carried_points += share - counts[rows, columns] * price
        return np.diff(counts.cumsum(axis=1).clip(max=self.width), axis=1, prepend=0)

    def _build_forces(self, types: NDArray[np.intp], counts: NDArray[np.int64]) -> Forces:
        entries = np.column_stack([types, np.full(len(types), NO_UNIT)]).astype(np.int16)
        lengths = np.column_stack([counts, self.width - counts.sum(axis=1)])
        return entries.ravel().repeat(lengths.ravel()).reshape(len(types), self.width)


def regress_worth(matchups: Matchups, scores: Floats, costs: Floats, prior_deviation: float = np.inf) -> Floats:
    """Return values whose difference between two lists, over their total points, is the logit of `scores`.

    Points are on the scale of `costs`. The prior is that values are proportional to `costs`, within `prior_deviation`.
    """
    values, prices = np.zeros(len(costs)), costs
    centering = (np.eye(len(costs)) - 1 / len(costs)) / costs
    for _ in range(REGRESSION_STEP_COUNT):
        design = sparse.diags_array(1 / ((matchups.a + matchups.b) @ prices)) @ (matchups.a - matchups.b)
        expected = special.expit(design @ values)
        hessian = CYCLE * (design.T @ (sparse.diags_array(expected * (1 - expected)) @ design)).toarray()
        deviation = prior_deviation * max(values.sum() / costs.sum(), 1)
        precision = centering.T @ centering / deviation**2 + np.diag(RIDGE / prices**2)
        values += linalg.solve(hessian + precision, CYCLE * (scores - expected) @ design - precision @ values)
        if (mean_value := values.clip(0).mean()) <= 0:
            break
        prices = costs.mean() * (values / mean_value).clip(MIN_PRICE_SHARE)
    return values


def _sample_shares(rng: np.random.Generator, count: int) -> Floats:
    """Return shares that are uniform on the simplex, over a uniform number of the leading types."""
    is_used = np.arange(MAX_TYPE_COUNT) <= rng.integers(MAX_TYPE_COUNT, size=(count, 1))
    weights = is_used * rng.exponential(size=is_used.shape)
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares
