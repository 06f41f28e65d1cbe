import numpy as np
import pytest

import simcc
from simcc.engine.model import Job
from simcc.games.afv.battle.model import BATTLE
from simcc.games.afv.units import load_roster

ROSTER = """name,kind,morale,firepower,range,cost,Start VP,Kill VP,VP
Heavy,afv,14,14,20,20,,,1
Medium,afv,10,10,16,5,3,,1
Light,afv,6,6,12,3,7,9,1
Gun,gun,,12,20,9,,,1
Rocket,weapon,,12,2,2,,,1
"""
DEFAULTS = {parameter.name: parameter.default for parameter in BATTLE.parameters}


@pytest.fixture
def roster_path(tmp_path):
    (tmp_path / "units.csv").write_text(ROSTER)
    return tmp_path / "units.csv"


def simulate_battles(roster_path, sweep=None, /, **settings):
    return simcc.odds("afv.battle", sweep, units=roster_path, map="steppe", trials=48, seed=1, jobs=1, **settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [7, 5, 9, 1, None]),
        ({"kill_vp_per_point": 0.5}, [10, 2, 9, 4, None]),
        ({"kill_vp_per_point": 0.5, "kill_vp": 3}, [3, 3, 3, 4, None]),
        ({"kill_vp_per_point": 99}, [999, 495, 9, 891, None]),
    ],
)
def test_kill_vp_precedence(roster_path, settings, expected):
    assert [BATTLE.get_kill_vp(unit, DEFAULTS | settings) for unit in load_roster(roster_path)] == expected


def test_a_column_headed_vp_is_reported_as_ignored(roster_path):
    assert any("'VP'" in note for note in load_roster(roster_path).list_notes())


def test_starting_vp_rules_equal_the_same_lead_as_a_vp(roster_path):
    forces = {"a": "Medium + Light", "b": "Heavy"}
    table = simulate_battles(roster_path, {"Heavy.cost": "20,3"}, **forces, unspent_vp=0.5, a_vp=1)
    expected = simulate_battles(roster_path, {"Medium.starting_vp": 0, "Light.starting_vp": 0}, **forces, a_vp="14,6")
    assert table.vp_margin.tolist() == expected.vp_margin.tolist()


def test_the_lead_stays_within_the_limit_of_a_vp(roster_path):
    a, b = np.array([[2]], np.int16), np.array([[0]], np.int16)
    inputs = BATTLE.matchups(load_roster(roster_path), a, b, np.zeros(1, np.int64), DEFAULTS | {"unspent_vp": 99})
    assert inputs.rows["a_vp"].tolist() == [999]


@pytest.mark.parametrize(("name", "vp_at_rates"), [("Medium", (5, 10)), ("Gun", (9, 18))])
def test_kill_vp_per_point_equals_the_same_values_in_the_column(roster_path, name, vp_at_rates):
    forces = {"a": f"2x {name}", "b": f"2x {name}", "scenario": "random"}
    table = simulate_battles(roster_path, **forces, kill_vp_per_point="1,2")
    expected = simulate_battles(roster_path, {f"{name}.kill_vp": vp_at_rates}, **forces)
    assert table.vp_margin.tolist() == expected.vp_margin.tolist()
    assert table.loc[0, "a_wins":].tolist() != table.loc[1, "a_wins":].tolist()


def test_matchups_apply_the_same_rules_as_odds(roster_path):
    rules = {"unspent_vp": 0.5, "kill_vp_per_point": 1.5}
    a, b = np.array([[1, 2, 3]], np.int16), np.array([[0]], np.int16)
    settings = DEFAULTS | rules | {"map": "steppe"}
    inputs = BATTLE.matchups(load_roster(roster_path), a, b, np.zeros(1, np.int64), settings)
    table = simulate_battles(roster_path, a="Medium + Light + Gun", b="Heavy", **rules)
    assert BATTLE.play(Job(BATTLE.name, inputs, 1, 0, 48))[0, :, 4].mean() == pytest.approx(table.vp_margin[0])
