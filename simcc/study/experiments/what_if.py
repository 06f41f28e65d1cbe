"""`[[what_if]]`: comparing variants of rules and stats with a baseline, on common random numbers."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.model import Outcome, OutcomeKind, PreparedInputs
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import normalize_identifier
from simcc.study.experiments.formatting import MAX_VERDICT_COUNT, format_outcome_value, format_setting, format_settings
from simcc.study.experiments.paired_sampling import find_shared_indices, list_shared_outcomes, sample_paired
from simcc.study.experiments.plan import Plan, override_values
from simcc.study.experiments.results import MAIN_TABLE, Tables
from simcc.study.sweep import build_table, format_sampling_notes

BASELINE = "baseline"
MAX_VARIANT_COUNT = 500
MAX_ROW_COUNT = 250_000

type Figures = dict[str, NDArray[np.float64]]  # by column suffix; a row for each cell and variant, a column per outcome


def run_what_if(plan: Plan, what_ifs: Sequence[Mapping[str, Any]]) -> Tables:
    model, experiment = plan.model, plan.experiment
    variants = expand_variants(plan, what_ifs)
    cells = plan.build_grid(plan.parse_sweep(), len(variants), MAX_ROW_COUNT)
    variant_inputs = [model.prepare(override_values(cells, values)) for values in variants.values()]
    outcomes = list_shared_outcomes(model, variant_inputs)
    main_outcomes = plan.select_main_outcomes(outcomes)
    is_exact = experiment.trials is None and experiment.precision is None and all(each.exact for each in variant_inputs)
    notes = [note for inputs in variant_inputs for note in inputs.notes]
    if is_exact:
        figures, trials, reasons = evaluate_variants(plan, variant_inputs)
    else:
        (figures, trials), reasons = sample_variants(plan, variant_inputs), {}
    trials_column = {"trials": trials} if trials.any() else {}
    columns: dict[str, Any] = {"variant": [*variants] * len(cells)}
    for suffix, values in figures.items():
        columns |= {f"{outcome.name}{suffix}": values[:, index] for index, outcome in enumerate(outcomes)}
    notes += format_sampling_notes(cells, reasons)
    row_cells = cells.select_cells(np.arange(len(cells)).repeat(len(variants)))
    frame = build_table(row_cells, columns | trials_column, tuple(dict.fromkeys(notes)))
    frame.attrs["parameters"].append("variant")
    frame.attrs |= {
        "table": "what_if",
        "model": model.name,
        "outcomes": {f"{each.name}{suffix}": each.kind.value for suffix in ("", "_change") for each in outcomes},
        "main": [outcome.name for outcome in main_outcomes],
    }
    frame.attrs["verdicts"] = format_verdicts(frame, cells, main_outcomes[0])
    return {MAIN_TABLE: frame}


def evaluate_variants(
    plan: Plan, variant_inputs: Sequence[PreparedInputs]
) -> tuple[Figures, NDArray[np.int64], dict[int, str]]:
    """Return the figures, each row's trial count (0 if exact), and by cell the reason for sampling it.

    A change needs both of its sides on the same dice, so one unsolved variant has all those of its cell sampled.
    """
    figures, variant_count = solve_variants(plan, variant_inputs), len(variant_inputs)
    is_unsolved = np.isnan(figures[""][:, 0]).reshape(-1, variant_count)
    trials = np.zeros(is_unsolved.size, np.int64)
    reasons: dict[int, str] = {}
    if len(cells := np.flatnonzero(is_unsolved.any(axis=1))):
        rows = is_unsolved.any(axis=1).repeat(variant_count)
        sampled, trials[rows] = sample_variants(plan, [inputs.select_cells(cells) for inputs in variant_inputs])
        figures = {suffix: figures[suffix.removesuffix("_low").removesuffix("_high")].copy() for suffix in sampled}
        for suffix, values in sampled.items():
            figures[suffix][rows] = values
        for inputs, is_cell_unsolved in zip(variant_inputs, is_unsolved.T, strict=True):
            if len(indices := np.flatnonzero(is_cell_unsolved)):
                texts = plan.model.list_sampling_reasons(inputs.select_cells(indices))
                reasons |= zip(indices.tolist(), texts, strict=True)
    return figures, trials, reasons


def solve_variants(plan: Plan, variant_inputs: Sequence[PreparedInputs]) -> Figures:
    pairs = zip(variant_inputs, find_shared_indices(plan.model, variant_inputs), strict=True)
    values = np.stack([plan.sampler.solve(plan.model, inputs, 1)[:, list(indices)] for inputs, indices in pairs], 1)
    shape = (-1, values.shape[-1])
    return {"": values.reshape(shape), "_change": (values - values[:, :1]).reshape(shape).round(15)}


def sample_variants(plan: Plan, variant_inputs: Sequence[PreparedInputs]) -> tuple[Figures, NDArray[np.int64]]:
    """Return the figures, and each row's trial count."""
    experiment, variant_count = plan.experiment, len(variant_inputs)
    estimate = sample_paired(plan.model, variant_inputs, plan.sampler, experiment.trials, experiment.precision)
    values, changes = estimate.split_estimates()
    (low, high), (change_low, change_high) = values.compute_bounds(), changes.compute_bounds()
    change_low[::variant_count] = change_high[::variant_count] = 0  # the baseline compared with itself
    figures = {"": values.compute_means(), "_change": changes.compute_means(), "_low": low, "_high": high}
    return figures | {"_change_low": change_low, "_change_high": change_high}, values.trials


