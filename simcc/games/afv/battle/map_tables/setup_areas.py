"""Where pieces may be set up on a map, and which hexes may be drawn as objectives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board import Board, Terrain
from simcc.games.afv.battle.map_tables.pathfinding import NO_ROUTE
from simcc.games.afv.battle.map_tables.records import SetupArea
from simcc.games.afv.battle.map_tables.terrain import BOAT, FOOT, TRACKED


def find_setup_areas(board: Board, hex_terrain: NDArray[Any], hex_pairs: NDArray[Any]) -> NDArray[np.bool_]:
    """A mask by hex and `SetupArea`."""
    size = len(hex_terrain)
    tracked, on_foot = (_find_connected_area(hex_pairs["cost"][:, mobility, 0, :size]) for mobility in (TRACKED, FOOT))
    dry = (hex_terrain["waded"] == 0) & (hex_terrain["firm"] > 0)
    areas = {
        SetupArea.VEHICLE: tracked & dry,
        SetupArea.INFANTRY: on_foot & dry,
        SetupArea.OBSTACLE: tracked,
        SetupArea.BOAT: (board.terrain == Terrain.WATER) & hex_terrain["entry_cost"][:, BOAT].any(axis=1),
        SetupArea.ROAD: tracked & (hex_terrain["road"] > 0),
    }
    return np.transpose([areas[area] for area in SetupArea])


def _find_connected_area(cost: NDArray[Any]) -> NDArray[np.bool_]:
    """The hexes whose connected component is at least a quarter of the largest, and more than one hex."""
    reachable = cost < NO_ROUTE
    component_sizes = (reachable & reachable.T).sum(axis=1)
    return (component_sizes > 1) & (4 * component_sizes >= component_sizes.max())


def find_landmarks(board: Board, hex_terrain: NDArray[Any], distance: NDArray[Any]) -> list[int]:
    """The map's objectives, then as many other hexes that are high or covered, far apart and off the edges."""
    landmarks, from_edge = [*board.objectives], hex_terrain["from_edge"]
    utility = hex_terrain["cover"] + 2.0 * hex_terrain["level"] + np.minimum(from_edge[:, :2].min(axis=1), 4)
    utility[(hex_terrain["waded"] > 0) | (board.terrain == Terrain.WATER) | (from_edge.min(axis=1) == 0)] = -np.inf
    for _ in board.objectives:
        separation = distance[:, landmarks].min(axis=1)
        score = np.where(separation > 1, utility + np.minimum(separation, 3), -np.inf)
        if np.isfinite(score.max()):
            landmarks.append(int(score.argmax()))
    return landmarks
