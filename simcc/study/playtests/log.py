"""A playtest log: a sheet with a row for each real game."""

import os
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, create_model

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets import read_rows
from simcc.engine.io.spreadsheets.cell_parsing import DASHES
from simcc.engine.io.spreadsheets.header import match_columns
from simcc.engine.io.spreadsheets.rows import MAX_ROWS
from simcc.engine.io.validation import FieldAliases, make_validation_error, normalize_key
from simcc.engine.name_index import format_names
from simcc.engine.parameters import Choice, Parameter, Text
from simcc.engine.roster import Roster
from simcc.engine.user_files import forbid_new_code
from simcc.study.playtests.force_text import ForceParser
from simcc.study.playtests.result_text import SIDES, SideNames, find_side, is_unfinished, parse_margin, parse_winner

ROLE_PARAMETER, ATTACKER_ROLES = "a_role", ("first", "second")  # a's role, by the attacking side
ROLES = ("attacker", "defender")
SIDE_NAMES = (
    ("a", "1", "axis", "german", "germans", "italian", "japanese"),
    (
        "b",
        "2",
        "allies",
        "allied",
        "russian",
        "russians",
        "soviet",
        "soviets",
        "american",
        "americans",
        "us",
        "british",
    ),
)
FORCE_WORDS = ("force", "forces", "army", "list", "side", "units", "team")
RESULT_ALIASES = {
    "attacker": "attackers, attacking, attacking force, attacker force, attacker list, attacking side",
    "defender": "defenders, defending, defending force, defender force, defender list, defending side",
    "winner": "result, won, won by, who won, victor, outcome, winning side",
    "margin": "vp margin, vp, vps, final vp, victory margin, vp difference, vp diff, score, final score",
}

type LogSource = str | os.PathLike[str] | pd.DataFrame
type Force = tuple[tuple[int, int], ...]  # each unit's roster index and number of copies


@dataclass(frozen=True)
class LoggedGame:
    location: str
    forces: tuple[Force, Force]
    score: float  # of side a
    margin: int | None  # the size of the lead, whoever had it
    settings: frozendict[str, Any]


@dataclass(frozen=True)
class _Row:
    location: str
    cells: Mapping[str, str]  # by field, without the empty ones
    titles: Mapping[str, str]


def read_log(source: LogSource, model: BattleModel, roster: Roster[Any]) -> tuple[list[LoggedGame], list[str]]:
    """Return the finished games, and notes on what was ignored. One `UserError` lists every faulty row."""
    parameters = {each.name: each for each in model.parameters if not each.player_weight and each.name not in SIDES}
    name, directory = ("The log", Path()) if isinstance(source, pd.DataFrame) else (str(source), Path(source).parent)
    rows, notes = _read_cells(source, _build_row_model(tuple(parameters)))
    parser, games, errors = ForceParser(roster), [], []
    finished = [row for row in rows if not is_unfinished(row.cells.get("winner", ""))]
    for row in finished:
        try:
            games.append(_parse_game(row, parser, parameters, directory))
        except UserError as error:
            errors.append(f"{row.location}: {error}")
    if errors:
        raise make_validation_error(name, errors)
    if not games:
        raise UserError(f"{name} has no game with a winner. Write a, b or draw in its winner column.")
    if unfinished := [row.location for row in rows if is_unfinished(row.cells.get("winner", ""))]:
        notes.append(f"Left out, since they have no winner: {format_names(unfinished)}.")
    if unread := [row.location for row in finished if parse_margin(row.cells.get("margin", "0")) is None]:
        notes.append(f"The margin is not a number, and is left out, in {format_names(unread)}.")
    if not _has_roles(parameters) and any(row.cells.keys() & ROLES for row in finished):
        notes.append(f"{model.name} has no setting for the attacker, so the roles in the log are not played.")
    return games, notes


@cache
def _build_row_model(parameter_names: tuple[str, ...]) -> type[BaseModel]:
    aliases = {}
    for side, names in zip(SIDES, SIDE_NAMES, strict=True):
        aliases[side] = ",".join(
            [*names[2:], *(f"{word} {name},{name} {word}" for word in FORCE_WORDS for name in names)]
        )
        aliases[f"{side}_player"] = ",".join(f"player {name},{name} player" for name in names)
    aliases["a_player"] += ",attacking player,attacker player"
    aliases["b_player"] += ",defending player,defender player"
    aliases |= RESULT_ALIASES | {name: name for name in parameter_names if name not in RESULT_ALIASES}
    aliases |= {
        name: f"{name} name,{alias}" for name, alias in (("map", "board"), ("scenario", "mission")) if name in aliases
    }
    fields: dict[str, Any] = {name: (Annotated[str | None, FieldAliases(text)], None) for name, text in aliases.items()}
    return create_model("LoggedRow", **fields)


