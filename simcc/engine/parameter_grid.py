"""The cells of a sweep, stored by column. A cell has one value of each parameter."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.parameters import Parameter

if TYPE_CHECKING:  # a dataclass would resolve a lazy import, and rolls on raw stats do without pydantic
    from simcc.engine.roster import Roster


@dataclass(frozen=True)
class Axis:
    """A parameter's values, and each cell's index into them."""

    values: list[Any]
    index: NDArray[np.intp]


@dataclass(frozen=True)
class Variant:
    """The parameter values and stat changes that a group of cells shares."""

    values: dict[str, Any]
    base_roster: Callable[[], Roster[Any]]
    changes: dict[tuple[str, str], Any]

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def build_roster(self) -> Roster[Any]:
        return self.base_roster().with_changes(self.changes)


@dataclass(frozen=True)
class ParameterGrid:
    """`axes` holds the specified values: parameters by name, and unit stats as `Tiger I.morale`."""

    parameters: Mapping[str, Parameter]
    axes: Mapping[str, Axis]
    size: int
    roster: Callable[[], Roster[Any]]  # called only if units are named, since loading takes time

    def __len__(self) -> int:
        return self.size

    def is_specified(self, name: str) -> bool:
        return name in self.axes

    @property
    def stat_axes(self) -> list[str]:
        return [name for name in self.axes if name not in self.parameters]

    def list_unused_parameter_notes(self, units: Iterable[Any]) -> list[str]:
        """A note for each stat that is set or swept for a unit that is not in `units`."""
        present = {unit.name for unit in units}
        unit_names = {stat: stat.rpartition(".")[0] for stat in self.stat_axes}
        return [
            f"{stat} has no effect where {unit} takes no part."
            for stat, unit in unit_names.items()
            if unit not in present
        ]

    def select_cells(self, rows: slice | NDArray[np.intp]) -> ParameterGrid:
        axes = {name: Axis(axis.values, axis.index[rows]) for name, axis in self.axes.items()}
        return replace(self, axes=axes, size=len(range(self.size)[rows] if isinstance(rows, slice) else rows))

    def get_numeric_values(self, name: str) -> Any:
        """A parameter's numeric encoding: an array by cell, or a scalar if it has one value."""
        parameter = self.parameters[name]
        if name not in self.axes:
            if parameter.default is None:
                raise UserError(f"Give {name}=…: {parameter.doc}")
            return np.float64(parameter.to_number(parameter.default))
        axis = self.axes[name]
        numbers = np.array([parameter.to_number(value) for value in axis.values], dtype=np.float64)
        return numbers[0] if len(numbers) == 1 else numbers[axis.index]

    def group_variants(self, *names: str) -> tuple[list[Variant], NDArray[np.intp]]:
        """The distinct combinations of these parameters and of all stat changes, and each cell's index into them."""
        stats = self.stat_axes
        group = np.zeros(self.size, dtype=np.intp)
        first_cells = group[:1]
        for name in (*names, *stats):
            if name in self.axes and len((axis := self.axes[name]).values) > 1:
                _, first_cells, group = np.unique(group * len(axis.values) + axis.index, True, True)
        return [
            Variant(
                {name: self.get_value(name, cell) for name in names},
                self.roster,
                {(name.rpartition(".")[0], name.rpartition(".")[2]): self.get_value(name, cell) for name in stats},
            )
            for cell in first_cells
        ], group

    def get_value(self, name: str, cell: int) -> Any:
        """One cell's value, or the default, which may be None."""
        axis = self.axes.get(name)
        return self.parameters[name].default if axis is None else axis.values[axis.index[cell]]
