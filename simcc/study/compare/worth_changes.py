"""Each unit's change in worth, with a paired interval and a verdict that allows for the number of units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from simcc.engine.errors import UserError
from simcc.engine.stats.intervals import compute_normal_interval
from simcc.study.compare.edits import ADDED, REMOVED, UnitMatch
from simcc.study.compare.paired_fits import VersionFit
from simcc.study.prices.fair_values import FairValues

GAINS, LOSES, UNCHANGED, UNSETTLED = "gains", "loses", "unchanged", "unsettled"
TOLERANCE = 0.05  # a smaller change, as a fraction of the worth, is no change
FAMILY_ERROR_RATE = 0.01  # the chance that any unit is said to change when none does
MIN_BASELINE_SHARE = 0.25  # of the total worth, for the unedited units to set the scale
DECIMALS = 9  # so that rounding error in the scale is no change
COLUMNS = ["name", "fair_before", "fair_after", "change", "change_low", "change_high", "verdict"]


@dataclass(frozen=True)
class WorthChanges:
    """`table` has a row for each unit that either version prices."""

    table: pd.DataFrame
    scale_note: str


def estimate_worth_changes(
    fits: Sequence[VersionFit], matches: Sequence[UnitMatch], anchor: UnitMatch | None, small_price: float
) -> WorthChanges:
    """Below `small_price`, the tolerance is absolute."""
    old, new = fits
    old_columns, new_columns = ({unit: column for column, unit in enumerate(fit.model.pool.tolist())} for fit in fits)
    matches = [match for match in matches if match.old in old_columns or match.new in new_columns]
    columns = np.array([(old_columns.get(match.old, -1), new_columns.get(match.new, -1)) for match in matches]).T
    is_shared = (columns >= 0).all(axis=0)

    pool_costs = old.runner.costs[old.model.pool]
    before = old.values.rescale(np.ones(len(pool_costs)), float(pool_costs.sum()))
    is_baseline, scale_note = _choose_baseline(matches, is_shared, before.values[columns[0]], anchor)
    old_weights, new_weights = (
        np.isin(np.arange(len(fit.model.pool)), side[is_baseline]).astype(np.float64)
        for fit, side in zip(fits, columns, strict=True)
    )
    if anchor:
        before = old.values.rescale(old_weights, float(old_weights @ pool_costs))
    total = float(old_weights @ before.values)
    if total <= 0 or new_weights @ new.values.logits.clip(0) <= 0:
        raise UserError("The units that set the scale have no measurable worth. Set battles higher, or change anchor.")
    before_on_baseline, after = old.values.rescale(old_weights, total), new.values.rescale(new_weights, total)

    table = pd.DataFrame({"name": [match.name for match in matches]})
    for name, values, side in (("fair_before", before, columns[0]), ("fair_after", after, columns[1])):
        for suffix, figures in zip(("", "_low", "_high"), (values.values, *values.bounds), strict=True):
            table[name + suffix] = np.append(figures, np.nan)[side]
    change = (table["fair_after"] - table["fair_before"]).to_numpy().round(DECIMALS) + 0  # without -0.0
    # The baseline's total is itself an estimate, which scales both versions.
    influences = _compute_value_influences(after)[:, columns[1]]
    influences -= _compute_value_influences(before_on_baseline)[:, columns[0]]
    influences += np.outer(_compute_value_influences(before) @ old_weights / total, change)
    errors = np.sqrt(np.square(influences).sum(axis=0)).round(DECIMALS)
    table["change"], (table["change_low"], table["change_high"]) = change, compute_normal_interval(change, errors)

    critical_z_score = special.ndtri(1 - FAMILY_ERROR_RATE / 2 / is_shared.sum())
    margins = TOLERANCE * np.maximum(table["fair_before"], small_price)
    is_changed = (np.abs(change) > critical_z_score * errors) & (np.abs(change) > margins)
    is_unchanged = (table["change_low"] >= -margins) & (table["change_high"] <= margins)
    table["verdict"] = np.select(
        [columns[0] < 0, columns[1] < 0, is_changed & (change > 0), is_changed, is_unchanged],
        [ADDED, REMOVED, GAINS, LOSES, UNCHANGED],
        UNSETTLED,
    )
    for name, fit, units in (
        ("cost_before", old, [match.old for match in matches]),
        ("cost_after", new, [match.new for match in matches]),
    ):
        table[name] = pd.array(
            [None if unit is None else fit.runner.roster.units[unit].cost for unit in units], "Int64"
        )
    table["edit"] = [match.describe_edits() for match in matches]
    table = table[[*COLUMNS, *(column for column in table if column not in COLUMNS)]]
    return WorthChanges(table.sort_values("change", ascending=False, kind="stable", ignore_index=True), scale_note)


def _choose_baseline(
    matches: Sequence[UnitMatch], is_shared: np.ndarray, worth: np.ndarray, anchor: UnitMatch | None
) -> tuple[np.ndarray, str]:
    """Return the units whose total worth is the same in both versions, and a note on that scale."""
    if anchor:
        return np.array(
            [match is anchor for match in matches]
        ), f"{anchor.name} is worth its old cost in both versions."
    is_unedited = is_shared & [not match.has_new_stats for match in matches]
    prefix = "Worth is relative. Before, the pool is worth its total cost. After, the"
    if (is_unedited == is_shared).all() or worth[is_unedited].sum() < MIN_BASELINE_SHARE * worth[is_shared].sum():
        return is_shared, f"{prefix} units that are in both versions keep their total worth."
    return is_unedited, f"{prefix} units whose stats were not edited keep their total worth."


def _compute_value_influences(values: FairValues) -> np.ndarray:
    """Return the error that each block of the sample (rows) adds to each value (columns)."""
    assert values.logit_influences is not None
    influences: np.ndarray = values.logit_influences @ values.jacobian.T
    return influences
