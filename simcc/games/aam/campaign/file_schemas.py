"""Schemas and loaders of operation and campaign files."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.file_io import MAX_TOML_BYTES, list_built_in_names, locate_file, parse_toml, read_text, read_toml
from simcc.engine.io.validation import FieldAliases, FieldError, normalize_key
from simcc.engine.nations import get_alliance
from simcc.engine.roster import MAX_COST, BaseUnit, Label
from simcc.games.aam.campaign.parameters import ALLIANCES, MAX_DAYS, MAX_OPERATIONS, MAX_POINTS, OPTIONS, RANKS

OPERATION_DIRECTORY = Path(__file__).parents[1] / "operations"
CAMPAIGN_DIRECTORY = Path(__file__).parents[1] / "campaigns"
Labels = Annotated[list[Label], Field(max_length=500)]
Paths = Annotated[list[Annotated[str, Field(max_length=1_000)]], Field(min_length=1, max_length=MAX_OPERATIONS)]
Force = Annotated[str, Field(max_length=5_000)]


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Platoon(Document):
    name: Label
    units: Force
    cost: int = Field(ge=1, le=MAX_COST)


class Faction(Document):
    name: Label | None = None
    side: Literal["axis", "allies"] | None = None  # for a campaign, if the nations do not determine it
    nations: Labels = []
    also: Labels = []
    banned: Labels = []
    platoons: Annotated[list[Platoon], Field(max_length=50)] = []
    core: Force | None = None
    core_points: int | None = Field(None, ge=0, le=MAX_POINTS)
    rank: Annotated[int, Field(ge=0, lt=len(RANKS)), FieldAliases("supply rank")]
    wins_needed: int | None = Field(None, ge=1, le=MAX_DAYS)
    bonus_points: int = Field(0, ge=0, le=MAX_DAYS)

    @model_validator(mode="after")
    def _check_units(self) -> Self:
        if not (self.nations or self.also):
            raise FieldError("nations", "name the nations that it buys from, or list its units under also")
        return self

    @property
    def alliance(self) -> str | None:
        return self.side or next(filter(None, map(get_alliance, self.nations)), None)


class OperationFile(Document):
    title: str = Field("", max_length=200)
    note: str | None = Field(None, max_length=500)  # shown with every result
    year: int | None = Field(None, ge=0, le=9999)
    earliest_year: int | None = Field(None, ge=0, le=9999)
    modelled_only: bool = False
    bank_limit: int | None = Field(None, ge=0, le=MAX_POINTS)
    days: Annotated[int, Field(ge=1, le=MAX_DAYS), FieldAliases("length, games")]
    defender_options: int = Field(0, ge=0, le=len(OPTIONS))
    maps: Paths = ["all"]
    attacker: Faction
    defender: Faction

    @model_validator(mode="after")
    def _check_years(self) -> Self:
        if self.year is not None and (self.earliest_year or 0) > self.year:
            raise FieldError("earliest_year", f"{self.earliest_year} is after year = {self.year}")
        return self


class CampaignFile(Document):
    title: str = Field("", max_length=200)
    operations: Paths
    goal: int = Field(0, ge=0, le=2 * MAX_DAYS * MAX_OPERATIONS)


@dataclass(frozen=True, eq=False)
class Operation:
    """An operation file with its factions assigned to players. `attacker` is the player, 0 or 1, who attacks."""

    path: Path
    file: OperationFile
    attacker: int = 0

    @property
    def title(self) -> str:
        return self.file.title or self.path.stem

    @property
    def is_built_in(self) -> bool:
        return self.path.parent == OPERATION_DIRECTORY

    @property
    def factions(self) -> tuple[Faction, Faction]:
        """The factions, by player."""
        attacker, defender = self.file.attacker, self.file.defender
        return (defender, attacker) if self.attacker else (attacker, defender)

    @property
    def names(self) -> list[str]:
        """The factions' display names, by player."""
        roles = ["Attacker", "Defender"][:: 1 - 2 * self.attacker]
        names = [faction.name or role for faction, role in zip(self.factions, roles, strict=True)]
        return roles if names[0] == names[1] else names

    @property
    def maps(self) -> list[str]:
        return [resolve_path(self.path, name) for name in self.file.maps]

    def describe_roster_end(self, units: Iterable[BaseUnit], subject: str = "The roster") -> str | None:
        """Return a note if the latest `year` of `units` is before the operation's. `subject` names the units."""
        year, last_year = self.file.year, max((unit.year for unit in units if unit.year), default=None)
        if year is None or last_year is None or last_year >= year:
            return None
        return f"{subject} ends in {last_year}, so {self.title} ({year}) is played without the units of later years."


@dataclass(frozen=True)
class Campaign:
    title: str
    operations: tuple[Operation, ...]
    goal: int = 0  # the campaign points that end the campaign early, or 0


def resolve_path(file: Path, name: str) -> str:
    """Return a built-in `name` unchanged, or resolve a path relative to the directory of `file`."""
    return str(file.parent / os.path.expanduser(name)) if Path(name).suffix else name  # noqa: PTH111


def is_campaign_file(name: str) -> bool:
    """Return whether `name` is a built-in campaign or a file with the key `operations`, and not an operation."""
    built_in_names = list_built_in_names(OPERATION_DIRECTORY) + list_built_in_names(CAMPAIGN_DIRECTORY)
    if name.strip().casefold() in built_in_names:
        return name.strip().casefold() in list_built_in_names(CAMPAIGN_DIRECTORY)
    if not (path := Path(name)).suffix and len(path.parts) <= 1:
        raise make_unknown_name_error("operation or campaign", name, built_in_names)
    return "operations" in map(normalize_key, parse_toml(read_text(path, MAX_TOML_BYTES), path))


def load_operation(name: str) -> Campaign:
    """Load an operation as a campaign of length 1. Player 0 is the attacker."""
    path = locate_file(name, OPERATION_DIRECTORY, "operation")
    operation = Operation(path, read_toml(path, OperationFile))
    return Campaign(operation.title, (operation,))


def load_campaign(name: str) -> Campaign:
    """Load a campaign file and its operations. Player 0 is the Axis."""
    path = locate_file(name, CAMPAIGN_DIRECTORY, "campaign")
    file, operations = read_toml(path, CampaignFile), []
    for entry in file.operations:
        [operation] = load_operation(resolve_path(path, entry)).operations
        sides = [faction.alliance for faction in operation.factions]
        if set(sides) != set(ALLIANCES):
            raise UserError(f'{operation.path}: in a campaign, give one faction side = "axis" and the other "allies".')
        operations.append(Operation(operation.path, operation.file, ALLIANCES.index(str(sides[0]))))
    return Campaign(file.title or path.stem, tuple(operations), file.goal)
