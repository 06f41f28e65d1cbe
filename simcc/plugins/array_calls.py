"""Calling a user's function on whole columns of arguments, one control-flow path at a time."""

import dis
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from simcc.engine.compilation.bytecode import iterate_code_objects
from simcc.plugins.array_numbers import (
    MAX_EXACT_INTEGER,
    MAX_INT16,
    ArrayNumber,
    Mask,
    PathExplorer,
    TooManyPathsError,
    get_array,
)
from simcc.plugins.dependencies import get_outer_values, list_referenced_names, list_user_functions
from simcc.plugins.roll_function import ResultCheck, RollFunction

ELEMENTS_PER_PATH = 150  # a path costs about as much as this many scalar calls
MAX_PATH_COUNT = 256
MIN_GROUPED_SIZE = 200  # fewer results are quicker to list than to deduplicate
# These could tell an `ArrayNumber` from a number, or keep one beyond its call.
REFLECTIVE_NAMES = {"isinstance", "type", "id", "hasattr", "getattr", "__class__", "cache_info", "cache", "lru_cache"}
REFLECTIVE_OPCODES = {dis.opmap[name] for name in ("IS_OP", "MATCH_CLASS", "PUSH_EXC_INFO", "STORE_ATTR")}

type Indices = NDArray[np.intp]


class ScalarOnlyError(Exception):
    """The function must be called on one element at a time."""


class Column(NamedTuple):
    """An argument's value in each element is `values[indices]`. The `indices` of all columns broadcast together."""

    values: Sequence[Any]
    indices: Indices


class CheckedFunction(RollFunction):
    """A model's function, with the check of its results."""

    def __init__(self, function: Any, check: ResultCheck) -> None:
        super().__init__(function)
        self.check = check

    @cached_property
    def accepts_arrays(self) -> bool:
        return accepts_arrays(self.function)

    @cached_property
    def uses_sum(self) -> bool:
        return any("sum" in list_referenced_names(helper) for helper in list_user_functions(self.function))


def accepts_arrays(function: FunctionType) -> bool:
    """Return whether nothing that `function` reaches could behave differently on an `ArrayNumber`."""
    for helper in list_user_functions(function):
        if helper.__code__.co_qualname.startswith("__create_fn__"):  # a method that `dataclass` generated
            continue
        if any(hasattr(value, "cache_info") for value in get_outer_values(helper).values()):
            return False
        for code in iterate_code_objects(helper.__code__):
            if REFLECTIVE_NAMES.intersection(code.co_names):
                return False
            if REFLECTIVE_OPCODES.intersection(code.co_code[::2]) and not is_inlined_builtin_check(code):
                return False
    return True


def is_inlined_builtin_check(code: CodeType) -> bool:
    """Return whether each reflective opcode is the `is` with which CPython guards an inlined `any` or `all`."""
    instructions = [*dis.get_instructions(code)]
    return all(
        instruction.opname == "IS_OP" and instructions[index - 1].opname == "LOAD_COMMON_CONSTANT"
        for index, instruction in enumerate(instructions)
        if instruction.opcode in REFLECTIVE_OPCODES
    )


class ObjectColumn(NamedTuple):
    """A constant, or values that are not numbers, of which each path chooses one."""

    values: list[Any]
    position: Any  # an `ArrayNumber`, or 0 for a constant


def convert_column(values: Sequence[Any], indices: Indices, explorer: PathExplorer) -> Any:
    """Return an `ArrayNumber`, a list that stands for a tuple of these, or an `ObjectColumn`."""
    types = set(map(type, values))
    if len(types) == 1 and values.count(values[0]) == len(values):
        return ObjectColumn([values[0]], 0)
    if types == {tuple} and len(set(map(len, values))) == 1:
        return [convert_column(part, indices, explorer) for part in zip(*values, strict=True)]
    if types in ({bool}, {float}):
        return ArrayNumber(np.array(values)[indices], int(types == {bool}), explorer)
    if types == {int} and (bound := max(map(abs, values))) <= MAX_EXACT_INTEGER:
        return ArrayNumber(np.array(values, np.int16 if bound <= MAX_INT16 else np.int64)[indices], bound, explorer)
    codes: dict[Any, int] = {}
    value_codes = np.array([codes.setdefault((type(value), value), len(codes)) for value in values])
    return ObjectColumn([value for _, value in codes], ArrayNumber(value_codes[indices], len(codes), explorer))


