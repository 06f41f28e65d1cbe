"""Running jobs on a Dask cluster. Jobs are plain data, so workers need simcc but none of the user's files."""

import logging
import math
import os
import re
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from itertools import count, groupby, islice
from typing import Any

from numpy.typing import NDArray
lazy import dask
lazy from distributed import Client, KilledWorker, LocalCluster
lazy from distributed.client import FutureCancelledError

from simcc.engine.errors import UserError
from simcc.engine.model import Job
from simcc.study.execution.digests import TableDigests, Tables, compute_rule_digests
from simcc.study.execution.runner import Runner, ThreadRunner, Work, resolve_thread_count
from simcc.study.execution.sampling import Progress

LOCAL = "local"
LOOPBACK = "127.0.0.1"
ADDRESS_PATTERN = re.compile(r"(\w+://)?[^\s/]+:[0-9]{1,5}")  # a port is required, so a typo is never resolved
CONNECT_TIMEOUT_SECONDS, RESULT_TIMEOUT_SECONDS = 10, 2
TARGET_TASK_SECONDS = 0.4  # Dask's overhead is milliseconds per task, so each task holds several jobs
MAX_JOBS_PER_TASK = 256
TASKS_PER_THREAD = 3
MAX_CACHED_TABLE_COUNT = 64
LOCAL_DASK_CONFIG = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # Ctrl-C signals the whole process group. Workers exit with their parent, so they need not print tracebacks.
    "distributed.worker.preload": ["import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"],
}


def return_table(table: NDArray[Any]) -> NDArray[Any]:
    return table


@cache
def get_worker_digests(model_name: str) -> dict[str, str]:
    """A worker never reloads its code, so the digests are computed once for each process."""
    return compute_rule_digests(model_name)


def run_job_batch(
    work: Work, jobs: tuple[Job, ...], tables: Tables, rule_digests: Mapping[str, str]
) -> tuple[list[Any], float]:
    """Return the results, and the mean duration of a job in seconds."""
    if get_worker_digests(jobs[0].model) != rule_digests:
        raise UserError("A worker has a different version of the rules. Give it the same simcc and Python versions.")
    start_time = time.perf_counter()
    results = [work(replace(job, setup=replace(job.setup, tables=tables))) for job in jobs]
    return results, (time.perf_counter() - start_time) / len(jobs)


