import pytest

from simcc.engine.errors import UserError
from simcc.engine.roster import MAX_COST
from simcc.games.aam.cards import build_card
from simcc.games.aam.units import load_roster
from tests.support.spreadsheets import write_csv

PUBLISHED_LAYOUT = """\
Unit Name,Nation,Type,Cost,Def,Speed,Veh S,Veh M,Veh L,Per S,Per M,Per L,Abilities
Heavy,Germany,Vehicle Tank,30,6/4,3,15,13,11,8,7,6,"Superior Armor 2, Overrun"
Howitzer,France,SOLDIER - Artillery,7,3/3,0,9,7,-,3,3,3,
Fighter,France,Aircraft,12,4,A,4,3,-,7,5,-,Aircraft
Minefield,-,Obstacle,0.5,-,-,-,-,-,-,-,-,
"""


def test_published_layout_is_read(tmp_path):
    tank, gun, fighter = roster = load_roster(write_csv(tmp_path, PUBLISHED_LAYOUT))
    assert (tank.kind, tank.subtype, tank.defense, tank.rear_defense) == ("vehicle", "Tank", 6, 4)
    assert (tank.get_dice("vehicle"), tank.get_dice("soldier")) == ([15, 13, 11], [8, 7, 6])
    assert (gun.is_artillery, gun.get_dice("vehicle")) == (True, [9, 7, 0])
    assert (fighter.kind, fighter.speed) == ("aircraft", None)
    (note,) = roster.list_notes()
    assert "row 5: Minefield is an obstacle" in note


@pytest.mark.parametrize(
    ("row", "cause"), [("vehicle,5/3,4,3", "4 disagrees with defense 5/3"), ("vehicle,5,3,A", r"\(speed\).*not 'A'")]
)
def test_inconsistent_card_notation_is_rejected(tmp_path, row, cause):
    with pytest.raises(UserError, match=cause):
        load_roster(write_csv(tmp_path, f"name,cost,kind,defense,rear,speed\nTank,9,{row}\n"))


def test_shared_and_similar_names_are_made_unique(tmp_path):
    rows = "".join(f"{unit},9,vehicle,4,3\n" for unit in ["T-26,USSR", "T-26,Finland", "BT 7,USSR", "BT7,USSR"])
    roster = load_roster(write_csv(tmp_path, f"name,nation,cost,kind,defense,speed\n{rows}"))
    assert [unit.name for unit in roster] == ["T-26 (USSR)", "T-26 (Finland)", "BT 7", "BT7 (2)"]


def test_card_holds_the_maximum_cost(tmp_path):
    (unit,) = load_roster(write_csv(tmp_path, f"name,cost,kind,defense,speed\nTank,{MAX_COST},vehicle,4,3\n"))
    assert build_card(unit).cost == MAX_COST
