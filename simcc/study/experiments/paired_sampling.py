"""Sampling variants on the same random numbers as a baseline, for paired estimates of their differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.model import Job, Model, Outcome, PreparedInputs
from simcc.engine.stats.intervals import Bounds, compute_mean_interval, compute_paired_proportion_interval
from simcc.games import find_model
from simcc.study.execution.digests import compute_logic_digest
from simcc.study.execution.sampling import Estimate, Sampler

MAX_TRIALS_PER_JOB = 2**16  # each trial's outcomes are held in memory
VALUE, CHANGE = range(2)


@compile_kernel
def compute_paired_moments(baseline: NDArray[Any], variant: NDArray[Any], moments: NDArray[np.int64]) -> None:
    for cell in range(variant.shape[0]):
        for outcome in range(variant.shape[2]):
            total = squares = change_total = change_squares = zero = moments.dtype.type(0)
            for trial in range(variant.shape[1]):
                value = zero + variant[cell, trial, outcome]
                change = value - baseline[cell, trial, outcome]
                total, squares = total + value, squares + value * value
                change_total, change_squares = change_total + change, change_squares + change * change
            moments[cell, VALUE, outcome, 0], moments[cell, VALUE, outcome, 1] = total, squares
            moments[cell, CHANGE, outcome, 0], moments[cell, CHANGE, outcome, 1] = change_total, change_squares


@dataclass(frozen=True, kw_only=True)
class PairedModel(Model):
    """Several variants of the model called `name`, the baseline first, combined so that any runner can sample them.

    Its outcomes are ordered by variant, then `VALUE` or `CHANGE`, then the outcomes that all variants share.
    """

    user_model: Model | None
    variant_extra_outcomes: tuple[tuple[Outcome, ...], ...]
    variant_is_exact: tuple[bool, ...]
    shared_indices: tuple[tuple[int, ...], ...]  # by variant, the index of each shared outcome

    def prepare(self, cells: Any) -> PreparedInputs:
        raise NotImplementedError

    def play(self, job: Job) -> NDArray[Any]:
        raise NotImplementedError

    def accumulate_moments(self, job: Job) -> NDArray[np.int64]:
        cell_count = len(job.setup.rows)
        moments = np.zeros(
            (len(self.shared_indices), cell_count, 2, len(self.shared_indices[0]), 2), self.outcome_dtype
        )
        baseline = self._play_variant(0, job)
        for variant, variant_moments in enumerate(moments):
            compute_paired_moments(baseline, self._play_variant(variant, job) if variant else baseline, variant_moments)
        return moments.swapaxes(0, 1).reshape(cell_count, -1, 2)

    def _play_variant(self, variant: int, job: Job) -> NDArray[Any]:
        prefix, indices = f"{variant}/", self.shared_indices[variant]
        inputs = PreparedInputs(
            np.ascontiguousarray(job.setup.rows[prefix]),
            {name.removeprefix(prefix): table for name, table in job.setup.tables.items() if name.startswith(prefix)},
            exact=self.variant_is_exact[variant],
            extra_outcomes=self.variant_extra_outcomes[variant],
        )
        model = self.user_model or find_model(self.name)
        values = model.play(Job(job.model, inputs, job.seed, job.start, job.stop, self.user_model))
        return values if indices == tuple(range(values.shape[-1])) else np.ascontiguousarray(values[..., indices])


@dataclass(frozen=True)
class ChangeEstimate(Estimate):
    """The moments of a variant's outcomes minus the baseline's, trial by trial."""

    def compute_bounds(self) -> Bounds:
        is_proportion, trials = self.is_proportion, self.trials[:, None]
        low, high = compute_mean_interval(self.moments[..., 0], self.moments[..., 1], trials, step=1)
        net_count, changed_count = self.moments[:, is_proportion].transpose(2, 0, 1)  # each change is -1, 0 or 1
        gained, lost = (changed_count + net_count) // 2, (changed_count - net_count) // 2
        low[:, is_proportion], high[:, is_proportion] = compute_paired_proportion_interval(gained, lost, trials)
        return low, high


@dataclass(frozen=True)
class PairedEstimate(Estimate):
    """The moments of a `PairedModel`. `outcomes` are the shared ones, and the precision is that of the changes."""

    def split_estimates(self) -> tuple[Estimate, ChangeEstimate]:
        """Return the values and the changes, each with a row for each variant of each cell."""
        moments = self.moments.reshape(-1, 2, len(self.outcomes), 2)
        trials = self.trials.repeat(len(moments) // len(self.trials))
        return (
            Estimate(self.outcomes, moments[:, VALUE], trials),
            ChangeEstimate(self.outcomes, moments[:, CHANGE], trials),
        )

    def compute_precision(self) -> NDArray[np.float64]:
        _, changes = self.split_estimates()
        return np.max(changes.compute_precision().reshape(len(self.trials), -1), axis=1)


def list_shared_outcomes(model: Model, variant_inputs: Sequence[PreparedInputs]) -> tuple[Outcome, ...]:
    candidates = variant_inputs[0].extra_outcomes
    shared = (each for each in candidates if all(each in inputs.extra_outcomes for inputs in variant_inputs))
    return (*model.outcomes, *shared)


def find_shared_indices(model: Model, variant_inputs: Sequence[PreparedInputs]) -> tuple[tuple[int, ...], ...]:
    """For each variant, return the index among its outcomes of each outcome that all variants share."""
    outcomes = list_shared_outcomes(model, variant_inputs)
    return tuple(tuple(map((*model.outcomes, *inputs.extra_outcomes).index, outcomes)) for inputs in variant_inputs)


def sample_paired(
    model: Model,
    variant_inputs: Sequence[PreparedInputs],
    sampler: Sampler,
    trials: int | None,
    precision: float | None,
) -> PairedEstimate:
    """Sample the same cells under each of `variant_inputs`, of which the first is the baseline."""
    outcomes, shared_indices = list_shared_outcomes(model, variant_inputs), find_shared_indices(model, variant_inputs)
    cell_count, variant_count = len(variant_inputs[0].rows), len(variant_inputs)
    is_exact = tuple(bool(inputs.exact) for inputs in variant_inputs)
    job_size = min(max(min(map(model.get_trials_per_job, variant_inputs)) // variant_count, 1), MAX_TRIALS_PER_JOB)
    paired_model = PairedModel(
        name=model.name,
        digest=f"{model.digest} {shared_indices} {is_exact} {compute_logic_digest(PairedModel)}",
        doc="",
        example="",
        parameters=(),
        outcomes=outcomes * 2 * variant_count,
        trials_per_job=1 << job_size.bit_length() >> 1,  # rounded down to a power of two
        outcome_dtype=model.outcome_dtype,
        user_model=model if model.digest else None,
        variant_extra_outcomes=tuple(inputs.extra_outcomes for inputs in variant_inputs),
        variant_is_exact=is_exact,
        shared_indices=shared_indices,
    )
    fields = [(f"{index}/", inputs.rows.dtype, inputs.rows.shape[1:]) for index, inputs in enumerate(variant_inputs)]
    rows = np.zeros(cell_count, fields)
    tables: dict[str, NDArray[Any]] = {}
    for index, inputs in enumerate(variant_inputs):
        rows[f"{index}/"] = inputs.rows
        tables |= {f"{index}/{name}": table for name, table in inputs.tables.items()}
    paired_inputs = PreparedInputs(rows, tables)
    moments: NDArray[Any] = np.zeros((cell_count, len(paired_model.outcomes), 2), model.outcome_dtype)
    return sampler.sample_to_precision(
        PairedEstimate(outcomes, moments, np.zeros(cell_count, np.int64)),
        lambda cells, start, stop: sampler.accumulate_moments(
            paired_model, paired_inputs.select_cells(cells), start, stop
        ),
        min(map(model.get_default_trials, variant_inputs)) if trials is None and precision is None else trials,
        precision,
    )
