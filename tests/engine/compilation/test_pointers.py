from typing import Any, NamedTuple

import numba
import numpy as np

from simcc.engine.compilation.jit import compile_callback
from simcc.engine.compilation.pointers import RULE_LOOP_SIGNATURE, call_address, make_column_reader, make_tuple_reader
from simcc.engine.rolls.procedure import get_field_types


class Unit(NamedTuple):
    morale: int
    chance: float


class Stats(NamedTuple):
    distance: int
    unit: Unit
    table: Any


def test_a_callback_called_by_address_reads_a_nested_tuple_and_a_column():
    read_stats, read_column = make_tuple_reader(Stats, get_field_types), make_column_reader(2, 3)

    def copy_inputs(row, states, rolls, index):
        stats = read_stats(row)
        states[0], states[1] = stats.distance, stats.unit.morale
        states[2], states[3] = 100 * stats.unit.chance, stats.table[1]
        states[4], states[5] = read_column(rolls, index)

    callback = compile_callback(copy_inputs, RULE_LOOP_SIGNATURE)
    states, rolls = np.zeros(6, np.int16), np.array([[1, 2, 3], [4, 5, 6]], np.int16)
    call = numba.njit(lambda address, row, states, rolls: call_address(address, row, states, rolls, 2))
    call(callback.address, np.array([7, -8, 0.25, 40, 50]), states, rolls)
    assert states.tolist() == [7, -8, 25, 50, 3, 6]
