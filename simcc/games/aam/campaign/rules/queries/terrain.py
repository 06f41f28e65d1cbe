"""The legal results of each Defender Option that changes a map. These run in Python, before any trial."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board import Board, Terrain
from simcc.engine.board.grid import count_steps
from simcc.games.aam.battle.map_tables import compute_cover_mask, get_objective
from simcc.games.aam.cards import SOLDIER

MAX_TILE_DISTANCE = 2


def compute_objective_offsets(board: Board) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return each hex's distance from the objective, and the number of columns by which it is east of it."""
    x, y = board.grid.get_centre(np.arange(board.grid.size))
    objective_x, objective_y = board.grid.get_centre(get_objective(board))
    return np.vectorize(count_steps)(x - objective_x, y - objective_y), (x - objective_x) // 3


def iterate_sheet_changes(board: Board, source_boards: Sequence[Board]) -> Iterator[Board]:
    """Ruling: a sheet is a quarter of the map. It is rotated, or replaced by another map's. Roads are unchanged."""
    columns, rows = board.grid.columns, board.grid.rows
    hexes = np.arange(board.grid.size).reshape(columns, rows)
    sources = [source for source in source_boards if source.grid == board.grid]
    for sheet_columns, sheet_rows in product(np.array_split(range(columns), 2), np.array_split(range(rows), 2)):
        sheet = hexes[np.ix_(sheet_columns, sheet_rows)].ravel()
        for source, source_hexes in product(sources, (sheet, sheet[::-1])):
            terrain, level = board.terrain.copy(), board.level.copy()
            terrain[sheet], level[sheet] = source.terrain[source_hexes], source.level[source_hexes]
            if terrain[get_objective(board)] not in (Terrain.MARSH, Terrain.WATER):
                yield replace(board, terrain=terrain, level=level)


def iterate_objective_moves(board: Board, max_shift: int) -> Iterator[Board]:
    is_near = compute_objective_offsets(board)[0] <= max_shift
    for hex in np.flatnonzero(is_near & compute_cover_mask(board, SOLDIER) & (board.terrain != Terrain.WATER)):
        yield replace(board, objectives=(int(hex),))


def iterate_tile_placements(board: Board) -> Iterator[Board]:
    """Ruling: a terrain tile is one hex of town, on clear ground within MAX_TILE_DISTANCE of the objective."""
    is_near = compute_objective_offsets(board)[0] <= MAX_TILE_DISTANCE
    for hex in np.flatnonzero(is_near & ~compute_cover_mask(board, SOLDIER) & (board.terrain != Terrain.WATER)):
        terrain = board.terrain.copy()
        terrain[hex] = Terrain.BUILDING
        yield replace(board, terrain=terrain)
