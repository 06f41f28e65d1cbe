"""The context in which an experiment's study runs: its model, roster, parameter grid and sampler."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from scipy.stats import qmc

from simcc.engine.errors import UserError
from simcc.engine.model import Model, Outcome
from simcc.engine.parameter_grid import Axis, ParameterGrid
from simcc.engine.parameters import MAX_CELLS, normalize_identifier
from simcc.study.execution.sampling import Sampler
from simcc.study.experiments.schema import Experiment
from simcc.study.odds import BATCH_CELLS, evaluate_cells
from simcc.study.outcomes import choose_primary_outcome, find_outcome
from simcc.study.sweep import RosterSource, build_grid, check_size, find_parameter, make_grid, parse_sweep

AxisValues = Mapping[str, list[Any]]


@dataclass
class Plan:
    """The file names in `experiment` are already resolved to paths."""

    experiment: Experiment
    model: Model
    load_roster: RosterSource
    sampler: Sampler

    def reject_keys(self, *keys: str) -> None:
        """Raise `UserError` if the experiment sets any of `keys`, which its study would ignore."""
        for key in keys:
            if getattr(self.experiment, key) is not None:
                raise UserError(f"{key} does not apply to this [{self.experiment.study_name}]: remove it.")

    def parse_sweep(self) -> dict[str, list[Any]]:
        self._reject_top_level_keys(self.experiment.sweep)
        return parse_sweep(self.model, self.experiment.sweep, self.load_roster)

    def parse_overrides(self, overrides: Mapping[str, Any]) -> dict[str, list[Any]]:
        """Parse settings that replace or extend those of the sweep, and return only those."""
        self._reject_top_level_keys(overrides)
        names = [find_parameter(self.model, key, self.load_roster)[0] for key in overrides]
        others = {name: axis for name, axis in self.parse_sweep().items() if name not in names and "." not in name}
        merged = parse_sweep(self.model, others | dict(overrides), self.load_roster)
        return {name: merged[name] for name in names if name in merged}

    def _reject_top_level_keys(self, settings: Mapping[str, Any]) -> None:
        parameter_names = {parameter.name for parameter in self.model.parameters}
        top_level_keys = type(self.experiment).model_fields.keys() - parameter_names
        for key in settings:
            if normalize_identifier(key) in top_level_keys:
                raise UserError(
                    f"{key} is not a parameter of {self.model.name}: move its line above the first [table]."
                )

    def build_grid(self, values: AxisValues, rows_per_cell: int = 1, max_row_count: int = MAX_CELLS) -> ParameterGrid:
        """Return the full grid, or a Sobol sample of it if the experiment sets `samples`."""
        sample_count = self.experiment.samples
        check_size((sample_count or math.prod(map(len, values.values()))) * rows_per_cell, max_row_count)
        if sample_count is None:
            return build_grid(self.model, values, self.load_roster)
        if not (swept_names := list_swept_names(values)):
            raise UserError(f"samples = {sample_count} needs a parameter in [sweep] with more than one value.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The balance properties")  # counts other than powers of two are allowed
            points = qmc.Sobol(len(swept_names), rng=self.experiment.seed).random(sample_count)
        return self.build_grid_from_indices(values, convert_points_to_indices(values, points))

    def build_grid_from_indices(self, values: AxisValues, indices: NDArray[np.intp]) -> ParameterGrid:
        """`indices` has a row for each cell, and a column for each swept parameter."""
        indices_by_name = dict(zip(list_swept_names(values), indices.T, strict=True))
        zeros = np.zeros(len(indices), np.intp)
        axes = {name: Axis(axis, indices_by_name.get(name, zeros)) for name, axis in values.items()}
        return make_grid(self.model, axes, len(indices), self.load_roster)

    def list_outcomes(self, cells: ParameterGrid) -> tuple[Outcome, ...]:
        return (*self.model.outcomes, *self.model.prepare(cells.select_cells(slice(BATCH_CELLS))).extra_outcomes)

    def find_outcome(self, name: str, outcomes: Sequence[Outcome]) -> Outcome:
        return find_outcome(self.model, name, outcomes)

    def select_main_outcomes(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """Return the outcomes that the `plot` key names, or else the primary outcome."""
        if self.experiment.plot:
            return [self.find_outcome(name, outcomes) for name in self.experiment.plot]
        kinds = {outcome.name: outcome.kind.value for outcome in outcomes}
        return [self.find_outcome(choose_primary_outcome(kinds), outcomes)]

    def evaluate_cells(self, cells: ParameterGrid) -> pd.DataFrame:
        return evaluate_cells(self.model, cells, self.sampler, self.experiment.trials, self.experiment.precision)


def list_swept_names(values: AxisValues) -> list[str]:
    return [name for name, axis in values.items() if len(axis) > 1]


def convert_points_to_indices(values: AxisValues, points: NDArray[np.float64]) -> NDArray[np.intp]:
    """Map points of the unit cube to indices on the swept axes. Each value of an axis is equally likely."""
    return (points * [len(values[name]) for name in list_swept_names(values)]).astype(np.intp)


def override_values(cells: ParameterGrid, values: Mapping[str, Any]) -> ParameterGrid:
    """Return `cells` with each parameter in `values` fixed at its value."""
    zeros = np.zeros(len(cells), np.intp)
    return replace(cells, axes={**cells.axes, **{name: Axis([value], zeros) for name, value in values.items()}})
