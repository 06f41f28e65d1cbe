"""A runner and a sampler that save each job's result, and reuse the results that are already saved."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.model import Job, Model, PreparedInputs
from simcc.study.execution.digests import TableDigests, compute_job_key
from simcc.study.execution.job_store import JobStore
from simcc.study.execution.runner import Runner, Work, solve_job
from simcc.study.execution.sampling import Sampler, StoppingRule

MIN_EXACT_JOB_CELLS, MAX_EXACT_JOB_COUNT = 1_024, 32


@dataclass
class CachingRunner:
    """`open_store` is not called before the first job, so an invalid experiment writes nothing."""

    runner: Runner
    open_store: Callable[[], JobStore]
    rule_digests: Mapping[str, str]
    is_resumed: bool | None = None  # a job that occurs twice in a fresh run is not counted as reused
    reused_count: int = 0
    played_count: int = 0
    table_digests: TableDigests = field(default_factory=TableDigests)

    def map(self, work: Work, jobs: Iterable[Job]) -> Iterator[NDArray[Any]]:
        store = self.open_store()
        if self.is_resumed is None:
            self.is_resumed = not store.is_empty()
        pending: deque[tuple[bytes, bool]] = deque()  # each job's key, and whether its result is saved

        def iterate_unsaved_jobs() -> Iterator[Job]:
            for job in jobs:
                key = compute_job_key(work, job, self.rule_digests, self.table_digests(job.setup.tables))
                pending.append((key, is_saved := store.has_result(key)))
                if not is_saved:
                    yield job

        def iterate_saved_results() -> Iterator[NDArray[Any]]:
            while pending and pending[0][1]:
                self.reused_count += bool(self.is_resumed)
                yield store.get_result(pending.popleft()[0])

        for result in self.runner.map(work, iterate_unsaved_jobs()):
            yield from iterate_saved_results()
            store.add_result(pending.popleft()[0], result)
            self.played_count += 1
            yield result
        yield from iterate_saved_results()


@dataclass(frozen=True, kw_only=True)
class CachingSampler(Sampler):
    """Extends the samples of earlier runs, and sends exact evaluation through the runner so that it is saved too."""

    open_store: Callable[[], JobStore]

    def list_stopping_targets(self, rule: StoppingRule, target: Any) -> list[Any]:
        history = self.open_store().get_metadata(rule, [])  # each target that was stricter than all before it
        weaker_targets = [
            earlier for earlier in history if (earlier < target if rule == "trials" else earlier > target)
        ]
        if weaker_targets == history:
            self.open_store().set_metadata(rule, [*history, target])
        return [*weaker_targets, target]

    def solve(self, model: Model, inputs: PreparedInputs, threads: int) -> NDArray[np.float64]:
        cell_count = len(inputs.rows)
        batch_size = max(MIN_EXACT_JOB_CELLS, -(-cell_count // MAX_EXACT_JOB_COUNT))
        batches = (inputs.select_cells(slice(first, first + batch_size)) for first in range(0, cell_count, batch_size))
        jobs = (Job(model.name, batch, 0, 0, 0, model if model.digest else None) for batch in batches)
        results = []
        for result in self.runner.map(solve_job, jobs):
            results.append(result)
            if self.progress:
                self.progress(min(len(results) * batch_size, cell_count), cell_count, "Solving")
        return np.concatenate(results)
