"""`simcc.price`: each unit's worth, and whether its cost is fair."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from simcc.engine.battle.model import BattleModel
from simcc.engine.battle.weights import EXPERT, NOVICE
from simcc.engine.errors import UserError
from simcc.engine.parameters import Number
from simcc.games import DEFAULT_GAME
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler
from simcc.study.prices.blas import limit_blas_threads
from simcc.study.prices.pool_plans import BATTLES, plan_pools
from simcc.study.prices.price_estimation import estimate_prices
from simcc.study.prices.request import (
    POINTS,
    YEAR,
    Nations,
    Units,
    build_variants,
    find_battle_model,
    format_variant,
)
from simcc.study.prices.result_tables import TableContext, build_tables
from simcc.study.prices.skill import has_skill_level
from simcc.study.prices.study_result import StudyResult, parse_table_names
from simcc.study.prices.verdicts import TOLERANCE, find_reference_unit

UNIT_TABLES = ("break_even", "exchange", "rivals", "stats", "robustness", "expert")
THOROUGH_TABLES = ("robustness", "skill", "expert")
TABLES = ("prices", *UNIT_TABLES, "skill", "rules", "grid", "calibration", "interactions", "roster")

PRECISION = Number("precision", "The ± of each price, as a share of it.", low=0.005, high=0.5)
TOLERANCE_PARAMETER = Number("tolerance", "How far worth may be from a fair cost, as a share of it.", low=0, high=0.9)


def price(
    *names: str,
    table: str = "prices",
    thorough: bool = False,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    sampler: Sampler | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Estimate each unit's `fair` price with a 95% interval, and a `verdict` on its `cost`.

    Args:
        *names: Units to give verdicts on, or settings as on the command line, such as `"UNIT.STAT=12:16"`.
        table: The table to return, one of `TABLES`.
        thorough: Also test whether the named units' verdicts survive other settings and other levels of skill.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the battles done, their total and the stage's name.
        sampler: Replaces `seed`, `jobs` and `progress`.
        **options: The other arguments of `study_prices`.

    Returns:
        The table, with the conclusions in `attrs["verdicts"]` and the assumptions in `attrs["notes"]`.
    """
    [name] = parse_table_names([table], TABLES)
    sampler = sampler or Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_prices(*names, tables=[name, *THOROUGH_TABLES * thorough], sampler=sampler, **options).frame(name)


@limit_blas_threads()
def study_prices(
    *names: str,
    sweep: Mapping[str, Any] | None = None,
    game: str | BattleModel = DEFAULT_GAME,
    units: Units = None,
    points: int | None = None,
    battles: int | None = None,
    precision: float | None = None,
    anchor: str | None = None,
    year: int | None = None,
    nation: Nations = None,
    tolerance: float = TOLERANCE,
    tables: Collection[str] = ("prices",),
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Price a pool once, and derive several tables from the fit.

    Args:
        *names: Units to give verdicts on, or settings as on the command line, such as `"UNIT.STAT=12:16"`.
        sweep: `settings` as a mapping, for names that are not identifiers.
        game: A game's name, or a battle model.
        units: A roster or its path. The default is the game's built-in roster.
        points: Each side's budget. The default is the game's, scaled to the pool's costs.
        battles: The number of battles to fit on. The default depends on the pool's size.
        precision: Continue until every price has this relative half-width: 0.05 is ±5%.
        anchor: A unit that keeps its cost. By default the pool keeps its total cost.
        year: Restrict the pool to the units available by this year.
        nation: Restrict the pool to these nations.
        tolerance: The largest difference between worth and cost that is fair, as a fraction of the cost.
        tables: The tables to compute, from `TABLES`.
        sampler: The seed, runner and progress callback.
        **settings: Parameters of the battle model and unit stats. Each may be swept.
    """
    model, requested = find_battle_model(game), parse_table_names(tables, TABLES)
    points = None if points is None else POINTS.parse(points)
    battles = None if battles is None else BATTLES.parse(battles)
    precision = None if precision is None else PRECISION.parse(precision)
    year = None if year is None else YEAR.parse(year)
    tolerance = TOLERANCE_PARAMETER.parse(tolerance)
    unit_names, settings = _split_assignments(names, {**(sweep or {}), **settings})
    variants = build_variants(model, units, settings, sampler or Sampler(), year)
    (first_values, first_runner), is_sweep = variants[0], len(variants) > 1
    roster = first_runner.roster
    unit_names += [name.rpartition(".")[0] for name in first_values if "." in name]
    named = list(dict.fromkeys(map(roster.find_index, unit_names)))
    anchor_index = None if anchor is None else roster.find_index(anchor)
    _validate_tables(model, requested, bool(named), is_sweep)

    required = named if anchor_index is None else [*named, anchor_index]
    plans, configs = plan_pools(variants, year, nation, required), []
    for plan in plans:
        runner, pool, exclusions = plan.runner, plan.pool, plan.exclusions
        if anchor_index in exclusions:
            name, reason = runner.get_unit_name(anchor_index), exclusions[anchor_index].rstrip(".")
            raise UserError(f"{name} cannot be the anchor: {reason}.")
        if requested[0] in UNIT_TABLES and not is_sweep and set(named) <= set(exclusions):
            name, reason = runner.get_unit_name(named[0]), exclusions[named[0]].rstrip(".")
            raise UserError(f"{name} is not priced, so it has no {requested[0]} table: {reason}.")
        config = plan.build_config(points or plan.default_budget, battles)
        config = replace(config, precision=precision, anchor=anchor_index)
        if is_sweep and named:
            quoted = dict.fromkeys([*required, find_reference_unit(runner, pool)])
            config = replace(config, focus=tuple(unit for unit in quoted if unit is not None and unit in pool))
        if battles is None and (config.focus or precision):
            config = replace(config, battles=max(config.battles // 5, plan.min_battles))
        configs.append(config)

    result = StudyResult(facts={"tolerance": tolerance, "named": [roster.units[unit].name for unit in named]})
    for plan, config in zip(plans, configs, strict=True):
        estimate, label = estimate_prices(plan.runner, config), format_variant(plan.values)
        context = TableContext(estimate, named, plan.exclusions, tolerance, label, is_sweep, requested[0])
        result.add_notes(f"{plan.description}. A price is relative to its pool.")
        result.add_variant(build_tables(context, requested), plan.values)
    return result


def _validate_tables(model: BattleModel, tables: list[str], has_named_units: bool, is_sweep: bool) -> None:
    if not has_named_units and (unit_tables := [name for name in tables if name in UNIT_TABLES]):
        raise UserError(f"Name the unit that the {unit_tables[0]} table should be about.")
    if tables[0] in ("grid", *["rules"] * (not model.has_large_forces)) and not model.formula_stats:
        raise UserError(f"{model.name} names no stats for a price formula, so it has no {tables[0]} table.")
    if (level := {"skill": NOVICE, "expert": EXPERT}.get(tables[0])) and not has_skill_level(model, level):
        raise UserError(f"{model.name} has no {level} player, so it has no {tables[0]} table.")
    if is_sweep and "roster" in tables:
        raise UserError("A sweep has a set of prices for each variant, so there is no one roster to write.")


def _split_assignments(arguments: Collection[str], settings: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """Return the unit names among `arguments`, and `settings` with the `NAME=VALUE` arguments added."""
    unit_names, merged = [], dict(settings)
    for argument in arguments:
        name, _, value = argument.rpartition("=")
        if not name:
            unit_names.append(argument)
        elif merged.get(name) is not None:
            raise UserError(f"{name} is given twice.")
        else:
            merged[name] = value
    return unit_names, merged
