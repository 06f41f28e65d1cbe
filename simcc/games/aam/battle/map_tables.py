"""Tables of a map's cover, sight and routes, built once for each map."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board import (
    BLOCKED,
    OFF_MAP,
    Board,
    SightRules,
    Terrain,
    build_tables,
    load_boards,
)
from simcc.engine.dtypes import make_record_dtype
from simcc.engine.errors import UserError
from simcc.engine.io.file_io import read_bytes
from simcc.games.aam.abilities import MAX_SPEED
from simcc.games.aam.battle.routes import fill_routes
from simcc.games.aam.cards import DRIVING, MODE_COUNT, NO_SIGHT, ON_FOOT, SOLDIER, VEHICLE
from simcc.games.aam.facts import Fact
from simcc.games.aam.rules import CLEAR, FOREST, HILL, MARSH, TERRAINS, TOWN, has_cover

MAP_DIRECTORY = Path(__file__).parents[1] / "maps"
MAX_HEXES = 520  # lower than a map file's limit, since every job carries tables of this width
MAX_BOARDS = 200  # in one run
MAX_UNITS = 64  # per side
MAX_OBSTACLES = 12  # per side
MAX_DEPLOYMENT_DEPTH = 5
MIN_STACK_LIMIT = 2
MAX_MOVE = 2 * MAX_SPEED + 1  # in hexes, with High Gear and the road bonus
EDGES = ("west", "east")
WEST, EAST = range(2)
GROUND, AIR = range(2)

SIGHT = SightRules({Terrain.WOODS: BLOCKED, Terrain.BUILDING: BLOCKED}, hills_are_obstacles=True, clear_roads=False)
SUPPORTED_TERRAIN = frozenset((Terrain.OPEN, Terrain.WOODS, Terrain.BUILDING, Terrain.MARSH, Terrain.WATER))

# One hex. A field whose last axis is MAX_HEXES is indexed by another hex.
HEX_TABLE = make_record_dtype(
    ("neighbour", np.int16, 6),
    ("centre", np.int16, 2),
    ("facts", np.int32, 3),  # by unit kind
    ("terrain", np.int8),  # the one that gives cover
    ("cover", np.int8, 3),  # by unit kind
    ("forest", np.int8),
    ("hill", np.int8),
    ("road", np.int8),  # bit d: a road crosses hexside d
    ("is_on_edge", np.int8),
    ("edge_distance", np.int8, 2),
    ("objective_cost", np.uint8, MODE_COUNT),  # of the route to the objective, by movement mode
    ("is_passable", np.int8, MODE_COUNT),
    ("entry_cost", np.int8, (MODE_COUNT, 6)),  # by movement mode and hexside; 0 if impassable
    ("range", np.uint8, (2, MAX_HEXES)),  # GROUND (NO_SIGHT if blocked) and AIR
    ("min_adjacent_range", np.uint8, MAX_HEXES),  # the minimum GROUND range to the other hex and its neighbours
    ("front_facings", np.uint8, MAX_HEXES),  # bit f: the other hex is in the front arc of facing f
    ("bearing", np.uint8, MAX_HEXES),
    ("count_within", np.int16, MAX_MOVE + 1),  # the number of hexes within each distance
    ("hexes_by_distance", np.uint16, MAX_HEXES),
    ("cost_to", np.uint8, (MODE_COUNT, MAX_HEXES)),  # of the route to the other hex, by movement mode
    ("first_step", np.int8, (MODE_COUNT, MAX_HEXES)),  # the first direction of that route
)
BATTLEFIELD = make_record_dtype(
    ("map_index", np.int16),
    ("hex_count", np.int16),
    ("deployment_depth", np.int16),
    ("objective", np.int16),
    ("defender_edge", np.int16),  # set only in a campaign
)


@dataclass(frozen=True)
class MapTables:
    """`battlefields` has a row for each of `boards`. `hexes` is indexed by a row's `map_index`, then by hex."""

    boards: tuple[Board, ...]
    battlefields: NDArray[Any]
    hexes: NDArray[Any]

    def check_capacity(self, unit_count: int, has_vehicles: bool) -> None:
        """Reject a map with a set-up area that cannot hold `unit_count` units."""
        mode = DRIVING if has_vehicles else ON_FOOT
        for board, battlefield in zip(self.boards, self.battlefields, strict=True):
            hexes = self.hexes[battlefield.map_index, : battlefield.hex_count]
            for edge, edge_name in enumerate(EDGES):
                is_passable = hexes["is_passable"][hexes["edge_distance"][:, edge] < battlefield.deployment_depth, mode]
                area_size, capacity = len(is_passable), MIN_STACK_LIMIT * np.count_nonzero(is_passable)
                if unit_count <= capacity:
                    continue
                cause = "Use fewer units or a larger map."
                if unit_count <= MIN_STACK_LIMIT * area_size:
                    terrain = "marsh or water, which Vehicles" if has_vehicles else "water, which Soldiers"
                    impassable_count = area_size - np.count_nonzero(is_passable)
                    cause = f"{impassable_count} of its {area_size} hexes are {terrain} cannot enter: change them."
                raise UserError(
                    f"A side may have {unit_count} units, but the {edge_name} set-up area of the map {board.name} "
                    f"has room for only {capacity}. {cause}"
                )

    def list_notes(self) -> tuple[str, ...]:
        """Return a note that names the maps with terrain that this game does not support."""
        names = {board.name for board in self.boards if board.sides.any() or {*board.terrain} - SUPPORTED_TERRAIN}
        text = "has only clear ground, forest, town, hill, marsh, water and roads: all else counts as clear on"
        return (f"Axis & Allies Miniatures {text} {', '.join(sorted(names))}.",) if names else ()


