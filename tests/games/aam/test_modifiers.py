import pytest

import simcc
from simcc.engine.errors import UserError
from simcc.games.aam.abilities import Ability
from simcc.games.aam.modifiers import BUILT_IN_MODIFIERS, MAX_AURAS, parse_modifiers
from simcc.games.aam.units import load_roster
from tests.support.aam.force_fixtures import make_unit
from tests.support.aam.modifier_oracle import ATTACKER_MODIFIERS, TARGET_MODIFIERS
from tests.support.spreadsheets import write_csv

HEADER = "name,cost,kind,defense,speed,soldier_short,soldier_medium,vehicle_short,vehicle_medium,abilities\n"


def write_roster(directory, **abilities_by_name):
    rows = (f"{name},10,vehicle,4,3,7,7,9,8,{abilities}\n" for name, abilities in abilities_by_name.items())
    return write_csv(directory, HEADER + "".join(rows))


def test_the_oracle_states_every_modifier_of_an_attack():
    others = {"Extra Fuel", "Heavy Rifle", "Prone to Breakdown", "Recon", "Tally-Ho!"}  # the validator has these
    names = {name.removesuffix(" X") for name, _ in BUILT_IN_MODIFIERS.values()}
    assert names == {*ATTACKER_MODIFIERS, *TARGET_MODIFIERS, *others}


def test_a_defined_ability_serves_every_unit_that_names_it(tmp_path):
    roster = write_roster(
        tmp_path, Ace="Tank Ace = Dice +2 IF opponent vehicle and not short range", Pupil="tank ace", Plain=""
    )
    table = simcc.odds("aam.attack", units=roster, attacker="Ace,Pupil,Plain", target="Plain", distance="1,3")
    expected = simcc.odds("aam.attack", dice=[8, 9, 10], defense=4).set_index("dice")["destroyed"]
    assert table["destroyed"].tolist() == pytest.approx(expected[[9, 10, 9, 10, 9, 8]].tolist())
    assert not any("not modelled" in note for note in table.attrs["notes"])


def test_a_definition_plays_as_the_built_in_ability_that_it_restates(tmp_path):
    def play_battles(ability):
        roster = write_roster(tmp_path, Leader=ability, Tank="")
        return simcc.odds("aam.battle", units=roster, a="2x Leader + 2x Tank", b="4x Tank", trials=48)

    restated = play_battles("Drill = friends within 2: dice +1 if vehicle and assault phase")
    assert restated.equals(play_battles("Command Leadership"))
    assert not restated.equals(play_battles(""))


@pytest.mark.parametrize(
    ("ability", "message"),
    [
        ("Aim = dice 2", "'dice 2' is not an effect"),
        ("Aim = dice +10", "up to 9"),
        ("Aim = dice +1 if in forrest", "in forest"),
        ("Aim = dice +1 if disrupted and not disrupted", "contradict"),
        ("Aim = neighbours: dice +1", "friends within 2"),
        ("Aim = speed +1 if long range", "no part of an attack"),
        ("Aim = dice +1 if holder spots opponent", "needs other units"),
        ("Crack Shot = dice +1", "no built-in mechanic"),
        ("= dice +1", "needs a name"),
        ("Fury", "needs a number from 1 to 9"),
        ("; ".join(f"Aim = dice +{amount}" for amount in range(1, 8)), "limit for one unit is 6"),
    ],
)
def test_a_faulty_definition_is_rejected_with_its_row(tmp_path, ability, message):
    with pytest.raises(UserError, match=f"row 2.*{message}"):
        load_roster(write_roster(tmp_path, Tank=ability))


def test_too_many_auras_are_rejected(tmp_path):
    auras = {f"Tank {index}": f"Aura = friends within {index}: dice +1" for index in range(MAX_AURAS + 1)}
    with pytest.raises(UserError, match=f"the limit is {MAX_AURAS}"):
        simcc.odds("aam.battle", units=write_roster(tmp_path, **auras), a="Tank 1", b="Tank 2", trials=1)


def test_other_names_of_an_ability_are_read():
    unit = make_unit("Unit", abilities=["U.K. Hero", "Fixed Gun", "Defensive Preparation", "Angriff"])
    assert set(unit.ability_amounts) == {
        Ability.HERO,
        Ability.NO_TURRET,
        Ability.PREPARED_DEFENSE,
        Ability.BANZAI_CHARGE,
    }
    assert parse_modifiers("tally ho") == parse_modifiers("Tally-Ho!") != parse_modifiers("Elan")


def test_units_lists_what_is_not_modelled(tmp_path):
    roster = write_roster(tmp_path, Boat="Water Craft; Elusive", Twin="Strafe; Double Shot", Plain="Robust")
    table = simcc.units("aam", units=roster)
    assert table["unmodelled"].tolist() == ["Water Craft", "Strafe", ""]
    assert "1 of 3 units are fully modelled." in table.attrs["notes"]
    assert not simcc.units("aam")["unmodelled"].any()
