"""The `Runner` protocol, and its default implementation on threads. Kernels release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.model import Job, Model
from simcc.games import find_model

MAX_THREADS = 1_024

Work = Callable[[Job], NDArray[Any]]


def find_job_model(job: Job) -> Model:
    return job.user_model or find_model(job.model)


def accumulate_job_moments(job: Job) -> NDArray[Any]:
    return find_job_model(job).accumulate_moments(job)


def play_job(job: Job) -> NDArray[Any]:
    return find_job_model(job).play(job)


def solve_job(job: Job) -> NDArray[Any]:
    return find_job_model(job).solve(job.setup)


class Runner(Protocol):
    def map(self, work: Work, jobs: Iterable[Job]) -> Iterator[NDArray[Any]]:
        """Yield `work(job)` for each job, in order. `jobs` may be very long, so the read-ahead is bounded."""


def resolve_thread_count(jobs: int | None) -> int:
    """Validate and return `jobs`. For None, return the number of cores available to this process."""
    if jobs is None:
        return os.process_cpu_count() or 1
    if not 1 <= jobs <= MAX_THREADS:
        raise UserError(f"jobs must be from 1 to {MAX_THREADS:,}, not {jobs}.")
    return jobs


@dataclass(frozen=True)
class ThreadRunner:
    thread_count: int | None = None

    def map(self, work: Work, jobs: Iterable[Job]) -> Iterator[NDArray[Any]]:
        thread_count = resolve_thread_count(self.thread_count)
        if thread_count == 1:
            yield from map(work, jobs)
            return
        pool = ThreadPoolExecutor(thread_count)
        running: deque[Future[NDArray[Any]]] = deque()
        try:
            for job in jobs:
                running.append(pool.submit(work, job))
                if len(running) >= 4 * thread_count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