def make_argument(converted: Any) -> Any:
    if isinstance(converted, ObjectColumn):
        return converted.values[converted.position]
    return tuple(map(make_argument, converted)) if type(converted) is list else converted


def get_element(array: NDArray[Any], position: Sequence[Any]) -> Any:
    return array.item(*[index if length > 1 else 0 for index, length in zip(position, array.shape, strict=True)])


class Path(NamedTuple):
    """The elements in `mask` return `result`, whose items at `array_positions` have the values in `arrays`."""

    mask: Mask
    result: Any
    array_positions: list[int]
    arrays: list[NDArray[Any]]

    def build_results(self, columns: Sequence[list[Any]]) -> list[Any]:
        """Return a result for each row of `columns`, which hold values of each of `arrays`."""
        if not columns:
            return [self.result]
        if type(self.result) is not tuple:
            return columns[0]
        items = [[item] * len(columns[0]) for item in self.result]
        for position, column in zip(self.array_positions, columns, strict=True):
            items[position] = column
        return [*zip(*items, strict=True)]

    def list_results(self, is_selected: Mask) -> tuple[list[Any], Indices]:
        """Return the results of the selected elements, without repeats if many, and each element's index."""
        columns = [np.broadcast_to(array, is_selected.shape)[is_selected] for array in self.arrays]
        size = int(np.count_nonzero(is_selected))
        if columns and size < MIN_GROUPED_SIZE:
            return self.build_results([column.tolist() for column in columns]), np.arange(size)
        representatives, indices = group_rows(columns, size)
        return self.build_results([column[representatives].tolist() for column in columns]), indices


def group_rows(columns: Sequence[NDArray[Any]], row_count: int) -> tuple[Indices, Indices]:
    """Return one row for each distinct combination of `columns`, and the index of each row's combination."""
    indices, group_count = np.zeros(row_count, np.intp), min(row_count, 1)
    for column in columns:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        if group_count > 1:
            codes, distinct = pd.factorize(indices * len(distinct) + codes)
        indices, group_count = codes, len(distinct)
    representatives = np.zeros(group_count, np.intp)
    representatives[indices] = np.arange(row_count)
    return representatives, indices


def iterate_paths(function: CheckedFunction, columns: Sequence[Column]) -> Iterator[Path]:
    """Yield the paths, whose masks partition the elements of `columns`, or raise `ScalarOnlyError`.

    One element of each path is also evaluated on plain values, which reports a user's error and verifies the result.
    """
    shape = np.broadcast_shapes(*(column.indices.shape for column in columns))
    explorer = PathExplorer(len(shape), min(math.prod(shape) // ELEMENTS_PER_PATH, MAX_PATH_COUNT), function.uses_sum)
    arguments = function.reorder([convert_column(*column, explorer) for column in columns])
    while True:
        try:
            with np.errstate(all="ignore"):  # elements outside the mask may hold anything
                result = function.call(*map(make_argument, arguments))
        except TooManyPathsError:
            raise ScalarOnlyError from None
        except Exception:
            result = None
        position = np.unravel_index(explorer.mask.argmax(), explorer.mask.shape)
        expected = function.call_checked([values[get_element(at, position)] for values, at in columns], function.check)
        arrays = [*map(get_array, result if type(result) is tuple else (result,))]
        array_positions = [index for index, array in enumerate(arrays) if array is not None]
        path = Path(explorer.mask, result, array_positions, [array for array in arrays if array is not None])
        if path.build_results([[get_element(array, position)] for array in path.arrays]) != [expected]:
            raise ScalarOnlyError
        yield path
        if not explorer.start_next_path():
            return
