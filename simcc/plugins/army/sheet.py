"""A designer's army list. Its unit class is built from the sheet, with a field for each column."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, PrivateAttr, create_model

from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets.cell_parsing import FALSE_TOKENS, GROUPED_NUMBER, NULL_TOKENS, TRUE_TOKENS, parse_cell
from simcc.engine.io.spreadsheets.grid import InvalidCell
from simcc.engine.io.spreadsheets.header import MAX_TITLE_LENGTH, TITLE_SUFFIX
from simcc.engine.io.spreadsheets.rows import Column, read_columns
from simcc.engine.io.validation import FieldAliases, get_field_names, normalize_key
from simcc.engine.roster import NO_ROLL, BaseUnit, Label, Roster, read_units
from simcc.plugins.army.state import MAX_UNIT_TYPES

MAX_COLUMN_COUNT = 100
MAX_STAT = 1_000_000
MAX_DISTANCE = 1_000
MAX_HEALTH = 1_000
MAX_UNIT_FIGURES = 500
MARKED_NUMBER = re.compile(r"(.*\d) ?(\+{1,2}|%|[\"″”]|''|in\.?|inch(?:es)?|cm|hex(?:es)?)", re.IGNORECASE)
DICE_NOTATION = re.compile(r"\d*d\d+( ?[+-] ?\d+)?", re.IGNORECASE)
NUMBER_FIELD = Field()
NUMBER_FIELD.annotation = float


@dataclass(frozen=True)
class EngineStat:
    """A stat that the battle rules read. An empty cell is `low`."""

    low: int
    high: int
    aliases: str


ENGINE_STATS = {
    "figures": EngineStat(1, MAX_UNIT_FIGURES, "models"),
    "health": EngineStat(1, MAX_HEALTH, "wounds, hit points, hp"),
    "move": EngineStat(0, MAX_DISTANCE, "movement"),
    "range": EngineStat(0, MAX_DISTANCE, "max range"),
}


class ArmyUnit(BaseUnit):
    """`engine_fields` maps each of `ENGINE_STATS` to its field, which is named after the designer's column."""

    allows_physical_units: ClassVar[bool] = True
    engine_fields: ClassVar[Mapping[str, str]] = {}
    sheet_fields: ClassVar[Sequence[str]] = ()  # those of the sheet's columns that `BaseUnit` lacks

    name: Annotated[Label, FieldAliases("unit, unit name, troop, troops, troop type, model")]
    _listed_name: str = PrivateAttr()  # which a renamed copy keeps, so that a rule for one unit still applies to it

    def model_post_init(self, context: Any) -> None:
        self._listed_name = self.name

    def get_column_value(self, field: str) -> Any:
        """Return a value as the game's functions see it. In a column of text, a number is still a number."""
        if field == "name":
            return self._listed_name
        return parse_marked_number(getattr(self, field)) if field in self.sheet_fields else getattr(self, field)

    def get_engine_stat(self, stat: str) -> int:
        value: int = getattr(self, self.engine_fields[stat])
        return value


def parse_marked_number(value: Any) -> Any:
    """Return the number in text such as `4`, `4+`, `12"` or `25%`. Any other value is returned as it is."""
    if not isinstance(value, str):
        return value
    digits, mark = match.groups() if (match := MARKED_NUMBER.fullmatch(value)) else (value, "")
    with suppress(ValueError):
        if isinstance(number := parse_cell(digits, NUMBER_FIELD), int | float):
            return number / 100 if mark == "%" else number
    return value


def read_army_sheet(path: Path, used_names: Set[str]) -> Roster[ArmyUnit]:
    """Read a sheet. `used_names` are the normalized attribute names in the game's code: their columns are strict."""
    columns = read_columns(path, _build_header_type(used_names), _check_columns)
    if len(columns) > MAX_COLUMN_COUNT:
        raise UserError(f"{path} has {len(columns):,} columns: the limit is {MAX_COLUMN_COUNT}.")
    unit_type, notes = _build_unit_type(columns, used_names)
    table = read_units(path, unit_type)
    if len(table.rows) > MAX_UNIT_TYPES:
        raise UserError(f"{path} has {len(table.rows):,} units: the limit is {MAX_UNIT_TYPES}.")
    return Roster(table.rows, [*table.notes, *(f"{path.name}: {note}" for note in notes)])


def _check_columns(fields: Set[str]) -> str | None:
    return None if "cost" in fields else "no column for cost."


def _build_header_type(used_names: Set[str]) -> type[ArmyUnit]:
    """Return a class with the fields that are known before the sheet is read, by which its header is found."""
    fields: dict[str, Any] = {stat: _make_engine_field(stat) for stat in ENGINE_STATS}
    known_names = get_field_names(create_model("Unit", __base__=ArmyUnit, **fields))
    fields |= {_make_field_name(name): (str, "") for name in sorted(used_names - known_names.keys() - {""})}
    return create_model("Unit", __base__=ArmyUnit, **fields)


