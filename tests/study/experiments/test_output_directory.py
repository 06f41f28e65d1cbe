"""Resuming and extending a run, and protecting the content of its output directory."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import simcc
from simcc.study.execution import runner
from simcc.study.experiments import execution

pytestmark = pytest.mark.usefixtures("in_empty_directory", "without_plots")

# Runs an experiment, and injects `fault` on the n-th call of a function.
FAULT_INJECTION_SCRIPT = """
import json, os, pkgutil, resource, signal, sys
import simcc, simcc.show.experiments
from simcc.study.execution import job_store as store

experiment, owner, name, calls, fault = sys.argv[1:]
owner, remaining_calls = pkgutil.resolve_name(owner), int(calls)
function = getattr(owner, name)

def inject_fault(*arguments):
    global remaining_calls
    if (remaining_calls := remaining_calls - 1) == 0:
        if fault == "full":
            resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))
        else:
            os.kill(os.getpid(), getattr(signal, fault))
    return function(*arguments)

setattr(owner, name, inject_fault)
store.COMMIT_INTERVAL_SECONDS, simcc.show.experiments.render_plot = 0, lambda *_: b"plot"
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    simcc.run(json.loads(experiment), "out")
except simcc.UserError as error:
    sys.exit(str(error))
"""
IGNORED_NAMES = ("work.sqlite", ".simcc-outputs.json")
STORE = "simcc.study.execution.job_store:JobStore"


def read_files(directory):
    return {file.name: file.read_bytes() for file in Path(directory).iterdir() if file.name not in IGNORED_NAMES}


def get_job_counts(frame):
    return frame.attrs["work"]["jobs_reused"], frame.attrs["work"]["jobs_played"]


@pytest.mark.skipif(os.name != "posix", reason="needs signals and limits")
@pytest.mark.parametrize(
    ("owner", "function", "calls", "fault", "saved"),
    [
        (STORE, "commit", 1, "SIGKILL", 0),  # while locking the directory
        (STORE, "commit", 7, "SIGKILL", 5),  # with a result written but not committed
        (STORE, "add_result", 9, "SIGINT", 8),
        (STORE, "add_result", 4, "full", 3),
        ("simcc.study.experiments.results", "write_csv", 1, "full", 12),
        ("pathlib:Path", "replace", 3, "SIGKILL", 12),  # with one result replaced
    ],
)
@pytest.mark.slow
def test_an_interrupted_run_resumes_to_identical_files(owner, function, calls, fault, saved, battle_experiment):
    simcc.run(battle_experiment, "uninterrupted")
    command = [
        sys.executable,
        "-c",
        FAULT_INJECTION_SCRIPT,
        json.dumps(battle_experiment),
        owner,
        function,
        str(calls),
        fault,
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(simcc.__file__).parents[1])}
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    if fault == "full":
        assert process.stderr.startswith("Cannot "), process.stderr
    else:
        assert process.returncode == -getattr(signal, fault), process.stderr
    with pytest.raises(simcc.UserError, match="not finished"):
        simcc.load("out")
    assert get_job_counts(simcc.run(battle_experiment, "out")) == (saved, 12 - saved)
    assert read_files("out") == read_files("uninterrupted")


def make_interrupting_progress(call):
    calls = iter(range(call - 1))

    def report_progress(*_):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    return report_progress


@pytest.mark.parametrize(
    "overrides",
    [
        {"trials": None, "precision": 0.03},
        {"trials": 512, "what_if": {"map": "forest"}},
        {"trials": 1_600, "sweep": {}, "price": {"nation": "Russian", "points": 40}},
        {"model": "afv.shot", "trials": None, "sweep": {"firepower": "1:20", "morale": "1:20", "distance": "1:10"}},
    ],
)
def test_every_kind_of_study_resumes(overrides, battle_experiment):
    experiment = battle_experiment | overrides
    total = sum(get_job_counts(simcc.run(experiment, "uninterrupted", jobs=1)))
    with pytest.raises(KeyboardInterrupt):
        simcc.run(experiment, "out", progress=make_interrupting_progress(2))
    assert get_job_counts(simcc.run(experiment, "out", jobs=3)) == (2, total - 2)
    assert read_files("out") == read_files("uninterrupted")


@pytest.mark.parametrize("what_if", [None, {"hull_down": True}])
@pytest.mark.parametrize(("kind", "targets"), [("trials", [999, 30_000, 70_001]), ("precision", [0.03, 0.011, 0.004])])
def test_a_larger_sample_plays_only_the_new_trials(kind, targets, what_if, shot_experiment, monkeypatch):
    experiment, played = shot_experiment | {"what_if": what_if}, []
    accumulate_job_moments, variant_count = runner.accumulate_job_moments, 2 if what_if else 1

    def accumulate_and_count(job):
        played.append(variant_count * len(job.setup.rows) * (job.stop - job.start))
        return accumulate_job_moments(job)

    monkeypatch.setattr(runner, "accumulate_job_moments", accumulate_and_count)
    frames = [simcc.run(experiment, "out", **{kind: sample_size}) for sample_size in targets]
    assert sum(played) == frames[-1]["trials"].sum()
    assert_frame_equal(frames[-1], simcc.run(experiment, "at once", **{kind: targets[-1]}), check_exact=True)
    again = simcc.run(experiment, "out", **{kind: targets[1]})
    assert get_job_counts(again)[1] == 0
    assert_frame_equal(again, frames[1], check_exact=True)


@pytest.mark.parametrize("with_store", [True, False])
@pytest.mark.parametrize("change", ["seed", "sweep", "roster", "rules"])
def test_other_work_is_neither_reused_nor_replaced_without_overwrite(change, with_store, write_file, monkeypatch):
    roster = "name,morale,firepower,range,movement\nLion,{},12,18,8\n"
    write_file("tanks.csv", roster.format(9))
    sweep = {"attacker": "Lion", "target": "Lion", "distance": 3}
    experiment = {"model": "afv.shot", "units": "tanks.csv", "trials": 1_000, "sweep": sweep}
    simcc.run(experiment, "out")
    before = read_files("out")
    if not with_store:
        Path("out/work.sqlite").unlink()
    if change == "roster":
        write_file("tanks.csv", roster.format(11))
    elif change == "rules":
        monkeypatch.setattr(execution, "compute_rule_digests", lambda model: {"engine": "edited"})
    else:
        experiment |= {"seed": 2} if change == "seed" else {"sweep": sweep | {"facing": "rear"}}
    with pytest.raises(simcc.UserError, match=f"differs in: .*{change}.*--overwrite"):
        simcc.run(experiment, "out")
    assert read_files("out") == before
    assert get_job_counts(simcc.run(experiment, "out", overwrite=True)) == (0, 1)
    simcc.run(experiment, "fresh")
    assert read_files("out") == read_files("fresh")


def test_an_invalid_experiment_with_overwrite_keeps_saved_jobs(shot_experiment):
    simcc.run(shot_experiment, "out")
    with pytest.raises(simcc.UserError):
        simcc.run(shot_experiment | {"sweep": {"firepower": 3}}, "out", overwrite=True)
    assert get_job_counts(simcc.run(shot_experiment, "out")) == (1, 0)


@pytest.mark.parametrize("name", ["table.csv", "run.json", "plot.png"])
@pytest.mark.parametrize("ran_before", [True, False])
def test_a_foreign_or_edited_file_is_kept(name, ran_before, shot_experiment, write_file):
    if ran_before:
        simcc.run(shot_experiment, "out")
    user_file = write_file(f"out/{name}", "my notes")
    with pytest.raises(simcc.UserError, match=f"{name} {'was edited' if ran_before else 'already exists'}"):
        simcc.run(shot_experiment, "out")
    assert user_file.read_text() == "my notes"


def test_overwrite_deletes_only_the_stale_tables(shot_experiment, write_file):
    simcc.run(shot_experiment | {"solve": {"vary": "hindrance", "outcome": "miss"}}, "out")
    write_file("out/notes.txt", "mine")
    simcc.run(shot_experiment, "out", overwrite=True)
    assert read_files("out").keys() == {"table.csv", "table.parquet", "plot.png", "run.json", "notes.txt"}


def test_a_concurrent_run_in_the_same_directory_is_rejected(shot_experiment):
    rejections = []

    def start_second_run(*_):
        with pytest.raises(simcc.UserError, match="Another run") as rejection:
            simcc.run(shot_experiment, "out", seed=2, overwrite=True)
        rejections.append(rejection)

    frame = simcc.run(shot_experiment, "out", progress=start_second_run)
    assert rejections
    assert_frame_equal(simcc.load("out"), frame)


def test_a_damaged_store_is_named(shot_experiment, write_file):
    write_file("out/work.sqlite", "not a database, " * 20)
    with pytest.raises(simcc.UserError, match=r"work\.sqlite is damaged"):
        simcc.run(shot_experiment, "out")


@pytest.mark.parametrize(
    ("finished", "requested"),
    [
        ({"trials": 4_800}, {"trials": 24}),
        ({"precision": 0.01}, {"precision": 0.1}),
        ({"precision": 0.01}, {"trials": 24}),
        ({}, {"trials": 24}),  # an exact result
        ({"samples": 8}, {"samples": 4}),
        ({}, {"samples": 4}),
    ],
)
def test_a_result_without_its_store_is_not_replaced_by_a_smaller_sample(finished, requested, shot_experiment):
    experiment = shot_experiment | {"trials": None}
    simcc.run(experiment | finished, "out")
    Path("out/work.sqlite").unlink()
    before = read_files("out")
    with pytest.raises(simcc.UserError, match=r"could lose.*--overwrite"):
        simcc.run(experiment | requested, "out")
    assert read_files("out") == before
    assert not Path("out/work.sqlite").exists()
    simcc.run(experiment | requested, "out", overwrite=True)
    assert simcc.load("out").attrs["run"]["experiment"].items() >= requested.items()


def test_an_unfinished_store_does_not_permit_a_smaller_sample(shot_experiment):
    simcc.run(shot_experiment, "out", trials=4_800)
    Path("out/work.sqlite").unlink()
    with pytest.raises(KeyboardInterrupt):
        simcc.run(shot_experiment, "out", trials=9_600, progress=make_interrupting_progress(1))
    with pytest.raises(simcc.UserError, match="trials = 4,800, which a run with trials = 24"):
        simcc.run(shot_experiment, "out", trials=24)


@pytest.mark.parametrize("trials", [5_000, 6_000])
def test_copied_results_are_replaced_by_an_equal_or_larger_sample(trials, shot_experiment):
    simcc.run(shot_experiment, "out")
    for name in IGNORED_NAMES:
        Path("out", name).unlink()
    assert set(simcc.run(shot_experiment, "out", trials=trials)["trials"]) == {trials}


def test_a_locked_table_is_named_and_no_work_is_lost(shot_experiment, monkeypatch):
    simcc.run(shot_experiment, "out", trials=100)
    before, replace = read_files("out"), os.replace

    def replace_unless_locked(source, target):
        if Path(target).name == "table.csv":
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_unless_locked)
        patch.setattr(simcc.show.experiments, "render_plot", lambda *_: b"new plot")
        with pytest.raises(simcc.UserError, match=r"table\.csv: Access is denied.*run-unsaved-1"):
            simcc.run(shot_experiment, "out", plot="copy.svg")
    Path("out/run-unsaved-1").rename("recovered")
    assert read_files("out") == before
    assert not Path("copy.svg").exists()
    frame = simcc.run(shot_experiment, "out")
    assert get_job_counts(frame)[1] == 0
    assert_frame_equal(simcc.load("recovered"), frame)


@pytest.mark.parametrize("name", ["out/search.csv", "scan.png"])
def test_a_foreign_table_or_plot_is_rejected_before_any_job(name, shot_experiment, write_file):
    experiment = shot_experiment | {"solve": {"vary": "hindrance", "outcome": "miss"}}
    user_file = write_file(name, "my notes")
    with pytest.raises(simcc.UserError, match=f"{user_file.name} already exists"):
        simcc.run(experiment, "out", plot="scan.png")
    assert user_file.read_text() == "my notes"
    assert not Path("out/work.sqlite").exists()
    simcc.run(experiment, "out", plot="scan.png", overwrite=True)
    simcc.run(experiment, "out", plot="scan.png")
    assert user_file.read_text() != "my notes"


def test_the_plot_option_may_name_the_plot_of_the_run(shot_experiment):
    for _ in range(2):
        simcc.run(shot_experiment, "out", plot="out/plot.png")
    assert read_files("out").keys() == {"table.csv", "table.parquet", "plot.png", "run.json"}


def test_an_input_file_is_never_replaced(shot_experiment, write_file):
    roster = write_file("out/table.csv", text := "name,morale,firepower,range,movement\nLion,9,12,18,8\n")
    with pytest.raises(simcc.UserError, match="is an input file"):
        simcc.run(shot_experiment, "out", units=roster, overwrite=True)
    assert roster.read_text() == text
