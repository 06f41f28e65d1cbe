import zipfile

import pandas as pd
import pytest

from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets import write_table
from simcc.games.afv.units import load_roster


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_built_in_roster_round_trips(tmp_path, suffix):
    write_table(load_roster().to_frame(), tmp_path / f"units.{suffix}")
    assert load_roster(tmp_path / f"units.{suffix}").units == load_roster().units


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_special_characters_stay_text_and_round_trip(tmp_path, suffix):
    names = ["<b>Tiger</b>", "=1+1", "$5 [red]tank", "Т-34 «Гвардия»", "'=x", "@a", "{=A1}", '3" gun, late', "007"]
    path = tmp_path / f"units.{suffix}"
    write_table(pd.DataFrame({"name": names, "morale": 9, "cost": 1212}), path)
    assert [(unit.name, unit.cost) for unit in load_roster(path)] == [(name, 1212) for name in names]
    if suffix == "csv":
        assert "\n'=1+1," in path.read_text(encoding="utf-8")
    else:
        assert b"<f" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


def test_edited_file_is_replaced_only_with_overwrite(tmp_path):
    path = tmp_path / "table.csv"
    write_table(pd.DataFrame({"a": [1]}), path)
    write_table(pd.DataFrame({"a": [2]}), path)
    path.write_text("edited")
    with pytest.raises(UserError, match="--overwrite"):
        write_table(pd.DataFrame({"a": [3]}), path)
    assert path.read_text() == "edited"
    write_table(pd.DataFrame({"a": [3]}), path, overwrite=True)
    assert path.read_text() == "a\n3\n"
