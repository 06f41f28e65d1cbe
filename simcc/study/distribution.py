"""The distribution of one outcome of any model: a row for each value, and a summary of each cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.model import Distribution, Job, Model, OutcomeKind, PreparedInputs, build_distribution
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.stats.distributions import STATISTIC_NAMES, compute_statistics, estimate_statistics
from simcc.engine.stats.estimates import UNKNOWN, Interval
from simcc.engine.stats.intervals import compute_proportion_interval, compute_trial_count
from simcc.study.execution.runner import find_job_model
from simcc.study.execution.sampling import FIRST_CHECKPOINT, Sampler
from simcc.study.outcomes import find_outcome
from simcc.study.sweep import build_table, check_size, format_cell, format_sampling_notes

MAX_CELL_COUNT = 10_000
MAX_ROW_COUNT = 2_000_000
MAX_SENTENCE_COUNT = 12
SMALL_SAMPLE_SIZE = 1_000
MAX_DOUBLING_COUNT = 7  # of the trials, in search of enough that meet the condition for the requested precision
TRIALS_PER_CALL = 2**18  # of `Model.play`, over all cells


@dataclass(frozen=True)
class ValueCounter:
    """The `Work` that counts the trials of a job by the value of one outcome, where `given` holds."""

    outcome: int
    given: int | None

    @property
    def __name__(self) -> str:
        """Saved jobs are looked up by this."""
        return repr(self)

    def __call__(self, job: Job) -> NDArray[np.float64]:
        """Return rows of a cell, a value and a count. A pair of cell and value may have several rows."""
        model, rows, step = find_job_model(job), [], max(TRIALS_PER_CALL // len(job.setup.rows), 1)
        for start in range(job.start, job.stop, step):
            for cell, trials in enumerate(model.play(replace(job, start=start, stop=min(start + step, job.stop)))):
                values = trials[:, self.outcome]
                values, counts = np.unique_counts(values if self.given is None else values[trials[:, self.given] != 0])
                rows.append(np.column_stack([np.full(len(values), cell), values, counts]))
        return np.concatenate(rows, dtype=float)


def solve_distributions(
    model: Model, inputs: PreparedInputs, counter: ValueCounter, kind: OutcomeKind
) -> list[Distribution | None]:
    if kind is OutcomeKind.NUMBER or counter.given is not None:
        return model.solve_distributions(inputs, counter.outcome, counter.given)
    chances = model.solve(inputs)[:, counter.outcome]
    return [None if np.isnan(chance) else build_distribution([0, 1], [1 - chance, chance]) for chance in chances]


def sample_distributions(
    model: Model,
    inputs: PreparedInputs,
    counter: ValueCounter,
    sampler: Sampler,
    trials: int | None,
    precision: float | None,
) -> list[Distribution]:
    """Return counts by value. With `precision`, sample until enough trials meet the condition."""
    distributions = [build_distribution([], [])] * len(inputs.rows)
    min_count, active = 0, np.arange(len(inputs.rows))
    if precision is None:
        stops = sampler.list_stopping_targets("trials", int(trials or model.default_trials))
    else:
        min_count = max(compute_trial_count(precision), FIRST_CHECKPOINT)
        stops = [min_count << doubling for doubling in range(MAX_DOUBLING_COUNT + 1)]
    for start, stop in pairwise([0, *stops]):
        for (cells, _, _), rows in sampler.run_jobs(counter, model, inputs.select_cells(active), start, stop):
            for position, cell in enumerate(active[cells]):
                added = rows[rows[:, 0] == position, 1:].T
                distributions[cell] = build_distribution(*np.hstack([distributions[cell], added]))
        if precision is not None:
            active = active[[distributions[cell].weights.sum() < min_count for cell in active]]
            if not len(active):
                break
    return distributions


def evaluate_distribution(
    model: Model,
    cells: ParameterGrid,
    sampler: Sampler,
    outcome_name: str,
    given_name: str | None = None,
    trials: int | None = None,
    precision: float | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the table with a row for each value in each cell, and the summary with a row for each cell."""
    check_size(len(cells), MAX_CELL_COUNT)
    inputs = model.prepare(cells)
    outcomes = (*model.outcomes, *inputs.extra_outcomes)
    outcome = find_outcome(model, outcome_name, outcomes)
    given = None if given_name is None else find_outcome(model, given_name, outcomes)
    if given and given.kind is OutcomeKind.NUMBER:
        raise UserError(f"given must name an outcome that has a chance, and {given.name} is a number.")
    counter = ValueCounter(outcomes.index(outcome), None if given is None else outcomes.index(given))
    is_automatic, notes = trials is None and precision is None, [*inputs.notes]
    solved: Sequence[Distribution | None] = [None] * len(cells)
    if is_automatic and inputs.exact:
        solved = solve_distributions(model, inputs, counter, outcome.kind)
    is_sampled = np.array([distribution is None for distribution in solved])
    samples = []
    if len(unsolved := np.flatnonzero(is_sampled)):
        inputs = inputs.select_cells(unsolved)
        if is_automatic:
            reasons = [each or "no exact distribution" * inputs.exact for each in model.list_sampling_reasons(inputs)]
            notes += format_sampling_notes(cells, dict(zip(unsolved.tolist(), reasons, strict=True)))
        samples = sample_distributions(model, inputs, counter, sampler, trials, precision)[::-1]
    distributions = [samples.pop() if distribution is None else distribution for distribution in solved]
    subject = outcome.name + (f" given {given.name}" if given else "")
    statistics = [*map(summarize_distribution, distributions, is_sampled, strict=True)]
    trial_counts = np.array([each.weights.sum() for each in distributions], np.int64) * is_sampled
    table, summary = (
        build_value_table(cells, distributions, trial_counts),
        build_summary(cells, statistics, trial_counts),
    )
    if empty_count := sum(not len(each.values) for each in distributions):
        notes.append(
            f"{given_name} never happens in {empty_count:,} of {len(cells):,} rows, which have no distribution."
        )
    if outcome.kind is OutcomeKind.NUMBER:
        notes += format_small_sample_notes(trial_counts)
    shared = {"model": model.name, "distribution": subject}
    summary.attrs |= shared | {"notes": notes, "outcomes": dict.fromkeys(STATISTIC_NAMES, OutcomeKind.NUMBER.value)}
    table.attrs |= shared | {
        "table": "distribution",
        "outcomes": dict.fromkeys(("chance", "at_least"), OutcomeKind.FLAG.value),
        "notes": [*format_summaries(cells, statistics, subject), *notes],
    }
    return table, summary


