"""A rule function that a game lets users replace, and the tabulation of a replacement over its domain."""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.house_rules.declaration import Replacement
from simcc.engine.source_errors import convert_user_exception, find_return_line, make_line_error

Table = NDArray[np.int16]
FLAG = (False, True)
DEFAULT_ARGUMENT = "default"
REPEATED_CALL_COUNT = 500  # to detect a function that is not deterministic


@dataclass(frozen=True, eq=False)
class RuleFunction:
    """A pure function over small domains. Its table has an axis for each argument, indexed from the first value.

    Args:
        name: The name that `@simcc.house_rule` takes, as `GAME.RULE`.
        arguments: The domain of each argument: a range with step 1, `FLAG`, or a tuple of words.
        results: Likewise. A table holds an integer clamped to the range, or the index of a flag or a word.
        default: The built-in rule, which takes `arguments` in order and returns one of `results`.
    """

    name: str
    arguments: Mapping[str, Sequence[Any]]
    results: Sequence[Any]
    default: Callable[..., Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.arguments.values()))

    def look_up(self, table: Table, *values: Any) -> Any:
        """Index `table` with arrays that broadcast. An integer is clamped to its domain; a word is given by index."""
        indices = [
            np.clip(np.asarray(value, np.intp) - getattr(domain, "start", 0), 0, len(domain) - 1)
            for value, domain in zip(values, self.arguments.values(), strict=True)
        ]
        return table[tuple(indices)]

    def tabulate_default(self) -> Table:
        results = [self._encode_result(self.default(*values)) for values in product(*self.arguments.values())]
        return np.array(results, np.int16).reshape(self.shape)

    def tabulate_replacement(self, replacement: Replacement) -> Table:
        """Evaluate `replacement` over the arguments that it takes, or raise a `UserError` that names its line."""
        names = self._list_argument_names(replacement)
        uses_default = DEFAULT_ARGUMENT in names
        domains = {name: domain for name, domain in self.arguments.items() if uses_default or name in names}
        combinations = [*product(*domains.values())]
        positions = [(name, [*domains, DEFAULT_ARGUMENT].index(name)) for name in names]

        def evaluate_combination(values: tuple[Any, ...]) -> int:
            values = (*values, self.default(*values)) if uses_default else values
            return self._call_replacement(replacement, {name: values[position] for name, position in positions})

        stride = 1 + len(combinations) // REPEATED_CALL_COUNT
        with redirect_stdout(sys.stderr):  # standard output is reserved for the result table
            results = [*map(evaluate_combination, combinations)]
            if [*map(evaluate_combination, combinations[::stride])] != results[::stride]:
                raise replacement.make_error(
                    f"A house rule for {self.name} must return the same result for the same arguments. "
                    "It cannot roll dice or keep state."
                )
        shape = [len(domains.get(name, (0,))) for name in self.arguments]
        return np.broadcast_to(np.array(results, np.int16).reshape(shape), self.shape)

    def _list_argument_names(self, replacement: Replacement) -> list[str]:
        known_names, names = [*self.arguments, DEFAULT_ARGUMENT], []
        for name, parameter in inspect.signature(replacement.function).parameters.items():
            if name in known_names and parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                names.append(name)
            elif parameter.default is parameter.empty:
                raise replacement.make_error(
                    f"{self.name} has no argument {str(parameter)!r}. Take any of these by name: "
                    f"{', '.join(known_names)}."
                )
        return names

    def _call_replacement(self, replacement: Replacement, arguments: dict[str, Any]) -> int:
        try:
            result = replacement.function(**arguments)
        except (Exception, SystemExit) as error:
            raise convert_user_exception(error, _format_arguments(arguments)) from None
        if (encoded := self._encode_result(result)) is None:
            raise self._make_result_error(replacement, arguments, result)
        return encoded

    def _encode_result(self, result: Any) -> int | None:
        if isinstance(self.results, range):
            is_integer = type(result) is int or (
                isinstance(result, Real) and not isinstance(result, bool) and float(result).is_integer()
            )
            return min(max(int(result), self.results[0]), self.results[-1]) if is_integer else None
        is_valid = isinstance(result, str | int | np.bool_ | np.integer) and result in self.results
        return self.results.index(result) if is_valid else None

    def _make_result_error(self, replacement: Replacement, arguments: dict[str, Any], result: Any) -> UserError:
        is_numeric = isinstance(self.results, range)
        expected = "an integer (divide with //)" if is_numeric else " or ".join(map(repr, self.results))
        return make_line_error(
            inspect.unwrap(replacement.function).__code__.co_filename,
            find_return_line(lambda: replacement.function(**arguments)),
            f"A house rule for {self.name} must return {expected}, but returns {repr(result)[:100]}"
            f"{_format_arguments(arguments)}.",
        )


def _format_arguments(arguments: Mapping[str, Any]) -> str:
    return " with " * bool(arguments) + ", ".join(f"{name}={value!r}" for name, value in arguments.items())
