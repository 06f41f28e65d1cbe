"""The part of a game's battle model that plays jobs. It reads only tables, so a worker needs no user's code."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.model import Job, Model, PreparedInputs
from simcc.engine.parameter_grid import ParameterGrid
from simcc.plugins.army.kernel import play_battles
from simcc.plugins.army.settings import OUTCOMES
from simcc.plugins.army.state import BATTLE, EVENT_WIDTH, Tables


@dataclass(frozen=True, kw_only=True, eq=False)
class JobModel(Model):
    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        raise NotImplementedError(f"This copy of {self.name} only plays jobs.")

    def play(self, job: Job) -> NDArray[np.int32]:
        return play_job(job)[0]


def create_job_model(name: str, digest: str) -> JobModel:
    return JobModel(name=name, digest=digest, doc="", example="", parameters=(), outcomes=OUTCOMES)


def play_job(job: Job, max_event_count: int = 0) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Return the outcomes by cell and trial, and the first events of the log."""
    rows, battle = job.setup.rows, np.zeros(1, BATTLE)
    results = np.zeros((len(rows), job.stop - job.start, len(OUTCOMES)), np.int32)
    log = np.zeros((max_event_count, EVENT_WIDTH), np.int32)
    settings, counts = rows["settings"].copy(), rows["counts"].copy()
    play_battles(settings, counts, Tables(**job.setup.tables), job.seed, job.start, battle, log, results)
    return results, log[: battle["event_count"][0]]
