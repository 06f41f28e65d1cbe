import math

import pytest

import simcc
from tests.support.krieg.oracle import compute_arrival_probabilities


def test_alternate_track_matches_published_percentages():
    frame = simcc.odds("krieg.delay", drm=0, track="alternate", turn="1:4")
    assert (100 * frame.arrives).round(1).tolist() == [16.7, 22.2, 19.9, 15.2]
    assert "reconstruction" in frame.attrs["notes"][0]


@pytest.mark.parametrize("track", ["standard", "alternate"])
def test_arrivals_tails_and_means_match_oracle(track):
    for drm, rows in simcc.odds("krieg.delay", track=track, drm="-7:7", turn="1,2,5,6,7,40").groupby("drm"):
        probabilities = compute_arrival_probabilities(drm, track)
        mean = sum(turn * probability for turn, probability in enumerate(probabilities, 1))
        for row in rows.itertuples():
            expected = [
                probabilities[row.turn - 1],
                sum(probabilities[: row.turn]),
                sum(probabilities[row.turn :]),
                mean,
            ]
            assert [row.arrives, row.arrived, row.late, row.mean_turns] == pytest.approx(expected, rel=1e-11)


def test_uncapped_delay_has_no_maximum():
    frame = simcc.odds("krieg.delay", drm="3,10", capped=False, turn=9)
    assert [*frame.arrives, *frame.mean_turns] == pytest.approx([1 / 6, 0, 6.5, 13.5])


@pytest.mark.parametrize("track", ["standard", "alternate"])
@pytest.mark.parametrize(
    ("drms", "unit_drms"), [("2x0 +3 −2", [0, 0, 3, -2]), ("−2 0 +3 0", [0, 0, 3, -2]), ("24x 5", [5] * 24)]
)
def test_group_arrival_is_product_of_unit_arrivals(track, drms, unit_drms):
    for row in simcc.odds("krieg.group", drms=drms, track=track, turn="1,4,6,40").itertuples():
        assert row.all_arrived == pytest.approx(
            math.prod(sum(compute_arrival_probabilities(drm, track, 50)[: row.turn]) for drm in unit_drms)
        )


@pytest.mark.parametrize("track", ["standard", "alternate"])
def test_sortie_cost_is_delay_minus_completed_move(track):
    probabilities = compute_arrival_probabilities(1, track)
    for row in simcc.odds("krieg.sortie", drm=1, track=track, before_move="true,false", turns="0,3,40").itertuples():
        costs = list(enumerate(probabilities, int(row.before_move)))
        assert row.turns_lost == pytest.approx(sum(cost * probability for cost, probability in costs))
        assert row.longer == pytest.approx(sum(probability for cost, probability in costs if cost > row.turns))
