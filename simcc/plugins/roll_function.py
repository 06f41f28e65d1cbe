"""A user's function whose default arguments are rolls, and its exact distribution for any other arguments."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from itertools import product, starmap
from math import prod
from operator import itemgetter
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.source_errors import convert_user_exception, find_return_line, make_function_error, make_line_error
from simcc.plugins.dependencies import is_argument_used
from simcc.plugins.roll_tables import RollTable
from simcc.plugins.rolls import BaseRoll

MAX_DIRECT_COMBINATIONS = 2_000_000  # in `compute_distribution`
MAX_BLOCK_COUNT = 500_000
MAX_CACHED_TABLE_COUNT = 100_000

type Values = tuple[Any, ...]  # a value for each of `RollFunction.names`, or for the first few
type Tables = tuple[RollTable, ...]


class ResultCheck(NamedTuple):
    is_valid: Callable[[Any], bool]
    expected: str


class Block(NamedTuple):
    """One case of the rolls that later rolls depend on. The other rolls are then independent, with these `tables`."""

    leading_values: Values
    probability: float
    tables: Tables


class TooLargeError(Exception):
    """An exact evaluation is beyond a limit. The message follows the words "it has"."""


def make_getter(indices: Sequence[int]) -> Callable[[Sequence[Any]], Values]:
    """Return an `itemgetter` that gives a tuple for any number of `indices`."""
    if len(indices) > 1:
        return itemgetter(*indices)
    return (lambda values: (values[indices[0]],)) if indices else lambda values: ()


def make_positional(function: FunctionType) -> FunctionType:
    """Return a copy of `function` without defaults, which takes its keyword-only arguments by position too."""
    code = function.__code__
    code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
    return FunctionType(code, function.__globals__, closure=function.__closure__)


def get_argument_names(function: FunctionType) -> tuple[str, ...]:
    code = function.__code__
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def format_arguments(names: Sequence[str], values: Sequence[Any]) -> str:
    pairs = [f"{name}={value!r:.100}" for name, value in zip(names, values, strict=True) if value is not None]
    return f" with {', '.join(pairs)}" if pairs else ""


def list_dependencies(argument: Any) -> tuple[str, ...]:
    if isinstance(argument, str):
        return (argument,)
    return get_argument_names(argument) if isinstance(argument, FunctionType) else ()


class BoundRoll:
    """A roll of `function`, which reads its arguments from the values of `names`."""

    def __init__(self, name: str, roll: BaseRoll, names: Sequence[str], function: FunctionType) -> None:
        self.name, self._roll, self._function = name, roll, function
        self._dependencies = [
            *dict.fromkeys(each for argument in roll.arguments for each in list_dependencies(argument))
        ]
        self.dependency_indices = [*map(names.index, self._dependencies)]
        self._get_key = make_getter(self.dependency_indices)
        self._tables: dict[Values, RollTable] = {}

    def get_table(self, values: Sequence[Any]) -> RollTable:
        return self.get_table_by_key(self._get_key(values))

    def get_table_by_key(self, key: Values) -> RollTable:
        """Return the table, given the values at `dependency_indices`."""
        try:
            return self._tables[key]
        except TypeError:  # an argument is not hashable
            return self._build_table(key)
        except KeyError:
            if len(self._tables) > MAX_CACHED_TABLE_COUNT:
                self._tables.clear()
        table = self._tables[key] = self._build_table(key)
        return table

    def _build_table(self, key: Values) -> RollTable:
        values, arguments = dict(zip(self._dependencies, key, strict=True)), []
        try:
            for argument in self._roll.arguments:
                if isinstance(argument, FunctionType):
                    argument = make_positional(argument)(*map(values.get, get_argument_names(argument)))
                elif isinstance(argument, str):
                    argument = values[argument]
                arguments.append(tuple(argument) if isinstance(argument, list | range | set | np.ndarray) else argument)
        except Exception as error:
            raise convert_user_exception(error, format_arguments(self._dependencies, key)) from error
        try:
            self._roll.reject_flags(arguments)
            return self._roll.build_table(*arguments)
        except (UserError, TypeError) as error:
            function = next((each for each in self._roll.arguments if isinstance(each, FunctionType)), self._function)
            message = f"in {self.name}{format_arguments(self._dependencies, key)}: {error}."
            raise make_function_error(function.__code__, message) from None


class RollFunction:
    """`names` has the arguments that are not rolls, then the leading rolls, and then the final rolls.

    A leading roll is one that a later roll depends on. `call` takes values in the order of the signature, into which
    `reorder` puts those of `names`.
    """

    def __init__(self, function: FunctionType) -> None:
        self.function, self.call = function, make_positional(function)
        parameters = inspect.signature(function).parameters
        rolls = {name: each.default for name, each in parameters.items() if isinstance(each.default, BaseRoll)}
        self.argument_names = tuple(name for name in parameters if name not in rolls)
        self._defaults = {name: each.default for name, each in parameters.items() if each.default is not each.empty}
        dependencies = self._list_roll_dependencies(rolls)
        leading_names = [name for name in rolls if name in dependencies]
        self.names = (*self.argument_names, *leading_names, *(name for name in rolls if name not in dependencies))
        self.reorder = make_getter([*map(self.names.index, parameters)])
        self.rolls = [BoundRoll(name, rolls[name], self.names, function) for name in self.names if name in rolls]
        self.leading_rolls, self.final_rolls = self.rolls[: len(leading_names)], self.rolls[len(leading_names) :]
        # By roll: the indices of the values that nothing reads after it. Clearing them lets cases merge.
        self.released_indices: list[list[int]] = [[] for _ in self.rolls]
        for index in (self.names.index(name) for name in leading_names if not is_argument_used(function, name)):
            readers = [position for position, roll in enumerate(self.rolls) if index in roll.dependency_indices]
            self.released_indices[readers[-1]].append(index)

    def _list_roll_dependencies(self, rolls: Mapping[str, BaseRoll]) -> set[str]:
        known_names, dependencies = [*self.argument_names], set()
        for name, roll in rolls.items():
            for dependency in (each for argument in roll.arguments for each in list_dependencies(argument)):
                if dependency not in known_names:
                    error = make_unknown_name_error("parameter or earlier roll", dependency, known_names)
                    raise make_function_error(self.function.__code__, f"In {name}: {error}")
                dependencies.add(dependency)
            known_names.append(name)
        return dependencies

    def compute_distribution(
        self, arguments: Mapping[str, Any], is_valid: Callable[[Any], bool] = lambda _: True, expected: str = "a value"
    ) -> dict[Any, float]:
        """Return the probability of each distinct result.

        Args:
            arguments: Any objects, by argument name. An omitted argument has its default, and other keys are ignored.
            is_valid: A result for which this is false is reported with its line.
            expected: The valid results, in words.
        """
        row = tuple(arguments[name] if name in arguments else self._defaults[name] for name in self.argument_names)
        try:
            blocks = self.list_blocks(row)
            if count_combinations(blocks) > MAX_DIRECT_COMBINATIONS:
                raise TooLargeError(f"over {MAX_DIRECT_COMBINATIONS:,} combinations of rolls")
        except TooLargeError as error:
            message = f"the function has {error}{format_arguments(self.argument_names, row)}. Use fewer, larger rolls."
            raise make_function_error(self.function.__code__, message) from None
        distribution: dict[Any, float] = defaultdict(float)
        check = ResultCheck(is_valid, expected)
        for leading_values, probability, tables in blocks:
            block_distribution = self.evaluate_block(
                row + leading_values, tables, multiply_probabilities(tables), check
            )
            for result, chance in block_distribution.items():
                if result not in distribution and not is_valid(result):
                    self.raise_first_error(row + leading_values, tables, check)
                distribution[result] += probability * chance
        return dict(distribution)

    def list_blocks(self, row: Values) -> list[Block]:
        """Enumerate the leading rolls, given the value of each of `argument_names`."""
        cases: dict[Values, float] = {(): 1.0}
        for roll, released_indices in zip(self.leading_rolls, self.released_indices, strict=False):
            next_cases: dict[Values, float] = defaultdict(float)
            for values, probability in cases.items():
                table = roll.get_table(row + values)
                if released_indices:
                    values = clear_values(row + values, released_indices)[len(row) :]
                for value, chance in zip(table.values, table.probabilities, strict=True):
                    next_cases[*values, value] += probability * chance
                if len(next_cases) > MAX_BLOCK_COUNT:
                    raise TooLargeError(f"over {MAX_BLOCK_COUNT:,} combinations of the rolls that size other rolls")
            cases = next_cases
        return [
            Block(values, probability, tuple([roll.get_table(row + values) for roll in self.final_rolls]))
            for values, probability in cases.items()
        ]

    def evaluate_block(
        self, values: Values, tables: Tables, probabilities: Sequence[float], check: ResultCheck
    ) -> dict[Any, float]:
        """Call the function on each combination of `tables`, and sum `probabilities` by result, not yet validated."""
        distribution: dict[Any, float] = defaultdict(float)
        combinations = product(*self.reorder([*zip(values), *(table.values for table in tables)]))
        try:
            for result, probability in zip(starmap(self.call, combinations), probabilities, strict=True):
                distribution[result] += probability
        except Exception:
            self.raise_first_error(values, tables, check)
            raise
        return distribution

    def raise_first_error(self, values: Values, tables: Tables, check: ResultCheck) -> None:
        for rolls in product(*(table.values for table in tables)):
            self.call_checked(values + rolls, check)

    def call_checked(self, values: Sequence[Any], check: ResultCheck) -> Any:
        """Call the function on the values of `names`. Report an exception or an invalid result with its line."""
        arguments = self.reorder(values)
        describe_arguments = partial(format_arguments, get_argument_names(self.function), arguments)
        try:
            result = self.call(*arguments)
        except Exception as error:
            raise convert_user_exception(error, describe_arguments()) from error
        if not (isinstance(result, Hashable) and check.is_valid(result)):
            message = f"expected {check.expected}, but got {result!r:.100}{describe_arguments()}."
            line = find_return_line(partial(self.call, *arguments))
            raise make_line_error(self.function.__code__.co_filename, line, message)
        return result


def clear_values(values: Values, indices: Sequence[int]) -> Values:
    return tuple(None if index in indices else value for index, value in enumerate(values))


def count_combinations(blocks: Sequence[Block]) -> int:
    return sum([prod([len(table.values) for table in block.tables]) for block in blocks])


def multiply_probabilities(tables: Tables) -> list[float]:
    """Return the probability of each combination of `tables`, in the order of `itertools.product`."""
    probabilities = tables[0].probabilities if tables else [1.0]
    for table in tables[1:]:
        probabilities = [first * second for first in probabilities for second in table.probabilities]
    return probabilities
