"""`simcc.run` and `simcc run`: their tables, options and records."""

import json
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import simcc

pytestmark = pytest.mark.usefixtures("in_empty_directory", "without_plots")

ROSTER = "name,morale,firepower,range,movement\n=Löwe,{},12,18,8\nMaus,9,9,16,6\n"
DUEL = 'model = "afv.duel"\nunits = "tanks.csv"\n[sweep]\na = "=Löwe"\nb = "Maus"\ndistance = "4,8"\n'


@pytest.mark.parametrize("sample_size", [{}, {"trials": 3_000}, {"precision": 0.01}])
def test_a_run_gives_the_table_of_odds(sample_size, shot_experiment):
    sweep = shot_experiment["sweep"]
    frame = simcc.run({"model": "afv.shot", "seed": 5, "sweep": sweep} | sample_size, "out")
    assert_frame_equal(frame, simcc.odds("afv.shot", sweep, seed=5, **sample_size), check_exact=True)


def test_the_recorded_experiment_reproduces_the_run(shot_experiment):
    first = simcc.run(
        shot_experiment | {"samples": 9, "sweep": shot_experiment["sweep"] | {"morale": range(8, 14, 2)}}, "one", seed=3
    )
    assert_frame_equal(simcc.run(first.attrs["run"]["experiment"], "two"), first)


def test_options_override_the_file(write_file, cli):
    write_file("study/duel.toml", DUEL.replace("[sweep]", "precision = 0.1\n[sweep]"))
    write_file("mine.csv", ROSTER.format(7))
    result = cli("run", "study/duel.toml", "--units", "mine.csv", "--trials", "1e3", "--seed", 2, "--format", "json")
    expected = simcc.odds("afv.duel", a="=Löwe", b="Maus", distance="4,8", units="mine.csv", trials=1_000, seed=2)
    assert json.loads(result.stdout) == expected.to_dict("records")


def test_a_directory_runs_each_experiment(write_file, cli):
    for bog in (3, 5):
        write_file(f"studies/bog{bog}.toml", f'model = "afv.bog"\nsweep.bog = {bog}')
    assert cli("run", "studies", "--out", "out").exit_code == 0
    assert [simcc.load(f"out/bog{bog}")["bog"][0] for bog in (3, 5)] == [3, 5]
    write_file("studies/last.toml", "modle = 'afv.bog'")
    assert cli("run", "studies", "--out", "again").exit_code == 2
    assert not Path("again").exists()


def test_sobol_samples_fill_each_axis_evenly_and_extend():
    sweep = {"firepower": "1:32", "morale": "1:64", "distance": "1:16", "hindrance": "0:7", "range": "1:512"}
    experiment = {"model": "afv.shot", "samples": 512, "sweep": sweep | {"facing": "rear"}}
    frame = simcc.run(experiment, "out")
    assert [set(frame[name].value_counts()) for name in sweep] == [{16}, {8}, {32}, {64}, {1}]
    assert_frame_equal(simcc.run(experiment | {"samples": 600}, "out").head(512), frame)
    assert frame["broken"][7] == pytest.approx(simcc.odds("afv.shot", frame.iloc[7][:6].to_dict())["broken"][0])