def _check_columns(fields: Set[str]) -> str | None:
    if not (fields >= set(SIDES) or fields >= set(ROLES)):
        return "a log needs a column for each force, titled such as a and b, Axis and Allies, or Attacker and Defender."
    return None if "winner" in fields else "a log needs a column titled winner."


def _read_cells(source: LogSource, row_model: type[BaseModel]) -> tuple[list[_Row], list[str]]:
    if not isinstance(source, pd.DataFrame):
        table = read_rows(Path(source), row_model, check_columns=_check_columns)
        return [
            _Row(
                header.grid.format_location(index),
                record.model_dump(exclude_none=True),
                {field: header.titles[column] for column, field in header.fields.items()},
            )
            for record, (header, index) in zip(table.rows, table.sources, strict=True)
        ], list(table.notes)
    titles = [*map(str, source.columns)]
    fields = match_columns(titles, row_model)
    if reason := _check_columns(set(fields.values())):
        raise UserError(f"The log has the columns {format_names(titles)}, but {reason}")
    if len(source) > MAX_ROWS:
        raise UserError(f"The log has {len(source):,} rows: the limit is {MAX_ROWS:,}.")
    texts = source.astype(object).where(source.notna(), "").map(lambda value: str(value).strip())
    rows = [
        _Row(
            f"row {label}",
            {field: cells[column] for column, field in fields.items() if cells[column] not in DASHES},
            {field: titles[column] for column, field in fields.items()},
        )
        for label, *cells in texts.itertuples()
    ]
    ignored = [title for column, title in enumerate(titles) if column not in fields]
    return rows, [f"Ignored columns: {format_names(ignored)}."] * bool(ignored)


def _has_roles(parameters: Mapping[str, Parameter]) -> bool:
    return isinstance(role := parameters.get(ROLE_PARAMETER), Choice) and set(ATTACKER_ROLES) <= set(role.choices)


def _parse_game(row: _Row, parser: ForceParser, parameters: Mapping[str, Parameter], directory: Path) -> LoggedGame:
    force_fields = SIDES if row.titles.keys() >= set(SIDES) else ROLES
    for field in force_fields:
        if field not in row.cells:
            raise UserError(f"{row.titles[field]} is empty. Write that side's force, or none")
    a, b = (tuple(parser.parse_force(row.cells[field]).items()) for field in force_fields)
    sides = [
        SideNames(
            [row.cells.get(f"{side}_player", ""), row.titles[field], *_split_title(row.titles[field])],
            [unit for unit, _ in force],
        )
        for side, field, force in zip(SIDES, force_fields, (a, b), strict=True)
    ]
    settings = {
        name: _parse_setting(parameter, row.cells[name], directory)
        for name, parameter in parameters.items()
        if name in row.cells and name not in RESULT_ALIASES
    }
    if (attacker := 0 if force_fields is ROLES else _find_attacker(row, sides, parser)) is not None:
        roles = ROLES[:: 1 - 2 * attacker]
        sides = [
            SideNames([*side.labels, role, f"{role}s"], side.units) for side, role in zip(sides, roles, strict=True)
        ]
        if _has_roles(parameters):
            settings.setdefault(ROLE_PARAMETER, ATTACKER_ROLES[attacker])
    score, margin = parse_winner(row.cells["winner"], sides, parser)
    margin = parse_margin(row.cells["margin"]) if "margin" in row.cells else margin
    return LoggedGame(row.location, (a, b), score, margin, frozendict(settings))


def _split_title(title: str) -> list[str]:
    """Return the words of a title such as `Axis force` that name a side."""
    return [word for word in title.split() if normalize_key(word) not in FORCE_WORDS]


def _find_attacker(row: _Row, sides: list[SideNames], parser: ForceParser) -> int | None:
    for index, role in enumerate(ROLES):
        if normalize_key(text := row.cells.get(role, "")) not in ("", "none", "neither", "both", "na"):
            if (side := find_side(text, sides, parser)) is None:
                raise UserError(f"the {role} {text[:60]!r} names neither side alone. Write a or b, or leave it empty")
            return side ^ index
    return None


def _parse_setting(parameter: Parameter, text: str, directory: Path) -> Any:
    """A file is relative to the log."""
    is_file = isinstance(parameter, Text) and Path(text).suffix and os.path.isfile(directory / text)  # noqa: PTH113
    with forbid_new_code():
        return parameter.parse(str(directory / text) if is_file else text)