def _build_unit_type(columns: Sequence[Column], used_names: Set[str]) -> tuple[type[ArmyUnit], list[str]]:
    """Return the class, and a note on each assumption about the sheet."""
    fields: dict[str, Any] = {}
    engine_fields, notes = {stat: stat for stat in ENGINE_STATS}, []
    columns = [column for column in columns if column.field not in ArmyUnit.model_fields]
    for column, name in zip(columns, _choose_field_names(columns), strict=True):
        if column.field in ENGINE_STATS:
            fields[name], engine_fields[column.field] = _make_engine_field(column.field), name
            if normalize_key(name) != column.field:
                notes.append(f"The column {column.title} is read as {column.field}.")
            notes += _list_empty_cell_notes(column, ENGINE_STATS[column.field].low)
        elif name:
            is_used = not used_names.isdisjoint({normalize_key(name), normalize_key(column.title)})
            if is_used or not any(isinstance(cell, InvalidCell) for cell in column.cells):
                annotation, default = _infer_type(column.cells, is_used)
                fields[name] = Annotated[annotation, FieldAliases(normalize_key(column.title))], default
                notes += _list_empty_cell_notes(column, default) * (is_used and type(default) is int)
    absent_fields: dict[str, Any] = {
        stat: _make_engine_field(stat) for stat, name in engine_fields.items() if name not in fields
    }
    unit_type = create_model("Unit", __base__=ArmyUnit, **(fields | absent_fields))
    unit_type.engine_fields, unit_type.sheet_fields = engine_fields, tuple(fields)
    return unit_type, notes


def _list_empty_cell_notes(column: Column, default: int) -> list[str]:
    meaning = f"{default}, which no roll reaches" if default == NO_ROLL else default
    has_empty_cell = any(cell.casefold() in NULL_TOKENS for cell in column.cells)
    return [f"An empty cell or a dash in the column {column.title} is read as {meaning}."] * has_empty_cell


def _choose_field_names(columns: Sequence[Column]) -> list[str]:
    """Return each column's field name, or "" if it has no title of its own. `Move (inches)` is `move`."""
    short_titles = [TITLE_SUFFIX.sub("", column.title) for column in columns]
    taken_keys = Counter([*map(normalize_key, short_titles), *ArmyUnit.model_fields])
    names = []
    for column, short_title in zip(columns, short_titles, strict=True):
        is_distinct = taken_keys[normalize_key(short_title)] == 1 or column.field in ENGINE_STATS
        title = short_title if is_distinct and normalize_key(short_title) else column.title
        names.append(_make_field_name(title) if len(title) <= MAX_TITLE_LENGTH else "")
    key_counts = Counter([*map(normalize_key, names), *ArmyUnit.model_fields])
    return [name if key_counts[normalize_key(name)] == 1 else "" for name in names]


def _make_field_name(title: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", title.casefold()))
    is_reserved = hasattr(ArmyUnit, name) or name.startswith(("model_validate", "model_dump", "model_config"))
    return f"{name.replace('_', '')}_" if is_reserved else name


def _make_engine_field(stat: str) -> tuple[Any, int]:
    limits = ENGINE_STATS[stat]
    annotation = _make_number_type(int, limits.low, limits.high)
    return Annotated[annotation, FieldAliases(f"{stat}, {limits.aliases}")], limits.low


def _make_number_type(number_type: type, low: int = -MAX_STAT, high: int = MAX_STAT) -> Any:
    return Annotated[number_type, Field(ge=low, le=high), BeforeValidator(parse_marked_number)]


def _infer_type(cells: Sequence[str], is_used: bool) -> tuple[Any, Any]:
    """Return a column's type, and the value of an empty cell.

    A used column that is mostly numbers or mostly yes/no has that type, so that a misspelt cell is an error.
    """
    cells = [cell for cell in cells if cell.casefold() not in NULL_TOKENS]
    numbers = {cell: value for cell in cells if not isinstance(value := parse_marked_number(cell), str)}
    min_count = len(cells) / 2 if is_used else len(cells)
    flags = [cell for cell in cells if cell.casefold() in TRUE_TOKENS | FALSE_TOKENS]
    has_other_numbers = any(cell not in flags for cell in numbers)
    if len(flags) >= min_count and any(cell not in numbers for cell in flags) and not has_other_numbers:
        return bool, False
    if sum(cell in numbers for cell in cells) < min_count or any(map(DICE_NOTATION.fullmatch, cells)):
        return str, ""
    has_fractions = any(value % 1 and not GROUPED_NUMBER.fullmatch(cell) for cell, value in numbers.items())
    is_roll_target = any(cell.endswith("+") for cell in numbers)
    return _make_number_type(float if has_fractions else int), NO_ROLL if is_roll_target else 0
