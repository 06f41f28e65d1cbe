"""Reading stats from the units that a sweep names."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simcc.engine.errors import UserError
from simcc.engine.parameter_grid import ParameterGrid


class UnitStatReader:
    """Reads stats, by cell, from the unit that `parameter` names. `units` is empty if it is not specified."""

    def __init__(self, cells: ParameterGrid, parameter: str) -> None:
        self.cells, self.parameter = cells, parameter
        self.units: list[Any] = []
        self.notes: list[str] = []
        if cells.is_specified(parameter):
            variants, self.index = cells.group_variants(parameter)
            self.units = [variant.build_roster().find(variant[parameter]) for variant in variants]
            self.notes += cells.roster().list_notes(self.units)

    def reject_units(self, is_invalid: Callable[[Any], Any], reason: str) -> None:
        for unit in filter(is_invalid, self.units):
            raise UserError(f"{self.parameter}={unit.name}: {reason}")

    def read_each(self, read: Callable[[Any], Any], fallback: Any = 0) -> Any:
        return np.array([read(unit) for unit in self.units], float)[self.index] if self.units else fallback

    def read_stat(self, name: str, read: Callable[[Any], Any], fallback: Any = None) -> Any:
        """The first that exists of: parameter `name`, the unit's stat, `fallback`, and the parameter's default."""
        if self.cells.is_specified(name) or (not self.units and fallback is None):
            return self.cells.get_numeric_values(name)
        return self.read_each(read, fallback)
