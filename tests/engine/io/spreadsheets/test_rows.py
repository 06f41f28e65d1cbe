import pytest

from simcc.engine.errors import UserError
from simcc.games.afv.units import load_roster
from tests.support.spreadsheets import CLEAN_ROWS, EXPECTED_UNITS, load_csv, write_xlsx

HAND_TYPED_CSV = (
    "My tanks;;\n\n"
    " Unit ;COUNTRY;Type;Year;Morale;FP;Range (hexes);Move;Turret?;Pts\n"
    "Sturmgeschütz ;Germany;Tank;1.943;11,0;12.0;18;7;;-\n;;;;\n"
    "Cruiser;uk;AFV;1941;8;9;1.4E+01;10;x;6\n"
    "Field  Gun;USSR;AT gun;1942;-;11;16;n/a\n"
    "Total;;;;19;32\n"
)


def test_hand_typed_sheet_is_read(tmp_path):
    roster = load_csv(tmp_path, HAND_TYPED_CSV)
    assert roster.units == EXPECTED_UNITS
    assert roster.list_notes() == ("units.csv: Ignored row 8, a total.",)


def test_every_sheet_with_a_table_is_read(tmp_path):
    axis, allies = [["Title"], *CLEAN_ROWS[:2]], [CLEAN_ROWS[0], *CLEAN_ROWS[2:]]
    roster = load_roster(write_xlsx(tmp_path, Notes=[["Name", "Phone"], ["Sam", "555"]], Axis=axis, Allies=allies))
    assert roster.units == EXPECTED_UNITS
    assert "Ignored the sheet 'Notes'" in roster.list_notes()[0]


def test_column_that_only_some_sheets_have_is_noted(tmp_path):
    path = write_xlsx(tmp_path, Axis=CLEAN_ROWS[:2], Allies=[row[:-1] for row in CLEAN_ROWS[::2]])
    assert load_roster(path).list_notes() == ("units.xlsx: The sheet 'Allies' has no column for cost.",)


def test_all_errors_are_reported_by_sheet_row_and_column(tmp_path):
    rows = [["Name", "Morale", "FP", "Range"], ["A", "ten", 100, 1], ["B", 9, 9.5, 1], ["C", 9], ["c ", 8], ["D", 9, 9]]
    with pytest.raises(UserError) as error:
        load_roster(write_xlsx(tmp_path, Tanks=rows))
    assert str(error.value).splitlines()[1:] == [
        "  sheet 'Tanks', row 3, column C (Morale): expected a whole number, not 'ten'.",
        "  sheet 'Tanks', row 3, column D (FP): expected less than or equal to 99, not '100'.",
        "  sheet 'Tanks', row 4, column D (FP): expected a whole number, not '9.5'.",
        "  sheet 'Tanks', row 6, column B (Name): a duplicate of sheet 'Tanks', row 5.",
        "  sheet 'Tanks', row 7, column E (Range): a unit with a firepower needs a range.",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,morale\n", "no rows"),
        ("Tiger,13\n", "no header"),
        ("name,Tiger,Lee\nmorale,13,9\nfirepower,13,9\n", "in columns.*Transpose"),
        ("nmae,morale\nTiger,13\n", r"no column for name.*did you mean name"),
        ("name,morale,FP\nTiger,13,13\nLee,9,9\n", r"no column for range, but .* \(first in row 2\)"),
        ("name,morale,FP,gun\nTiger,13,1,2\n", "both give firepower"),
        ("name,morale\nTiger, late,13\n", "more cells than the header"),
        ("name,morale\n\x1b[31mTiger,13\n", "printable"),
        ("name,morale\nTiger,13\n#REF!,\n", r"row 3, column A \(name\).*#REF!"),
        ("name,nation,morale\nTiger,#N/A,13\n", r"row 2, column B \(nation\).*#N/A"),
        ("name,nation,morale\nLee,US,9\nLee,USA,9\n", "a duplicate of row 2"),
        pytest.param("name,morale\n" + "T,9\n" * 5_001, "limit is 5,000", id="rows"),
    ],
)
def test_invalid_table_gets_one_message_with_the_cause(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause) as error:
        load_csv(tmp_path, content)
    assert "errors:" not in str(error.value)
    assert "\x1b" not in str(error.value)


def test_invalid_cells_in_ignored_columns_are_not_errors(tmp_path):
    roster = load_csv(tmp_path, "name,morale,turret,ratio\x1b[2J\nTiger,13,y,#DIV/0!\n,,,#DIV/0!\n")
    assert len(roster) == 1
    assert roster.list_notes() == ("units.csv: Ignored columns: 'ratio\ufffd[2J'.",)
