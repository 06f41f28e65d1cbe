import pytest

import simcc


def test_maximum_parameters_stay_within_pool_limit():
    far = {"distance": 600, "cover": 3}
    moved = {"firer_moved": True, "target_moved": True}
    assert simcc.odds("atkm.shot", far | moved, firing_dice=99, saving_dice=99, toughness=0).destroyed.item() > 0
    weapons = {"rifles": 30, "smgs": 20, "pistols": 20, "lmgs": 4, "mmgs": 4, "auto_cannon": 4}
    assert (simcc.odds("atkm.small_arms", weapons, figures=60, cover=3, distance="0,600").losses > 0).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("atkm.shot armour=light", "calibre="),
        ("atkm.shot calibre=light", "armour="),
        ("atkm.small_arms cover=1", "weapons"),
        ("atkm.burst weapon=grenade distance=7", "beyond 6"),
        ("atkm.burst weapon=light layout=lime", "Did you mean line"),
        ("atkm.burst weapon=light layout=missing.csv", "Cannot read"),
        ("atkm.firefight a=tank b=smg", "could be any of"),
        ("atkm.firefight a=31xsmg b=smg", "limit of 30"),
        ("atkm.firefight a=smg", "Give b="),
    ],
)
def test_invalid_parameters_are_rejected(cli, arguments, message):
    result = cli("odds", *arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