def expand_variants(plan: Plan, what_ifs: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return each variant's settings by label, the baseline first. Each combination of values is one variant."""
    variants: dict[str, dict[str, Any]] = {BASELINE: {}}
    for what_if in what_ifs:
        title = next((str(value) for key, value in what_if.items() if normalize_identifier(key) == "title"), None)
        axes = plan.parse_overrides({key: what_if[key] for key in what_if if normalize_identifier(key) != "title"})
        if not axes:
            raise UserError('A [[what_if]] needs something to change, such as "Tiger I.morale" = 12.')
        if (count := len(variants) - 1 + math.prod(map(len, axes.values()))) > MAX_VARIANT_COUNT:
            raise UserError(f"This what-if has {count:,} variants or more: the limit is {MAX_VARIANT_COUNT}.")
        for combination in product(*axes.values()):
            values = dict(zip(axes, combination, strict=True))
            swept_settings = [format_setting(name, values[name]) for name in axes if len(axes[name]) > 1]
            if (label := ", ".join([title, *swept_settings]) if title else format_settings(values)) in variants:
                raise UserError(f"Two variants are named {label!r}: remove one, or give it another title.")
            variants[label] = values
    return variants


def format_verdicts(frame: pd.DataFrame, cells: ParameterGrid, outcome: Outcome) -> list[str]:
    rows = frame[frame["variant"] != BASELINE]
    if len(rows) > MAX_VERDICT_COUNT:
        return []
    swept_names = [name for name, axis in cells.axes.items() if len(axis.values) > 1]
    return [format_verdict(row, swept_names, outcome) for row in rows.to_dict("records")]


def format_verdict(row: Mapping[Any, Any], swept_names: list[str], outcome: Outcome) -> str:
    name, scale = outcome.name, 1 if outcome.kind is OutcomeKind.NUMBER else 100
    value, change = row[name], row[f"{name}_change"]
    change_text = f"{scale * change:+.2f}" + " points" * (scale > 1)
    if row.get("trials"):
        low, high = row[f"{name}_change_low"], row[f"{name}_change_high"]
        is_significant = low > 0 or high < 0
        change_text += f" ({scale * low:+.2f} to {scale * high:+.2f})" + ", which may be chance" * (not is_significant)
    cell_text = f" at {format_settings({key: row[key] for key in swept_names})}" if swept_names else ""
    before, after = format_outcome_value(value - change, outcome), format_outcome_value(value, outcome)
    return f"{row['variant']}{cell_text}: {name} goes from {before} to {after}, {change_text}."
