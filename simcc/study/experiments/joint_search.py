"""The smallest integer change that meets several targets: an exhaustive race, in order of the size of the change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simcc.engine.errors import UserError
from simcc.engine.model import PreparedInputs
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats, compute_mean_interval
from simcc.engine.stats.root_finding import Indices
from simcc.study.execution.sampling import MAX_SEED, Sampler
from simcc.study.experiments.joint_targets import SCORE, SCORE_OUTCOMES, Target, Variable
from simcc.study.experiments.plan import Plan
from simcc.study.sweep import build_grid, build_row_grid

FIRST_TRIALS, TRIAL_GROWTH = 192, 4
REJECTION_FACTOR = 1.7  # times a 95% half-width: 3.3 standard errors, since every candidate is tested repeatedly
MAX_CONFIRMATION_COUNT = 3  # for each size of change
MAX_SAMPLED_CELL_COUNT = 20_000  # of one target


class TargetRace:
    """The estimates of one target so far. A cell is a combination of the variables that affect it."""

    def __init__(self, plan: Plan, target: Target, variables: Sequence[Variable]) -> None:
        self.plan, self.target, self.variables = plan, target, variables
        current = np.array([[variable.values.index(variable.current) for variable in variables]])
        baseline = self._prepare_candidates(current)
        self.is_exact = baseline.exact and plan.experiment.trials is None
        self.is_relevant = np.zeros(len(variables), np.bool_)
        for index, variable in enumerate(variables):
            ends = (np.where(np.arange(len(variables)) == index, end, current) for end in (0, len(variable.values) - 1))
            self.is_relevant[index] = any(_has_other_arrays(self._prepare_candidates(end), baseline) for end in ends)
        self.shape = np.where(self.is_relevant, [len(variable.values) for variable in variables], 1)
        if not self.is_exact and self.shape.prod() > MAX_SAMPLED_CELL_COUNT:
            raise UserError(
                f"{target.title} depends on {self.shape.prod():,} combinations of values: the limit for a sampled "
                f"target is {MAX_SAMPLED_CELL_COUNT:,}. Narrow the ranges of vary."
            )
        self.current = current[0]
        settings = {name: [value] for name, value in target.settings.items()}
        self.notes = plan.model.prepare(build_grid(plan.model, settings, plan.load_roster)).notes
        self.moments, self.trials = np.zeros((self.shape.prod(), 2)), np.zeros(self.shape.prod(), np.int64)

    def extend_trials(self, candidates: Indices, trials: int) -> None:
        """`candidates` has a row of indices into the variables' values for each candidate."""
        cells, first = np.unique(self._find_cells(candidates), return_index=True)
        for start in np.unique(self.trials[cells]).tolist():
            if start < (1 if self.is_exact else trials):
                rows = self.trials[cells] == start
                self.moments[cells[rows]] += self._sum_moments(
                    self.plan.sampler, candidates[first[rows]], start, trials
                )
                self.trials[cells[rows]] = 1 if self.is_exact else trials

    def compute_misses(self, candidates: Indices) -> tuple[Floats, Floats]:
        """Return each estimate's distance from the target, and the least that it may truly be, in tolerances."""
        cells = self._find_cells(candidates)
        means, half_widths = self._summarize_moments(self.moments[cells], self.trials[cells])
        misses = np.abs(means - self.target.value).round(12)
        return misses / self.target.tolerance, (misses - REJECTION_FACTOR * half_widths) / self.target.tolerance

    def estimate_fresh(self, candidate: Indices, sampler: Sampler, trials: int) -> Interval:
        trials = 1 if self.is_exact else trials
        [mean], [half_width] = self._summarize_moments(
            self._sum_moments(sampler, candidate[None], 0, trials), np.array([trials])
        )
        return Interval.from_bounds(mean, (mean - half_width, mean + half_width))

    def _find_cells(self, candidates: Indices) -> Indices:
        return np.asarray(np.ravel_multi_index(tuple((candidates * self.is_relevant).T), tuple(self.shape)))

    def _summarize_moments(self, moments: Floats, trials: Indices) -> tuple[Floats, Floats]:
        means = moments[:, 0] / trials
        if self.is_exact:
            return means, np.zeros_like(means)
        return means, compute_mean_interval(moments[:, 0], moments[:, 1], trials, step=1)[1] - means

    def _prepare_candidates(self, candidates: Indices) -> PreparedInputs:
        columns = {name: [value] * len(candidates) for name, value in self.target.settings.items()}
        for variable, indices in zip(self.variables, candidates.T, strict=True):
            columns[variable.name] = [variable.values[index] for index in indices]
        return self.plan.model.prepare(build_row_grid(self.plan.model, columns, self.plan.load_roster))

    def _sum_moments(self, sampler: Sampler, candidates: Indices, start: int, stop: int) -> Floats:
        """Return the sum and the sum of squares of the outcome. An exact value counts as one trial."""
        model, inputs = self.plan.model, self._prepare_candidates(np.where(self.is_relevant, candidates, self.current))
        if self.is_exact:
            moments, count = np.stack([sampler.solve(model, inputs, 1)] * 2, axis=-1), 1
            if np.isnan(moments).any():
                raise UserError(f"{self.target.title} has no exact odds for some values of vary: set trials.")
        else:
            moments, count = sampler.accumulate_moments(model, inputs, start, stop).astype(np.float64), stop - start
        names = [outcome.name for outcome in (*model.outcomes, *inputs.extra_outcomes)]
        if self.target.outcome is not SCORE:
            return moments[:, names.index(self.target.outcome.name)]
        wins, losses = (moments[:, names.index(name), 0] for name in SCORE_OUTCOMES)
        return wins[:, None] + np.outer(count - wins - losses, [0.5, 0.25])


