"""The simple cost formula, for each kind of unit, that is nearest to the fitted prices in relative error."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from simcc.engine.battle.model import BattleModel
from simcc.engine.roster import MAX_COST
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.expressions import (
    CostFormula,
    get_unit_kind,
    rank_formulas,
    read_present_stats,
    read_stat_values,
)
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.price_estimation import PriceEstimate
from simcc.study.prices.stepwise_formulas import rank_stepwise_formulas
from simcc.study.prices.unit_variants import Hybrids, price_hybrids


@dataclass(frozen=True)
class Formula:
    """`costs` are rounded down, and are at least 1."""

    kind: str
    text: str
    units: UnitIndices
    costs: Floats


def list_formula_stats(model: BattleModel) -> tuple[str, ...]:
    return model.priced_stats if model.has_large_forces else tuple(dict(model.formula_stats))


def rank_game_formulas(
    model: BattleModel,
    stats: Mapping[str, Floats],
    units: UnitIndices,
    target_costs: Floats,
    hybrids: Hybrids | None,
    min_cost: int = 1,
    max_cost: int = MAX_COST,
) -> list[CostFormula]:
    """As `rank_formulas`, in the family that suits the game. The formulas also fit the `hybrids` of `units`."""
    if not model.has_large_forces:
        return rank_formulas(stats, target_costs, min_cost, max_cost)
    if hybrids and (total_worth := hybrids.pool_worth[units].sum()) > 0:
        rows = np.flatnonzero(np.isin(hybrids.sources, units) & (hybrids.worth >= hybrids.pool_worth[units].min() / 2))
        repeats = len(rows) // len(units) + 1  # so that the real units have at least half of the weight
        stats = {
            stat: np.append(np.tile(values, repeats), [getattr(hybrids.units[row], stat) for row in rows.tolist()])
            for stat, values in stats.items()
        }
        target_costs = np.append(np.tile(target_costs, repeats), hybrids.worth[rows] * target_costs.sum() / total_worth)
    directions = {stat: model.stat_directions.get(stat, 1) for stat in stats}
    formulas = rank_stepwise_formulas(stats, directions, target_costs, min_cost, max_cost)
    return [replace(formula, costs=formula.costs[: len(units)]) for formula in formulas]


def fit_formulas(estimate: PriceEstimate) -> list[Formula]:
    """Fit a formula for each kind of unit in the pool, over those of the model's `formula_stats` that the kind has."""
    runner, pool = estimate.runner, estimate.config.pool
    kinds = np.array([get_unit_kind(runner.roster.units[unit]) for unit in pool])
    formulas, hybrids = [], price_hybrids(estimate)
    for kind in () if estimate.is_noise else dict.fromkeys(kinds.tolist()):
        units = pool[kinds == kind]
        if stats := read_present_stats(runner.roster, units, list_formula_stats(runner.model)):
            best = rank_game_formulas(runner.model, stats, units, estimate.worth[units], hybrids)[0]
            formulas.append(Formula(kind, best.text, units, best.costs))
    return formulas


def compute_formula_prices(estimate: PriceEstimate, formulas: list[Formula]) -> Floats:
    """Return the prices by roster index. Units that no formula covers keep their costs."""
    prices = estimate.runner.costs
    for formula in formulas:
        prices[formula.units] = formula.costs
    return prices


def get_stat_values(estimate: PriceEstimate, units: UnitIndices, stat: str) -> Floats:
    return read_stat_values(estimate.runner.roster, units, stat)
