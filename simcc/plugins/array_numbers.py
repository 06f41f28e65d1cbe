"""Numbers that stand for a whole array, so that one call of a scalar function evaluates many combinations of rolls.

Arithmetic and comparisons broadcast. Where Python needs a single value, as in an `if` or an index, the call continues
with one of the values and a mask of the elements that have it, and is repeated later for each of the others.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_EXACT_INTEGER = 2**53  # beyond this, an operation is left to Python
MAX_INT16 = 2**15 - 1

type Mask = NDArray[np.bool_]


class TooManyPathsError(BaseException):
    """Calling the function on each element is faster. A user's `except Exception` must not catch this."""


class PathExplorer:
    """A depth-first search over a function's control-flow paths. `mask` selects the elements on the current path.

    `uses_sum` says that an addition may come from `sum`, which compensates for rounding in plain floats alone.
    """

    def __init__(self, dimension_count: int, max_path_count: int, uses_sum: bool) -> None:
        self.uses_sum = uses_sum
        self.mask: Mask = np.ones((1,) * dimension_count, bool)
        self._remaining_path_count = max_path_count - 1
        self._choices: list[Any] = []  # those of the current path; a repeated call replays them
        self._position = 0
        self._pending: list[tuple[list[Any], Mask, NDArray[Any]]] = []

    def choose_value(self, array: NDArray[Any]) -> Any:
        """Return a value of `array` as a Python scalar, and narrow `mask` to the elements that have it."""
        if self._position == len(self._choices):
            value, *other_values = self._list_active_values(array)
            if other_values:
                self._remaining_path_count -= len(other_values)
                if self._remaining_path_count < 0:
                    raise TooManyPathsError
                self._pending += [([*self._choices, other], self.mask, array) for other in other_values]
                self.mask = self.mask & (array == value)
            self._choices.append(value)
        self._position += 1
        return self._choices[self._position - 1]

    def start_next_path(self) -> bool:
        """Prepare for the next call. Return False if every path has been taken."""
        if not self._pending:
            return False
        self._choices, mask, array = self._pending.pop()
        self.mask, self._position = mask & (array == self._choices[-1]), 0
        return True

    def _list_active_values(self, array: NDArray[Any]) -> list[Any]:
        if array.dtype == bool:
            return [False] * bool((self.mask > array).any()) + [True] * bool((self.mask & array).any())
        constant_axes = tuple(axis for axis, length in enumerate(array.shape) if length == 1)
        is_active = np.broadcast_to(self.mask.any(axis=constant_axes, keepdims=True), array.shape)
        if np.isnan(values := np.unique(array[is_active])).any():  # no mask can select it
            raise TooManyPathsError
        return list(values.tolist())


class ArrayNumber:
    """An array of `bool`, `int` or `float`. `bound` is at least the magnitude of every element, or 0 for floats."""

    __slots__ = ("_array", "_bound", "_explorer")
    __array_ufunc__ = None  # a NumPy scalar on the left defers to the reflected method

    def __init__(self, array: NDArray[Any], bound: int, explorer: PathExplorer) -> None:
        self._array, self._bound, self._explorer = array, bound, explorer

    def __array__(self, *arguments: Any, **options: Any) -> Any:
        return np.array(to_scalar(self), *arguments, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(to_scalar(self), name)

    def __bool__(self) -> bool:
        return bool(self._explorer.choose_value(self._array.astype(bool, copy=False)))

    def __neg__(self) -> Any:
        return apply_operator(operator.mul, self, -1)

    def __abs__(self) -> ArrayNumber:
        return ArrayNumber(np.abs(self._array + 0), self._bound, self._explorer)


def get_array(value: Any) -> NDArray[Any] | None:
    return value._array if type(value) is ArrayNumber else None


def to_scalar(value: Any) -> Any:
    return value._explorer.choose_value(value._array) if type(value) is ArrayNumber else value


def read_operand(value: Any) -> tuple[Any, int, str]:
    """Return the array or scalar, its bound, and its NumPy kind: "b", "i", "f", or "O" if it is not a plain number."""
    if type(value) is ArrayNumber:
        return value._array, value._bound, value._array.dtype.kind
    kind = {bool: "b", int: "i", float: "f"}.get(type(value), "O")
    return value, abs(value) if kind in "bi" else 0, kind


def apply_operator(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Return what Python would for each element. A case in which NumPy could differ is evaluated on scalars."""
    explorer = (left if type(left) is ArrayNumber else right)._explorer
    (first, first_bound, first_kind), (second, second_bound, second_kind) = read_operand(left), read_operand(right)
    kinds, bound = first_kind + second_kind, max(first_bound, second_bound)
    if "O" not in kinds and bound <= MAX_EXACT_INTEGER:
        if operation in COMPARISONS or (operation in BITWISE_OPERATIONS and kinds == "bb"):
            return ArrayNumber(operation(first, second), 1, explorer)
        if operation in DIVISIONS and not right:
            raise ZeroDivisionError
        if operation is operator.truediv or ("f" in kinds and operation in FLOAT_OPERATIONS):
            first, second = np.asarray(first, float), np.asarray(second, float)
            result = operation(first, second)
            if operation is operator.add and explorer.uses_sum:
                is_rounded = (result - first != second) | (result - second != first)
                if (is_rounded & explorer.mask).any():
                    raise TooManyPathsError
            return ArrayNumber(result, 0, explorer)
        if "f" not in kinds and operation in INTEGER_BOUNDS:
            bound = max(bound, INTEGER_BOUNDS[operation](first_bound, second_bound))
            if bound <= MAX_EXACT_INTEGER:
                dtype = np.int16 if bound <= MAX_INT16 else np.int64
                return ArrayNumber(operation(np.asarray(first, dtype), np.asarray(second, dtype)), bound, explorer)
    return operation(to_scalar(left), to_scalar(right))


COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)
BITWISE_OPERATIONS = (operator.and_, operator.or_, operator.xor)
DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)
FLOAT_OPERATIONS = (operator.add, operator.sub, operator.mul, *DIVISIONS)
INTEGER_BOUNDS: dict[Any, Callable[[int, int], int]] = {
    **dict.fromkeys((operator.add, operator.sub), operator.add),
    **dict.fromkeys((operator.floordiv, operator.mod), max),
    **dict.fromkeys(BITWISE_OPERATIONS, lambda first, second: 2 * max(first, second)),
    operator.mul: operator.mul,
}
SCALAR_OPERATIONS = (pow, divmod, operator.lshift, operator.rshift)
CONVERSIONS = (int, float, hash, repr, str, format, round, math.floor, math.ceil, math.trunc)


def add_special_methods() -> None:
    def add_method(name: str, method: Callable[..., Any]) -> None:
        setattr(ArrayNumber, f"__{name.rstrip('_')}__", method)

    def add_operator(operation: Callable[[Any, Any], Any]) -> None:
        add_method(operation.__name__, lambda self, other: apply_operator(operation, self, other))
        if operation not in COMPARISONS:
            add_method(f"r{operation.__name__}", lambda self, other: apply_operator(operation, other, self))

    def add_conversion(convert: Any) -> None:
        add_method(convert.__name__, lambda self, *arguments: convert(to_scalar(self), *arguments))

    for operation in (*COMPARISONS, *BITWISE_OPERATIONS, *FLOAT_OPERATIONS, *SCALAR_OPERATIONS):
        add_operator(operation)
    for convert in (*CONVERSIONS, operator.index, operator.pos, operator.invert):
        add_conversion(convert)


add_special_methods()
