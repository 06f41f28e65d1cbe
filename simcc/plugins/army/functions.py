"""A game's attack and morale functions, and their exact odds for given units."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Real
from types import FunctionType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import make_unknown_name_error
from simcc.engine.io.validation import get_field_names, normalize_key
from simcc.plugins.army.sheet import ENGINE_STATS, ArmyUnit
from simcc.plugins.army.state import WORD_COUNT
from simcc.plugins.dependencies import (
    is_argument_used,
    list_referenced_names,
    list_user_functions,
    reject_impure_functions,
)
from simcc.plugins.roll_function import RollFunction

ATTACK_ARGUMENTS = ("attacker", "target", "distance", "moved")
MORALE_ARGUMENTS = ("unit", "lost")
MAX_DAMAGE = 10_000  # of one attack; more counts as this much
MAX_CACHED_PAIR_COUNT = 200_000

type Arguments = tuple[tuple[str, Any], ...]  # the values of the functions' own parameters


class UnitView:
    """A unit as the designer's function sees it. Each attribute that is read is added to `read_names`."""

    def __init__(self, unit: ArmyUnit, read_names: dict[str, None]) -> None:
        vars(self).update(_unit=unit, _read_names=read_names)

    def __getattr__(self, name: str) -> Any:
        unit_type: Any = type(self._unit)
        if name.startswith("_") or (field := get_field_names(unit_type).get(normalize_key(name))) is None:
            columns = dict.fromkeys(["name", "cost", *unit_type.sheet_fields, *ENGINE_STATS])
            raise AttributeError(make_unknown_name_error("column of the sheet", name, columns))
        self._read_names[name] = None
        vars(self)[name] = self._unit.get_column_value(field)
        return vars(self)[name]

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError(f"a game cannot change {name} of a unit: use a local variable")

    def __repr__(self) -> str:
        return str(self._unit.name)


def get_read_values(view: UnitView, read_names: Mapping[str, None]) -> tuple[Any, ...]:
    return tuple(getattr(view, name, None) for name in read_names)


def is_argument_read(function: RollFunction, name: str) -> bool:
    """Return whether the function's body or one of its rolls reads the argument `name`."""
    roll_dependencies = {function.names[index] for roll in function.rolls for index in roll.dependency_indices}
    return name in function.argument_names and (name in roll_dependencies or is_argument_used(function.function, name))


def is_damage(result: Any) -> bool:
    return isinstance(result, Real | np.bool_) and float(result) >= 0 and float(result).is_integer()


def is_flag(result: Any) -> bool:
    return isinstance(result, bool | np.bool_)


