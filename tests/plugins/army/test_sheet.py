import pandas as pd
import pytest

import simcc
from simcc.engine.errors import UserError
from simcc.engine.roster import NO_ROLL
from simcc.plugins.army.sheet import read_army_sheet

USED_NAMES = {"tohit", "save", "flying", "def", "damage", "chance"}


@pytest.fixture
def read(write_sheet):
    return lambda text: read_army_sheet(write_sheet(text), USED_NAMES)


def test_columns_get_the_types_of_their_cells(read):
    roster = read("""
        Army list;;;;;;;;
        Unit;Pts;Move (inches);To Hit;Save;Flying;Def;Chance;Notes
        Wyvern;40;12 in;3+;4+;x;-1;25%;fast
        Serf;3;4;5+;-;;2;0,5;7
        Total;43;;;;;;;
    """)
    assert roster.to_frame().drop(columns=["nation", "year", "estimated"]).to_dict("list") == {
        "name": ["Wyvern", "Serf"],
        "move": [12, 4],
        "to_hit": [3, 5],
        "save": [4, NO_ROLL],
        "flying": [True, False],
        "def": [-1, 2],
        "chance": [0.25, 0.5],
        "notes": ["fast", "7"],
        "figures": [1, 1],
        "health": [1, 1],
        "range": [0, 0],
        "cost": [40, 3],
    }
    assert any("Save is read as 999" in note for note in roster.list_notes())


def test_wounds_are_health_under_their_own_name(read):
    roster = read("name,Wounds,cost\nOgre,3,9").with_changes({("Ogre", "health"): 4})
    assert (roster.units[0].wounds, roster.units[0].get_engine_stat("health")) == (4, 4)
    assert roster.list_notes() == ("army.csv: The column Wounds is read as health.",)


def test_dice_notation_stays_text_beside_numbers(read):
    assert [unit.get_column_value("damage") for unit in read("name,damage,cost\nA,2,1\nB,D6,1\nC,1,1")] == [2, "D6", 1]


def test_titles_that_clash_with_each_other_or_with_methods_are_distinct(read):
    [unit] = read("name,Attack (melee),Attack (ranged),copy,alliance,Notes,Notes,cost\nA,1,2,3,red,x,y,5")
    assert (unit.attack_melee, unit.attack_ranged, unit.copy_, unit.alliance_) == (1, 2, 3, "red")


def test_a_column_that_no_rule_reads_may_hold_anything(read):
    assert len(read("name,base,lookup,cost\nA,25,#REF!,1\nB,40x20,2,1\nC,32,3,1")) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,save,cost\nA,4+,1\nB,fuor,1\nC,5+,1", r"row 3, column B \(save\): expected a whole number, not 'fuor'"),
        ("name,flying,cost\nA,yes,1\nB,no,1\nC,maybe,1", "row 4, column B .* expected yes or no"),
        ("name,health,cost\nA,0,1", "column B .* greater than or equal to 1"),
        ("name,figures,cost\nA,501,1", "less than or equal to 500"),
        ("name,save,cost\nA,4,", "cost.* a value is needed"),
        ("name,save\nA,4", "no column for cost"),
        ("name,A,B\ncost,1,2\nsave,4,5", "Transpose it"),
        ("name,cost\n" + "".join(f"U{index},1\n" for index in range(201)), "201 units: the limit is 200"),
    ],
)
def test_invalid_sheet_is_rejected_with_its_cause(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_saved_workbook_reads_back_alike(tmp_path):
    simcc.load_plugin("examples/skirmish.py")
    expected = simcc.units("skirmish", units="examples/skirmish.csv", out=tmp_path / "copy.xlsx")
    pd.testing.assert_frame_equal(simcc.units("skirmish", units=tmp_path / "copy.xlsx"), expected)
