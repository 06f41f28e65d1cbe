"""Sensitivity of a unit's verdict to the model's settings, the budget, the pool and the unit's estimated stats."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from simcc.study.prices.budgets import format_points
from simcc.study.prices.matchup_runner import MatchupRunner, NoShotsError
from simcc.study.prices.price_estimation import PriceEstimate, PricingConfig, WorthlessAnchorError, estimate_prices
from simcc.study.prices.request import apply_exclusions
from simcc.study.prices.unit_analysis import perturb_stat
from simcc.study.prices.verdicts import UNSETTLED, build_price_table

STAT_PERTURBATION = 2
PRICE_COLUMNS = ["cost", "fair", "fair_low", "fair_high", "verdict"]


def compute_robustness(estimate: PriceEstimate, unit: int, battles: int, tolerance: float) -> pd.DataFrame:
    """Reprice `unit` under each variation, with `battles` for each.

    `survives` is yes for the same verdict, no for a different one, and unsettled if either verdict is.
    """
    baseline = build_price_table(estimate, {}, tolerance).loc[unit]
    rows = [("as played", *baseline[PRICE_COLUMNS], "")]
    for label, runner, config in _enumerate_variations(estimate, unit):
        pool, exclusions = apply_exclusions(runner, config.pool)
        if unit in exclusions or len(pool) < 2:
            continue
        anchor = config.anchor if config.anchor in pool else None
        focus = (unit,) if anchor is None else (unit, anchor)
        config = replace(config, pool=pool, battles=battles, precision=None, anchor=anchor, focus=focus)
        try:
            variation = estimate_prices(runner.with_caption(label), config)
        except WorthlessAnchorError, NoShotsError:
            rows.append((label, runner.roster.units[unit].cost, np.nan, np.nan, np.nan, UNSETTLED, UNSETTLED))
            continue
        row = build_price_table(variation, {}, tolerance).loc[unit]
        verdicts = {baseline["verdict"], row["verdict"]}
        survives = UNSETTLED if UNSETTLED in verdicts else "yes" if len(verdicts) == 1 else "no"
        rows.append((label, *row[PRICE_COLUMNS], survives))
    return pd.DataFrame(rows, columns=["variation", *PRICE_COLUMNS, "survives"])


def _enumerate_variations(estimate: PriceEstimate, unit: int) -> Iterator[tuple[str, MatchupRunner, PricingConfig]]:
    runner, config = estimate.runner, estimate.config
    for label, changes in runner.model.list_variations(runner.settings).items():
        yield label, runner.with_settings(changes), config
    for budget in (config.budget / 2, config.budget * 3 / 2):
        yield format_points(budget), runner, replace(config, budget=budget)

    subject, members = runner.roster.units[unit], [runner.roster.units[index] for index in config.pool]
    distance_ranks = np.argsort(np.abs(estimate.fit.values - estimate.worth[unit]), kind="stable").argsort()
    subsets = {"pool: the half nearest in worth": distance_ranks < max(len(members) // 2, 2)}
    if subject.year:
        subsets[f"pool: up to {subject.year}"] = np.array([(member.year or 0) <= subject.year for member in members])
    for label, is_included in subsets.items():
        is_included |= (config.pool == unit) | (config.pool == config.anchor)  # the anchor defines the scale
        if not is_included.all():
            yield label, runner, replace(config, pool=config.pool[is_included])

    for stat in runner.model.priced_stats if subject.estimated else ():
        for step in (-STAT_PERTURBATION, STAT_PERTURBATION):
            if (perturbed := perturb_stat(runner, unit, stat, step)) is not None:
                yield f"{stat} {step:+}", perturbed, config
