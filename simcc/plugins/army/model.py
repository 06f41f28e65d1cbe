"""A game's battle model: its armies and settings become the kernel's rows and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.model import NO_UNIT, BattleModel, Forces
from simcc.engine.errors import UserError
from simcc.engine.game import Game
from simcc.engine.model import Job, PreparedInputs, Replay
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.roster import Roster
from simcc.plugins.army.functions import Arguments, GameFunctions
from simcc.plugins.army.job_model import create_job_model, play_job
from simcc.plugins.army.pricing import choose_budgets, find_stat_directions, list_stat_values
from simcc.plugins.army.replay_formatter import MAX_EVENT_COUNT, format_replay
from simcc.plugins.army.settings import (
    FORCES,
    MAX_FIGURES,
    SCOPE_NOTE,
    format_conditions,
    list_sheet_notes,
    list_used_fields,
)
from simcc.plugins.army.sheet import MAX_DISTANCE, ArmyUnit, read_army_sheet
from simcc.plugins.army.state import SETTING_NAMES, SETTINGS
from simcc.plugins.army.tables import TableVariant, build_tables
from simcc.plugins.dependencies import build_code_graph

FIGURES_PER_JOB = 2**20  # over all trials
FIGURES_PER_STACK = 8  # the work of a stack, in figures


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ArmyBattle(BattleModel):
    """Calling it calls the attack function. Its odds are evaluated again if `digest` has changed."""

    attack: FunctionType
    morale: FunctionType | None
    argument_names: Mapping[str, str]  # of the functions' own parameters, by the name of the model's parameter
    digest: str = field(default=cast(str, property(lambda self: self._compute_digest())), init=False)
    _functions: dict[str, GameFunctions] = field(default_factory=dict)  # by digest

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.attack(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<simcc game {self.game.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return create_job_model, (self.name, self.digest)

    @property
    def __wrapped__(self) -> FunctionType:
        return self.attack

    @property
    def game(self) -> Game:
        name = self.name.partition(".")[0]
        return Game(name, name, {self.name: ""}, self.read_roster)

    @property
    def functions(self) -> GameFunctions:
        if (digest := self.digest) not in self._functions:
            self._functions.clear()
            self._functions[digest] = GameFunctions(self.attack, self.morale)
        return self._functions[digest]

    def read_roster(self, path: Path | None) -> Roster[ArmyUnit]:
        if path is None:
            raise UserError(f"{self.game.name} has no built-in units: give its sheet with --units FILE.")
        return read_army_sheet(path, self.functions.list_used_names())

    def bind_roster(self, roster: Roster[Any]) -> ArmyBattle:
        defaults = {parameter.name: parameter.default for parameter in self.parameters}
        functions, arguments = self.functions, self._select_arguments(defaults)
        directions = find_stat_directions(functions, roster, arguments)
        budgets = self.budgets or choose_budgets(roster)
        return replace(
            self,
            budgets=budgets,
            default_budget=budgets[len(budgets) // 2],
            reference_unit=sorted(roster, key=lambda unit: (unit.cost, unit.name))[(len(roster) - 1) // 2].name,
            priced_stats=tuple(directions),
            stat_directions=directions,
            pricing_settings=(("distance", _choose_distance(roster, defaults["distance"])),),
        )

    def list_stat_values(self, roster: Roster[Any], unit: Any, stat: str, settings: Mapping[str, Any]) -> list[Any]:
        return list_stat_values(self.functions, roster, unit, stat, self._select_arguments(settings))

    def list_variations(self, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """Players who do not aim, and armies that start nearer or farther apart."""
        distances = {settings["distance"] // 2, min(settings["distance"] * 3 // 2, MAX_DISTANCE)} - {
            settings["distance"]
        }
        changes: dict[str, dict[str, Any]] = {f"distance={each}": {"distance": each} for each in sorted(distances)}
        return changes | ({"losses=random": {"losses": "random"}} if settings["losses"] == "aimed" else {})

    def get_profile(self, unit: Any) -> tuple[Any, ...]:
        fields = list_used_fields(type(unit), used_names := self.functions.list_used_names())
        fields += [name for name in ("name", "nation") if name in used_names]
        return tuple(getattr(unit, name) for name in fields if not self.stat_directions.get(name))

    def matchups(
        self, roster: Roster[Any], a: Forces, b: Forces, first_trials: NDArray[np.int64], settings: Mapping[str, Any]
    ) -> PreparedInputs:
        counts = np.stack([_count_copies(forces, len(roster)) for forces in (a, b)], axis=1)
        settings = {**settings, "distance": _choose_distance(roster, settings["distance"])}
        records = np.zeros(len(counts), SETTINGS)
        records["first_trial"] = first_trials
        for parameter in self.parameters:
            if parameter.name in SETTING_NAMES:
                records[parameter.name] = parameter.to_number(settings[parameter.name])
        values = {parameter.name: [settings[parameter.name]] for parameter in self.parameters[len(FORCES) :]}
        return self._build_inputs([(roster, settings)], records, counts, values)

    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        roster, records = cells.roster(), np.zeros(len(cells), SETTINGS)
        counts = np.stack([self._parse_armies(cells, side) for side in "ab"], axis=1)
        distance = _choose_distance(roster, cells.parameters["distance"].default)
        cells = replace(
            cells, parameters={**cells.parameters, "distance": replace(cells.parameters["distance"], default=distance)}
        )
        for name in cells.parameters.keys() & SETTING_NAMES:
            records[name] = cells.get_numeric_values(name)
        variants, records["variant"] = cells.group_variants("spill", *self.argument_names)
        values = {
            name: cells.axes[name].values if cells.is_specified(name) else [parameter.default]
            for name, parameter in [*cells.parameters.items()][len(FORCES) :]
        }
        inputs = self._build_inputs([(each.build_roster(), each.values) for each in variants], records, counts, values)
        units = [roster.units[index] for index in np.flatnonzero(counts.any(axis=(0, 1)))]
        notes = *inputs.notes, *roster.list_notes(units), *cells.list_unused_parameter_notes(units)
        return replace(inputs, notes=notes)

    def get_trials_per_job(self, setup: PreparedInputs) -> int:
        work = setup.tables["units"]["figures"].max(axis=0) * setup.rows["counts"]
        stack_count = np.count_nonzero(work) / len(work)
        return max(int(FIGURES_PER_JOB / (1 + work.sum() / len(work) + FIGURES_PER_STACK * stack_count)), 4)

    def play(self, job: Job) -> NDArray[np.int32]:
        return play_job(job)[0]

    def replay(self, cells: ParameterGrid, seed: int, trial: int) -> Replay:
        inputs = self.prepare(cells)
        results, log = play_job(Job(self.name, inputs, seed, trial, trial + 1), MAX_EVENT_COUNT)
        is_present = np.any([self._parse_armies(cells, side)[0] for side in "ab"], axis=0)
        names = [cells.roster().units[index].name for index in np.flatnonzero(is_present)]
        figures = inputs.rows["counts"][0] * inputs.tables["units"]["figures"][0]
        return Replay(format_replay(log, names, figures, results[0, 0]), notes=inputs.notes)

    def _compute_digest(self) -> str:
        defaults = [(parameter.name, parameter.default, parameter.expects) for parameter in self.parameters]
        return build_code_graph((self.name, defaults, self.budgets, self.attack, self.morale)).digest

    def _select_arguments(self, settings: Mapping[str, Any]) -> Arguments:
        return tuple((argument, settings[name]) for name, argument in self.argument_names.items())

    def _parse_armies(self, cells: ParameterGrid, side: str) -> NDArray[np.int16]:
        """Return the copies of each unit of the roster, by cell."""
        if not cells.is_specified(side):
            raise UserError(f'Give {side}=…: an army, such as "10x {cells.roster().units[0].name}".')
        roster, axis = cells.roster(), cells.axes[side]
        indices = ([roster.find_index(unit.name) for unit in roster.parse_force(text)] for text in axis.values)
        return np.array([np.bincount(force, minlength=len(roster)) for force in indices], np.int16)[axis.index]

    def _build_inputs(
        self,
        variants: Sequence[tuple[Roster[Any], Mapping[str, Any]]],
        records: NDArray[Any],
        counts: NDArray[np.int16],
        values: Mapping[str, Sequence[Any]],
    ) -> PreparedInputs:
        """`counts` is by cell, side and unit of the roster. The tables have only the units that take part."""
        present, functions = np.flatnonzero(counts.any(axis=(0, 1))), self.functions
        table_variants = [
            TableVariant([roster.units[index] for index in present], self._select_arguments(each), each["spill"])
            for roster, each in variants
        ]
        tables = build_tables(
            functions, table_variants, int((records["distance"] + records["extra_distance"]).max(initial=0))
        )
        rows = np.zeros(len(records), [("settings", SETTINGS), ("counts", np.int16, (2, len(present)))])
        rows["settings"], rows["counts"] = records, counts[..., present]
        figures = (rows["counts"] * tables.units["figures"][records["variant"], None]).sum(axis=2).max(initial=0)
        if figures > MAX_FIGURES:
            raise UserError(
                f"An army has {figures:,} figures: the limit is {MAX_FIGURES:,}. Use fewer units or points."
            )
        sheet_notes = list_sheet_notes(type(variants[0][0].units[0]), functions.list_used_names())
        notes = format_conditions(self.game.name, values), SCOPE_NOTE, *sheet_notes
        return PreparedInputs(rows, tables._asdict(), notes)


def _choose_distance(roster: Roster[ArmyUnit], distance: int | None) -> int:
    return max(unit.get_engine_stat("range") for unit in roster) if distance is None else distance


def _count_copies(forces: Forces, unit_count: int) -> NDArray[np.int16]:
    rows, slots = np.nonzero(forces != NO_UNIT)
    counts = np.bincount(rows * unit_count + forces[rows, slots], minlength=len(forces) * unit_count)
    return counts.reshape(len(forces), unit_count).astype(np.int16)
