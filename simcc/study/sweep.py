"""Parsing a sweep into a parameter grid, and building its result table."""

import math
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.model import Model
from simcc.engine.parameter_grid import Axis, ParameterGrid
from simcc.engine.parameters import MAX_CELLS, Parameter, Text, UnitName, normalize_identifier, split_names
from simcc.games import get_game
lazy from simcc.engine.roster import Roster

RosterFile = str | os.PathLike[str] | None
type RosterSource = Callable[[], Roster[Any]]


def find_roster_loader(model: Model) -> Callable[[Path | None], Roster[Any]] | None:
    game = get_game(model.name.partition(".")[0])
    return game.read_roster if game and game.load_roster else None


def make_roster_loader(model: Model, units: RosterFile) -> RosterSource:
    """The roster of the model's game, loaded on first call. A file in `units` is validated immediately."""

    @cache
    def load_roster() -> Roster[Any]:
        loader = find_roster_loader(model)
        if loader is None:
            raise UserError(f"{model.name} has no units.")
        return loader(None if units is None else Path(units))

    if units is not None:
        load_roster()
    return load_roster


def find_parameter(model: Model, name: str, roster: RosterSource) -> tuple[str, Parameter]:
    """A parameter or a `unit.stat`, with its canonical name."""
    for parameter in model.parameters:
        if parameter.name == normalize_identifier(name):
            return parameter.name, parameter
    unit, _, stat = name.rpartition(".")
    if not unit:
        is_weight = "weight" in name.casefold()
        names = [parameter.name for parameter in model.parameters if is_weight or not parameter.player_weight]
        raise make_unknown_name_error(f"parameter of {model.name}", name, names)
    parameter = roster().get_stat_parameter(normalize_identifier(stat))
    return f"{roster().find(unit).name}.{parameter.name}", parameter


def parse_sweep(model: Model, given: Mapping[str, Any], roster: RosterSource) -> dict[str, list[Any]]:
    """The parsed values of each parameter in `given`. A value of None is skipped."""
    values: dict[str, list[Any]] = {}
    for typed_name, value in given.items():
        name, parameter = find_parameter(model, typed_name, roster)
        if name in values:
            raise UserError(f"{name} is given twice.")
        if isinstance(value, str) and "," in value and isinstance(parameter, Text | UnitName):
            value = split_names(value, [unit.name for unit in roster()] if find_roster_loader(model) else ())
        if value is not None:
            values[name] = parameter.sweep(value)
            if isinstance(parameter, UnitName):
                values[name] = [roster().find(unit).name for unit in values[name]]
    reject_unused_stats(model, values)
    return values


def reject_unused_stats(model: Model, values: Mapping[str, list[Any]]) -> None:
    """Reject a stat of a unit that no `UnitName` parameter names. A `Text` parameter, such as a force, may name any."""
    if any(type(parameter) is Text for parameter in model.parameters):
        return
    named = [values.get(parameter.name, []) for parameter in model.parameters if isinstance(parameter, UnitName)]
    for name in values:
        unit = name.rpartition(".")[0]
        if unit and not any(unit in units for units in named):
            raise UserError(f"{name} would change nothing, since no parameter names {unit}.")


def make_grid(model: Model, axes: Mapping[str, Axis], size: int, roster: RosterSource) -> ParameterGrid:
    return ParameterGrid({parameter.name: parameter for parameter in model.parameters}, axes, size, roster)


def parse_grid(model: Model, given: Mapping[str, Any], units: RosterFile = None) -> ParameterGrid:
    """Every combination of the given values, the first parameter changing slowest."""
    roster = make_roster_loader(model, units)
    return build_grid(model, parse_sweep(model, given, roster), roster)


