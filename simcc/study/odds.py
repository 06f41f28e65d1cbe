"""The odds of any model over any sweep: exact where it allows, and sampled otherwise."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.model import Model, OutcomeKind
from simcc.engine.parameter_grid import ParameterGrid
from simcc.games import find_model, list_model_names
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler, validate_stopping_rule
from simcc.study.sweep import RosterFile, build_table, format_sampling_notes, parse_grid, parse_rows
lazy from simcc.study.distribution import evaluate_distribution

BATCH_CELLS = 131_072  # prepared at a time, so that a huge sweep needs little more memory than its table


def odds(
    model: str | Model,
    sweep: Mapping[str, Any] | pd.DataFrame | None = None,
    /,
    *,
    units: RosterFile = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    distribution: str | None = None,
    given: str | None = None,
    summary: bool = False,
    **parameters: Any,
) -> pd.DataFrame:
    """Compute a model's odds for every combination of parameter values: exactly if possible, or else by sampling.

    Args:
        model: A model, or its name, such as `"afv.shot"`.
        sweep: Values by name, for names that are not Python identifiers: `{"Tiger I.morale": "10:16"}`. Or a
            DataFrame, whose rows are evaluated as they are and not crossed. The result then has its index.
        units: A roster file, in place of the game's built-in units.
        trials: Sample this many trials for each row.
        precision: Sample until each 95% interval has this half-width.
        seed: The random seed.
        jobs: The thread count. The default is one for each core.
        progress: Called with the work done, the total work and the name of the stage.
        distribution: An outcome's name. The table then has a row for each of its values in each combination, with the
            columns `value`, `chance` and `at_least`.
        given: With `distribution`, count only the trials that have this outcome, such as `"a_wins"`.
        summary: With `distribution`, return a row for each combination instead: `mean`, `sd`, and the percentiles
            `p5`, `p25`, `p50`, `p75` and `p95`.
        **parameters: The model's parameters. Each takes a value, an iterable, or text such as `"1:16"`.

    Returns:
        A row for each combination, and a column for each outcome. Sampling adds `OUTCOME_low`, `OUTCOME_high` and
        `trials`, which is 0 in a row that is exact. `attrs["notes"]` holds caveats, such as why a row was sampled.
    """
    resolved_model = find_model(model) if isinstance(model, str) else model
    validate_stopping_rule(trials, precision)
    threads = resolve_thread_count(jobs)
    sampler = Sampler(seed, ThreadRunner(threads), progress)
    if isinstance(sweep, pd.DataFrame):
        cells = parse_rows(resolved_model, sweep, parameters, units)
    else:
        cells = parse_grid(resolved_model, {**(sweep or {}), **parameters}, units)
    if distribution is not None:
        return evaluate_distribution(resolved_model, cells, sampler, distribution, given, trials, precision)[summary]
    if given is not None or summary:
        raise UserError("given and summary describe a distribution: name its outcome with distribution.")
    frame = evaluate_cells(resolved_model, cells, sampler, trials, precision, threads)
    return frame.set_axis(sweep.index.repeat(len(frame) // len(sweep))) if isinstance(sweep, pd.DataFrame) else frame


def evaluate_cells(
    model: Model,
    cells: ParameterGrid,
    sampler: Sampler,
    trials: int | None = None,
    precision: float | None = None,
    threads: int = 1,
) -> pd.DataFrame:
    """The table of `odds`, for any cells."""
    batches = [cells.select_cells(slice(first, first + BATCH_CELLS)) for first in range(0, len(cells), BATCH_CELLS)]
    first = model.prepare(batches[0])
    for batch in batches[1:]:  # validate all cells before evaluating any
        model.prepare(batch)
    is_automatic = trials is None and precision is None
    columns: dict[str, Any] = {}
    notes: dict[str, None] = {}
    kinds: dict[str, str] = {}
    reasons: dict[int, str] = {}
    trial_counts = np.zeros(len(cells), np.int64)

    def store_columns(names: Iterable[str], rows: Any, values: NDArray[np.float64]) -> None:
        for name, column in zip(names, values.T, strict=True):
            if name not in columns:
                columns[name] = np.full(len(cells), np.nan)
            columns[name][rows] = column

    for offset, batch in zip(range(0, len(cells), BATCH_CELLS), batches, strict=True):
        inputs = model.prepare(batch) if offset else first
        outcomes = (*model.outcomes, *inputs.extra_outcomes)
        names, unsolved = [outcome.name for outcome in outcomes], np.arange(len(batch))
        notes |= dict.fromkeys(inputs.notes)
        kinds |= {outcome.name: outcome.kind.value for outcome in outcomes}
        if is_automatic and inputs.exact:
            solved = sampler.solve(model, inputs, threads)
            store_columns(names, slice(offset, offset + len(batch)), solved)
            unsolved = np.flatnonzero(np.isnan(solved[:, 0]))
            if not len(unsolved):
                continue
            inputs = inputs.select_cells(unsolved)
        rows = offset + unsolved
        if is_automatic:
            reasons |= zip(rows.tolist(), model.list_sampling_reasons(inputs), strict=True)
        estimate = sampler.estimate(model, inputs, trials, precision)
        store_columns(names, rows, estimate.compute_means())
        bounds = np.stack(estimate.compute_bounds(), axis=-1).reshape(len(rows), -1)
        store_columns((f"{name}_{end}" for name in names for end in ("low", "high")), rows, bounds)
        trial_counts[rows] = estimate.trials
    if trial_counts.any():
        for name in columns.keys() - kinds.keys():  # the interval of an exact value is that value
            columns[name] = np.where(trial_counts, columns[name], columns[name.rpartition("_")[0]])
        columns["trials"] = trial_counts
        notes |= dict.fromkeys(format_sampling_notes(cells, reasons))
    frame = build_table(cells, columns, tuple(notes))
    frame.attrs |= {"model": model.name, "outcomes": kinds}
    return frame


def models(name: str | None = None, *, weights: bool = False) -> pd.DataFrame:
    """List every model and its question, or one model's parameters and outcomes.

    Args:
        name: The model to describe, such as `"afv.shot"`. Without it, all models are listed.
        weights: List the parameters that override the players' weights, in place of the others.
    """
    if name is None:
        return pd.DataFrame([{"model": name, "question": find_model(name).doc} for name in list_model_names()])
    model = find_model(name)
    has_weights = any(parameter.player_weight for parameter in model.parameters)
    if weights and not has_weights:
        raise UserError(f"{model.name} has no simulated players, and so no weights.")
    rows = [
        {
            "name": parameter.name,
            "role": "ruling" if parameter.ruling else "parameter",
            "values": parameter.expects,
            "default": ""
            if parameter.default is None
            else str(parameter.default).replace("True", "true").replace("False", "false"),
            "meaning": parameter.doc,
        }
        for parameter in model.parameters
        if parameter.player_weight == weights
    ]
    rows += [
        {
            "name": outcome.name,
            "role": "outcome",
            "values": "mean" if outcome.kind is OutcomeKind.NUMBER else "chance",
            "default": "",
            "meaning": outcome.doc,
        }
        for outcome in model.outcomes
        if not weights
    ]
    frame = pd.DataFrame(rows)
    frame.attrs["notes"] = [f"{model.name}: {model.doc}", f"Example: simcc odds {model.name} {model.example}"]
    if has_weights and not weights:
        frame.attrs["notes"].append(f"The players' weights are parameters too: simcc models {model.name} --weights")
    return frame
