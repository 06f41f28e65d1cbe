from functools import cache

import numpy as np
import pytest

import simcc

TABLE = {1: "western", 2: "soviet", 3: "soviet", 4: "western", 5: "western", 6: "axis"}
KINDS = ["western", "soviet", "axis", "lost", "minor_ally"]


def list_face_results(drm):
    return [TABLE[min(max(die + drm, 1), 6)] for die in range(1, 7)]


def test_placement_matches_printed_table():
    frame = simcc.odds("krieg.partisan", drm="-10:10").set_index("drm")
    for drm, row in frame.iterrows():
        assert dict(row) == pytest.approx({name: list_face_results(drm).count(name) / 6 for name in row.index})
    assert list(frame.loc[1]) == pytest.approx([1 / 3] * 3)


@cache
def compute_expected_steps(drms, axis_left, retry):
    def make_indicator(*kinds):
        return np.array([kind in kinds for kind in KINDS], float)

    def compute_steps_after(face):
        if face != "axis" or not axis_left:
            return make_indicator("lost" if face == "axis" else face) + compute_expected_steps(
                drms[1:], axis_left, retry
            )
        if retry:
            return make_indicator("axis") + compute_expected_steps(drms, axis_left - 1, retry)
        return make_indicator("axis", "minor_ally") + compute_expected_steps(drms[1:], axis_left - 1, retry)

    return sum(map(compute_steps_after, list_face_results(drms[0]))) / 6 if drms else make_indicator()


def test_recruitment_matches_recursion_for_each_axis_option():
    sweep = {"steps": "0,1,30", "drm": "-1,1,5", "axis_option": "deny,take", "axis_steps": "0,2,30", "retry": "no,yes"}
    for _, row in simcc.odds("krieg.recruitment", sweep).iterrows():
        left = row.axis_steps * (row.axis_option == "take")
        assert list(row[KINDS]) == pytest.approx(compute_expected_steps((row.drm,) * row.steps, left, row.retry))


def test_drm_may_differ_between_steps():
    frame = simcc.odds("krieg.recruitment", drms="2x-1 0 3x+2", axis_option="take", axis_steps=2)
    assert list(frame[KINDS].iloc[0]) == pytest.approx(compute_expected_steps((-1, -1, 0, 2, 2, 2), 2, True))
    with pytest.raises(simcc.UserError, match="leave out"):
        simcc.odds("krieg.recruitment", drms="0 1", steps=2)


def test_sampled_step_counts_sum_to_total():
    row = simcc.odds("krieg.recruitment", steps=9, drm=2, axis_option="take", retry=False, trials=999).iloc[0]
    assert row.western + row.soviet + row.lost + row.minor_ally == pytest.approx(9)
    assert row.axis == row.minor_ally
