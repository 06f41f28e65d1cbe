import pandas as pd
import pytest

import simcc
from simcc.engine.parameters import split_names

UNIT_NAMES = ["Panzer IV", "Panzer IV, late", "Sherman", "late model"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3x Panzer IV, late", ["3x Panzer IV, late"]),
        ("panzer iv,LATE + Sherman,2x Sherman", ["panzer iv,LATE + Sherman", "2x Sherman"]),
        ("Sherman,Panzer IV, late x2,Panzer IV", ["Sherman", "Panzer IV, late x2", "Panzer IV"]),
        ("Panzer IV,late model", ["Panzer IV", "late model"]),
        ("3xPanzer IV, late", ["3xPanzer IV, late"]),
    ],
)
def test_a_comma_inside_a_unit_name_is_not_a_separator(text, expected):
    assert split_names(text, UNIT_NAMES) == expected


def test_a_comma_inside_an_existing_path_is_not_a_separator(tmp_path):
    (tmp_path / "Kursk, July, 1943.toml").touch()
    values = split_names("meeting,Kursk, July, 1943.toml,missing, too.toml", directory=tmp_path)
    assert values == ["meeting", "Kursk, July, 1943.toml", "missing", " too.toml"]


def test_odds_accepts_a_unit_name_with_a_comma(tmp_path):
    roster = tmp_path / "units.csv"
    roster.write_text('name,morale,firepower,range,movement\n"Medium, late",10,11,14,7\nLight,8,7,10,9\n')
    frame = simcc.odds("afv.shot", attacker="Medium, late,Light", target="Medium, late", distance=4, units=roster)
    assert frame[["attacker", "target"]].to_numpy().tolist() == [["Medium, late"] * 2, ["Light", "Medium, late"]]


def test_the_rows_of_a_table_are_evaluated_without_crossing_them():
    rows = pd.DataFrame(
        {"Attacker": ["Firefly", "Panther"], "target": ["Tiger I", "Firefly"], "Tiger I.morale": [10, None], "day": 1},
        index=[7, 3],
    )
    with pytest.warns(UserWarning, match="Ignored columns .*: day"):
        table = simcc.odds("afv.shot", rows, distance="2,9")
    first = simcc.odds("afv.shot", {"Tiger I.morale": 10}, attacker="Firefly", target="Tiger I", distance="2,9")
    second = simcc.odds("afv.shot", attacker="Panther", target="Firefly", distance="2,9")
    assert table.index.tolist() == [7, 7, 3, 3]
    assert table["broken"].tolist() == [*first["broken"], *second["broken"]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"distance": [2], "morale": [9]}, "distance is given twice"),
        ({"morale": [9, None]}, "morale is empty in row 1"),
    ],
)
def test_an_invalid_table_of_rows_is_rejected(columns, message):
    with pytest.raises(simcc.UserError, match=message):
        simcc.odds("afv.shot", pd.DataFrame(columns), firepower=10, distance=3)
