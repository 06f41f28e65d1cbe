"""What a model's function returns: its validation, its outcomes, and the arguments of the next round."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.parameters import Choice, Flag, Integer, Parameter
from simcc.plugins.model_spec import AGAIN, ModelSpec
from simcc.plugins.roll_function import ResultCheck, Values
from simcc.plugins.roll_tables import is_real

FLAG_CHECK = ResultCheck(lambda value: is_real(value) and value in (0, 1), "True or False")
NUMBER_CHECK = ResultCheck(is_real, "a finite number")


def make_label_check(labels: tuple[str, ...]) -> ResultCheck:
    return ResultCheck(lambda label: isinstance(label, str) and label in labels, f"one of {labels}")


def make_carried_check(name: str, parameter: Parameter) -> tuple[ResultCheck, Callable[[Any], Any]]:
    """Return the check of a carried parameter's next value, and the function that converts it to its type."""
    convert: Callable[[Any], Any]
    if isinstance(parameter, Choice):
        check, convert = make_label_check(parameter.choices), str
    elif isinstance(parameter, Flag):
        check, convert = FLAG_CHECK, bool
    elif isinstance(parameter, Integer):
        check, convert = ResultCheck(lambda value: is_real(value) and value == math.floor(value), "an integer"), int
    else:
        check, convert = NUMBER_CHECK, float
    return check._replace(expected=f"the next {name} ({check.expected})"), convert


class ResultReader:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        checks = [make_label_check((*spec.labels, *[AGAIN] * bool(spec.carried)))] * bool(spec.labels)
        checks += [FLAG_CHECK] * len(spec.chances) + [NUMBER_CHECK] * len(spec.means)
        carried = [make_carried_check(name, spec.parameters[name]) for name in spec.carried]
        self._outcome_checks, self._carried_checks = checks, [check for check, _ in carried]
        self.carried_indices = [*map([*spec.parameters].index, spec.carried)]
        self._conversions = [
            (index, position, convert)
            for position, (index, (_, convert)) in enumerate(
                zip(self.carried_indices, carried, strict=True), len(checks)
            )
        ]
        self._length = len(checks) + len(carried)
        expected = ", then ".join(check.expected for check in checks + self._carried_checks)
        self.check = checks[0] if self._length == 1 else ResultCheck(self._is_valid_tuple, expected)

    def _is_valid_tuple(self, result: Any) -> bool:
        if not isinstance(result, tuple) or len(result) != self._length:
            return False
        checks, items = self._outcome_checks, result
        if self.is_again(result):  # only the last round's outcomes count
            checks, items = self._carried_checks, result[len(checks) :]
        return all([check.is_valid(item) for check, item in zip(checks, items, strict=False)])  # noqa: C419

    def is_again(self, result: Any) -> bool:
        return bool(self._conversions) and result[0] == AGAIN

    def get_next_row(self, row: Values, result: Any) -> Values:
        """Return `row` with the carried values of `result`."""
        values = [*row]
        for index, position, convert in self._conversions:
            values[index] = convert(result[position])
        return tuple(values)

    def build_outcome_table(self, results: Sequence[Any]) -> NDArray[np.float64]:
        """Return the outcomes by result, without the number of rounds. A result that plays on has zeros."""
        labels, number_count = self._spec.labels, len(self._spec.chances) + len(self._spec.means)
        table = np.zeros((len(results), len(labels) + number_count))
        if self._length == 1:
            results = [*zip(results)]
        if endings := [index for index, result in enumerate(results) if not self.is_again(result)]:
            if labels:
                table[endings, [labels.index(results[index][0]) for index in endings]] = 1
            numbers = slice(bool(labels), bool(labels) + number_count)
            table[endings, len(labels) :] = [results[index][numbers] for index in endings]
        return table
