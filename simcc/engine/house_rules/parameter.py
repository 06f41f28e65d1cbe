"""The model parameter `house_rules`, which selects house rules and converts them to tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.house_rules.declaration import HouseRules, load_house_rules
from simcc.engine.house_rules.rule_function import RuleFunction, Table
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Text
from simcc.engine.user_files import check_execution_allowed

HOUSE_RULES = "house_rules"
NO_HOUSE_RULES = "none"


@dataclass(frozen=True, eq=False)
class RuleTables:
    """The tables of the house rules in force, and the notes that name them."""

    replaced: Mapping[RuleFunction, Table] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def get_table(self, function: RuleFunction) -> Table:
        """Return the house rule's table, or else that of the built-in rule."""
        return self.replaced[function] if function in self.replaced else _tabulate_default(function)


@cache
def _tabulate_default(function: RuleFunction) -> Table:
    return function.tabulate_default()


class HouseRuleNames(str):
    """The parsed value for functions that were passed in Python. Result tables show it as text."""

    rules: HouseRules

    @classmethod
    def from_rules(cls, rules: HouseRules) -> Self:
        names = cls(rules)
        # A new identity, so that each call tabulates again: a notebook's globals may have changed.
        names.rules = HouseRules(rules.replacements)
        return names


@dataclass(frozen=True)
class HouseRulesParameter(Text):
    """A Python file, decorated functions, or `none`.

    Args:
        functions: Every replaceable rule function of the game.
        used_functions: Those that the model calls.
    """

    functions: tuple[RuleFunction, ...] = ()
    used_functions: tuple[RuleFunction, ...] = ()

    @property
    def expects(self) -> str:
        return "a .py file, or none"

    def parse(self, value: Any) -> str:
        if isinstance(value, HouseRuleNames):
            return value
        if isinstance(value, HouseRules):
            return HouseRuleNames.from_rules(value)
        if callable(value):
            raise UserError(f'{self.name} needs a function with @simcc.house_rule("GAME.RULE") above it.')
        text = str(value).strip()
        if text.casefold() == NO_HOUSE_RULES:
            return NO_HOUSE_RULES
        if Path(text).suffix.casefold() != ".py":
            raise self.make_error(value)
        check_execution_allowed(text)
        return text

    def load_tables(self, value: str | None) -> RuleTables:
        """Return the tables for one parsed value."""
        if isinstance(value, HouseRuleNames):
            return _build_tables(self, value.rules, "")
        if value is None or value == NO_HOUSE_RULES:
            return NO_TABLES
        return _build_tables(self, load_house_rules(value), f" ({Path(value).name})")

    def load_cell_tables(self, cells: ParameterGrid) -> tuple[list[RuleTables], NDArray[np.intp]]:
        """Return the tables for each value in the sweep, and each cell's index into them."""
        if not cells.is_specified(self.name):
            return [NO_TABLES], np.zeros(len(cells), np.intp)
        axis = cells.axes[self.name]
        used_indices, cell_indices = np.unique(axis.index, return_inverse=True)
        return [self.load_tables(axis.values[index]) for index in used_indices], cell_indices


NO_TABLES = RuleTables()


def make_house_rules_parameter(
    functions: Iterable[RuleFunction], used_functions: Iterable[RuleFunction] | None = None
) -> HouseRulesParameter:
    """Return the parameter for a model that calls `used_functions` (by default, all) of a game's `functions`."""
    functions = tuple(functions)
    used_functions = functions if used_functions is None else tuple(used_functions)
    doc = f"A file of @simcc.house_rule functions, to replace {', '.join(each.name for each in used_functions)}."
    return HouseRulesParameter(HOUSE_RULES, doc, NO_HOUSE_RULES, functions, used_functions)


@lru_cache(maxsize=64)
def _build_tables(parameter: HouseRulesParameter, rules: HouseRules, source: str) -> RuleTables:
    functions = {function.name: function for function in parameter.functions}
    game_prefix = f"{parameter.functions[0].name.partition('.')[0]}."
    has_rule_for_game = any(each.rule_name.startswith(game_prefix) for each in rules.replacements)
    tables: dict[RuleFunction, Table] = {}
    used_labels, unused_labels, seen_names = [], [], set()
    for replacement in rules.replacements:
        name, function = replacement.rule_name, functions.get(replacement.rule_name)
        if function is None and (name.startswith(game_prefix) or "." not in name or not has_rule_for_game):
            raise replacement.make_error(str(make_unknown_name_error("rule function", name, functions)))
        if name in seen_names:
            raise replacement.make_error(f"{name} is replaced twice. Put each version in a file of its own.")
        seen_names.add(name)
        label = f"{replacement.function.__name__} for {name}"
        if function is not None and function in parameter.used_functions:
            tables[function] = function.tabulate_replacement(replacement)
            used_labels.append(label)
        else:
            unused_labels.append(label)
    headings = {"House rules in force": used_labels, "House rules with no effect on this model": unused_labels}
    notes = [f"{heading}{source}: {', '.join(labels)}." for heading, labels in headings.items() if labels]
    return RuleTables(tables, tuple(notes))