class ClusterRunner:
    """A `Runner` that connects, or starts its local workers, at its first job."""

    def __init__(self, address: str, worker_count: int, resources: ExitStack, progress: Progress | None) -> None:
        if address.casefold() != LOCAL and not ADDRESS_PATTERN.fullmatch(address):
            raise UserError(f"--cluster is local, or a scheduler's address as tcp://HOST:PORT, not {address[:100]!r}.")
        try:
            import distributed  # noqa: F401
        except ImportError:
            raise UserError('--cluster needs Dask: pip install ".[cluster]"') from None
        self.address, self.worker_count, self.resources, self.progress = address, worker_count, resources, progress
        self.client: Any = None
        self.get_rule_digests = cache(compute_rule_digests)
        self.table_digests = TableDigests()
        self.table_futures: dict[bytes, Any] = {}

    def map(self, work: Work, jobs: Iterable[Job]) -> Iterator[NDArray[Any]]:
        running: deque[Any] = deque()
        thread_count, batch_size, job_iterator = 1, 1, iter(jobs)
        try:
            for batch_index in count():
                # Batches grow gradually, so that a short run is distributed too.
                job_count = min(batch_size, 1 + batch_index // thread_count, MAX_JOBS_PER_TASK)
                if not (batch := list(islice(job_iterator, job_count))):
                    break
                if batch_index % 64 == 0:  # workers may join or leave
                    thread_count = max(1, sum(self._get_client().nthreads().values()))
                for _, group in groupby(batch, lambda job: (job.model, id(job.setup.tables))):
                    running.append(self._submit_batch(work, list(group)))
                while len(running) >= TASKS_PER_THREAD * thread_count:
                    results, seconds_per_job = self._wait_for_result(running.popleft())
                    batch_size = math.ceil(TARGET_TASK_SECONDS / max(seconds_per_job, 1e-6))
                    yield from results
            while running:
                yield from self._wait_for_result(running.popleft())[0]
        except (KilledWorker, FutureCancelledError, OSError) as error:
            raise UserError(f"The cluster failed: {error} Saved work is kept: repeat the command to resume.") from None
        except (ImportError, RuntimeError) as error:  # RuntimeError: the scheduler cannot deserialize a task
            raise UserError(f"The scheduler and every worker need this version of simcc. {error}") from None

    def _wait_for_result(self, task: Any) -> Any:
        while True:
            try:
                return task.result(RESULT_TIMEOUT_SECONDS)
            except TimeoutError:
                if self.progress and not self.client.nthreads():
                    self.progress(0, 1, "Waiting for Dask workers")

    def _submit_batch(self, work: Work, jobs: list[Job]) -> Any:
        tables, futures = jobs[0].setup.tables, {}
        for name, digest in self.table_digests(tables).items():
            futures[name] = self.table_futures.pop(digest, None) or self._send_table(tables[name])
            self.table_futures[digest] = futures[name]
        for digest in list(self.table_futures)[:-MAX_CACHED_TABLE_COUNT]:
            del self.table_futures[digest]
        jobs_without_tables = tuple(replace(job, setup=replace(job.setup, tables={}, notes=())) for job in jobs)
        return self.client.submit(
            run_job_batch, work, jobs_without_tables, futures, self.get_rule_digests(jobs[0].model), pure=False
        )

    def _send_table(self, table: NDArray[Any]) -> Any:
        """Submit `table` as a task: unlike scattered data, it is recomputed if the worker that holds it dies."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # each table is sent once
            return self.client.submit(return_table, table, pure=False)

    def _get_client(self) -> Any:
        if self.client is None:
            is_local = self.address.casefold() == LOCAL
            self.client = connect_client(
                self.resources.enter_context(start_local_cluster(self.worker_count)) if is_local else self.address
            )
            self.resources.callback(self.client.close)
        return self.client


def connect_client(scheduler: Any) -> Any:
    """Connect in a thread: Dask's timeout excludes the handshake, so a port with another service would hang."""
    client_future: Future[Any] = Future()

    def create_client() -> None:
        try:
            client_future.set_result(Client(scheduler, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False))
        except Exception as error:
            client_future.set_exception(error)

    threading.Thread(target=create_client, daemon=True).start()
    try:
        return client_future.result(2 * CONNECT_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {scheduler}: {str(error) or 'no response'}.") from None


@contextmanager
def suppress_resource_warnings() -> Iterator[None]:
    """Silence the warning of Python's resource tracker, which releases the workers' semaphores after Ctrl-C."""
    if was_unset := "PYTHONWARNINGS" not in os.environ:
        os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    try:
        yield
    finally:
        if was_unset:
            del os.environ["PYTHONWARNINGS"]


@contextmanager
def start_local_cluster(worker_count: int) -> Iterator[Any]:
    """Start single-threaded worker processes that listen on the loopback interface only."""
    with (
        dask.config.set(LOCAL_DASK_CONFIG),
        suppress_resource_warnings(),
        LocalCluster(
            n_workers=worker_count,
            threads_per_worker=1,
            host=LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},  # it opens a port even with no dashboard
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


@contextmanager
def open_runner(cluster: str | None, jobs: int | None, progress: Progress | None) -> Iterator[Runner]:
    """Yield a runner on `jobs` threads, on `jobs` local worker processes, or on the scheduler at `cluster`."""
    thread_count = resolve_thread_count(jobs)
    with ExitStack() as resources:
        yield (
            ThreadRunner(thread_count)
            if cluster is None
            else ClusterRunner(cluster.strip(), thread_count, resources, progress)
        )
