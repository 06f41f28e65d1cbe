"""Verdicts on costs from the fitted values, as a table and as sentences."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.errors import UserError
from simcc.engine.name_index import normalize_name
from simcc.engine.roster import MAX_COST
from simcc.engine.stats.estimates import Interval
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.price_estimation import MIN_PRICE, PriceEstimate

TOLERANCE = 0.1
MIN_TOLERANCE = 0.5  # points, since costs are integers
VERDICTS = ("too cheap", "fair", "too dear", "unsettled", "not priced")
TOO_CHEAP, FAIR, TOO_DEAR, UNSETTLED, NOT_PRICED = VERDICTS
ANCHOR_REMARK = "the anchor, so fair by definition"


def compute_fair_margin(cost: float, tolerance: float) -> float:
    return max(tolerance * cost, MIN_TOLERANCE)


def classify_cost(cost: float, low: float, high: float, tolerance: float = TOLERANCE) -> str:
    """Return `UNSETTLED` unless the entire interval is above, within or below the fair margin around `cost`."""
    margin = compute_fair_margin(cost, tolerance)
    if low > cost + margin:
        return TOO_CHEAP
    if high < cost - margin:
        return TOO_DEAR
    return FAIR if cost - margin <= low and high <= cost + margin else UNSETTLED


def find_reference_unit(runner: MatchupRunner, pool: UnitIndices) -> int | None:
    """Return the model's `reference_unit`, if it is in `pool` under its full name or its short name."""
    try:
        index = runner.roster.find_index(runner.model.reference_unit)
    except UserError:
        short_name = normalize_name(runner.model.reference_plural.removesuffix("s"))
        return next((int(unit) for unit in pool if normalize_name(runner.get_unit_name(unit)) == short_name), None)
    return index if index in pool else None


def choose_reference_unit(estimate: PriceEstimate) -> tuple[int, str]:
    """Return the index and plural of the model's reference unit if it is usable, else of the unit of median worth."""
    runner, pool = estimate.runner, estimate.config.pool
    index = find_reference_unit(runner, pool)
    if index is not None and estimate.worth[index] >= estimate.config.price_unit:
        return index, runner.model.reference_plural or f"× {runner.get_unit_name(index)}"
    index = int(pool[np.argsort(estimate.fit.values, kind="stable")[len(pool) // 2]])
    return index, f"× {runner.get_unit_name(index)}"


def build_price_table(
    estimate: PriceEstimate, exclusions: Mapping[int, str], tolerance: float = TOLERANCE
) -> pd.DataFrame:
    """Return a row for each unit, labelled by roster index: the most underpriced first, and `exclusions` last."""
    runner, pool, fit = estimate.runner, estimate.config.pool, estimate.fit
    reference, _ = choose_reference_unit(estimate)
    relative_fit = fit.rescale((pool == reference).astype(np.float64), 1.0)
    (low, high), (relative_low, relative_high) = fit.bounds, relative_fit.bounds
    is_harmful = fit.unconstrained_bounds[1] < 0
    table = pd.DataFrame(
        {
            "fair": fit.values,
            "fair_low": low,
            "fair_high": high,
            "verdict": [classify_cost(*row, tolerance) for row in zip(runner.costs[pool], low, high, strict=True)],
            "whole_cost": pd.array(estimate.integer_prices[pool].astype(np.int64), dtype="Int64"),
            "references": relative_fit.values,
            "references_low": relative_low,
            "references_high": relative_high,
            "remark": [
                "; ".join(
                    filter(
                        None,
                        [_describe_value(estimate, column, is_harmful[column]), _describe_unmodelled(estimate, unit)],
                    )
                )
                for column, unit in enumerate(pool)
            ],
        },
        index=pool,
    )
    order = pool[np.argsort(runner.costs[pool] - fit.values, kind="stable")]
    table = table.reindex([*order, *exclusions])
    table.loc[list(exclusions), "verdict"] = NOT_PRICED
    table.loc[list(exclusions), "remark"] = list(exclusions.values())
    units = [runner.roster.units[index] for index in table.index]
    table.insert(0, "name", [unit.name for unit in units])
    table.insert(1, "cost", [unit.cost for unit in units])
    table["estimated"] = [unit.estimated for unit in units]
    return table


def _describe_value(estimate: PriceEstimate, column: int, is_harmful: bool) -> str:
    fit, config = estimate.fit, estimate.config
    if config.pool[column] == config.anchor:
        return ANCHOR_REMARK
    if fit.values[column] > MAX_COST:
        return f"whole_cost is capped at {MAX_COST:,}, the largest cost"
    if estimate.is_noise:
        return ""
    if is_harmful:
        return "lowers its side's chances"
    if fit.values[column] < MIN_PRICE:
        return "worth under 1 point"
    return "worth more than the budget" if fit.values[column] > config.budget else ""


def _describe_unmodelled(estimate: PriceEstimate, unit: int) -> str:
    runner = estimate.runner
    abilities = runner.model.list_unmodelled_abilities(runner.roster.units[unit])
    return f"played without {', '.join(abilities)}" if abilities else ""


def format_verdict(estimate: PriceEstimate, row: Mapping[Any, Any], variant: str = "") -> str:
    """Return one row of a price table as a self-contained sentence."""
    unit = estimate.runner.roster.find_index(row["name"])
    qualifiers = [
        variant,
        "estimated stats" * bool(row["estimated"]),
        _describe_unmodelled(estimate, unit),
        ANCHOR_REMARK * (unit == estimate.config.anchor),
    ]
    subject = f"{row['name']} ({'; '.join(filter(None, qualifiers))})" if any(qualifiers) else row["name"]
    if row["verdict"] == NOT_PRICED:
        return f"{subject} costs {row['cost']} and is not priced: {row['remark'].rstrip('.')}."
    reference, plural = choose_reference_unit(estimate)
    cost, worth = f"{row['cost']}", Interval(row["fair"], row["fair_low"], row["fair_high"]).format()
    if unit != reference:
        cost += f", or {row['cost'] / estimate.runner.costs[reference]:.1f} {plural},"
        worth += f", or {row['references']:.1f} {plural}"
    return f"{subject} costs {cost} and is worth {worth}: {row['verdict']}."
