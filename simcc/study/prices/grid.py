"""A price table over two stats, from battles between synthetic units that span their ranges."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import optimize

from simcc.engine.roster import MAX_COST, Roster
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.formula import get_stat_values
from simcc.study.prices.price_estimation import MIN_PRICE, PriceEstimate, PricingConfig, estimate_prices
from simcc.study.prices.verdicts import choose_reference_unit

POINTS_PER_AXIS = 5
MIN_POOL_VALUE = 0.02  # relative to the table's mean: a weaker pool cannot define the table's scale
BIN_WIDTH = 2  # values of a stat that share a row or a column


@dataclass(frozen=True)
class PriceGrid:
    table: pd.DataFrame  # integer prices: a row for each bin of the first stat, and a column for each of the second
    units: UnitIndices  # those of the pool that it prices
    costs: Floats
    kind: str
    template: str  # the unit from which the synthetic units copy their other stats


def estimate_price_grid(estimate: PriceEstimate, battles: int) -> PriceGrid | None:
    """Only the table's scale comes from the pool. Return None if no unit has both stats, or the fit is noise."""
    runner, pool = estimate.runner, estimate.config.pool
    stats = dict(runner.model.formula_stats)
    pool_stats = np.array([get_stat_values(estimate, pool, stat) for stat in stats]).reshape(len(stats), len(pool))
    has_both_stats = pool_stats.all(axis=0)
    if len(stats) != 2 or not has_both_stats.any() or estimate.is_noise:
        return None
    units, reference = pool[has_both_stats], choose_reference_unit(estimate)[0]
    template = runner.roster.units[reference if reference in units else units[len(units) // 2]]

    axes = [np.linspace(span[0], span[-1], POINTS_PER_AXIS).round().astype(int).tolist() for span in stats.values()]
    points = list(product(*axes))
    cost = int(np.clip(round(estimate.worth[units].mean()), MIN_PRICE, MAX_COST))
    synthetic_roster = Roster(
        template.model_validate(
            template.model_dump(exclude_unset=True)
            | {"name": f"Grid point {point}", "cost": cost, **dict(zip(stats, point, strict=True))}
        )
        for point in points
    )
    budget, cost_scale = estimate.config.budget, estimate.config.cost_scale
    grid_estimate = estimate_prices(
        runner.fork_stream("grid").with_roster(synthetic_roster),
        PricingConfig(np.arange(len(points)), budget, battles, cost_scale=cost_scale),
    )
    if grid_estimate.is_noise:
        return None
    fit = grid_estimate.fit

    bin_starts = [np.array(span[::BIN_WIDTH]) for span in stats.values()]
    bin_centres = np.array(list(product(*bin_starts))) + (BIN_WIDTH - 1) / 2
    surface = _smooth_surface(np.array(points), fit.values, fit.errors, bin_centres).reshape(len(bin_starts[0]), -1)
    row, column = (
        np.maximum(np.searchsorted(starts, values[has_both_stats], side="right") - 1, 0)
        for starts, values in zip(bin_starts, pool_stats, strict=True)
    )
    if surface[row, column].mean() < MIN_POOL_VALUE * surface.mean():
        return None
    surface *= estimate.worth[units].sum() / surface[row, column].sum()
    prices = np.maximum(np.floor(surface + 0.5), MIN_PRICE)

    row_labels, column_labels = ([f"{start}–{start + BIN_WIDTH - 1}" for start in starts] for starts in bin_starts)
    row_stat, column_stat = stats
    table = pd.DataFrame(prices.astype(int), columns=[f"{column_stat} {label}" for label in column_labels])
    table.insert(0, row_stat, row_labels)
    return PriceGrid(table, units, prices[row, column], getattr(template, "kind", "unit"), template.name)


def _smooth_surface(points: Floats, values: Floats, errors: Floats, query_points: Floats) -> Floats:
    """Fit a surface whose square root is quadratic in the two stats, and evaluate it at `query_points`."""

    def build_design_matrix(coordinates: Floats) -> Floats:
        x, y = ((coordinates - points.mean(axis=0)) / points.std(axis=0)).T
        return np.column_stack([np.ones_like(x), x, y, x * y, x * x, y * y])

    def evaluate_surface(coefficients: Floats, coordinates: Floats) -> Floats:
        return np.square(np.maximum(build_design_matrix(coordinates) @ coefficients, 0))

    def compute_residuals(coefficients: Floats) -> Floats:
        model_error = 0.05 * float(values.mean())  # the surface is itself an approximation
        return (evaluate_surface(coefficients, points) - values) / (errors + model_error)

    initial = np.linalg.lstsq(build_design_matrix(points), np.sqrt(values))[0]
    return evaluate_surface(optimize.least_squares(compute_residuals, initial).x, query_points)
