"""Named set-up hexes, reinforcements and support items, from set positions."""

import pytest

import simcc
from simcc.games.afv.battle.rules.fate_deck import advance_time
from simcc.games.afv.battle.rules.reinforcements import add_support_item, schedule_return
from simcc.games.afv.battle.state.pieces import NO_INDEX, Status, is_gun_crew, is_on_map, is_ready
from tests.support.afv.log_validator import validate_battles
from tests.support.afv.positions import Position, list_pieces

pytestmark = pytest.mark.usefixtures("wrapping_arithmetic")
SCENARIO = """
map = "farmland"
year = 1944
open_chits = ["W", "T"]

[a]
edge = "west"
exits = true
veterans = true
secret_chits = 1

[[a.setup]]
troops = "Leader 9-2 + 2x German SS Squad + German Heavy MG + IG 18"
hexes = ["H5", "H6", "G7"]

[[a.reinforcements]]
time = 2
troops = "German Conscript Squad + German Light MG + Puma"

[b]
troops = "Leader 8-1 + 4x Russian Rifle Squad"
deck = "Russian"
wire = ["I5"]

[[b.reinforcements]]
time = 1
troops = "2x Russian SMG Squad"
hexes = ["J10"]
"""


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "scenario.toml").write_text(SCENARIO)
    return str(tmp_path / "scenario.toml")


def find_pieces(position, name):
    pieces = [piece for side in position.game.sides for piece in list_pieces(side)]
    return [piece for piece in pieces if position.names[piece.unit_id] == name]


def test_units_set_up_in_their_named_hexes_within_the_stacking_limit(scenario):
    position = Position({"scenario": scenario}, 0)
    squads, [crew] = find_pieces(position, "German SS Squad"), find_pieces(position, "German Weapon Team")
    assert [position.grid.format_hex(piece.hex) for piece in (crew, *squads)] == ["H5", "H6", "G7"]
    assert (is_gun_crew(crew), sum(is_ready(squad.mg) for squad in squads)) == (True, 1)


def test_reinforcements_enter_when_time_reaches_their_space(scenario):
    position = Position({"scenario": scenario}, 0)
    late = [*find_pieces(position, "German Conscript Squad"), *find_pieces(position, "Puma")]
    advance_time(position.battle, position.tables, position.game.sides[0])
    first, second = (piece.hex for piece in find_pieces(position, "Russian SMG Squad"))
    assert (position.grid.format_hex(first), position.grid.compute_distance(first, second)) == ("J10", 1)
    assert not any(map(is_on_map, late))
    advance_time(position.battle, position.tables, position.game.sides[0])
    assert [position.grid.format_hex(piece.hex)[0] for piece in late if is_on_map(piece)] == ["A", "A"]
    assert position.names[late[0].mg.unit_id] == "German Light MG"


def test_an_exited_unit_returns_with_its_weapon_and_without_its_markers(scenario):
    position = Position({"scenario": scenario}, 0)
    [squad] = [piece for piece in find_pieces(position, "German SS Squad") if is_ready(piece.mg)]
    squad.suppressed = True
    schedule_return(position.battle, squad)
    assert squad.status == Status.LEFT
    advance_time(position.battle, position.tables, position.game.sides[0])
    assert (is_on_map(squad), position.grid.format_hex(squad.hex)[0]) == (True, "A")
    assert (squad.veteran, squad.suppressed, is_ready(squad.mg)) == (0, 0, True)


def test_a_support_item_comes_from_its_column_while_counters_last(scenario):
    position = Position({"scenario": scenario}, 0)
    side = position.game.sides[0]
    # In 1944 the German column 2 has one Leader 6-1 of two counters, and Conscript squads; column 3 has a radio.
    numbers = [add_support_item(position.battle, side, 2, True, True) for _ in range(3)]
    names = [position.names[side.pieces[number].unit_id] for number in numbers]
    assert names == ["German Leader 6-1", "German Leader 6-1", "German Conscript Squad"]
    assert add_support_item(position.battle, side, 3, True, True) == NO_INDEX
    assert (side.conditions.artillery_firepower, side.radio_smoke) == (11, 1)
    team = side.pieces[add_support_item(position.battle, side, 3, True, True)]
    assert position.names[team.mg.unit_id] == "German Heavy MG"


@pytest.mark.slow
def test_battles_with_reinforcements_are_legal(scenario):
    assert len([*validate_battles(24, scenario=scenario)]) == 24


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"H5", "H6", "G7"', '"H5", "H6"', "SS Squad fits no hex of H5, H6"),
        ('"G7"', '"Z7"', "Z7"),
        ("time = 2", 'time = 2\nhexes = ["C1"]', "Puma fits no hex of C1: its terrain"),
        ("year = 1944", "start_time = 1", "after the start_time"),
        ('"W", "T"', '"W", "I"', "'I' is not an objective chit"),
        ('"W", "T"', '"W", "w"', "listed twice"),
        ("secret_chits = 1", "objectives = [6]", "objective 6, but the map farmland has only 5"),
        ("2x Russian SMG Squad", "", "at least 1 character"),
        ("2x Russian SMG Squad", "Medium MG", "more machine guns"),
    ],
)
def test_an_invalid_group_or_chit_is_named(tmp_path, old, new, message):
    (tmp_path / "invalid.toml").write_text(SCENARIO.replace(old, new))
    with pytest.raises(simcc.UserError, match=message):
        simcc.odds("afv.battle", scenario=str(tmp_path / "invalid.toml"), trials=4)
