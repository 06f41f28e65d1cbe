"""Sampling any model: split its trials into jobs, sum their moments, and stop at a trial count or a precision."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, tee
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.model import Job, Model, Outcome, OutcomeKind, PreparedInputs
from simcc.engine.stats.intervals import Bounds, compute_mean_interval, compute_proportion_interval
from simcc.study.execution import runner
from simcc.study.execution.runner import Runner, ThreadRunner, Work

DEFAULT_SEED = 1
MAX_SEED = 2**63 - 1
MAX_TRIALS = 10**12  # per cell
MIN_PRECISION = 1e-6  # reached within MAX_TRIALS
MAX_JOB_CELLS = 1_024
FIRST_CHECKPOINT = 512

type StoppingRule = Literal["trials", "precision"]


class Progress(Protocol):
    def __call__(self, done: int, total: int, /, stage: str = "") -> None:
        """Report that `done` of `total` trials are complete in the current stage, which a study may name."""


@dataclass(frozen=True)
class Estimate:
    """The sum and the sum of squares of each outcome in each cell, and each cell's trial count."""

    outcomes: tuple[Outcome, ...]
    moments: NDArray[np.int64]
    trials: NDArray[np.int64]

    @property
    def is_proportion(self) -> NDArray[np.bool_]:
        """For each outcome, whether it is a proportion rather than the mean of a number."""
        return np.array([outcome.kind is not OutcomeKind.NUMBER for outcome in self.outcomes])

    def compute_means(self) -> NDArray[np.float64]:
        return self.moments[..., 0] / self.trials[:, None]

    def compute_bounds(self) -> Bounds:
        is_proportion, trials = self.is_proportion, self.trials[:, None]
        totals, squares = self.moments[..., 0], self.moments[..., 1]
        if is_proportion.all():
            return compute_proportion_interval(totals, trials)
        low, high = compute_mean_interval(totals, squares, trials, step=1)
        low = np.where(totals == squares, np.maximum(low, 0), low)  # every trial gave 0 or 1
        low[:, is_proportion], high[:, is_proportion] = compute_proportion_interval(totals[:, is_proportion], trials)
        return low, high

    def compute_precision(self) -> NDArray[np.float64]:
        """Return each cell's largest half-width among the proportions, or among the means if there are none."""
        means, (low, high), is_proportion = self.compute_means(), self.compute_bounds(), self.is_proportion
        half_widths = np.maximum(high - means, means - low)
        precision: NDArray[np.float64] = half_widths[:, is_proportion | ~is_proportion.any()].max(axis=1)
        return precision


def validate_stopping_rule(trials: int | None, precision: float | None) -> None:
    if trials is not None and precision is not None:
        raise UserError("Give trials or precision, not both.")
    if trials is not None and not (1 <= trials <= MAX_TRIALS and trials == int(trials)):
        raise UserError(f"trials must be a whole number from 1 to {MAX_TRIALS:,}, not {trials:,}.")
    if precision is not None and not MIN_PRECISION <= precision < 1:
        raise UserError(
            f"precision must be from {MIN_PRECISION:f} to below 1 (0.01 is ±1 point in 100), not {precision}."
        )