def format_small_sample_notes(trial_counts: NDArray[np.int64]) -> list[str]:
    """No interval of a mean can cover an unseen value of unknown size, so say how common such a value may be."""
    count = int(trial_counts[trial_counts > 0].min(initial=SMALL_SAMPLE_SIZE))
    if count >= SMALL_SAMPLE_SIZE:
        return []
    return [
        f"{count:,} trials can miss a value whose chance is up to {1 - 0.05 ** (1 / count):.1%}. If such a value is "
        "large, the true mean and standard deviation lie outside their intervals: use more trials."
    ]


def summarize_distribution(distribution: Distribution, is_sampled: bool) -> dict[str, Interval]:
    values, weights = distribution
    if not len(values):
        return dict.fromkeys(STATISTIC_NAMES, UNKNOWN)
    if is_sampled:
        return estimate_statistics(values, weights)
    return {name: Interval(*[value] * 3) for name, value in compute_statistics(values, weights / weights.sum()).items()}


def build_result_table(cells: ParameterGrid, columns: dict[str, Any]) -> pd.DataFrame:
    """As `build_table`. A parameter that has the name of one of `columns` gets the suffix `_parameter`."""
    axes = {f"{name}_parameter" if name in columns else name: axis for name, axis in cells.axes.items()}
    return build_table(replace(cells, axes=axes), columns)


def build_value_table(
    cells: ParameterGrid, distributions: Sequence[Distribution], trial_counts: NDArray[np.int64]
) -> pd.DataFrame:
    row_cells = np.arange(len(cells)).repeat([len(each.values) for each in distributions])
    if len(row_cells) > MAX_ROW_COUNT:
        raise UserError(
            f"The distribution has {len(row_cells):,} rows, and the limit is {MAX_ROW_COUNT:,}: sweep less."
        )
    values, tails = np.concatenate([each.values for each in distributions]), []
    for _, weights in distributions:
        tails.append(weights[::-1].cumsum()[::-1])  # summed from the top, so that a tiny tail keeps its precision
    totals = np.array([tail[0] if len(tail) else 0 for tail in tails])[row_cells]
    weights_by_name = {
        "chance": np.concatenate([each.weights for each in distributions]),
        "at_least": np.concatenate(tails),
    }
    is_whole = ((values % 1 == 0) & (np.abs(values) < 2**63)).all()
    columns = {"value": values.astype(np.int64) if is_whole else values}
    columns |= {name: weights / totals for name, weights in weights_by_name.items()}
    if (is_sampled := trial_counts[row_cells] > 0).any():
        for name, weights in weights_by_name.items():
            low, high = columns[f"{name}_low"], columns[f"{name}_high"] = columns[name].copy(), columns[name].copy()
            low[is_sampled], high[is_sampled] = compute_proportion_interval(weights[is_sampled], totals[is_sampled])
        columns["trials"] = trial_counts[row_cells]
    frame = build_result_table(cells.select_cells(row_cells), columns)
    frame.attrs["parameters"].append("value")
    return frame


def build_summary(
    cells: ParameterGrid, statistics: Sequence[dict[str, Interval]], trial_counts: NDArray[np.int64]
) -> pd.DataFrame:
    intervals = {name: np.array([each[name] for each in statistics]).T for name in STATISTIC_NAMES}
    columns: dict[str, Any] = {name: values for name, (values, _, _) in intervals.items()}
    if trial_counts.any():
        for name, (_, low, high) in intervals.items():
            columns |= {f"{name}_low": low, f"{name}_high": high}
        columns["trials"] = trial_counts
    return build_result_table(cells, columns)


def format_summaries(cells: ParameterGrid, statistics: Sequence[dict[str, Interval]], subject: str) -> list[str]:
    if len(cells) > MAX_SENTENCE_COUNT:
        return ["The summary has the mean, standard deviation and percentiles of each row: --summary."]

    def format_interval(interval: Interval, spec: str) -> str:
        return format(interval.value, spec) if interval.low == interval.high else interval.format(spec)

    sentences = []
    for cell, summary in enumerate(statistics):
        (_, mean), (_, deviation), *percentiles = summary.items()
        if not np.isnan(mean.value):
            spec = ".2f" if max(abs(mean.value), deviation.value) >= 1 else ".3g"
            sentences.append(
                " at ".join(filter(None, [subject, format_cell(cells, cell)]))
                + f": mean {format_interval(mean, spec)}, standard deviation {format_interval(deviation, spec)}"
                + "; percentiles "
                + ", ".join(f"{name[1:]}th {format_interval(each, 'g')}" for name, each in percentiles)
                + "."
            )
    return sentences
