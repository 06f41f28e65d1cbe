"""Infantry in rosters, and the base game's pieces."""

import pandas as pd
import pytest

import simcc
from simcc.games.afv.battle.inputs.unit_table import UnitTable
from simcc.games.afv.battle.inputs.vp_rules import fill_kill_vp
from simcc.games.afv.battle.rules.queries.movement import compute_movement_points
from simcc.games.afv.battle.rules.queries.weapons import compute_melee_firepower
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.pieces import WeaponKind
from simcc.games.afv.units import load_roster
from tests.support.afv.log_validator import validate_battles
from tests.support.afv.positions import Position, list_pieces

ROSTER = """\
name,nation,kind,morale,firepower,range,min_range,movement,command,boxed,broken_morale,broken_firepower,broken_range
Guards,Russian,squad,8,6,4,1,5,0,firepower;movement,9,3,1
Levy,Russian,squad,5,3,2,1,3,0,,4,1,1
Scouts,German,team,7,3,3,1,4,0,range,6,1,1
Captain,German,leader,9,2,1,1,6,2,,10,1,0
Maxim,Russian,machine_gun,,7,12,1,-2,,range,,,
Tube,German,mortar,,9,16,3,-3,,,,,
"""


@pytest.fixture
def roster_path(tmp_path):
    (tmp_path / "infantry.csv").write_text(ROSTER)
    return tmp_path / "infantry.csv"


def build_piece(name, path=None):
    table = UnitTable(load_roster(path))
    return table.build_pieces(table.parse_force(name), table.roster)[0]


def test_infantry_columns_reach_the_pieces(roster_path):
    guards, captain, maxim, tube = (build_piece(name, roster_path) for name in ("Guards", "Captain", "Maxim", "Tube"))
    assert (guards.boxed, guards.boxed_range, guards.boxed_movement, guards.broken_firepower) == (1, 0, 1, 3)
    assert (captain.command, captain.vp, captain.broken_range, guards.vp) == (2, 3, 0, 2)
    assert (maxim.mg.kind, maxim.mg.movement, maxim.mg.boxed_range) == (WeaponKind.MACHINE_GUN, -2, 1)
    assert (tube.main.kind, tube.main.min_range, tube.main.movement) == (WeaponKind.MORTAR, 3, -3)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_written_infantry_roster_reads_back(roster_path, cli, suffix):
    copy = roster_path.with_name(f"copy.{suffix}")
    assert cli("units", "--units", str(roster_path), "--out", str(copy)).exit_code == 0
    pd.testing.assert_frame_equal(load_roster(copy).to_frame(), load_roster(roster_path).to_frame())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("squad,8", "squad,", "a squad needs a morale"),
        ("1,5,0", "1,-5,0", "negative movement"),
        ("1,5,0", "1,5,1", "only a leader"),
        ("firepower;movement", "morale", "not 'morale'"),
        ("16,3", "2,3", "more than the range"),
    ],
)
def test_invalid_infantry_is_named(roster_path, old, new, message):
    roster_path.write_text(ROSTER.replace(old, new))
    with pytest.raises(simcc.UserError, match=message):
        load_roster(roster_path)


def test_roll_models_reject_infantry(roster_path):
    with pytest.raises(simcc.UserError, match="small_arms"):
        simcc.odds("afv.defense", attacker="Maxim", morale=9, units=roster_path)


def test_base_weapons_have_their_weights_and_repair_rows():
    weights = [build_piece(name).main.movement for name in ("IG 33", "25-pounder", "Russian Light Mortar")]
    heavy = build_piece("American Heavy MG").mg
    assert (weights, heavy.movement, heavy.fixed_rows, heavy.lost_rows) == ([-4, -5, -1], -2, 0b1111110, 0b11 << 9)


def test_a_partial_name_prefers_a_common_piece():
    assert build_piece("British Line").unit_id == build_piece("British Line Squad").unit_id


def test_the_american_line_team_is_boxed_in_melee():
    position = Position({"a": "American Line Team", "b": "German Line Team"}, 0)
    assert [compute_melee_firepower(position.game, side.pieces[0]) for side in position.game.sides] == [4, 3]


def test_french_and_italian_guns_have_their_own_crews():
    position = Position({"a": "PaK 40", "b": "PaK 40", "a_deck": "French", "b_deck": "Italian"}, 0)
    crews = [position.names[piece.unit_id] for side in position.game.sides for piece in list_pieces(side)]
    assert crews == ["French Weapon Team", "Italian Weapon Team"]


def test_the_infantry_scenario_gives_two_leaders_and_a_proportional_surrender_level():
    a, b = Position({"scenario": "infantry", "a": "6x German Rifle Squad", "b": "2x German SS Squad"}, 0).game.sides
    assert (a.piece_count, a.leader_count, a.conditions.surrender, b.conditions.surrender) == (8, 2, 6, 3)


@pytest.mark.slow
def test_infantry_is_priced(roster_path):
    fair = simcc.price(units=roster_path, scenario="infantry", points=12, battles=8_000).set_index("name")["fair"]
    assert fair["Guards"] > 1.5 * fair["Levy"] > 0


def test_a_weapons_weight_slows_its_bearer():
    position = Position({"a": "German SS Squad + German Medium Mortar", "b": "German SS Squad + German Light MG"}, 0)
    assert [compute_movement_points(position.game, side.pieces[0]) for side in position.game.sides] == [2, 5]


@pytest.mark.slow
@pytest.mark.parametrize(("formation", "expected"), [("Finnish", True), ("Fucilieri", False)])
def test_finns_discard_one_card_even_after_orders(tmp_path, formation, expected):
    path = tmp_path / "scenario.toml"
    path.write_text(f'[a]\norder_of_battle = "Italian {formation} platoon"\n[b]\norder_of_battle = "Russian platoon"')
    turns = []
    for validator in validate_battles(4, scenario=str(path), events=False):
        for event, side, *_ in validator.log:
            if event == Event.TURN:
                turns.append([])
            elif side == 0 and event in (Event.ORDER, Event.DISCARD):
                turns[-1].append(event)
    assert any(Event.ORDER in turn and Event.DISCARD in turn for turn in turns) == expected
    assert max(turn.count(Event.DISCARD) for turn in turns) == (1 if expected else 2)


def test_kill_vp_per_point_applies_to_infantry(roster_path):
    roster = fill_kill_vp(load_roster(roster_path), {"kill_vp_per_point": 2.0, "house_rules": "none"})
    table = UnitTable(roster)
    assert table.build_pieces(table.parse_force("Guards"), roster)[0].vp == 4
