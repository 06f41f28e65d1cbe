"""Map files: TOML, with a token for each hex and lists of roads, hexsides and objectives."""

import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from simcc.engine.board.grid import DIRECTIONS, MAX_COLUMNS, MAX_HEXES, MAX_ROWS, OFF_MAP, Grid, reverse_direction
from simcc.engine.errors import UserError
from simcc.engine.io.file_io import list_built_in_names, locate_file, read_toml

MAX_WAYPOINTS = 2_000


class Terrain(IntEnum):
    OPEN = 0
    FIELD = 1
    ORCHARD = 2
    BRUSH = 3
    WOODS = 4
    BUILDING = 5
    GULLY = 6
    STREAM = 7
    MARSH = 8
    WATER = 9


class Hexside(IntEnum):
    NONE = 0
    FENCE = 1
    HEDGE = 2
    WALL = 3
    CLIFF = 4


TERRAIN_BY_LETTER = dict(zip(".fobwhgsml", Terrain, strict=True))
Entries = Annotated[list[Annotated[str, Field(max_length=1_000)]], Field(max_length=3 * MAX_HEXES)]


class MapFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str = Field("", max_length=200)
    terrain: str = Field(max_length=100_000)
    roads: Entries = []
    fences: Entries = []
    hedges: Entries = []
    walls: Entries = []
    cliffs: Entries = []
    objectives: Entries = []


@dataclass(frozen=True, eq=False)
class Board:
    """`terrain` and `level` are indexed by hex; `sides` and `roads` by hex and direction."""

    name: str
    title: str
    grid: Grid
    terrain: NDArray[np.int8]
    level: NDArray[np.int8]
    sides: NDArray[np.int8]
    roads: NDArray[np.bool_]
    objectives: tuple[int, ...]


def list_board_names(directory: Path) -> list[str]:
    return list_built_in_names(directory)


def load_board(name: str | Path, directory: Path) -> Board:
    """Load a built-in map in `directory` by name, or any map file by path."""
    path = locate_file(name, directory, "map")
    file = read_toml(path, MapFile)
    try:
        return parse_board(path.stem, file)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def load_boards(name: str | Path, directory: Path) -> list[Board]:
    """As `load_board`, but the name `all` loads every map in `directory`."""
    names = list_board_names(directory) if str(name).strip().casefold() == "all" else [str(name)]
    return [load_board(board_name, directory) for board_name in names]


def parse_board(name: str, file: MapFile) -> Board:
    grid, terrain, level = parse_terrain(file.terrain)
    sides = np.zeros((grid.size, 6), dtype=np.int8)
    entries_by_kind = {Hexside.FENCE: file.fences, Hexside.HEDGE: file.hedges, Hexside.WALL: file.walls}
    for kind, entries in (entries_by_kind | {Hexside.CLIFF: file.cliffs}).items():
        for entry in dict.fromkeys(entries):
            add_hexsides(sides, grid, kind, entry)
    objectives = [grid.parse_hex(token) for entry in file.objectives for token in split_tokens(entry)]
    if len(set(objectives)) < len(objectives):
        raise UserError("An objective is listed twice.")
    return Board(name, file.title or name, grid, terrain, level, sides, parse_roads(grid, file.roads), (*objectives,))


def split_tokens(text: str) -> list[str]:
    return re.findall(r"[^\s,;-]+", text)


def parse_terrain(text: str) -> tuple[Grid, NDArray[np.int8], NDArray[np.int8]]:
    lines = (re.sub(r"^[0-9]+:", "", line.partition("#")[0].strip()) for line in text.casefold().splitlines())
    rows = [row for line in lines if (row := re.findall(r"[^\s,;]+", line))]
    if not rows:
        raise UserError("The terrain has no rows.")
    grid = Grid(len(rows[0]), len(rows))
    if grid.columns > MAX_COLUMNS or grid.rows > MAX_ROWS:
        raise UserError(
            f"The map has {grid.columns} columns and {grid.rows} rows: the limit is {MAX_COLUMNS} by {MAX_ROWS}."
        )
    terrain, level = np.zeros((2, grid.size), dtype=np.int8)
    for row_index, row in enumerate(rows):
        if len(row) != grid.columns:
            raise UserError(f"Terrain row {row_index + 1} has {len(row)} hexes, but row 1 has {grid.columns}.")
        for column, token in enumerate(row):
            hex = column * grid.rows + row_index
            match = re.fullmatch(r"([^0-9]?)([0-9]?)", token)
            if not match or (letter := match[1] or ".") not in TERRAIN_BY_LETTER:
                legend = ", ".join(f"{key} {kind.name.lower()}" for key, kind in TERRAIN_BY_LETTER.items())
                raise UserError(
                    f"Hex {grid.format_hex(hex)} is {token[:40]!r}. "
                    "Write one of these, then its level if it is on a hill, "
                    f"with spaces between hexes: {legend}."
                )
            terrain[hex], level[hex] = TERRAIN_BY_LETTER[letter], int(match[2] or 0)
    return grid, terrain, level


def add_hexsides(sides: NDArray[np.int8], grid: Grid, kind: Hexside, entry: str) -> None:
    """Set the hexsides that `entry` (such as `C3 N NE`) names to `kind`, in both adjacent hexes."""
    name, *side_names = split_tokens(entry.upper()) or [""]
    if not side_names or not {*side_names} <= {*DIRECTIONS, "ALL"}:
        raise UserError(
            f"The {kind.name.lower()} {entry[:40]!r} must be a hex and its sides, such as 'C3 N NE'. "
            f"The sides are {', '.join(DIRECTIONS)} and all."
        )
    hex = grid.parse_hex(name)
    for direction, side in enumerate(DIRECTIONS):
        if side in side_names or "ALL" in side_names:
            if (existing := Hexside(sides[hex, direction])) not in (Hexside.NONE, kind):
                raise UserError(
                    f"The {side} side of {name} is both a {existing.name.lower()} and a {kind.name.lower()}."
                )
            sides[hex, direction] = kind
            if (neighbour := grid.get_neighbour(hex, direction)) != OFF_MAP:
                sides[neighbour, reverse_direction(direction)] = kind


def parse_roads(grid: Grid, entries: list[str]) -> NDArray[np.bool_]:
    routes = [split_tokens(entry) for entry in entries]
    if sum(map(len, routes)) > MAX_WAYPOINTS:
        raise UserError(f"The roads name more hexes than the limit of {MAX_WAYPOINTS:,}.")
    roads = np.zeros((grid.size, 6), dtype=np.bool_)
    for route in routes:
        waypoints = [grid.parse_hex(token) for token in route]
        if len(set(waypoints)) < 2:
            raise UserError(f"The road {' '.join(route)[:40]!r} needs two hexes or more, such as 'A5 H5 O7'.")
        for start, end in pairwise(waypoints):
            for hex, direction in grid.trace_chain(start, end):
                roads[hex, direction] = roads[grid.get_neighbour(hex, direction), reverse_direction(direction)] = True
    return roads