class GameFunctions:
    """Evaluates the functions as they are now. Two units that agree in every column read so far share their odds.

    `damage_thresholds` holds each distinct distribution of damage, as the probabilities of at least 1, 2, … in words.
    """

    def __init__(self, attack: FunctionType, morale: FunctionType | None) -> None:
        reject_impure_functions((attack, morale))
        self._attack, self._morale = RollFunction(attack), RollFunction(morale) if morale else None
        self.uses_distance, self.uses_moved = (is_argument_read(self._attack, name) for name in ("distance", "moved"))
        self._code_names = {
            name for function in list_user_functions((attack, morale)) for name in list_referenced_names(function)
        }
        self._attacker_reads: dict[str, None] = {}
        self._target_reads: dict[str, None] = {}
        self._morale_reads: dict[str, None] = {}
        self.damage_thresholds: list[tuple[int, ...]] = [()]
        self._damage_indices: dict[tuple[int, ...], int] = {(): 0}
        self._indices_by_pair: dict[Any, NDArray[np.int64]] = {}

    def list_used_names(self) -> set[str]:
        """Return the normalized names that may be columns: those in the code, and any that were read indirectly."""
        return set(map(normalize_key, self._code_names.union(self._attacker_reads, self._target_reads)))

    def tabulate_damage(self, units: Sequence[ArmyUnit], max_distance: int, arguments: Arguments) -> NDArray[np.int64]:
        """Return indices into `damage_thresholds`, by attacker, target, distance and `moved`.

        The last distance is beyond every attacker's range or beyond `max_distance`.
        """
        ranges = [min(unit.get_engine_stat("range"), max_distance) for unit in units]
        indices = np.zeros((len(units), len(units), max(ranges, default=0) + 2, 1 + self.uses_moved), np.int64)
        if len(self._indices_by_pair) > MAX_CACHED_PAIR_COUNT:
            self._indices_by_pair.clear()
        targets = [UnitView(unit, self._target_reads) for unit in units]
        for unit, max_range, row in zip(units, ranges, indices, strict=True):
            attacker, distances = UnitView(unit, self._attacker_reads), range(max_range * self.uses_distance + 1)
            for target, cells in zip(targets, row, strict=True):
                cells[: max_range + 1] = self._tabulate_pair(attacker, target, distances, arguments)
        return indices

    def compute_mean_damage(self, attacker: ArmyUnit, target: ArmyUnit, arguments: Arguments) -> float:
        """Return the sum of the mean damage in contact, at half range and at full range, moving or not."""
        views = UnitView(attacker, self._attacker_reads), UnitView(target, self._target_reads)
        max_range = attacker.get_engine_stat("range") * self.uses_distance
        indices = self._tabulate_pair(*views, tuple({0, max_range // 2, max_range}), arguments)
        return sum(sum(self.damage_thresholds[index]) for index in indices.flat) / WORD_COUNT

    def tabulate_morale(self, unit: ArmyUnit, arguments: Arguments) -> NDArray[np.float64]:
        """Return the probability of passing a test, by the figures that the unit has lost."""
        probabilities = np.ones(unit.get_engine_stat("figures"))
        if self._morale:
            values = dict(arguments, unit=UnitView(unit, self._morale_reads))
            for lost in range(len(probabilities) if is_argument_read(self._morale, "lost") else 1):
                distribution = self._morale.compute_distribution(values | {"lost": lost}, is_flag, "True or False")
                probabilities[lost:] = distribution.get(True, 0.0)
        return probabilities

    def _tabulate_pair(
        self, attacker: UnitView, target: UnitView, distances: Sequence[int], arguments: Arguments
    ) -> NDArray[np.int64]:
        def make_key() -> Any:
            values = get_read_values(attacker, self._attacker_reads), get_read_values(target, self._target_reads)
            return values, distances, arguments

        with suppress(KeyError):
            return self._indices_by_pair[make_key()]
        indices = np.zeros((len(distances), 1 + self.uses_moved), np.int64)
        for row, moved in np.ndindex(indices.shape):
            indices[row, moved] = self._index_damage(attacker, target, distances[row], bool(moved), arguments)
        self._indices_by_pair[make_key()] = indices  # the key now has any column that this pair was the first to read
        return indices

    def _index_damage(
        self, attacker: UnitView, target: UnitView, distance: int, moved: bool, arguments: Arguments
    ) -> int:
        values = dict(arguments, attacker=attacker, target=target, distance=distance, moved=moved)
        distribution = self._attack.compute_distribution(values, is_damage, "damage as a whole number from 0 up")
        thresholds: list[int] = []
        at_least = 1.0
        for damage, probability in sorted(distribution.items()):
            if threshold := round(at_least * WORD_COUNT):
                thresholds += [threshold] * (min(int(damage), MAX_DAMAGE) - len(thresholds))
            at_least -= probability
        index = self._damage_indices.setdefault(tuple(thresholds), len(self.damage_thresholds))
        if index == len(self.damage_thresholds):
            self.damage_thresholds.append(tuple(thresholds))
        return index


def list_own_parameters(function: FunctionType, given_names: Sequence[str]) -> list[inspect.Parameter]:
    """Return the arguments of `function` that are neither rolls nor among the `given_names` that the battle passes."""
    parameters = inspect.signature(function, eval_str=True).parameters
    return [parameters[name] for name in RollFunction(function).argument_names if name not in given_names]
