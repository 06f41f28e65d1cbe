import pytest

import simcc
from tests.support.atkm import oracle
from tests.support.atkm.oracle import EFFECTS


def test_shot_matches_exact_fractions():
    frame = simcc.odds("atkm.shot", firing_dice=8, saving_dice=6, toughness=3)
    expected = [14913 / 16384, 91771 / 107495424, 103271705 / 27518828544, 300713959 / 27518828544, 7981391 / 107495424]
    assert list(frame[EFFECTS].iloc[0]) == pytest.approx(expected, rel=1e-12)


def test_raw_dice_match_oracle():
    sweep = {"firing_dice": "0,1,7,12", "saving_dice": "0,5", "toughness": "0,2", "hit_on": "2,5", "save_on": "3,6"}
    frame = simcc.odds("atkm.shot", sweep, effect_dice="net_hits,above_toughness")
    for *dice, ruling, probabilities in zip(
        *(frame[n] for n in [*sweep, "effect_dice"]), frame[EFFECTS].values, strict=True
    ):
        assert list(probabilities) == pytest.approx(
            oracle.compute_effect_probabilities(*dice, ruling == "above_toughness"), abs=1e-14
        )


@pytest.mark.parametrize(
    ("parameters", "dice"),
    [
        ({}, (8, 6, 3)),
        ({"calibre": "light", "armour": "light"}, (4, 4, 1)),
        ({"calibre": "heavy", "armour": "heavy"}, (12, 8, 5)),
        ({"cover": 3}, (8, 9, 3)),
        ({"target_moved": True}, (8, 8, 3)),
        ({"firer_moved": True}, (8, 8, 3)),
        ({"auto_loading": True}, (8, 5, 3)),
        ({"facing": "flank"}, (8, 4, 3)),
        ({"facing": "rear"}, (8, 3, 3)),
        ({"facing": "rear", "auto_loading": True, "saving_dice": 2}, (8, 0, 3)),
        ({"facing": "rear", "cover": 2, "saving_dice": 2}, (8, 1, 3)),
        ({"distance": 48}, (8, 6, 3)),
        ({"distance": 48.5}, (8, 8, 3)),
        ({"distance": 97}, (8, 10, 3)),
        ({"calibre": "infantry_at", "distance": 12}, (12, 6, 3)),
        ({"calibre": "infantry_at", "distance": 12.5}, (8, 6, 3)),
        ({"calibre": "infantry_at", "distance": 24}, (8, 6, 3)),
        ({"calibre": "infantry_at", "distance": 25}, (0, 6, 3)),
        ({"state": "yellow"}, (8, 6, 3, 5)),
        ({"state": "red", "hit_on": 5}, (8, 6, 3, 6)),
        ({"medium_firing_dice": 9, "medium_saving_dice": 2, "medium_toughness": 4}, (9, 2, 4)),
    ],
)
def test_classes_and_modifiers_set_dice_counts(parameters, dice):
    frame = simcc.odds("atkm.shot", {"calibre": "medium", "armour": "medium"} | parameters)
    assert list(frame[EFFECTS].iloc[0]) == pytest.approx(oracle.compute_effect_probabilities(*dice), abs=1e-14)
