import pytest

from simcc.engine.errors import UserError
from simcc.games.afv.units import load_roster
from tests.support.spreadsheets import load_csv, write_xlsx


def test_missing_turret_column_is_noted(tmp_path):
    roster = load_csv(tmp_path, "name,morale\nTank,9\n")
    assert roster.units[0].turret
    assert "no turret column" in roster.list_notes()[0]


def test_turret_column_missing_from_one_sheet_is_noted(tmp_path):
    axis, allies = [["name", "morale", "turret"], ["StuG", 9, "no"]], [["name", "morale", "move"], ["SU-85", 9, 8]]
    roster = load_roster(write_xlsx(tmp_path, Axis=axis, Allies=allies))
    assert [unit.turret for unit in roster] == [False, True]
    assert "no turret column on some sheets" in roster.list_notes()[-1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Unit,Cost,Armor,Hits,Range\nPike,4,4,1,0\nBow,8,4,1,15\n", "no unit can fire.*does not fit CC:AFV.*'Hits'"),
        ("Unit,Cost,Attack\nFoot,3,1\nHorse,4,2\n", "no column for morale or firepower.*another game"),
        ("Name,Armour (mm),Gun (mm)\nA,80,75\nB,51,75\n", r"no column for morale.*'Armour \(mm\)' \(in mm"),
        ("name,kind,morale\nMG 42,Soldier,7\n", "--game aam"),
        ("name,morale,turret\nTiger,13,maybe\n", "yes or no"),
        ("name,morale,cost\nTiger,13,0\n", "greater than or equal to 1"),
    ],
)
def test_invalid_roster_gets_one_message_with_the_cause(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause) as error:
        load_csv(tmp_path, content)
    assert "\n" not in str(error.value)