def load_maps(name: str) -> tuple[Board, ...]:
    """Load a value of `map`. An unchanged file gives the same objects, which are the keys of the table caches."""
    path = os.path.abspath(os.path.expanduser(name))  # noqa: PTH100, PTH111
    return _load_maps_cached(name, os.path.isfile(path) and read_bytes(path))  # noqa: PTH113


@lru_cache(maxsize=32)
def _load_maps_cached(name: str, content: bytes | bool) -> tuple[Board, ...]:
    return tuple(load_boards(name, MAP_DIRECTORY))


def get_objective(board: Board) -> int:
    """Return the map's first objective, or its centre hex if it has none."""
    grid = board.grid
    return board.objectives[0] if board.objectives else grid.columns // 2 * grid.rows + (grid.rows - 1) // 2


def get_deployment_depth(board: Board) -> int:
    return min(MAX_DEPLOYMENT_DEPTH, board.grid.columns // 2)


def classify_terrain(board: Board) -> NDArray[np.int64]:
    """Return each hex's index in TERRAINS."""
    is_terrain = [board.terrain == Terrain.WOODS, board.terrain == Terrain.BUILDING, board.level > 0]
    return np.select([*is_terrain, board.terrain == Terrain.MARSH], [FOREST, TOWN, HILL, MARSH], CLEAR)


def compute_cover_mask(board: Board, kind: int) -> NDArray[np.bool_]:
    return np.array([has_cover(kind, terrain) for terrain in range(len(TERRAINS))])[classify_terrain(board)]


def compute_terrain_facts(board: Board, kind: int) -> Any:
    masks = {
        Fact.IN_FOREST: board.terrain == Terrain.WOODS,
        Fact.IN_MARSH: board.terrain == Terrain.MARSH,
        Fact.IN_TOWN: board.terrain == Terrain.BUILDING,
        Fact.ON_HILL: board.level > 0,
        Fact.ON_WATER: board.terrain == Terrain.WATER,
        Fact.IN_COVER: compute_cover_mask(board, kind),
    }
    return sum(fact.value * mask for fact, mask in masks.items())


def has_bridge(board: Board) -> bool:
    return bool(board.roads[np.isin(board.terrain, (Terrain.STREAM, Terrain.MARSH, Terrain.WATER))].any())


def build_map_tables(boards: Sequence[Board]) -> MapTables:
    distinct_boards = tuple(dict.fromkeys(boards))
    if len(distinct_boards) > MAX_BOARDS:
        raise UserError(f"This run has {len(distinct_boards):,} different maps: the limit is {MAX_BOARDS}.")
    for board in distinct_boards:
        if board.grid.size > MAX_HEXES:
            raise UserError(f"The map {board.name} has {board.grid.size} hexes: this game's limit is {MAX_HEXES}.")
    hexes = np.zeros((len(distinct_boards), max(board.grid.size for board in boards)), HEX_TABLE)
    for board, row in zip(distinct_boards, hexes, strict=True):
        table_bytes = build_hex_tables(board).view(np.uint8)  # a byte copy is faster than one by field
        row.view(np.uint8)[: len(table_bytes)] = table_bytes
    battlefields = [
        (distinct_boards.index(board), board.grid.size, get_deployment_depth(board), get_objective(board), 0)
        for board in boards
    ]
    return MapTables(tuple(boards), np.array(battlefields, BATTLEFIELD), hexes)


@lru_cache(maxsize=32)
def build_hex_tables(board: Board) -> NDArray[Any]:
    """Return a HEX_TABLE for each hex of `board`."""
    (geometry,), (pairs,) = build_tables([board], SIGHT)
    size, distance = board.grid.size, np.minimum(pairs["distance"], NO_SIGHT)
    hexes = np.zeros(size, HEX_TABLE)
    hexes["neighbour"], hexes["road"] = geometry["neighbour"], geometry["road"]
    hexes["terrain"], hexes["forest"] = classify_terrain(board), board.terrain == Terrain.WOODS
    hexes["hill"], hexes["is_on_edge"] = board.level > 0, (geometry["neighbour"] == OFF_MAP).any(axis=1)
    hexes["centre"] = np.transpose(board.grid.get_centre(np.arange(size)))
    for kind in (SOLDIER, VEHICLE):
        hexes["cover"][:, kind] = compute_cover_mask(board, kind)
        hexes["facts"][:, kind] = compute_terrain_facts(board, kind)
    hexes["edge_distance"][:, WEST] = geometry["column"]
    hexes["edge_distance"][:, EAST] = board.grid.columns - 1 - geometry["column"]
    ground_range = np.where(pairs["hindrance"] == BLOCKED, NO_SIGHT, distance)
    hexes["range"][:, GROUND, :size], hexes["range"][:, AIR, :size] = ground_range, distance
    neighbours = np.where(geometry["neighbour"] == OFF_MAP, np.arange(size)[:, None], geometry["neighbour"])
    hexes["min_adjacent_range"][:, :size] = np.minimum(ground_range, ground_range[:, neighbours].min(axis=2))
    hexes["front_facings"][:, :size], hexes["bearing"][:, :size] = pairs["ahead"], pairs["bearing"]
    hexes["hexes_by_distance"][:, :size] = np.argsort(distance, axis=1, kind="stable")
    hexes["count_within"] = (distance[:, :, None] <= np.arange(MAX_MOVE + 1)).sum(axis=1)
    fill_routes(hexes, board)
    hexes["objective_cost"] = hexes["cost_to"][:, :, get_objective(board)]
    return hexes
