import numpy as np
import pytest

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.battle.starting_vp import compute_starting_vp, convert_points_to_vp
from simcc.games import find_model
from tests.support.synthetic_game import GAME, build_roster

SCOUT, LIGHT, BUNKER = range(3)  # they cost 2, 3 and 7
A = np.array([[SCOUT, NO_UNIT], [BUNKER, LIGHT], [NO_UNIT, NO_UNIT]], np.int16)
B = np.array([[BUNKER], [LIGHT], [SCOUT]], np.int16)


@pytest.mark.parametrize(("rate", "expected"), [(0, [0, 0, 0]), (1, [5, -7, 2]), (0.5, [2, -3, 1])])
def test_unspent_vp_is_rounded_toward_zero_on_the_difference(rate, expected):
    assert compute_starting_vp(build_roster(), A, B, {"unspent_vp": rate}).tolist() == expected


def test_a_force_starts_with_the_largest_starting_vp_of_its_units():
    roster = build_roster(Light={"starting_vp": 4}, Bunker={"starting_vp": 6})
    assert compute_starting_vp(roster, A, B, {}).tolist() == [-6, 2, 0]
    assert compute_starting_vp(roster, A, B, {"unspent_vp": 1}).tolist() == [-1, -5, 2]
    assert compute_starting_vp(roster, A[:, None], B[None], {}).tolist() == [[-6, -4, 0], [0, 2, 6], [-6, -4, 0]]


def test_floating_point_error_loses_no_vp():
    assert convert_points_to_vp(np.array([100, -100]), 0.29).tolist() == [29, -29]


def test_only_models_with_the_setting_have_vp_rules():
    assert GAME.has_vp_rules
    assert find_model("afv.battle").has_vp_rules
    assert not find_model("aam.battle").has_vp_rules
