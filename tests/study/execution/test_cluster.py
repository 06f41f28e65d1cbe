"""A real Dask scheduler with two worker processes, all on loopback."""

import os
import socket
import sys
from pathlib import Path

import psutil
import pytest
from distributed import Client
from pandas.testing import assert_frame_equal

import simcc
from simcc.study.execution import cluster

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_empty_directory", "without_plots")]


@pytest.fixture(scope="module")
def workers():
    with cluster.start_local_cluster(2) as local_cluster, Client(local_cluster, set_as_default=False) as client:
        yield client


def assert_same_as_threads(experiment, address, **options):
    expected = simcc.run(experiment, "threads")
    assert_frame_equal(simcc.run(experiment, "dask", cluster=address, **options), expected, check_exact=True)


def test_local_workers_match_threads_and_listen_only_on_loopback(battle_experiment):
    this_process, addresses = psutil.Process(), set()
    others = set(this_process.children(recursive=True))
    earlier = {each.laddr for each in this_process.net_connections()}

    def record_addresses(*_):
        for process in {this_process, *this_process.children(recursive=True)} - others:
            addresses.update(each.laddr for each in process.net_connections() if each.status == "LISTEN")

    assert_same_as_threads(battle_experiment, "local", jobs=2, progress=record_addresses)
    assert {address.ip for address in addresses - earlier} == {"127.0.0.1"}
    assert not addresses - earlier & {each.laddr for each in this_process.net_connections() if each.status == "LISTEN"}


@pytest.mark.parametrize(
    "overrides",
    [
        {"trials": 256, "what_if": {"map": "forest"}},
        {"trials": 1_600, "sweep": {}, "price": {"nation": "Russian", "points": 40}},
        {"model": "afv.shot", "trials": None, "sweep": {"firepower": "1:20", "morale": "1:20", "distance": "1:10"}},
    ],
)
def test_every_kind_of_study_runs_on_a_cluster(overrides, battle_experiment, workers):
    assert_same_as_threads(battle_experiment | overrides, workers.scheduler.address)


def test_workers_need_none_of_the_users_files(battle_experiment, workers, write_file):
    roster = write_file("mine.csv", simcc.units(game="aam").to_csv(index=False))
    board = write_file("plain.toml", 'terrain = """\n' + ". . . . . . w . . . . .\n" * 8 + '"""\n')
    experiment = battle_experiment | {"units": "mine.csv", "sweep": battle_experiment["sweep"] | {"map": "plain.toml"}}

    def remove_files(*_):
        roster.unlink(missing_ok=True)
        board.unlink(missing_ok=True)

    assert_same_as_threads(experiment, workers.scheduler.address, progress=remove_files)


def test_a_worker_with_different_rules_is_rejected(shot_experiment, workers, monkeypatch):
    monkeypatch.setattr(cluster, "compute_rule_digests", lambda model: {"engine": "newer"})
    with pytest.raises(simcc.UserError, match="different version of the rules"):
        simcc.run(shot_experiment, "out", cluster=workers.scheduler.address)


def test_killing_the_workers_midway_changes_nothing(battle_experiment, workers):
    """Both workers are killed, at 25% and 50% of the run, so the map tables that they held are lost too."""
    worker_ids = list(workers.run(os.getpid).values())

    def kill_next_worker(done, total, stage=""):
        if worker_ids and done >= total // (2 * len(worker_ids)):
            psutil.Process(worker_ids.pop()).kill()

    assert_same_as_threads(battle_experiment | {"trials": 8_192}, workers.scheduler.address, progress=kill_next_worker)
    assert not worker_ids


def test_waiting_for_workers_is_reported_as_progress(shot_experiment, monkeypatch):
    monkeypatch.setattr(cluster, "RESULT_TIMEOUT_SECONDS", 0.05)

    def raise_interrupt(done, total, stage=""):
        raise KeyboardInterrupt(stage)

    with cluster.start_local_cluster(0) as empty, pytest.raises(KeyboardInterrupt, match="Waiting for Dask workers"):
        simcc.run(shot_experiment, "out", cluster=empty.scheduler_address, progress=raise_interrupt)


@pytest.mark.parametrize("typo", ["locl", "", "4"])
def test_a_typo_is_not_treated_as_an_address(typo, shot_experiment, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)  # so that nothing could connect
    with pytest.raises(simcc.UserError, match="HOST:PORT"):
        simcc.run(shot_experiment, "out", cluster=typo)


@pytest.mark.parametrize("is_open", [False, True])
def test_an_address_with_no_scheduler_is_named(is_open, shot_experiment, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        if is_open:
            unused.listen()
        with pytest.raises(simcc.UserError, match="Cannot reach"):
            simcc.run(shot_experiment, "out", cluster=f"127.0.0.1:{unused.getsockname()[1]}")


def test_a_missing_dask_is_named(shot_experiment, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(simcc.UserError, match=r"\[cluster\]"):
        simcc.run(shot_experiment, "out", cluster="local")


def test_a_plugin_what_if_runs_on_workers_and_a_rule_edit_is_detected(workers, write_file, monkeypatch):
    monkeypatch.setattr("simcc.games._added_models", {})
    source = (Path(simcc.__file__).parents[1] / "examples/risk.py").read_text(encoding="utf-8")
    simcc.load_plugin(plugin := write_file("mine.py", source))
    plugin.unlink()
    experiment = {"model": "risk", "trials": 5_000, "what_if": {"fort": True}}
    assert_same_as_threads(experiment, workers.scheduler.address)
    simcc.load_plugin(write_file("edited.py", source.replace("red[1] > white[1]", "red[1] >= white[1]")))
    with pytest.raises(simcc.UserError, match="version of the rules"):
        simcc.run(experiment, "dask")
