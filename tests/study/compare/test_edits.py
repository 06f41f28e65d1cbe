import pytest

from simcc import UserError
from simcc.engine.roster import Roster
from simcc.study.compare.edits import match_units
from simcc.study.compare.versions import Version, parse_version
from tests.support.synthetic_game import SyntheticUnit, build_roster


def describe_edits(new, **renamed):
    return {
        match.name: match.describe_edits()
        for match in match_units(build_roster(), new, renamed)
        if match.describe_edits()
    }


def test_order_and_letter_case_do_not_separate_units():
    reordered = Roster(reversed(build_roster(Heavy={"name": "HEAVY", "gun": 11}).units))
    assert describe_edits(reordered) == {"HEAVY": "was Heavy, gun 10 → 11"}


def test_renamed_units_are_found_by_their_stats_or_their_names():
    new = build_roster(Scout={"name": "Jeep", "cost": 1}, Heavy={"name": "Heavy Mk II", "armour": 21})
    assert describe_edits(new) == {"Jeep": "was Scout, cost 2 → 1", "Heavy Mk II": "was Heavy, armour 20 → 21"}


def test_a_unit_with_another_name_and_other_stats_is_new_unless_it_is_declared_renamed():
    new = build_roster(Scout={"name": "Jeep", "armour": 4})
    assert describe_edits(new) == {"Scout": "removed", "Jeep": "added"}
    assert describe_edits(new, Scout="Jeep") == {"Jeep": "was Scout, armour 5 → 4"}
    with pytest.raises(UserError, match="names a unit twice"):
        describe_edits(new, Scout="Jeep", Light="Jeep")


def test_a_copy_of_a_unit_is_added():
    new = build_roster(SyntheticUnit(name="Heavy II", armour=20, gun=10, cost=6))
    assert describe_edits(new) == {"Heavy II": "added"}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Default", Version()),
        ("army.xlsx", Version("army.xlsx")),
        ("weak.py", Version(None, {"house_rules": "weak.py"})),
        ("army.csv; Tiger I.morale = 12; Hull down=2", Version("army.csv", {"Tiger I.morale": "12", "hull_down": "2"})),
        ({"Units": "army.csv", "tie": "base_game"}, Version("army.csv", {"tie": "base_game"})),
    ],
)
def test_a_version_is_a_roster_and_settings(source, expected):
    assert parse_version(source) == expected
