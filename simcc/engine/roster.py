"""A roster: the units of one game, with lookup by name and stat overrides."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
lazy import pandas as pd

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.spreadsheets import ColumnCheck, Table, read_rows
from simcc.engine.io.validation import (
    FieldAliases,
    FieldError,
    get_choices,
    get_field_names,
    get_field_types,
    list_validation_errors,
    normalize_key,
)
from simcc.engine.name_index import MAX_NAME_LENGTH, NameIndex, format_names, normalize_name
from simcc.engine.nations import get_alliance, normalize_nation
from simcc.engine.parameters import Flag, Integer, Number, Parameter

MAX_COST = 999_999
NO_ROLL = 999  # an empty cell among targets such as 4+: no die reaches it
ESTIMATE_NOTICE = (
    "Unit stats are estimates, not the printed counters. To enter the printed values, run "
    "`simcc units --out my_units.xlsx`, type them in, clear the estimated column, and add `--units my_units.xlsx`."
)


def _normalize_label(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).replace("\N{ZERO WIDTH SPACE}", "").split())
    if not text or any(unicodedata.category(character) == "Cc" for character in text):
        raise ValueError(f"expected printable text, not {text!r}")
    return text


Label = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_normalize_label)]


class BaseUnit(BaseModel):
    """The fields common to all games. A game's subclass adds its stats as fields, which are the roster's columns."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: Annotated[Label, FieldAliases("unit, unit name, vehicle, tank, model, counter")]
    nation: Annotated[Label | None, FieldAliases("nationality, country, nat, army, faction")] = None
    year: Annotated[int | None, Field(ge=0, le=9999), FieldAliases("yr, from year, introduced, available")] = None
    # A default of 0 is replaced by `compute_rule_cost`.
    cost: Annotated[int, Field(ge=1, le=MAX_COST), FieldAliases("points, pts, price, point cost, points cost")] = 0
    estimated: Annotated[bool, FieldAliases("estimate, est")] = False

    @property
    def alliance(self) -> str | None:
        """`axis`, `allies`, or None if the nation is not given or not known."""
        return get_alliance(self.nation) if self.nation else None

    @property
    def unmodelled_abilities(self) -> list[str] | None:
        """The abilities that have no effect in simcc, or None if the game's units list no abilities."""
        return None

    def compute_rule_cost(self) -> int | None:
        """Return the cost by the game's formula, or None if it has none."""
        return None

    def check_stats(self) -> None:
        """Raise `FieldError` if the stats are inconsistent."""

    @model_validator(mode="after")
    def _validate_and_set_cost(self) -> Self:
        self.check_stats()
        if not (cost := self.cost or self.compute_rule_cost()):
            raise FieldError("cost", "a value is needed")
        self.__dict__["cost"] = cost  # bypasses `frozen`
        return self


def read_units[U: BaseUnit](
    path: Path | str,
    unit_type: type[U],
    check_columns: ColumnCheck | None = None,
    name_key: Callable[[str], str] = normalize_name,
) -> Table[U]:
    """Read a roster file. Units of different nations that share a name are renamed `NAME (NATION)`.

    Args:
        path: The file.
        unit_type: The game's unit class.
        check_columns: As for `read_rows`.
        name_key: Names with equal keys count as the same name.
    """

    def get_unique_key(unit: U) -> tuple[str, str]:
        return name_key(unit.name), normalize_key(normalize_nation(unit.nation or ""))

    table = read_rows(path, unit_type, get_unique_key, check_columns)
    name_counts = Counter(name_key(unit.name) for unit in table.rows)
    new_names = {
        index: f"{unit.name} ({unit.nation})"
        for index, unit in enumerate(table.rows)
        if unit.nation and name_counts[name_key(unit.name)] > 1
    }
    if not new_names:
        return table
    units = tuple(
        unit.model_copy(update={"name": new_names[index]}) if index in new_names else unit
        for index, unit in enumerate(table.rows)
    )
    note = (
        f"{Path(path).name}: Units that share a name are told apart by nation: {format_names([*new_names.values()])}."
    )
    return replace(table, rows=units, notes=(*table.notes, note))


