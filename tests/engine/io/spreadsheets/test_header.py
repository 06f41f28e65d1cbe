import pytest

from simcc.games.afv.units import Unit, load_roster
from tests.support.spreadsheets import CLEAN_CSV, EXPECTED_UNITS, load_csv, write_xlsx

TIGER = Unit(name="Tiger", morale=13, broken_morale=11, firepower=12, range=19, mg_firepower=4, mg_range=8, movement=6)


def test_ignored_columns_are_listed_with_a_suggestion(tmp_path):
    (note,) = load_csv(tmp_path, "name,morale,turret,movment,Painted by\nTank,9,y,8,Sam\n").list_notes()
    assert "'movment' (did you mean movement?), 'Painted by'" in note


@pytest.mark.parametrize(
    "title", ["Speed (km/h)", "SPEED [KPH]", "Speed (road, mph)", "Move (in)", 'Move (")', "Speed (m/s)", "Speed (m)"]
)
def test_column_in_physical_units_is_not_a_stat(tmp_path, title):
    roster = load_csv(tmp_path, f"name;morale;turret;{title}\nTiger;13;y;38\n")
    assert roster.units[0].movement is None
    assert "not the game's movement" in roster.list_notes()[0]


def test_no_stat_is_suggested_for_a_title_with_an_unbracketed_unit(tmp_path):
    roster = load_csv(tmp_path, "name,morale,turret,Speed mph\nTiger,13,y,24\n")
    assert roster.units[0].movement is None
    assert roster.list_notes()[0].endswith("'Speed mph' (in mph).")


@pytest.mark.parametrize("title", ["Move (in hexes)", "Move (M)", "Move (MP)", "Move¹"])
def test_other_title_suffixes_are_dropped(tmp_path, title):
    assert load_csv(tmp_path, f"name,morale,{title}\nTiger,13,6\n").units[0].movement == 6


def test_units_under_the_header_are_recognised(tmp_path):
    (unit,) = load_csv(tmp_path, "name,morale,speed,cost\n,,km/h,points\nTiger,13,38,9\n")
    assert (unit.movement, unit.cost) == (None, 9)


def test_stat_is_read_beside_a_physical_column(tmp_path):
    (unit,) = load_csv(tmp_path, "name,Armour (mm),Mor,Gun (mm),FP,range\nTiger,80,13,88,12,19\n")
    assert (unit.morale, unit.firepower) == (13, 12)


@pytest.mark.parametrize(
    "header",
    [
        "Name,Morale,,Weapon,,MG,,Move\n,Good,Broken,FP,Range,FP,Range,",
        ",,,Main gun,,MG,,\nName,Morale,Broken,FP,Range,FP,Range,Move",
    ],
)
def test_two_header_rows_are_joined(tmp_path, header):
    assert load_csv(tmp_path, f"{header}\nTiger,13,11,12,19,4,8,6\n").units == (TIGER,)


def test_two_header_rows_with_merged_cells_are_joined(tmp_path):
    def merge_titles(workbook, sheet):
        for cells, title in {
            "B2:B3": "Name",
            "C2:D2": "Morale",
            "E2:F2": "Gun",
            "G2:H2": "MG",
            "I2:I3": "Move",
        }.items():
            sheet.merge_range(cells, title)

    rows = [[], ["", "Good", "Broken", "FP", "Range", "FP", "Range"], ["Tiger", 13, 11, 12, 19, 4, 8, 6]]
    assert load_roster(write_xlsx(tmp_path, merge_titles, Units=rows)).units == (TIGER,)


def test_row_above_the_header_does_not_replace_its_titles(tmp_path):
    assert load_csv(tmp_path, f"Cover,Blue\n{CLEAN_CSV}").units == EXPECTED_UNITS
