"""`PassModel`: for more outcomes than one state can hold, replay the same dice once for each."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.model import Distribution, Job, Model, PreparedInputs
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.rolls.model import RollModel

PASS_STAT = "counting"


@dataclass(frozen=True, kw_only=True)
class PassModel(Model):
    """A model that plays a `RollModel` in several passes over the same dice.

    Args:
        inner: Its stat `counting` is set to the pass index (0, 1, 2…), which must not change what is rolled.
        picks: For each outcome, the pass index and the index of the outcome of `inner`.
    """

    inner: RollModel
    picks: tuple[tuple[int, int], ...]
    default_trials: int = 1_000_000

    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        return self.inner.prepare(cells)

    def get_trials_per_job(self, setup: PreparedInputs) -> int:
        return self.inner.get_trials_per_job(setup)

    def accumulate_moments(self, job: Job) -> NDArray[np.int64]:
        return self._select_outcomes(self.inner.accumulate_moments(replace(job, setup=self._expand_passes(job.setup))))

    def play(self, job: Job) -> NDArray[np.int64]:
        values = self.inner.play(replace(job, setup=self._expand_passes(job.setup)))
        return self._select_outcomes(values.swapaxes(1, 2)).swapaxes(1, 2)

    def solve(self, setup: PreparedInputs, threads: int = 1) -> NDArray[np.float64]:
        return self._select_outcomes(self.inner.solve(self._expand_passes(setup), threads))

    def solve_distributions(self, setup: PreparedInputs, outcome: int, given: int | None) -> list[Distribution | None]:
        pass_index, inner_outcome = self.picks[outcome]
        if given is not None and self.picks[given][0] != pass_index:
            return super().solve_distributions(setup, outcome, given)
        one_pass = self._expand_passes(setup).select_cells(slice(pass_index, None, self._pass_count))
        one_pass = replace(one_pass, rows=np.ascontiguousarray(one_pass.rows))
        return self.inner.solve_distributions(one_pass, inner_outcome, None if given is None else self.picks[given][1])

    @property
    def _pass_count(self) -> int:
        return 1 + max(pass_index for pass_index, _ in self.picks)

    def _expand_passes(self, setup: PreparedInputs) -> PreparedInputs:
        rows = setup.rows.repeat(self._pass_count, axis=0)
        rows[:, self.inner.procedure.get_stat_index(PASS_STAT)] = np.arange(len(rows)) % self._pass_count
        return replace(setup, rows=rows)

    def _select_outcomes(self, results: NDArray[Any]) -> NDArray[Any]:
        passes, outcomes = np.transpose(self.picks)
        return results.reshape(-1, self._pass_count, *results.shape[1:])[:, passes, outcomes]
