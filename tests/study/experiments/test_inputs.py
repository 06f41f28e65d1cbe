"""Resolving and digesting the files that an experiment names."""

from pathlib import Path

import pytest
from xlsxwriter import Workbook

import simcc

pytestmark = pytest.mark.usefixtures("in_empty_directory", "without_plots")

OPEN_MAP = 'terrain = """\n' + ". . . . . . . . . . . .\n" * 8 + '"""\n'


def test_file_names_are_relative_to_the_experiment_and_reported_unchanged(write_file, tmp_path):
    write_file("study/maps/plain.toml", OPEN_MAP)
    text = 'model = "aam.battle"\ntrials = 8\n[sweep]\na = "Tiger I"\nb = "KV-1"\nmap = "maps/plain.toml,steppe"\n'
    frame = simcc.run(write_file("study/maps.toml", text), "out")
    assert list(frame["map"]) == ["maps/plain.toml", "steppe"]
    assert list(frame.attrs["run"]["inputs"]) == ["maps/plain.toml"]
    assert str(tmp_path) not in Path("out/run.json").read_text()


def test_a_map_that_a_scenario_names_is_an_input_too(write_file):
    write_file("study/scenarios/ambush.toml", 'map = "field.toml"')
    board = write_file("study/scenarios/field.toml", OPEN_MAP)
    text = 'model = "afv.battle"\ntrials = 8\n[sweep]\na = "Tiger I"\nb = "KV-1"\nscenario = "scenarios/ambush.toml"\n'
    experiment = write_file("study/ambush.toml", text)
    assert len(simcc.run(experiment).attrs["run"]["inputs"]) == 2
    board.write_text(OPEN_MAP.replace(".", "w", 1))
    with pytest.raises(simcc.UserError, match="input file"):
        simcc.run(experiment)


def write_workbook(path, rows, author):
    with Workbook(path) as workbook:
        workbook.set_properties({"author": author})
        sheet = workbook.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)


def test_resaving_a_roster_and_commenting_the_experiment_keep_saved_jobs(write_file):
    text = 'model = "afv.shot"\nunits = "tanks.xlsx"\ntrials = 99\n[sweep]\nattacker = "Lion"\ntarget = "Lion"\n'
    rows = [["name", "morale", "firepower", "range", "movement"], ["Lion", 9, 12, 18, 8]]
    write_workbook("tanks.xlsx", rows, "first")
    simcc.run(write_file("shot.toml", f"{text}distance = 3"))
    before = Path("tanks.xlsx").read_bytes()
    write_workbook("tanks.xlsx", rows, "second")
    assert Path("tanks.xlsx").read_bytes() != before
    work = simcc.run(write_file("shot.toml", f"# A comment\n{text}distance   = 3")).attrs["work"]
    assert (work["jobs_reused"], work["jobs_played"]) == (1, 0)


def test_resaving_another_sheet_keeps_saved_jobs_and_editing_it_does_not():
    experiment = {"model": "krieg.strength", "trials": 99, "sweep": {"pool": "pool.xlsx"}}
    write_workbook("pool.xlsx", [["strength"], [1], [2], [3]], "first")
    simcc.run(experiment, "out")
    write_workbook("pool.xlsx", [["strength"], [1], [2], [3]], "second")
    assert simcc.run(experiment, "out").attrs["work"]["jobs_played"] == 0
    write_workbook("pool.xlsx", [["strength"], [1], [2], [2]], "second")
    with pytest.raises(simcc.UserError, match="input file"):
        simcc.run(experiment, "out")


def test_commenting_a_map_with_a_comma_in_its_path_keeps_saved_jobs(write_file):
    board = write_file("study/open, flat.toml", OPEN_MAP)
    text = 'model = "aam.battle"\ntrials = 8\n[sweep]\na = "Tiger I"\nb = "KV-1"\nmap = "open, flat.toml,steppe"\n'
    experiment = write_file("study/maps.toml", text)
    assert list(simcc.run(experiment)["map"]) == ["open, flat.toml", "steppe"]
    board.write_text(f"# A comment\n{OPEN_MAP}", newline="\r\n")
    assert simcc.run(experiment).attrs["work"]["jobs_played"] == 0


@pytest.mark.slow
def test_commenting_a_plugin_keeps_saved_jobs(write_file, monkeypatch):
    monkeypatch.setattr("simcc.games._added_models", {})
    source = 'import simcc\nfrom simcc.dice import Die\n@simcc.model(chance="hit")\n'
    source += "def high(roll=Die(6)):\n{}    return roll > 4\n"
    simcc.load_plugin(write_file("high.py", source.format("")))
    simcc.run({"model": "high", "trials": 99}, "out")
    simcc.load_plugin(write_file("high.py", "# A comment\n" + source.format("    # Another comment\n")))
    assert simcc.run({"model": "high", "trials": 99}, "out").attrs["work"]["jobs_played"] == 0


@pytest.mark.parametrize(
    "study",
    [
        {"trials": 8, "sweep": {"a": "2x KV-1, late", "b": "Tiger I"}},
        {"trials": 8, "sweep": {"a": "T-34", "b": "Tiger I"}, "what_if": {"a": "KV-1, late"}},
        {
            "trials": 8,
            "sweep": {"a": "KV-1, late", "b": "Tiger I"},
            "solve": {"vary": "KV-1, late.defense", "over": "5:6", "outcome": "a_wins"},
        },
        {"trials": 1_600, "price": {"names": "KV-1, late", "nation": "Russian", "points": 40}},
    ],
)
def test_a_unit_name_with_a_comma_is_one_value(study, write_file):
    write_file("units.csv", simcc.units(game="aam").replace({"name": {"KV-1": "KV-1, late"}}).to_csv(index=False))
    frame = simcc.run({"model": "aam.battle", "units": "units.csv"} | study, "out")
    assert "KV-1, late" in frame.to_csv()