class Roster[U: BaseUnit]:
    """The units of one game.

    Args:
        units: At least one unit, each with a different name.
        notes: Notes to attach to every result.
        nicknames: The full name for each short name that would otherwise match several units.
    """

    def __init__(
        self, units: Iterable[U], notes: Iterable[str] = (), nicknames: Mapping[str, str] | None = None
    ) -> None:
        self.units = tuple(units)
        self.nicknames = dict(nicknames or {})
        self._notes = tuple(notes)
        self._name_index = NameIndex([unit.name for unit in self.units], self.nicknames)
        if not self.units or len(self._name_index.exact_indices) < len(self.units):
            raise UserError("A roster needs at least one unit, and a different name for each.")

    def __len__(self) -> int:
        return len(self.units)

    def __iter__(self) -> Iterator[U]:
        return iter(self.units)

    def find_index(self, name: str) -> int:
        return self._name_index.find_index(name)

    def find(self, name: str) -> U:
        """Return the unit called `name`, in any case and spacing, or the only unit whose name contains it."""
        return self.units[self.find_index(name)]

    def parse_force(self, text: str) -> list[U]:
        """Return the units of a force such as `2x NAME + NAME`, with an entry for each copy."""
        return [self.units[index] for index in self._name_index.parse_force(text)]

    def parse_force_with_states(self, text: str, states: Sequence[str]) -> list[tuple[int, frozenset[str]]]:
        """Return the index and the starting states of each copy in a force such as `2x NAME (STATE) + NAME`."""
        return self._name_index.parse_force_with_states(text, states)

    def get_stat_parameter(self, stat: str) -> Parameter:
        """Return the parameter that validates and sweeps `stat`, under the stat's canonical name."""
        unit_type = type(self.units[0])
        name = self._resolve_stat_name(stat)
        doc = f"A unit's {name.replace('_', ' ')}."
        if get_field_types(unit_type)[name] is bool:
            return Flag(name, doc, None)
        schema = unit_type.model_json_schema()["properties"][name]
        bounds = schema.get("anyOf", [schema])[0]
        parameter_type = Number if get_field_types(unit_type)[name] is float else Integer
        return parameter_type(name, doc, low=bounds.get("minimum", 0), high=bounds.get("maximum", MAX_COST))

    def _resolve_stat_name(self, stat: str) -> str:
        unit_type = type(self.units[0])
        stats = [
            name
            for name, annotation in get_field_types(unit_type).items()
            if annotation in (int, float, bool) and name != "estimated"
        ]
        if (name := get_field_names(unit_type).get(normalize_key(stat), "")) not in stats:
            raise make_unknown_name_error("stat", stat.strip(), stats)
        return name

    def with_changes(self, changes: Mapping[tuple[str, str], Any]) -> Roster[U]:
        """Return a copy with `changes` by (unit name, stat). A cost that equalled the rule's formula is recomputed."""
        if not changes:
            return self
        stats_by_index: dict[int, dict[str, Any]] = {}
        for (name, stat), value in changes.items():
            stats = stats_by_index.setdefault(self.find_index(name), {})
            if (stat_name := self._resolve_stat_name(stat)) in stats:
                raise UserError(f"{self.find(name).name}.{stat_name} is given twice.")
            stats[stat_name] = value
        units = list(self.units)
        for index, stats in stats_by_index.items():
            units[index] = _apply_stats(units[index], stats)
        roster = copy(self)
        roster.units = tuple(units)
        return roster

    def list_notes(self, units: Iterable[U] | None = None) -> tuple[str, ...]:
        """Return the notes for a result that uses `units` (default: all)."""
        estimated = any(unit.estimated for unit in (self.units if units is None else units))
        return (ESTIMATE_NOTICE, *self._notes) if estimated else self._notes

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each unit, in a form that `read_units` reads back. Absent stats are missing values."""
        types = get_field_types(type(self.units[0]))
        last_columns = [name for name in ("cost", "estimated") if name in types]
        columns = {}
        for name in [*(name for name in types if name not in last_columns), *last_columns]:
            values = [getattr(unit, name) for unit in self.units]
            if get_choices(types[name]):
                values = [getattr(value, "value", value) for value in values]
            elif isinstance(values[0], tuple | frozenset):
                values = ["; ".join(map(str, value if isinstance(value, tuple) else sorted(value))) for value in values]
            columns[name] = pd.Series(values, dtype="Int64" if types[name] is int and None in values else None)
        frame = pd.DataFrame(columns)
        frame.attrs["notes"] = self.list_notes()
        return frame


def _apply_stats[U: BaseUnit](unit: U, stats: Mapping[str, Any]) -> U:
    values = dict(unit)
    if unit.cost == unit.compute_rule_cost():
        del values["cost"]
    try:
        return unit.model_validate(values | dict(stats))
    except ValidationError as error:
        location, message = list_validation_errors(error)[0]
        raise UserError(f"{'.'.join([unit.name, *map(str, location)])}: {message}.") from None
