import pytest

import simcc
from tests.support.atkm import oracle


@pytest.mark.parametrize(
    ("parameters", "firing", "saving"),
    [
        ({"rifles": 4, "lmgs": 1}, 10, 5),
        ({"mmgs": 2, "cover": 2}, 16, 7),
        ({"auto_cannon": 1}, 8, 4),
        ({"smgs": 3, "pistols": 1, "distance": 12}, 7, 5),
        ({"smgs": 3, "pistols": 1, "distance": 24}, 6, 5),
        ({"smgs": 3, "rifles": 2, "distance": 25}, 2, 7),
        ({"rifles": 9, "distance": 49}, 9, 9),
    ],
)
def test_losses_match_oracle(parameters, firing, saving):
    row, losses = simcc.odds("atkm.small_arms", parameters).iloc[0], oracle.roll_losses(firing, saving, 5)
    expected = [losses.probability(0), losses.probability(5), losses.mean()]
    assert [row.no_effect, row.wiped_out, row.losses] == pytest.approx([*map(float, expected)], abs=1e-13)
