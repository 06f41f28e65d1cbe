"""Fair prices from the win model: those at which the lists that hold each unit score 50% against equal points.

That is one equation for each unit. It is solved over a fixed sample of lists, since buying lists again at the new
prices would drive weak units towards zero. Pairs are weighted by how nearly equal their points are, and the rest
of the difference is regressed out.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import linalg, sparse, special

from simcc.engine.stats.intervals import Bounds, Floats, compute_ratio_interval
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.matchup_runner import CYCLE
from simcc.study.prices.win_model import Matchups
from simcc.study.prices.win_model_fit import WinModelFit

BANDWIDTHS = (2.0, 0.4, 0.15)  # of the Gaussian weight on a pair's gap in points
# Added to a pair's points, as a fraction of the mean: beside a base force, two small purchases are nearly equal.
GAP_OFFSETS = {False: 0.08, True: 0.25}
MIN_WEIGHT = 0.0005  # so that a unit's equation survives where no enemy list has equal points
MIN_GAP_VARIANCE = 0.0003
INITIAL_ITERATION_COUNT, MAX_ITERATION_COUNT = 4, 30
STEP_TOLERANCE, MAX_STEP = 1e-3, 0.7  # relative to the largest value, or to `MIN_STEP_SCALE` if that is more
MIN_STEP_SCALE = 0.5
RIDGE = 1e-3
BLOCK_COUNT = 1_009  # a prime, so that no block follows a cycle of the sample
SMALL_SAMPLE_ALLOWANCE = 4.0  # for the prior's bias and the model's curvature; set by simulation in pools of two


@dataclass(frozen=True)
class FairValues:
    """Values in logits, which may be negative, with the scale at which `weights @ values` equals `total`."""

    logits: Floats
    logit_covariance: Floats
    weights: Floats
    total: float
    bandwidth: float = BANDWIDTHS[-1]  # the narrowest at which the equations were solved
    logit_influences: Floats | None = None  # the error that each block of the samples (rows) adds to the logits

    @property
    def is_local(self) -> bool:
        return self.bandwidth == BANDWIDTHS[-1]

    @property
    def _active_weights(self) -> Floats:
        """The derivatives of the total by the values. A value just below zero may truly be above it, so it counts."""
        z_scores = self.logits / np.sqrt(self.logit_covariance.diagonal()).clip(1e-12)
        weights: Floats = self.weights * np.minimum(2 * special.ndtr(z_scores), 1)
        return weights

    @property
    def _weighted_sum(self) -> float:
        return max(float(self.weights @ self.logits.clip(0)), 1e-12)

    @property
    def _scale(self) -> float:
        return self.total / self._weighted_sum

    @property
    def unconstrained_values(self) -> Floats:
        return self.logits * self._scale

    @property
    def values(self) -> Floats:
        return np.maximum(self.unconstrained_values, 0)

    @property
    def jacobian(self) -> Floats:
        """The derivatives of the unconstrained values (rows) by the logits."""
        shares = np.outer(self.unconstrained_values, self._active_weights) / self.total
        return self._scale * (np.eye(len(self.logits)) - shares)

    @property
    def covariance(self) -> Floats:
        """Of the unconstrained values, to first order."""
        return self.jacobian @ self.logit_covariance @ self.jacobian.T

    @property
    def errors(self) -> Floats:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0))

    @property
    def unconstrained_bounds(self) -> Bounds:
        """Fieller's intervals, which are open if the scale is not significantly positive."""
        weights, covariance = self._active_weights, self.logit_covariance
        low, high = compute_ratio_interval(
            self.logits,
            self._weighted_sum,
            covariance.diagonal(),
            weights @ covariance @ weights,
            covariance @ weights,
        )
        return self.total * low, self.total * high

    @property
    def bounds(self) -> Bounds:
        """The 95% intervals of `values`, truncated at zero."""
        low, high = self.unconstrained_bounds
        return np.clip(low, 0, self.values), np.maximum(high, self.values)

    def rescale(self, weights: Floats, total: float) -> FairValues:
        return replace(self, weights=weights, total=total)


def compute_gaps(a_points: Floats, b_points: Floats, mean_total: float, has_base_force: bool) -> Floats:
    """Return the relative difference in points, from -1 to 1. `mean_total` is the points of a typical pair."""
    return (a_points - b_points) / (a_points + b_points + GAP_OFFSETS[has_base_force] * mean_total)


