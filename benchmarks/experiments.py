"""The overhead of the job store and of a cluster: python -m benchmarks.experiments"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

import simcc
import simcc.show.experiments
from benchmarks.baselines import measure_min_seconds, print_result
from simcc.engine.model import Job
from simcc.games import find_model
from simcc.study.execution import runner
from simcc.study.execution.sampling import split_trials
from simcc.study.sweep import parse_grid

CORES = 2
SHOTS = {"firepower": "1:25", "morale": "1:20", "distance": "1:20"}
MILLION_CELL_EXPERIMENT = """model = "afv.shot"
[sweep]
firepower = "1:25"
morale = "1:20"
distance = "1:25"
hindrance = "0:3"
facing = "front,rear"
hull_down = "true,false"
hull_down_cover = "1:5"
"""
BATTLES = {"a": "Tiger I + 2x Panzer IV Ausf. E + 5x Mauser", "b": "2x T-34 + KV-1 + 4x PPSh"}
ARMOUR = {"Tiger I.defense": "1:10", "KV-1.defense": "1:10", "a_obstacles": "0:9", "b_obstacles": "0:9"}
BATTLE_SECONDS = 60  # of one core


def time_experiment(experiment, **options):
    def run_in_new_directory():
        with tempfile.TemporaryDirectory() as directory:
            simcc.run(experiment, directory, jobs=CORES, **options)

    return measure_min_seconds(run_in_new_directory, 1)


def measure_overhead(name, sweep, trials):
    """`simcc.run`, with its checks, store and tables, against the same jobs' kernels on bare threads."""
    model, experiment = find_model(name), {"model": name, "sweep": sweep, "trials": trials}
    setup = model.prepare(parse_grid(model, sweep))
    jobs = [Job(name, setup.select_cells(cells), 1, *span) for cells, *span in split_trials(model, setup, 0, trials)]
    time_experiment(experiment, trials=1)

    def time_round():
        kernels = measure_min_seconds(
            lambda: list(runner.ThreadRunner(CORES).map(runner.accumulate_job_moments, jobs)), 1
        )
        with mock.patch.object(simcc.show.experiments, "render_plot", return_value=b""):
            tables = time_experiment(experiment)
        return kernels, tables, time_experiment(experiment)

    # Interleaved, since a shared machine's speed drifts by more than the overhead.
    kernels, tables, total = np.median([time_round() for _ in range(7)], axis=0)
    print_result(
        f"What `simcc.run` adds to the kernels, `{name}`, {len(setup.rows):,} cells of {trials:,} trials",
        f"{tables / kernels - 1:+.1%} on {kernels:.2f} s, or {total / kernels - 1:+.1%} with its plot",
        "+10% or less",
    )


def measure_peak_memory():
    with tempfile.TemporaryDirectory() as directory:
        (file := Path(directory, "million.toml")).write_text(MILLION_CELL_EXPERIMENT)
        start_time = time.perf_counter()
        command = [sys.executable, "-m", "simcc", "run", file, "--trials", "1000", "--out", Path(directory, "out")]
        subprocess.run(command, check=True, capture_output=True)
        seconds, cells = time.perf_counter() - start_time, len(simcc.load(Path(directory, "out")))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1_024)
    print_result(
        f"Peak memory of `simcc run`, {cells:,} sampled cells", f"{peak / 2**30:.2f} GiB ({seconds:.1f} s)", "1 GiB"
    )


def measure_cluster_efficiency():
    """The time on Dask includes starting and stopping its workers."""
    experiment = {"model": "aam.battle", "sweep": BATTLES}
    simcc.odds("aam.battle", BATTLES, trials=10)
    battle_seconds = measure_min_seconds(lambda: simcc.odds("aam.battle", BATTLES, trials=4_096, jobs=1)) / 4_096
    trials = round(BATTLE_SECONDS / battle_seconds)
    threads, dask = (time_experiment(experiment, trials=trials, cluster=where) for where in (None, "local"))
    what = f"Two one-core Dask workers against two threads, {trials:,} battles (a minute of one core)"
    print_result(what, f"{threads / dask:.0%} ({dask:.1f} s against {threads:.1f} s)", "80% or more")


def main():
    measure_peak_memory()  # first, so that no other child process counts towards the peak
    measure_overhead("afv.shot", SHOTS, 1_000_000)
    measure_overhead("aam.battle", BATTLES | ARMOUR, 4)
    measure_cluster_efficiency()


if __name__ == "__main__":
    main()
