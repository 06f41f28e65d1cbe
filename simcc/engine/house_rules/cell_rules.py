"""The rules in force in each cell of a sweep, for models that convert them to stats."""

from typing import Any, cast

import numpy as np

from simcc.engine.house_rules.parameter import HOUSE_RULES, HouseRulesParameter
from simcc.engine.house_rules.rule_function import RuleFunction
from simcc.engine.parameter_grid import ParameterGrid


class CellRules:
    """`cells` belong to a model that has the parameter `house_rules`."""

    def __init__(self, cells: ParameterGrid) -> None:
        parameter = cast("HouseRulesParameter", cells.parameters[HOUSE_RULES])
        self.rule_sets, self.indices = parameter.load_cell_tables(cells)
        self.notes = [note for rules in self.rule_sets for note in rules.notes]

    def is_replaced(self, *functions: RuleFunction) -> bool:
        """Whether any cell has a house rule for any of `functions`."""
        return any(function in rules.replaced for rules in self.rule_sets for function in functions)

    def evaluate(self, function: RuleFunction, *values: Any) -> Any:
        """Apply each cell's rule to `values`, which are scalars or arrays whose last axis is the cell."""
        first, *others = (function.look_up(rules.get_table(function), *values) for rules in self.rule_sets)
        for index, other in enumerate(others, 1):
            first = np.where(self.indices == index, other, first)
        return first