def solve_fair_values(
    fit: WinModelFit,
    reference: Matchups,
    holders: UnitIndices,
    has_base_force: bool,
    min_bandwidth: float = 0,
    pair_ids: tuple[UnitIndices, UnitIndices] | None = None,
    scores: Floats | None = None,
) -> FairValues:
    """Solve the equations over the `reference` pairs, in which force a holds the unit in column `holders`.

    The bandwidth narrows step by step, and stops where too few pairs have equal points to give a solution. If
    `pair_ids` numbers the pairs of `fit` and of `reference`, influences are computed by blocks of those numbers.
    `scores` are the results of the `reference` pairs if they were played, and replace the model's predictions.
    """
    probability = special.expit(fit.model.compute_logits(reference)) if scores is None else scores
    offset, unit_count = GAP_OFFSETS[has_base_force], reference.a.shape[1]
    equations = _Equations(
        reference,
        holders,
        probability,
        offset,
        np.inf,
        np.append(_fit_initial_values(reference, probability, offset), 0),
    )
    for bandwidth in BANDWIDTHS:
        solved = replace(equations, bandwidth=bandwidth).find_root() if bandwidth >= min_bandwidth else None
        if solved is None:
            break
        equations = solved

    # The delta method: the model's parameters and the sample of pairs each shift the equations.
    variances, squares = equations.weights * probability * (1 - probability), equations.residuals**2
    by_parameters = np.zeros((unit_count + 1, len(fit.information)))
    if scores is None:
        by_parameters = np.hstack(
            [equations.sum_rows(variances, part) for part in fit.model.compute_jacobian(reference)]
        )
    by_gradient = linalg.cho_solve(linalg.cho_factor(fit.information), by_parameters.T)
    shifts = by_parameters @ by_gradient
    shifts += np.hstack(
        [equations.sum_rows(squares, part) for part in (equations.indicators.T, equations.gaps[:, None])]
    )
    sensitivity = linalg.inv(equations.compute_jacobian(with_weights=True))[:unit_count]
    allowance = SMALL_SAMPLE_ALLOWANCE / np.sqrt(len(fit.scores if scores is None else scores))
    sensitivity *= np.sqrt(_compute_noise_inflation(fit)) * (1 + allowance)
    covariance = sensitivity @ shifts @ sensitivity.T
    influences = _compute_block_shifts(fit, equations, by_gradient, pair_ids) @ sensitivity.T if pair_ids else None
    return FairValues(equations.point[:-1], covariance, np.ones(unit_count), 1.0, equations.bandwidth, influences)


def _compute_block_shifts(
    fit: WinModelFit, equations: _Equations, by_gradient: Floats, pair_ids: tuple[UnitIndices, UnitIndices]
) -> Floats:
    """Return the shift of each equation (columns) by each block of fitted pairs, and then of reference pairs."""
    fit_residuals = CYCLE * (fit.scores - special.expit(fit.model.compute_logits(fit.matchups)))
    fit_blocks, reference_blocks = (
        sparse.csr_array((residuals, (ids % BLOCK_COUNT, np.arange(len(ids)))), (BLOCK_COUNT, len(ids)))
        for residuals, ids in zip((fit_residuals, equations.residuals), pair_ids, strict=True)
    )
    by_units, by_shared = fit.model.compute_jacobian(fit.matchups)
    gradients = np.hstack([(fit_blocks @ by_units).toarray(), fit_blocks @ by_shared])
    sums = np.column_stack([(reference_blocks @ equations.indicators.T).toarray(), reference_blocks @ equations.gaps])
    return np.vstack([gradients @ by_gradient, sums])


def _fit_initial_values(reference: Matchups, probability: Floats, offset: float) -> Floats:
    """Return the values of a logistic regression over all pairs, which is convex and so always has a solution."""
    sizes = (reference.a + reference.b).sum(axis=1)
    design = sparse.diags_array(1 / (offset + sizes / sizes.mean())) @ (reference.a - reference.b)
    values = np.zeros(design.shape[1])
    for _ in range(INITIAL_ITERATION_COUNT):
        expected = special.expit(design @ values)
        hessian = (design.T @ (sparse.diags_array(expected * (1 - expected)) @ design)).toarray()
        values += linalg.solve(hessian + RIDGE * np.eye(len(values)), (probability - expected) @ design)
    return values


