"""Scenario files: TOML, with the special rules at the top and a table for each side."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from simcc.games.afv.battle.map_tables.records import MAX_DEPTH, MAX_OBJECTIVES
from simcc.games.afv.battle.state.input_records import CHIT_COUNT, MAX_FORTIFICATIONS, MAX_GROUPS, MAX_TROOPS, YEARS
from simcc.games.afv.rules import MAX_STAT

SCENARIOS = Path(__file__).parents[2] / "scenarios"
MAX_VP, MAX_TIME, MAX_ORDERS = 999, 20, 6
DEFAULT_YEAR = 1943  # all six nations have tables for it
ARTILLERY = {75: 8, 81: 9, 105: 10, 120: 11, 150: 12, 203: 13}  # firepower by calibre

Force = Annotated[str, Field(max_length=5_000)]
# A count for the player to place, or a list of hexes.
Fortifications = (
    Annotated[int, Field(ge=0, le=MAX_FORTIFICATIONS)] | Annotated[list[str], Field(max_length=MAX_FORTIFICATIONS)]
)


Hexes = Annotated[list[str], Field(max_length=MAX_TROOPS)]
# A count to draw at random, or a list of letters.
Chits = Annotated[int, Field(ge=0, le=CHIT_COUNT)] | Annotated[list[str], Field(max_length=CHIT_COUNT)]


class SetupGroup(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    troops: Annotated[Force, Field(min_length=1)]
    hexes: Annotated[Hexes, Field(min_length=1)]


class Reinforcement(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    time: Annotated[int, Field(ge=1, le=MAX_TIME)]
    troops: Annotated[Force, Field(min_length=1)]
    hexes: Hexes = []


class SideFile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    posture: Literal["attack", "recon", "defend"] = "recon"
    orders: Annotated[int | None, Field(ge=1, le=MAX_ORDERS)] = None
    edge: Literal["west", "east", "north", "south"] | None = None
    depth: Annotated[int | None, Field(ge=1, le=MAX_DEPTH)] = None
    deck: str | None = None
    vp: Annotated[int, Field(ge=0, le=MAX_VP)] = 0
    surrender: Annotated[int | None, Field(ge=1, le=MAX_VP)] = None
    surrender_percent: Annotated[int, Field(ge=1, le=100)] = 100
    quality: Literal["elite", "line", "green"] | None = None
    objectives: list[Annotated[int, Field(ge=1, le=MAX_OBJECTIVES)]] | None = None
    secret_chits: Chits = 0
    setup: Annotated[list[SetupGroup], Field(max_length=MAX_GROUPS // 2)] = []
    reinforcements: Annotated[list[Reinforcement], Field(max_length=MAX_GROUPS // 2)] = []
    order_of_battle: str | None = None
    troops: Force = ""
    partisans: Force = ""
    additions: Force = ""
    removals: Force = ""
    artillery: Literal[75, 81, 105, 120, 150, 203] | None = None
    hidden: bool = False
    hull_down: bool = False
    veterans: bool = False
    riders: bool = False
    exits: bool = False
    concealed_weapons: bool = False
    foxholes: Fortifications = 0
    trenches: Fortifications = 0
    pillboxes: Fortifications = 0
    bunkers: Fortifications = 0
    beach_obstacles: Fortifications = 0
    mines: Fortifications = 0
    anti_tank_mines: Fortifications = 0
    secret_mines: Fortifications = 0
    rubble: Fortifications = 0
    wire: Fortifications = 0


class ScenarioFile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    title: Annotated[str, Field(max_length=200)] = ""
    map: str | None = None
    start_time: Annotated[int, Field(ge=0, le=MAX_TIME)] = 0
    sudden_death: Annotated[int, Field(ge=1, le=MAX_TIME)] = 6
    year: Annotated[int, Field(ge=YEARS[0], le=YEARS[-1])] = DEFAULT_YEAR
    objective_vp: Annotated[int | None, Field(ge=0, le=MAX_STAT)] = None
    open_chits: Chits = 0
    first_setup: Literal["a", "b"] | None = None
    first_turn: Literal["a", "b"] = "a"
    initiative: Literal["a", "b"] = "b"
    swap_sides: bool = False
    vehicles_take_objectives: bool = False
    random_objectives: bool = False
    rubble_rules: bool = False
    second_floors: bool = False
    infantry_mine_firepower: Annotated[int, Field(ge=1, le=MAX_STAT)] = 6
    a: SideFile = SideFile()
    b: SideFile = SideFile()