def _has_other_arrays(first: PreparedInputs, second: PreparedInputs) -> bool:
    arrays = ([inputs.rows, *inputs.tables.values()] for inputs in (first, second))
    return len({b"".join(array.tobytes() for array in each) for each in arrays}) > 1


@dataclass(frozen=True)
class JointSolution:
    """`values` meet every target if `is_found`, and otherwise come nearest. The estimates are from fresh seeds."""

    values: list[int]
    is_found: bool
    before: list[Interval]  # by target
    after: list[Interval]
    undecided_count: int  # of the smaller changes, or of all if none was found: neither rejected nor confirmed
    candidate_count: int
    is_exact: bool


def find_smallest_change(races: Sequence[TargetRace], trials: int) -> JointSolution:
    """A change's size is the sum of its steps. Of equal sizes, the one whose worst miss is least is tried first."""
    plan, variables = races[0].plan, races[0].variables
    candidates = np.indices([len(variable.values) for variable in variables]).reshape(len(variables), -1).T
    steps = [np.abs(np.array(variable.values) - variable.current) for variable in variables]
    sizes = np.sum([step[indices] for step, indices in zip(steps, candidates.T, strict=True)], axis=0)
    confirmation_count = undecided_count = 0

    def confirm_candidate(candidate: Indices) -> JointSolution:
        nonlocal confirmation_count
        confirmation_count += 1
        sampler = replace(plan.sampler, seed=(plan.sampler.seed + confirmation_count) % MAX_SEED)
        after = [race.estimate_fresh(candidate, sampler, trials) for race in races]
        is_found = all(
            round(abs(estimate.value - race.target.value), 12) <= race.target.tolerance
            for race, estimate in zip(races, after, strict=True)
        )
        values = [variable.values[index] for variable, index in zip(variables, candidate, strict=True)]
        return JointSolution(
            values, is_found, after, after, undecided_count, len(candidates), all(race.is_exact for race in races)
        )

    unchanged = confirm_candidate(races[0].current)
    for size in np.unique(sizes):
        survivors = _run_race(races, candidates[sizes == size], trials)
        misses = _compute_worst_misses(races, survivors)[0]
        for index in np.argsort(misses, kind="stable")[: min((misses <= 1).sum(), MAX_CONFIRMATION_COUNT)]:
            if (solution := confirm_candidate(survivors[index]) if size else unchanged).is_found:
                return replace(solution, before=unchanged.after)
        undecided_count += len(survivors)
    nearest = confirm_candidate(candidates[np.lexsort((sizes, _compute_worst_misses(races, candidates)[0]))[0]])
    return replace(nearest, before=unchanged.after, is_found=False)


def _run_race(races: Sequence[TargetRace], candidates: Indices, max_trials: int) -> Indices:
    """Return the candidates that `max_trials` do not show to miss a target."""
    trials = 0
    while trials < max_trials and len(candidates):
        trials = min(max(TRIAL_GROWTH * trials, FIRST_TRIALS), max_trials)
        for race in races:
            race.extend_trials(candidates, trials)
        candidates = candidates[~(_compute_worst_misses(races, candidates)[1] > 1)]
    return candidates


def _compute_worst_misses(races: Sequence[TargetRace], candidates: Indices) -> Floats:
    misses: Floats = np.array([race.compute_misses(candidates) for race in races]).max(axis=0)
    return misses
