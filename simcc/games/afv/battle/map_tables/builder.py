"""Building a map's tables, once in each process."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board import BLOCKED, OFF_MAP, Board, Grid, Hexside, Terrain, build_tables
from simcc.engine.dtypes import allocate_aligned
from simcc.engine.errors import UserError
from simcc.games.afv.battle.map_tables.pathfinding import fill_routes
from simcc.games.afv.battle.map_tables.records import (
    AIMED,
    ENCODED_MAP,
    MAP_TABLES,
    MAX_OBJECTIVES,
    ROLL_COUNT,
    STRAIGHT,
    UNAIMED,
    WEDGE,
)
from simcc.games.afv.battle.map_tables.rule_tables import BUILT_IN_RULES, decode_rules
from simcc.games.afv.battle.map_tables.setup_areas import find_landmarks, find_setup_areas
from simcc.games.afv.battle.map_tables.terrain import (
    COVER,
    HEXSIDE_COVER,
    MOBILITY_COUNT,
    ROAD_COVER,
    SIGHT,
    WADED,
    compute_entry_cost,
    is_bog_risk,
)
from simcc.games.afv.battle.simd import pad_length
from simcc.games.afv.house_rules import TARGETING_RULE

MAPS = Path(__file__).parents[2] / "maps"
UNAIMED_HINDRANCE_LOSS = 7  # in 36ths: the approximate effect of a point of hindrance on small arms
_build_lock = Lock()


def encode_map(board: Board) -> NDArray[Any]:
    """An array of one `ENCODED_MAP`."""
    if len(board.objectives) > MAX_OBJECTIVES:
        raise UserError(f"The map {board.name} has {len(board.objectives)} objectives: the limit is {MAX_OBJECTIVES}.")
    records = np.zeros(1, ENCODED_MAP)
    encoded = records[0]
    encoded.columns, encoded.rows = board.grid.columns, board.grid.rows
    for name in ("terrain", "level", "sides", "roads"):
        encoded[name][: board.grid.size] = getattr(board, name)
    encoded.objectives = (*board.objectives, *[OFF_MAP] * MAX_OBJECTIVES)[:MAX_OBJECTIVES]
    return records


def get_map_tables(map_bytes: bytes, rule_bytes: bytes = BUILT_IN_RULES) -> NDArray[Any]:
    """An array of one `MAP_TABLES`, for the bytes of an `ENCODED_MAP` and of a `RULE_TABLES`."""
    with _build_lock:
        return _apply_house_rules(map_bytes, rule_bytes) if rule_bytes else _build_map_tables(map_bytes)


@lru_cache(maxsize=24)
def _apply_house_rules(map_bytes: bytes, rule_bytes: bytes) -> NDArray[Any]:
    records = allocate_aligned((1,), MAP_TABLES)
    records.view(np.uint8)[:] = _build_map_tables(map_bytes).view(np.uint8)
    _fill_rules(records, rule_bytes)
    return records


@lru_cache(maxsize=24)
def _build_map_tables(map_bytes: bytes) -> NDArray[Any]:
    encoded = np.frombuffer(map_bytes, ENCODED_MAP)[0]
    grid = Grid(int(encoded.columns), int(encoded.rows))
    layers = (encoded[name][: grid.size] for name in ("terrain", "level", "sides", "roads"))
    board = Board("", "", grid, *layers, tuple(hex for hex in encoded.objectives.tolist() if hex != OFF_MAP))  # type: ignore[call-arg]
    records = allocate_aligned((1,), MAP_TABLES)
    tables, size = records[0], grid.size
    tables.columns, tables.rows, tables.hex_count = grid.columns, grid.rows, size
    (hexes,), (pairs,) = build_tables([board], SIGHT)
    tables.hexes[:size], tables.sight_rules = hexes, SIGHT.to_record()
    hex_terrain, hex_pairs = tables.hex_terrain[:size], tables.hex_pairs[:size]
    _fill_terrain(hex_terrain, board, hexes)
    _fill_sight(hex_pairs, pairs, pad_length(size))
    _fill_rules(records, BUILT_IN_RULES)
    fill_routes(hex_pairs, hex_terrain, pairs, pad_length(size))
    hex_terrain["in_setup_area"] = find_setup_areas(board, hex_terrain, hex_pairs)
    landmarks = find_landmarks(board, hex_terrain, pairs["distance"])
    tables.objective_count, tables.landmark_count = len(board.objectives), len(landmarks)
    tables.landmarks[: len(landmarks)] = landmarks
    return records


def _fill_rules(records: NDArray[Any], rule_bytes: bytes) -> None:
    records["rules"], size = decode_rules(rule_bytes), records["hex_count"][0]
    pairs = records["hex_pairs"][0, :size]
    distance, hindrance = pairs["distance"][:, :size], pairs["hindrance"][:, :size].min(axis=-1)
    chance = TARGETING_RULE.look_up(records["rules"]["hit_chance"][0], distance, hindrance)
    pairs["chance"][:, AIMED, :size] = chance * (hindrance < BLOCKED)


def _fill_terrain(records: NDArray[Any], board: Board, hexes: NDArray[Any]) -> None:
    records["neighbour"], records["level"], records["road"] = hexes["neighbour"], board.level, board.roads.any(axis=1)
    records["cover"] = [COVER.get(kind, 0) for kind in board.terrain] + ROAD_COVER * records["road"]
    records["side_cover"] = np.array([HEXSIDE_COVER.get(kind, 0) for kind in Hexside])[board.sides]
    records["hedge"] = (board.sides == Hexside.HEDGE) & ~board.roads
    records["building"] = board.terrain == Terrain.BUILDING
    records["waded"] = np.isin(board.terrain, WADED) & (records["road"] == 0)
    records["firm"] = (board.terrain != Terrain.WATER) | (records["road"] > 0)
    column, row = hexes["column"], hexes["row"]
    records["x"], records["y"] = board.grid.get_centre(np.arange(len(records)))
    records["from_edge"] = np.transpose([column, board.grid.columns - 1 - column, row, board.grid.rows - 1 - row])
    costs, gap_costs, bog_risks = records["entry_cost"], records["gap_cost"], records["risks_bog"]
    for hex, direction in np.argwhere(hexes["neighbour"] != OFF_MAP).tolist():
        step, hexside = (hex, direction, int(hexes["neighbour"][hex, direction])), int(board.sides[hex, direction])
        bog_risks[hex, direction] = is_bog_risk(board, *step)
        for mobility in range(MOBILITY_COUNT):
            costs[hex, mobility, direction] = compute_entry_cost(board, mobility, *step, hexside)
            if hexside == Hexside.HEDGE:
                gap_costs[hex, mobility, direction] = compute_entry_cost(board, mobility, *step, Hexside.NONE)


def _fill_sight(records: NDArray[Any], pairs: NDArray[Any], width: int) -> None:
    size, hindrance = len(records), pairs["hindrance"].astype(np.int64)
    records["distance"][:, size:width] = np.iinfo(np.int8).max
    records["distance"][:, :size], records["bearing"][:, :size] = pairs["distance"], pairs["bearing"]
    records["arcs"][:, WEDGE, :size], records["arcs"][:, STRAIGHT, :size] = pairs["wedge"], pairs["straight"]
    records["hindrance"][:, :size] = pairs["by_edge"]
    unaimed = np.maximum(ROLL_COUNT - UNAIMED_HINDRANCE_LOSS * hindrance, 1)
    records["chance"][:, UNAIMED, :size] = (hindrance < BLOCKED) * unaimed
