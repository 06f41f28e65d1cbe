"""Objective chits, starting control and set-up depth, from set positions."""

import pytest

from simcc.games.afv.battle.rules.casualties import eliminate_piece
from simcc.games.afv.battle.rules.fate_deck import advance_time
from simcc.games.afv.battle.rules.objectives import resample_secret_chits, reveal_objective_chit
from simcc.games.afv.battle.rules.victory import assign_objective, end_battle
from simcc.games.afv.battle.state.game import Ending
from simcc.games.afv.battle.state.input_records import CHIT_NAMES, SECRET_CHIT
from tests.support.afv.positions import Position, create_rng

pytestmark = pytest.mark.usefixtures("wrapping_arithmetic")


def set_up_game(directory, top="", a="", b="depth = 1"):
    troops = 'troops = "Leader 9-2 + German Rifle Squad"'
    path = directory / "scenario.toml"
    path.write_text(f'map = "farmland"\n{top}\n[a]\n{troops}\ndepth = 1\n{a}\n[b]\n{troops}\n{b}')
    position = Position({"scenario": str(path)}, 0)
    return position, *position.game.sides


def test_open_chits_add_up_and_change_hands_with_the_objective(tmp_path):
    position, a, b = set_up_game(tmp_path, 'open_chits = ["N", "s"]', a="objectives = [4]")
    assert (a.vp, b.vp) == (5, 0)
    assign_objective(position.battle, 3, b)
    assert (a.vp, b.vp) == (0, 5)


def test_a_secret_chit_scores_for_the_objectives_holder_when_revealed(tmp_path):
    position, a, b = set_up_game(tmp_path, a="objectives = [5]", b='depth = 1\nsecret_chits = ["Q"]')
    assert (a.vp, a.secret_lead, b.secret_lead) == (0, 0, -5)
    reveal_objective_chit(position.battle, b)
    assert (a.vp, b.vp, b.secret_lead) == (5, 0, 0)


def test_a_secret_chit_decides_a_sudden_death(tmp_path):
    position, *_ = set_up_game(tmp_path, a='objectives = [5]\nsecret_chits = ["Q"]', b="depth = 1\nvp = 4")
    end_battle(position.battle, Ending.SUDDEN_DEATH, 1)
    assert (position.game.winner, position.game.margin) == (0, 1)


def test_chit_x_is_always_open_and_doubles_elimination_vp(tmp_path):
    position, a, b = set_up_game(tmp_path, a='secret_chits = ["X"]')
    eliminate_piece(position.battle, b.pieces[0])
    assert a.vp == 4


@pytest.mark.parametrize(("held", "expected"), [([1, 2, 3, 4, 5], Ending.ALL_OBJECTIVES), ([1, 2], Ending.NOT_YET)])
def test_chit_v_wins_for_every_objective_before_the_sudden_death_roll(tmp_path, held, expected):
    position, a, _ = set_up_game(tmp_path, 'open_chits = ["V"]\nsudden_death = 1', a=f"objectives = {held}")
    advance_time(position.battle, position.tables, a)
    assert position.game.ending == expected


def test_resampling_redraws_a_secret_chit_and_changes_no_score(tmp_path):
    position, a, b = set_up_game(tmp_path, a="objectives = [5]", b='depth = 1\nsecret_chits = ["A"]')
    rng, letters = create_rng(1), set()
    for _ in range(200):
        resample_secret_chits(position.game, b, rng)
        letters.add(CHIT_NAMES[position.game.chit_states.tolist().index(SECRET_CHIT + 1)])
    assert (a.vp, b.vp, set(CHIT_NAMES) - letters) == (0, 0, set("RVWX"))


def test_a_defender_starts_with_every_objective_that_the_attacker_does_not_occupy(tmp_path):
    occupied = 'posture = "attack"\nsetup = [{ troops = "German Line Team", hexes = ["F3"] }]'
    position, *_ = set_up_game(tmp_path, a=occupied, b='depth = 1\nposture = "defend"')
    assert position.game.objective_owners[:5].tolist() == [0, 1, 1, 1, 1]


def test_in_recon_only_occupied_objectives_are_held(tmp_path):
    position, _, b = set_up_game(tmp_path, b="depth = 14")
    for hex, owner in zip(position.game.objectives[:5], position.game.objective_owners[:5], strict=True):
        assert (owner == 1) == (hex in b.pieces["hex"][: b.piece_count])


@pytest.mark.parametrize(("edge", "expected"), [("west", [3, 6, 12]), ("north", [2, 4, 8])])
def test_the_setup_depth_follows_the_distance_between_the_edges(tmp_path, edge, expected):
    postures = ("attack", "recon", "defend")
    sides = [set_up_game(tmp_path, b=f'edge = "{edge}"\nposture = "{posture}"')[2] for posture in postures]
    assert [side.conditions.depth for side in sides] == expected
