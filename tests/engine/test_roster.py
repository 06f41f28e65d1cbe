import pytest

from simcc.engine.errors import UserError
from simcc.engine.roster import Roster
from simcc.games.afv.units import Unit
from tests.support.spreadsheets import load_csv

ROSTER = Roster([Unit(name="Gun", morale=10)])


def test_changed_stat_updates_a_formula_cost_but_not_an_explicit_cost():
    roster = Roster([Unit(name="A", morale=10), Unit(name="B", morale=10, cost=9)])
    changed = roster.with_changes({("a", "Morale"): 15, ("b", "morale"): 15})
    assert [(unit.morale, unit.cost) for unit in changed] == [(15, 7), (15, 9)]
    assert roster.find("A").morale == 10
    assert roster.with_changes({}) is roster


def test_changes_are_validated():
    assert ROSTER.get_stat_parameter("FP").sweep("10:12") == [10, 11, 12]
    assert ROSTER.get_stat_parameter("turret").sweep("yes,no") == [True, False]
    with pytest.raises(UserError, match="from 1 to 99"):
        ROSTER.get_stat_parameter("morale").sweep("0:3")
    with pytest.raises(UserError, match="Did you mean morale"):
        ROSTER.get_stat_parameter("moral")
    with pytest.raises(UserError, match=r"Gun\.range: a unit with a firepower needs a range"):
        ROSTER.with_changes({("Gun", "firepower"): 9})


def test_roster_without_estimates_has_no_notes():
    assert ROSTER.list_notes() == ()


def test_units_that_share_a_name_are_distinguished_by_nation(tmp_path):
    roster = load_csv(tmp_path, "name,nation,morale,turret\nSherman,US,10,y\nSherman,UK,9,y\nLee,US,8,y\n")
    assert [unit.name for unit in roster] == ["Sherman (American)", "Sherman (British)", "Lee"]
    assert roster.find("sherman british").morale == 9
    assert "told apart by nation" in roster.list_notes()[0]
    with pytest.raises(UserError, match="could be any of"):
        roster.find("Sherman")