def iterate_checkpoints() -> Iterator[int]:
    """Yield the trial counts at which precision is checked: 512, 768, 1,024, 1,536 and so on."""
    trial_count = FIRST_CHECKPOINT
    while trial_count < MAX_TRIALS:
        yield from (trial_count, min(trial_count + trial_count // 2, MAX_TRIALS))
        trial_count *= 2


def split_trials(model: Model, inputs: PreparedInputs, start: int, stop: int) -> Iterator[tuple[slice, int, int]]:
    """Yield each job's cells and trial range. Boundaries do not depend on the runner, and persist as `stop` grows."""
    job_size = model.get_trials_per_job(inputs)
    cells_per_job = max(1, min(job_size // max(stop - start, 1), MAX_JOB_CELLS))
    inner_boundaries = range(start - start % job_size + job_size, stop, job_size)
    for first_cell in range(0, len(inputs.rows), cells_per_job):
        boundaries = (boundary for part in ([start], inner_boundaries, [stop]) for boundary in part)
        for job_start, job_stop in pairwise(boundaries):
            yield slice(first_cell, first_cell + cells_per_job), job_start, job_stop


@dataclass(frozen=True)
class Sampler:
    """Plays the trials of every study, so that each study can run on threads, on a cluster or from saved jobs."""

    seed: int = DEFAULT_SEED
    runner: Runner = field(default_factory=ThreadRunner)
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.seed, int | np.integer) and 0 <= self.seed <= MAX_SEED):
            raise UserError(f"seed must be a whole number from 0 to {MAX_SEED}, not {self.seed}.")

    def accumulate_moments(self, model: Model, inputs: PreparedInputs, start: int, stop: int) -> NDArray[np.int64]:
        """Sum `Model.accumulate_moments` over trials `start` to `stop`, in memory independent of their count."""
        moments: NDArray[Any] = np.zeros(
            (len(inputs.rows), len(model.outcomes) + len(inputs.extra_outcomes), 2), model.outcome_dtype
        )
        for (cells, _, _), result in self.run_jobs(runner.accumulate_job_moments, model, inputs, start, stop):
            moments[cells] += result
        return moments

    def play(self, model: Model, inputs: PreparedInputs, start: int, stop: int) -> NDArray[Any]:
        """Return `Model.play` for trials `start` to `stop`."""
        shape = len(inputs.rows), stop - start, len(model.outcomes) + len(inputs.extra_outcomes)
        values: NDArray[Any] = np.zeros(shape, np.int32 if model.outcome_dtype is np.int64 else model.outcome_dtype)
        for (cells, job_start, job_stop), result in self.run_jobs(runner.play_job, model, inputs, start, stop):
            values[cells, job_start - start : job_stop - start] = result
        return values

    def estimate(
        self, model: Model, inputs: PreparedInputs, trials: int | None = None, precision: float | None = None
    ) -> Estimate:
        """Sample each cell for `trials`, or until the half-widths of its 95% intervals are at most `precision`."""
        outcomes, cell_count = (*model.outcomes, *inputs.extra_outcomes), len(inputs.rows)
        return self.sample_to_precision(
            Estimate(
                outcomes, np.zeros((cell_count, len(outcomes), 2), model.outcome_dtype), np.zeros(cell_count, np.int64)
            ),
            lambda cells, start, stop: self.accumulate_moments(model, inputs.select_cells(cells), start, stop),
            model.get_default_trials(inputs) if trials is None and precision is None else trials,
            precision,
        )

    def sample_to_precision[E: Estimate](
        self,
        result: E,
        sample_moments: Callable[[Any, int, int], NDArray[np.int64]],
        trials: int | None,
        precision: float | None,
    ) -> E:
        """Fill an empty `result` from `sample_moments(cells, start, stop)`, until `trials` or `precision` is met."""
        validate_stopping_rule(trials, precision)
        if precision is None:
            for start, stop in pairwise([0, *self.list_stopping_targets("trials", int(trials or 0))]):
                result.moments[:] += sample_moments(slice(None), start, stop)
                result.trials[:] = stop
            return result
        targets = np.array(self.list_stopping_targets("precision", precision))
        met_counts = np.zeros(len(result.trials), np.intp)  # the number of targets that each cell has met
        active, start = np.arange(len(result.trials)), 0
        for stop in iterate_checkpoints():
            for met_count in np.unique(met_counts[active]):
                cells = active[met_counts[active] == met_count]
                result.moments[cells] += sample_moments(cells, start, stop)
            result.trials[active] = start = stop
            achieved = replace(result, moments=result.moments[active], trials=result.trials[active]).compute_precision()
            met_counts[active] = np.maximum(met_counts[active], (achieved[:, None] <= targets).sum(axis=1))
            active = active[met_counts[active] < len(targets)]
            if not len(active):
                break
        return result

    def list_stopping_targets(self, rule: StoppingRule, target: Any) -> list[Any]:
        """Return the trial counts or precisions to reach in order, ending with `target`. They change no result.

        `CachingSampler` puts the targets of earlier runs first, so that new jobs have the boundaries of saved ones.
        """
        return [target]

    def solve(self, model: Model, inputs: PreparedInputs, threads: int) -> NDArray[np.float64]:
        """Return `Model.solve`. `CachingSampler` overrides this to save and distribute exact evaluation."""
        return model.solve(inputs, threads)

    def run_jobs(
        self, work: Work, model: Model, inputs: PreparedInputs, start: int, stop: int
    ) -> Iterator[tuple[tuple[slice, int, int], NDArray[Any]]]:
        """Yield each job's cells and trial range, with the result of `work` on it."""
        ranges, job_ranges = tee(split_trials(model, inputs, start, stop))
        user_model = model if model.digest else None
        jobs = (
            Job(model.name, inputs.select_cells(cells), int(self.seed), job_start, job_stop, user_model)
            for cells, job_start, job_stop in job_ranges
        )
        done, total = 0, len(inputs.rows) * (stop - start)
        for result, (cells, job_start, job_stop) in zip(self.runner.map(work, jobs), ranges, strict=True):
            yield (cells, job_start, job_stop), result
            done += len(inputs.rows[cells]) * (job_stop - job_start)
            if self.progress:
                self.progress(done, total)
