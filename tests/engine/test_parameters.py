from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simcc
from simcc.engine.parameters import Choice, Flag, Integer, Number

RANGE = Integer("range", "", None, -5, 30)
CHANCE = Number("chance", "")
FACING = Choice("facing", "", "front", ("front", "rear", "hull_down"))


@pytest.mark.parametrize(
    ("parameter", "typed", "values"),
    [
        (RANGE, "1:4", [1, 2, 3, 4]),
        (RANGE, "1-2,4 – 5,-1..0,10e-1", [1, 2, 4, 5, -1, 0, 1]),
        (RANGE, "10:30:10", [10, 20, 30]),
        (RANGE, "3:1:-1, 12.0 ,−2", [3, 2, 1, 12, -2]),
        (RANGE, range(2, 4), [2, 3]),
        (RANGE, np.array([4, 9]), [4, 9]),
        (RANGE, np.int8(7), [7]),
        (CHANCE, "0:0.3:0.1", [0, 0.1, 0.2, 0.3]),
        (CHANCE, "7%,10 %:30%:20%", [0.07, 0.1, 0.3]),
        (FACING, "Rear,hull-down", ["rear", "hull_down"]),
        (Flag("flag", ""), ["Yes", False, 1], [True, False, True]),
    ],
)
def test_sweeps(parameter, typed, values):
    assert parameter.sweep(typed) == values


@pytest.mark.parametrize(
    "typed", ["", "1,", "31", "2.5", "nan", "1e999", "200%", "4:1", "1:4:0", "1:2:3:4", "0:30:1e-9", [], True]
)
def test_bad_sweeps_name_the_parameter(typed):
    with pytest.raises(simcc.UserError, match="range"):
        RANGE.sweep(typed)


@settings(max_examples=400)
@given(st.text() | st.text("0123456789:,.-e", max_size=9))
def test_any_text_gives_values_in_bounds_or_a_clear_error(text):
    for parameter in (RANGE, CHANCE, FACING):
        with suppress(simcc.UserError):
            assert all(parameter.parse(value) == value for value in parameter.sweep(text))


def test_a_grid_has_the_first_parameter_slowest():
    frame = simcc.odds("afv.targeting", {"Hindrance": "0,3"}, distance="1:2")
    assert frame.columns.tolist() == ["hindrance", "distance", "hit"]
    assert frame[["hindrance", "distance"]].to_numpy().tolist() == [[0, 1], [0, 2], [3, 1], [3, 2]]


def test_an_oversized_sweep_is_rejected_with_its_size():
    with pytest.raises(simcc.UserError, match="980,100,000 cells"):
        simcc.odds("afv.shot", firepower="1:99", morale="1:99", distance="0:999", hindrance="0:99")


def test_an_error_states_large_bounds_in_full():
    with pytest.raises(simcc.UserError, match="from 100 to 2000001, not '24'"):
        Integer("trials", "Battles.", None, 100, 2_000_001).parse("24")