def parse_rows(model: Model, rows: pd.DataFrame, given: Mapping[str, Any], units: RosterFile) -> ParameterGrid:
    """A cell for each of `rows` and each combination of the `given` values, which change fastest.

    An empty entry has the default value. A column that names no parameter or stat is ignored, with a warning.
    """
    roster, columns, ignored = make_roster_loader(model, units), {}, []
    for title, column in rows.items():
        try:
            name, parameter = find_parameter(model, str(title), roster)
        except UserError:
            ignored.append(str(title))
            continue
        if name in columns:
            raise UserError(f"{name} is given twice.")
        columns[name] = _parse_column(name, parameter, column, roster)
    if not columns or rows.empty:
        raise UserError(f"The table needs a row, and a column that is a parameter of {model.name}.")
    if ignored:
        warnings.warn(f"Ignored columns that are not parameters of {model.name}: {', '.join(ignored)}.", stacklevel=3)
    names = [find_parameter(model, key, roster)[0] for key, value in given.items() if value is not None]
    if repeated := columns.keys() & names:
        raise UserError(f"{min(repeated)} is given twice: as a column, and as a parameter.")
    values = parse_sweep(
        model,
        {**{name: [*dict.fromkeys(columns[name])] for name in columns if None not in columns[name]}, **given},
        roster,
    )
    sweep = build_grid(model, {name: values[name] for name in names}, roster)
    check_size(len(rows) * len(sweep))
    row_axes = build_row_grid(model, columns, roster).select_cells(np.arange(len(rows)).repeat(len(sweep))).axes
    sweep_axes = sweep.select_cells(np.tile(np.arange(len(sweep)), len(rows))).axes
    return make_grid(model, {**row_axes, **sweep_axes}, len(rows) * len(sweep), roster)


def _parse_column(name: str, parameter: Parameter, column: pd.Series, roster: RosterSource) -> list[Any]:
    unit = name.rpartition(".")[0]
    default = getattr(roster().find(unit), parameter.name) if unit else parameter.default
    codes, entries = pd.factorize(column)
    values = [parameter.parse(entry) for entry in entries]
    if isinstance(parameter, UnitName):
        values = [roster().find(value).name for value in values]
    if (codes < 0).any() and default is None and type(parameter) is not Text:
        raise UserError(f"{name} is empty in row {column.index[int(codes.argmin())]}, and has no default.")
    values.append(default)  # an empty entry has the code -1
    return [values[code] for code in codes]


def build_row_grid(model: Model, columns: Mapping[str, Sequence[Any]], roster: RosterSource) -> ParameterGrid:
    """A cell for each row of `columns`, which hold parsed values."""
    axes = {}
    for name, column in columns.items():
        indices = {value: index for index, value in enumerate(dict.fromkeys(column))}
        axes[name] = Axis([*indices], np.array([indices[value] for value in column], np.intp))
    return make_grid(model, axes, len(next(iter(columns.values()))), roster)


def check_size(size: int, limit: int = MAX_CELLS) -> None:
    if size > limit:
        raise UserError(f"This sweep has {size:,} cells: the limit is {limit:,}.")


def build_grid(model: Model, values: Mapping[str, list[Any]], roster: RosterSource) -> ParameterGrid:
    """As `parse_grid`, from parsed values."""
    size = repeats = math.prod(len(axis) for axis in values.values())
    check_size(size)
    axes = {}
    for name, axis in values.items():
        repeats //= len(axis)
        axes[name] = Axis(axis, np.tile(np.arange(len(axis)).repeat(repeats), size // (repeats * len(axis))))
    return make_grid(model, axes, size, roster)


def format_cell(cells: ParameterGrid, cell: int) -> str:
    """Return a cell's swept parameters, as `distance=4 facing=rear`."""
    return " ".join(
        f"{name}={cells.get_value(name, cell)}" for name, axis in cells.axes.items() if len(axis.values) > 1
    )


def format_sampling_notes(cells: ParameterGrid, reasons: Mapping[int, str]) -> list[str]:
    """Return a note for each of the distinct `reasons`, which say by cell why it was sampled."""
    notes = []
    for reason in filter(None, dict.fromkeys(reasons.values())):
        first, *others = (cell for cell in reasons if reasons[cell] == reason)
        row = format_cell(cells, first)
        subject = f"The row {row} is" if row else "This is"
        notes.append(
            f"{subject} sampled, because it has {reason}."
            + (f" The same holds for {len(others):,} more {'row' if len(others) == 1 else 'rows'}." if others else "")
        )
    return notes


def build_table(cells: ParameterGrid, columns: Mapping[str, Any], notes: tuple[str, ...] = ()) -> pd.DataFrame:
    """The given parameters, then `columns`. `attrs` holds the notes and the parameter column names."""
    parameters = {name: pd.Series(axis.values).array.take(axis.index) for name, axis in cells.axes.items()}
    frame = pd.DataFrame({**parameters, **columns}, copy=False)
    frame.attrs = {"notes": list(notes), "parameters": list(parameters)}
    return frame
