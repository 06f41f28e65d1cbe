"""The worth of each upgrade of a unit in a game of large forces: changed copies are priced beside the original.

One step of a stat can double a unit's strength, which is too much to measure as a small change in the score.
"""

from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.stats.estimates import Interval
from simcc.study.prices.price_estimation import PriceEstimate
from simcc.study.prices.study_result import format_list
from simcc.study.prices.unit_variants import price_variants

COLUMNS = ["stat", "now", "worth", "worth_low", "worth_high", "without", "with"]
MIN_BATTLES_PER_UNIT = 6_000


def estimate_upgrade_worth(estimate: PriceEstimate, unit: int, battles: int) -> pd.DataFrame:
    """Price one step of each stat, from `without` to `with` the upgrade. `worth` is for an increase of the stat."""
    config, subject, steps = estimate.config, estimate.runner.roster.units[unit], _list_steps(estimate, unit)
    if not steps:
        return pd.DataFrame(columns=COLUMNS)
    variants = []
    for stat, values in steps.items():
        [value] = set(values) - {getattr(subject, stat)}
        changes = {"name": f"{subject.name} ({stat} {value})", "cost": int(estimate.integer_prices[unit]), stat: value}
        variants.append(subject.model_copy(update=changes))
    battles = max(battles, MIN_BATTLES_PER_UNIT * len(variants), MIN_BATTLES_PER_UNIT * len(config.pool) // 4)
    fit, rows = price_variants(estimate, variants, f"{subject.name}: stats", battles, [unit]), []
    for column, (stat, values) in enumerate(steps.items(), len(config.pool)):
        now, contrast = getattr(subject, stat), np.zeros(len(fit.values))
        contrast[[column, config.get_column(unit)]] = (1, -1) if now == min(values) else (-1, 1)
        error = float(contrast @ fit.covariance @ contrast) ** 0.5
        worth = Interval.from_error(float(contrast @ fit.unconstrained_values), error)
        rows.append((stat, now, *worth, *values))
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object).astype(dict.fromkeys(COLUMNS[2:5], float))


def describe_upgrades(name: str, table: pd.DataFrame) -> str:
    gains = []
    for stat, _, *worth, without, upgraded in table.to_numpy():
        label = stat.replace("_", " ").strip() + f" {without} → {upgraded}" * (not isinstance(without, bool))
        gain = Interval(*worth) if upgraded > without else Interval(-worth[0], -worth[2], -worth[1])
        gains.append(f"{label} {gain.format('+.1f')}")
    return f"Upgrades of {name} are worth, in points: {format_list(gains, len(gains))}."


def _list_steps(estimate: PriceEstimate, unit: int) -> dict[str, tuple[Any, Any]]:
    """Return each stat's values without and with the upgrade: a step ahead of the unit's, or else the step behind."""
    runner, steps = estimate.runner, {}
    subject = runner.roster.units[unit]
    for stat in runner.model.priced_stats:
        values = runner.model.list_stat_values(runner.roster, subject, stat, runner.settings)
        if len(values) > 1:
            values = values[:: runner.model.stat_directions.get(stat) or 1]
            start = min(values.index(getattr(subject, stat)), len(values) - 2)
            steps[stat] = values[start], values[start + 1]
    return steps
