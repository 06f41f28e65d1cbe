import cmath
import math

import icepool
import pytest

import simcc
from tests.support.atkm import oracle
from tests.support.atkm.oracle import EFFECTS


def make_impact_mapper(dice, directions):
    direction_die = icepool.Die(range(directions))
    return lambda read: icepool.map(
        lambda far, direction_index: read(cmath.rect(far, math.tau * direction_index / directions)),
        dice @ icepool.d6,
        direction_die,
    )


@pytest.mark.parametrize(("weapon", "radius"), [("grenade", 4), ("light", 4), ("medium", 6), ("heavy", 8)])
def test_burst_with_layout_file_matches_oracle(tmp_path, weapon, radius):
    positions = [0, 3 + 4j, -6, 2.5 - 7j]
    (sheet := tmp_path / "team.csv").write_text("X,Y\n" + "".join(f"{p.real},{p.imag}\n" for p in positions))
    for dice, sighting in enumerate(["line_of_sight", "on_table", "off_table"], 1):
        caught = make_impact_mapper(dice, 12)(
            lambda impact_point: sum(abs(impact_point - position) < radius + 1e-6 for position in positions)
        )
        losses = caught.map(lambda count: oracle.roll_losses(count, count + 1, count))
        row = simcc.odds("atkm.burst", weapon=weapon, sighting=sighting, directions=12, layout=sheet, cover=1).iloc[0]
        expected = [caught.probability(0), caught.mean(), losses.mean(), losses.probability(4), losses.probability(0)]
        actual = [row.miss, row.caught, row.losses, row.wiped_out, row.miss + row.no_effect]
        assert actual == pytest.approx([*map(float, expected)], abs=1e-13)


def test_direct_hit_on_hull_resolves_as_shot():
    direct = float(
        make_impact_mapper(2, 8)(
            lambda impact_point: abs(impact_point.real) < 5.001 and abs(impact_point.imag) < 2.001
        ).probability(True)
    )
    parameters = {"weapon": "heavy", "sighting": "on_table", "directions": 8, "length": 10, "width": 4}
    row = simcc.odds("atkm.shell", parameters, armour="medium", facing="rear").iloc[0]
    assert [row.miss, *row[EFFECTS]] == pytest.approx(
        [1 - direct, *(direct * p for p in oracle.compute_effect_probabilities(12, 3, 3))]
    )
