"""`@simcc.house_rule`, and the files that use it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from simcc.engine.errors import UserError
from simcc.engine.io.file_io import read_text
from simcc.engine.source_errors import make_function_error, make_line_error
from simcc.engine.user_files import execute_file


class Replacement(NamedTuple):
    rule_name: str
    function: FunctionType

    def make_error(self, message: str) -> UserError:
        return make_function_error(inspect.unwrap(self.function).__code__, message)


@dataclass(frozen=True, eq=False)
class HouseRules:
    """Functions that are in force together. `+` joins two sets, and calling a set calls its first function."""

    replacements: tuple[Replacement, ...]

    def __add__(self, other: HouseRules) -> HouseRules:
        return HouseRules(self.replacements + other.replacements)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.replacements[0].function(*arguments, **keywords)

    def __str__(self) -> str:
        return " + ".join(replacement.function.__name__ for replacement in self.replacements)


def house_rule(name: str) -> Callable[[Callable[..., Any]], HouseRules]:
    """Declare a function as the replacement of one of a game's rule functions.

    The rule is in force only where the parameter `house_rules` names it or its file. The function takes any of the
    rule's arguments by name, and `default` for the built-in result. It is evaluated once for each combination of their
    values, so it may use any Python, but no random numbers.

    Args:
        name: The rule function to replace, such as `"afv.defense_morale"`.
    """
    caller = inspect.stack(0)[1]

    def make_usage_error() -> UserError:
        return make_line_error(caller.filename, caller.lineno, 'Write @simcc.house_rule("GAME.RULE") above a function.')

    def declare_replacement(function: Callable[..., Any]) -> HouseRules:
        if not isinstance(inspect.unwrap(function), FunctionType):
            raise make_usage_error()
        return HouseRules((Replacement(name.strip().casefold(), function),))  # type: ignore[arg-type]

    if not isinstance(name, str):
        raise make_usage_error()
    return declare_replacement


def collect_house_rules(module: ModuleType) -> HouseRules:
    """Return the house rules that are globals of `module`, each once."""
    rule_sets = [value for value in vars(module).values() if isinstance(value, HouseRules)]
    return HouseRules(tuple(dict.fromkeys(each for rules in rule_sets for each in rules.replacements)))


def load_house_rules(path: str) -> HouseRules:
    """Return the house rules of a Python file, which is executed again only if its text has changed."""
    return _execute_rule_file(path, Path(path).expanduser().resolve(), read_text(path))


@lru_cache(maxsize=64)
def _execute_rule_file(path: str, resolved_path: Path, source: str) -> HouseRules:
    with execute_file(path) as module:
        rules = collect_house_rules(module)
    if not rules.replacements:
        raise UserError(f'{path} declares no house rule: put @simcc.house_rule("GAME.RULE") above its function.')
    return rules
