"""The exact distribution of a user's function for many rows of arguments at once."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.plugins.array_calls import CheckedFunction, Column, Path, ScalarOnlyError, group_rows, iterate_paths
from simcc.plugins.roll_function import (
    Block,
    Tables,
    TooLargeError,
    Values,
    count_combinations,
    make_getter,
    multiply_probabilities,
)

MAX_COMBINATIONS = 10**8  # of one row
MAX_CALL_COUNT = 2 * 10**7  # about 20 s
COMBINATIONS_PER_CALL = 100  # on arrays, this many take the time of one scalar call
MIN_ARRAY_SIZE, MAX_ARRAY_SIZE = 1_000, 2**19
MAX_PENDING_BLOCK_COUNT = 2**16

type Case = tuple[int, Values, float]  # a row's index, its values with those of the leading rolls, and a probability


class Tabulation:
    """A sparse matrix: entry i says that row `rows[i]` gives `results[result_indices[i]]` with `probabilities[i]`.

    A pair of row and result may have several entries. `call_count` measures the work done, in scalar calls.
    """

    def __init__(self, function: CheckedFunction, max_call_count: float = math.inf) -> None:
        self._function, self._max_call_count, self.call_count = function, max_call_count, 0.0
        self.rows, self.result_indices, self.probabilities = array("i"), array("i"), array("d")
        self.results: list[Any] = []
        self.skipped_rows: dict[int, str] = {}  # the limit that each is beyond
        self._result_indices: dict[Any, int] = {}
        dependencies = {index for roll in function.rolls for index in roll.dependency_indices}
        self._get_roll_key = make_getter(sorted(dependencies.intersection(range(len(function.argument_names)))))

    def get_entries(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
        """Return copies of `rows`, `result_indices` and `probabilities`."""
        return np.array(self.rows), np.array(self.result_indices), np.array(self.probabilities)

    def add_rows(self, rows: Sequence[Values], first_index: int = 0) -> None:
        """Tabulate `rows`, numbered from `first_index`. A row that is in `skipped_rows` may have some entries."""
        cases: dict[Tables, list[Case]] = defaultdict(list)
        blocks_by_key: dict[Values, list[Block]] = {}
        case_count = 0
        for index, row in enumerate(rows, first_index):
            if (key := self._get_roll_key(row)) not in blocks_by_key:
                try:
                    blocks_by_key[key] = self._list_blocks(row)
                except TooLargeError as error:
                    self.skipped_rows[index] = str(error)
                    continue
            for leading_values, probability, tables in blocks_by_key[key]:
                cases[tables].append((index, row + leading_values, probability))
                case_count += 1
            if case_count > MAX_PENDING_BLOCK_COUNT:
                self._add_groups(cases)
                cases, blocks_by_key, case_count = defaultdict(list), {}, 0
        self._add_groups(cases)

    def _list_blocks(self, row: Values) -> list[Block]:
        blocks = self._function.list_blocks(row)
        if count_combinations(blocks) > MAX_COMBINATIONS:
            raise TooLargeError(f"over {MAX_COMBINATIONS:,} combinations of rolls")
        return blocks

    def _add_groups(self, groups: dict[Tables, list[Case]]) -> None:
        for tables, cases in groups.items():
            size = math.prod([len(table.values) for table in tables])
            if size * len(cases) >= MIN_ARRAY_SIZE and self._function.accepts_arrays:
                with suppress(ScalarOnlyError):
                    if self._reserve_calls(cases, size / COMBINATIONS_PER_CALL):
                        self._add_arrays(tables, cases)
                    continue
            if self._reserve_calls(cases, size):
                self._add_scalars(tables, cases)

    def _reserve_calls(self, cases: list[Case], calls_per_case: float) -> bool:
        """Count the work of `cases`, or skip their rows and return False if it is beyond a limit."""
        if calls_per_case > MAX_CALL_COUNT or self.call_count + calls_per_case * len(cases) > self._max_call_count:
            reason = f"too many combinations of rolls: they need over {MAX_CALL_COUNT:,} calls of the function"
            self.skipped_rows |= {index: reason for index, _, _ in cases}
            return False
        self.call_count += calls_per_case * len(cases)
        return True

    def _index_results(self, results: Any) -> list[int] | None:
        """Return the index of each of `results`, or None if one is invalid."""
        indices = self._result_indices
        for result in results:
            if result not in indices:
                if not self._function.check.is_valid(result):
                    return None
                indices[result] = len(self.results)
                self.results.append(result)
        return [*map(indices.__getitem__, results)]

    def _add_scalars(self, tables: Tables, cases: list[Case]) -> None:
        function, probabilities = self._function, multiply_probabilities(tables)
        for row, values, probability in cases:
            distribution = function.evaluate_block(values, tables, probabilities, function.check)
            if (indices := self._index_results(distribution)) is None:
                function.raise_first_error(values, tables, function.check)
            self.rows.extend([row] * len(distribution))
            self.result_indices.extend(indices or ())
            self.probabilities.extend([probability * chance for chance in distribution.values()])

    def _add_arrays(self, tables: Tables, cases: list[Case]) -> None:
        """Evaluate an array with an axis for the cases and one for each table. Add nothing unless all of it works."""
        rows, case_values, case_probabilities = zip(*cases, strict=True)
        row_array, case_columns = np.array(rows), [*zip(*case_values, strict=True)]
        axis_probabilities = [np.array(case_probabilities), *(np.array(table.probabilities) for table in tables)]
        entries = []
        for parts in split_shape([slice(0, len(axis)) for axis in axis_probabilities]):
            lengths = [part.stop - part.start for part in parts]
            axes = np.argsort(np.argsort(lengths)).tolist()  # NumPy is fastest if the longest axis is the last
            shapes = [
                [length if axis == own else 1 for axis in range(len(axes))]
                for length, own in zip(lengths, axes, strict=True)
            ]
            case_indices, *roll_indices = (np.arange(max(shape)).reshape(shape) for shape in shapes)
            columns = [Column(column[parts[0]], case_indices) for column in case_columns]
            for table, part, indices in zip(tables, parts[1:], roll_indices, strict=True):
                columns.append(Column(table.values[part], indices))
            probabilities = {
                axis: values[part].reshape(shape)
                for axis, values, part, shape in zip(axes, axis_probabilities, parts, shapes, strict=True)
            }
            for path in iterate_paths(self._function, columns):
                results, case_offsets, indices, chances = sum_path(path, probabilities, axes[0])
                if (result_indices := self._index_results(results)) is None:
                    raise ScalarOnlyError
                entries.append((row_array[parts[0]][case_offsets], np.array(result_indices, int)[indices], chances))
        new_rows, new_indices, new_probabilities = map(np.concatenate, zip(*entries, strict=True))
        self.rows.frombytes(new_rows.astype(np.intc).tobytes())
        self.result_indices.frombytes(new_indices.astype(np.intc).tobytes())
        self.probabilities.frombytes(new_probabilities.tobytes())


def split_shape(parts: list[slice]) -> Iterator[list[slice]]:
    """Yield slices of at most `MAX_ARRAY_SIZE` elements that cover `parts`, by halving the longest axis."""
    lengths = [part.stop - part.start for part in parts]
    if math.prod(lengths) <= MAX_ARRAY_SIZE:
        yield parts
        return
    axis = lengths.index(max(lengths))
    middle = parts[axis].start + lengths[axis] // 2
    for half in (slice(parts[axis].start, middle), slice(middle, parts[axis].stop)):
        yield from split_shape([*parts[:axis], half, *parts[axis + 1 :]])


def sum_path(
    path: Path, probabilities: dict[int, NDArray[np.float64]], case_axis: int
) -> tuple[list[Any], Any, Any, Any]:
    """Return a path's results, and arrays of entries: the case, the result's index and the probability.

    `probabilities` has an array for each axis, shaped to broadcast along it.
    """
    weights: Any = path.mask
    factors: list[Any] = []
    for axis, axis_probabilities in sorted(probabilities.items()):
        shape = weights.shape
        if axis == case_axis or any(array.shape[axis] > 1 for array in path.arrays):
            factors.append(axis_probabilities)
        elif shape[axis] == 1:
            factors.append(axis_probabilities.sum())
        else:  # the result does not depend on this roll, so sum over it
            stacked = weights.reshape(-1, shape[axis], math.prod(shape[axis + 1 :])).astype(float, copy=False)
            vector = axis_probabilities.ravel()
            summed = stacked[..., 0] @ vector if stacked.shape[2] == 1 else vector @ stacked
            weights = summed.reshape(*shape[:axis], 1, *shape[axis + 1 :])
    weights = weights * math.prod(factors)
    is_possible = weights > 0
    results, indices = path.list_results(is_possible)
    cases, chances = np.nonzero(is_possible)[case_axis], weights[is_possible]
    if weights.size == weights.shape[case_axis]:
        return results, cases, indices, chances
    representatives, groups = group_rows([cases * len(results) + indices], len(cases))
    return results, cases[representatives], indices[representatives], np.bincount(groups, chances)
