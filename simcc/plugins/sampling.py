"""Sampling a user's model: draw each roll from its table, and call the function on the columns of a batch of trials.

A roll's random word depends on the seed, the trial, the round and the roll's position alone, and selects a value by
inverting the cumulative distribution. So cells share their random numbers, and `roll_graph` gives the same trials.
"""

import random
from collections.abc import Sequence
from contextlib import suppress
from itertools import starmap
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import inlined
from simcc.engine.model import MAX_ROUNDS
from simcc.engine.rng import compute_splitmix, compute_stream_key, u64
from simcc.plugins.array_calls import CheckedFunction, Column, Indices, ScalarOnlyError, group_rows, iterate_paths
from simcc.plugins.exact import make_endless_error
from simcc.plugins.results import ResultReader
from simcc.plugins.roll_function import BoundRoll, Values
from simcc.plugins.roll_tables import WORD_RANGE, RollTable
from simcc.plugins.tabulation import MIN_ARRAY_SIZE

PROBE_ROUND = 200  # if trials last this long, one is played alone to see whether they end at all
ENDLESS_DETAIL = f"sampling stops after {MAX_ROUNDS:,} rounds"


@inlined
def compute_roll_key(seed: int, round_index: int, roll_index: int) -> Any:
    """Return the key of a pair of rolls. `compute_splitmix(key, trial)` gives 32 random bits for each of the two."""
    return compute_stream_key(seed, round_index, roll_index // 2, 0)


@inlined
def select_word(word_pair: Any, roll_index: int) -> Any:
    return word_pair >> u64(32 * (roll_index % 2)) & u64(WORD_RANGE - 1)


def sample_trials(
    function: CheckedFunction, reader: ResultReader, rows: Sequence[Values], seed: int, trials: range
) -> NDArray[np.float64]:
    """Return the outcomes by row, trial and outcome. With carried values, the last is the number of rounds."""
    states, state_indices = [*rows], np.arange(len(rows)).repeat(len(trials))
    trial_numbers, active = (
        np.tile(np.arange(trials.start, trials.stop, dtype=u64), len(rows)),
        np.arange(len(state_indices)),
    )
    outcomes = np.zeros((len(active), reader.build_outcome_table([]).shape[1] + 1))
    for round_index in range(MAX_ROUNDS):
        columns = [Column(values, state_indices) for values in zip(*states, strict=True)]
        for roll_index, roll in enumerate(function.rolls):
            with np.errstate(over="ignore"):
                pairs = compute_splitmix(
                    compute_roll_key(seed, round_index, roll_index), cast(Any, trial_numbers[active])
                )
            columns.append(draw_column(roll, columns, select_word(pairs, roll_index).view(np.int64)))
        results, result_indices = evaluate_columns(function, columns)
        table = reader.build_outcome_table(results)
        if not reader.carried_indices:
            return table.take(result_indices.reshape(len(rows), len(trials)), axis=0)
        is_again = np.array([*map(reader.is_again, results)])[result_indices]
        outcomes[active[~is_again], :-1] = table[result_indices[~is_again]]
        outcomes[active[~is_again], -1] = round_index + 1
        active, result_indices = active[is_again], result_indices[is_again]
        if not len(active):
            return outcomes.reshape(len(rows), len(trials), -1)
        row_indices = active // len(trials)
        firsts, state_indices = group_rows([row_indices * len(results) + result_indices], len(active))
        steps = zip(row_indices[firsts].tolist(), result_indices[firsts].tolist(), strict=True)
        states = [reader.get_next_row(rows[row], results[result]) for row, result in steps]
        if round_index == PROBE_ROUND and not is_trial_finite(function, reader, states[0]):
            break
    raise make_endless_error(function, ENDLESS_DETAIL)


def draw_column(roll: BoundRoll, columns: Sequence[Column], words: NDArray[np.int64]) -> Column:
    """Draw `roll` for each trial, from the table that the trial's earlier `columns` select."""
    dependencies = [columns[index] for index in roll.dependency_indices]
    index_arrays = {id(indices): indices for values, indices in dependencies if len(values) > 1}
    representatives, groups = group_rows([*index_arrays.values()], len(words))
    keys = zip(
        *([values[at] for at in indices[representatives].tolist()] for values, indices in dependencies), strict=True
    )
    codes: dict[RollTable, int] = {}
    table_codes = np.array([codes.setdefault(roll.get_table_by_key(key), len(codes)) for key in [*keys] or [()]])
    thresholds = np.concatenate([table.thresholds + code * WORD_RANGE for table, code in codes.items()])
    indices = np.searchsorted(thresholds, words + (table_codes * WORD_RANGE)[groups], side="right")
    return Column([value for table in codes for value in table.values], indices)


def evaluate_columns(function: CheckedFunction, columns: Sequence[Column]) -> tuple[list[Any], Indices]:
    """Return some valid results, and the index into them of each trial's."""
    size, check = len(columns[-1].indices), function.check
    if size >= MIN_ARRAY_SIZE and function.accepts_arrays:
        with suppress(ScalarOnlyError):
            results: list[Any] = []
            indices = np.zeros(size, np.intp)
            for path in iterate_paths(function, columns):
                mask = np.broadcast_to(path.mask, size)
                path_results, path_indices = path.list_results(mask)
                indices[mask] = path_indices + len(results)
                results += path_results
            if all(map(check.is_valid, results)):
                return results, indices
    representatives, groups = group_rows([*{id(indices): indices for _, indices in columns}.values()], size)
    rows = [*zip(*(map(values.__getitem__, at[representatives].tolist()) for values, at in columns), strict=True)]
    with suppress(Exception):
        codes: dict[Any, int] = {}
        row_codes = [codes.setdefault(each, len(codes)) for each in starmap(function.call, map(function.reorder, rows))]
        if all(map(check.is_valid, codes)):
            return [*codes], np.array(row_codes)[groups]
    return [function.call_checked(row, check) for row in rows], groups


def is_trial_finite(function: CheckedFunction, reader: ResultReader, row: Values) -> bool:
    """Play one trial from `row`, which finds an endless model far sooner than a batch would."""
    generator = random.Random(0)
    for _ in range(MAX_ROUNDS):
        values = row
        for roll in function.rolls:
            table = roll.get_table(values)
            values += tuple(generator.choices(table.values, table.probabilities))
        if not reader.is_again(result := function.call_checked(values, function.check)):
            return True
        row = reader.get_next_row(row, result)
    return False
