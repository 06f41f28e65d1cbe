"""Quick versions of `benchmarks.afv_players`. Each bound allows for the sampling error of its trials."""

import pytest

import simcc
from simcc.games.afv.battle.state.player import WEIGHTS

SCENARIOS = ("meeting", "attack", "random")
MIRRORED_FORCE = "2x T-34/85 + SU-85"


def measure_wins(a, b, trials=1_200, **settings):
    return simcc.odds("afv.battle", a=a, b=b, trials=trials, jobs=1, **settings).a_wins[0]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_default_player_beats_the_novice(scenario):
    assert measure_wins(MIRRORED_FORCE, MIRRORED_FORCE, scenario=scenario, troops="same", b_tactics="novice") > 0.58


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_mirror_match_is_even(scenario):
    assert 0.455 < measure_wins(MIRRORED_FORCE, MIRRORED_FORCE, scenario=scenario, troops="same") < 0.545


def test_a_lone_tiger_loses_to_ten_shermans():
    assert measure_wins("Tiger I", "10x M4 Sherman") < 0.27


def test_free_light_tanks_do_no_harm():
    assert measure_wins("4x M4 Sherman + 3x T-26", "4x M4 Sherman", 2_400) > 0.46


def test_the_styles_lie_on_each_side_of_the_default():
    presets = [WEIGHTS.presets[name] for name in ("aggressive", "balanced", "cautious")]
    for name, sign in (("caution", 1), ("goal_progress", -1), ("hold_fire_value", 1)):
        low, middle, high = (sign * preset[name] for preset in presets)
        assert low < middle < high
    assert len({preset["route_danger_share"] for preset in presets}) == 1