@dataclass
class _Equations:
    """The equations at one `point`: the units' values, and then an intercept.

    A pair's logit is taken to be proportional to its gap, and one more equation fits that slope. The intercept absorbs
    the equation that is then too many, since the values' scale is free.
    """

    reference: Matchups
    holders: UnitIndices
    probability: Floats
    offset: float
    bandwidth: float
    point: Floats

    def __post_init__(self) -> None:
        a, b, values, pair_count = self.reference.a, self.reference.b, self.point[:-1], len(self.holders)
        totals = a @ values.clip(0) + b @ values.clip(0)
        self.mean_total = max(float(totals.mean()), 1e-9)
        self.sizes = self.offset + totals / self.mean_total
        logits = (a @ values - b @ values) / self.sizes
        self.gaps, self.expected = logits / self.mean_total, special.expit(self.point[-1] + logits)
        self.weights = np.exp(-((self.gaps / self.bandwidth) ** 2) / 2) + MIN_WEIGHT
        self.residuals = self.weights * (self.probability - self.expected)
        # Local linear weights: a strong unit's lists mostly have the more points, and a wrong slope must not bias it.
        counts, sums, squares = (np.bincount(self.holders, self.weights * self.gaps**power) for power in range(3))
        factors = 1 - self.gaps * (sums / (squares + MIN_GAP_VARIANCE * counts + 1e-12))[self.holders]
        self.indicators = sparse.csc_array((factors, self.holders, np.arange(pair_count + 1)), a.shape[::-1])

    def sum_rows(self, weights: Floats, columns: Any) -> Floats:
        """Return the weighted sums of the rows of `columns` for each unit's equation, and then for the slope's."""
        sums: Any = (self.indicators * weights) @ columns
        return np.vstack([sums if isinstance(sums, np.ndarray) else sums.toarray(), (weights * self.gaps) @ columns])

    def compute_jacobian(self, with_weights: bool = False) -> Floats:
        """Return minus the derivatives by `point`. `with_weights` includes the change in the pairs' weights."""
        slopes, gaps, (a, b) = (
            self.weights * self.expected * (1 - self.expected),
            self.gaps,
            (self.reference.a, self.reference.b),
        )
        by_intercept = self.sum_rows(slopes, np.ones((len(slopes), 1)))
        if with_weights:
            slopes += (1 - MIN_WEIGHT / self.weights) * self.residuals * gaps / self.bandwidth**2 / self.mean_total
        slopes /= self.sizes
        mean_counts = (a.sum(axis=0) + b.sum(axis=0)) / len(slopes)
        by_sizes = self.sum_rows(slopes * gaps, self.sizes[:, None] - self.offset) * mean_counts
        by_sizes -= self.sum_rows(slopes * gaps, a) + self.sum_rows(slopes * gaps, b)
        by_values = self.sum_rows(slopes, a) - self.sum_rows(slopes, b) + by_sizes * (self.point[:-1] > 0)
        return np.hstack([by_values, by_intercept]) + RIDGE * np.eye(len(self.point))

    def find_root(self) -> _Equations | None:
        """Run Newton's method with limited steps. Return None if it does not converge."""
        equations = self
        for _ in range(MAX_ITERATION_COUNT):
            sums = np.append(equations.indicators @ equations.residuals, equations.gaps @ equations.residuals)
            step = linalg.lstsq(equations.compute_jacobian(), sums)[0]
            relative_size = np.abs(step).max() / max(np.abs(equations.point).max(), MIN_STEP_SCALE)
            equations = replace(equations, point=equations.point + step * min(1, MAX_STEP / max(relative_size, 1e-12)))
            if relative_size <= STEP_TOLERANCE:
                return equations
        return None


def _compute_noise_inflation(fit: WinModelFit) -> float:
    """Return a factor near 1, unless the forces explain little more of the scores than they would of pure noise.

    Noise alone makes some values positive, which the scale would otherwise take for evidence.
    """
    logits = fit.model.remove_troops().compute_logits(replace(fit.matchups, vp=np.zeros_like(fit.scores)))
    products = (fit.scores - 0.5) * logits
    statistic = max(products.sum() ** 2 / max((products**2).sum(), 1e-300), 1e-9)
    return float(1 / max(1 - special.chdtri(fit.effective_parameter_count, 0.001) / statistic, 1e-3))
