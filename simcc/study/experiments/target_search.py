"""`[solve]`: finding the value of a parameter, a stat or a cost at which an outcome reaches a target."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameter_grid import Axis
from simcc.engine.parameters import Integer, Number, normalize_identifier
from simcc.engine.stats.intervals import Floats
from simcc.engine.stats.root_finding import SCAN_POINT_COUNT, Indices, bracket_roots
from simcc.study.experiments.plan import Plan, override_values
from simcc.study.experiments.results import MAIN_TABLE, Tables
from simcc.study.experiments.schema import SolveOptions
from simcc.study.experiments.solution_table import build_solution_table, get_band
from simcc.study.sweep import find_parameter
lazy from simcc.study.prices.study import study_prices
lazy from simcc.study.prices.unit_analysis import estimate_score_at_price

MAX_SCAN_CELL_COUNT = 20_000 * SCAN_POINT_COUNT
REAL_RANGE_STEP_COUNT = 1_024  # for a range of real numbers that has no explicit step
SCORE = Outcome("score", "The buyer's share of wins against equal points, with a draw as half.", OutcomeKind.FLAG)
DEFAULT_BATTLES_PER_COST = 4_000


def run_target_search(plan: Plan, options: SolveOptions) -> Tables:
    plan.reject_keys("plot")
    if options.outcome is None:
        raise UserError(f"[solve] needs an outcome of {plan.model.name}, such as {plan.model.outcomes[0].name}.")
    name, parameter = find_parameter(plan.model, str(options.vary), plan.load_roster)
    if not isinstance(parameter, Number):
        raise UserError(f"[solve] varies a number, and {name} is not one. Compare its values with [[what_if]].")
    if name in (sweep := plan.parse_sweep()):
        raise UserError(f"{name} is what [solve] varies, so take it out of [sweep]. Its range goes in `over`.")
    is_purchase_cost = isinstance(plan.model, BattleModel) and name.endswith(".cost") and "a" not in sweep
    outcome, curves = (search_costs if is_purchase_cost else search_values)(plan, options, name, parameter)
    curves.attrs |= {"main": [outcome.name], "target": options.target}
    solutions = build_solution_table(curves, name, outcome, options.target)
    curves.attrs["table"] = "search"
    return {MAIN_TABLE: solutions, "search": curves.reset_index(drop=True)}


def list_candidates(parameter: Number, over: Any) -> list[Any]:
    bounds = (parameter.low, parameter.high) if over is None else str(over).split(":")
    if len(bounds) == 2 and not isinstance(parameter, Integer) and "," not in str(over):
        low, high = map(parameter.parse, bounds)
        values = np.linspace(low, high, REAL_RANGE_STEP_COUNT + 1).tolist()
    else:
        values = parameter.sweep(f"{parameter.low}:{parameter.high}" if over is None else over)
    if len(set(values)) < 2:
        raise UserError(f'`over` needs a range of values to try, such as "8:18", not {over!r}.')
    return sorted(set(values))


def validate_target(outcome: Outcome, target: float) -> None:
    if outcome.kind is not OutcomeKind.NUMBER and not 0 <= target <= 1:
        raise UserError(
            f'{outcome.name} is a chance, so its target is from 0 to 1: write 0.5 or "50%", not {target:g}.'
        )


def sample_curves(
    evaluate_rows: Callable[[Indices, Indices], pd.DataFrame],
    cell_count: int,
    candidate_count: int,
    outcome: Outcome,
    target: float,
) -> pd.DataFrame:
    """Return every row that `bracket_roots` evaluates, indexed by cell and sorted by candidate within each cell."""
    batches = []

    def evaluate_band(cell_indices: Indices, candidate_indices: Indices) -> Floats:
        rows = evaluate_rows(cell_indices, candidate_indices)
        batches.append(rows.set_axis(cell_indices * candidate_count + candidate_indices))
        return get_band(rows, outcome.name)

    cell_indices, _, _ = bracket_roots(evaluate_band, cell_count, candidate_count, target)
    curves: pd.DataFrame = pd.concat(batches).sort_index().set_axis(cell_indices)
    curves.attrs = batches[0].attrs
    return curves


def search_values(plan: Plan, options: SolveOptions, name: str, parameter: Number) -> tuple[Outcome, pd.DataFrame]:
    values = list_candidates(parameter, options.over)
    plan.parse_overrides({name: values[0]})  # rejects a stat of a unit that no parameter names
    cells = plan.build_grid(plan.parse_sweep(), min(SCAN_POINT_COUNT, len(values)), MAX_SCAN_CELL_COUNT)
    outcome = plan.find_outcome(str(options.outcome), plan.list_outcomes(override_values(cells, {name: values[0]})))
    validate_target(outcome, options.target)

    def evaluate_rows(cell_indices: Indices, value_indices: Indices) -> pd.DataFrame:
        selected = cells.select_cells(cell_indices)
        return plan.evaluate_cells(replace(selected, axes={**selected.axes, name: Axis(values, value_indices)}))

    return outcome, sample_curves(evaluate_rows, len(cells), len(values), outcome, options.target)


def search_costs(plan: Plan, options: SolveOptions, name: str, parameter: Number) -> tuple[Outcome, pd.DataFrame]:
    """At each cost, score the unit's buyer against an equal budget spent on other units at fair prices."""
    assert isinstance(plan.model, BattleModel)
    plan.reject_keys("samples", "precision")
    if normalize_identifier(outcome_name := str(options.outcome)) != SCORE.name:
        raise make_unknown_name_error("outcome for a cost with no forces named", outcome_name, [SCORE.name])
    validate_target(SCORE, options.target)
    requested_costs = None if options.over is None else list_candidates(parameter, options.over)
    unit_name, sweep, battles = name.removesuffix(".cost"), plan.parse_sweep(), plan.experiment.trials
    prices = study_prices(
        unit_name, sweep=sweep, game=plan.model, units=plan.experiment.units, battles=battles, sampler=plan.sampler
    )
    cells, estimates, unit = plan.build_grid(sweep), prices.price_estimates, plan.load_roster().find_index(unit_name)
    if any(unit not in estimate.config.pool for estimate in estimates):
        raise UserError(f"{unit_name} adds nothing in these battles, so no cost of it breaks even.")
    max_price = max(max(estimate.worth[unit], estimate.runner.costs[unit]) for estimate in estimates)
    costs = requested_costs or list(range(1, math.ceil(2 * max_price) + 3))
    battles_per_cost = DEFAULT_BATTLES_PER_COST if battles is None else max(battles // 20, 100)

    def evaluate_rows(cell_indices: Indices, cost_indices: Indices) -> pd.DataFrame:
        rows = [
            (
                *(cells.get_value(key, cell) for key in sweep),
                costs[cost_index],
                *estimate_score_at_price(estimates[cell], unit, costs[cost_index], battles_per_cost),
            )
            for cell, cost_index in zip(cell_indices.tolist(), cost_indices.tolist(), strict=True)
        ]
        frame = pd.DataFrame(rows, columns=[*sweep, name, "score", "score_low", "score_high"])
        return frame.assign(trials=battles_per_cost)

    curves = sample_curves(evaluate_rows, len(estimates), len(costs), SCORE, options.target)
    method_note = (
        f"{unit_name}'s buyer has a random legal list that holds it. All else is bought at fair prices, taken as known."
    )
    curves.attrs = {
        "notes": [method_note, *prices.notes],
        "parameters": [*sweep, name],
        "model": plan.model.name,
        "outcomes": {SCORE.name: SCORE.kind.value},
    }
    return SCORE, curves
