import pytest

import simcc
from simcc.games.afv.units import load_roster


def test_saved_sheet_round_trips_and_its_costs_follow_the_stats(cli, tmp_path):
    path = tmp_path / "mine.csv"
    cli("units", "--out", path)
    assert load_roster(path).units == load_roster().units
    edited_text = path.read_text().replace("Tiger I,German,1942,afv,13", "Tiger I,German,1942,afv,16")
    path.write_text(edited_text)
    assert load_roster(path).find("Tiger I").cost == 8
    assert (cli("units", "--out", path).exit_code, path.read_text()) == (2, edited_text)


def test_overwrite_replaces_any_file_but_the_input(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("name,morale\nTiger,13\n")
    with pytest.raises(simcc.UserError, match="input file"):
        simcc.units(units=path, out=path, overwrite=True)
    assert len(load_roster(path)) == 1
    simcc.units(out=path, overwrite=True)
    assert load_roster(path).units == load_roster().units
