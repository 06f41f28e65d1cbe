"""The shortest paths between all hexes of the printed map, for each mobility class.

A vehicle drives forward or backward at one cost (B.2), so a route needs only the axis that it lies along.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import coo_array, csgraph

from simcc.engine.board import OFF_MAP
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.terrain import FOOT, MOBILITY_COUNT

AXIS_COUNT = 3
NO_ROUTE = 127
NO_PATH_DIRECTION = -1
BOG_DETOUR = 4  # the path weight of a bog roll, in movement points
SCALE = 1 << 14  # a route's length holds its weight in the high digits, and its true cost in the low ones


@battle_function
def get_axis(facing: int) -> int:
    return facing - AXIS_COUNT * (facing >= AXIS_COUNT)


def fill_routes(hex_pairs: NDArray[Any], hex_terrain: NDArray[Any], pairs: NDArray[Any], width: int) -> None:
    """Fill the `cost`, `approach` and `first_direction` of `hex_pairs`."""
    size, cache = len(hex_terrain), {}
    hex_pairs["cost"][..., size:width] = hex_pairs["approach"][..., size:width] = NO_ROUTE
    for mobility in range(MOBILITY_COUNT):
        entry_cost = hex_terrain["entry_cost"][:, mobility].astype(np.int64)
        if (key := (mobility == FOOT, entry_cost.tobytes())) not in cache:
            cache[key] = _find_shortest_paths(hex_terrain, entry_cost, pairs["bearing"], mobility != FOOT)
        cost, first_direction = cache[key]
        hex_pairs["cost"][:, mobility, :, :size], hex_pairs["first_direction"][:, mobility, :size] = (
            cost.transpose(1, 2, 0),
            first_direction,
        )
        hex_pairs["approach"][:, mobility, :size] = _estimate_approach_costs(
            cost.min(axis=2), hex_terrain["neighbour"], pairs["distance"]
        )


def _find_shortest_paths(hex_terrain: NDArray[Any], entry_cost: Any, bearing: Any, is_vehicle: bool) -> tuple[Any, Any]:
    """The cost and the first direction, by destination, start and axis."""
    size = len(hex_terrain)
    hex, direction, axis = np.nonzero(entry_cost[:, :, None].repeat(AXIS_COUNT, axis=2))
    cost = entry_cost[hex, direction] + is_vehicle * (axis != direction % AXIS_COUNT)
    length = (cost + is_vehicle * BOG_DETOUR * hex_terrain["risks_bog"][hex, direction]) * SCALE + cost
    # Search the reversed graph from an extra node for each destination, which is linked to its three axes.
    states = np.arange(size * AXIS_COUNT)
    starts = np.concatenate([hex * AXIS_COUNT + axis, states])
    ends = np.concatenate(
        [
            hex_terrain["neighbour"][hex, direction] * AXIS_COUNT + direction % AXIS_COUNT,
            len(states) + states // AXIS_COUNT,
        ]
    )
    lengths = np.concatenate([length, np.full(len(states), SCALE)])
    graph = coo_array((lengths, (ends.astype(np.int32), starts.astype(np.int32))), shape=(len(states) + size,) * 2)
    tables = csgraph.dijkstra(graph, indices=len(states) + np.arange(size), return_predecessors=True)
    distances, successors = (table[:, : len(states)].reshape(size, size, AXIS_COUNT) for table in tables)
    cost = np.where(np.isinf(distances), NO_ROUTE, np.minimum(np.nan_to_num(distances, posinf=0) % SCALE, NO_ROUTE - 1))
    first_direction = bearing[np.arange(size)[:, None], (successors // AXIS_COUNT).clip(0, size - 1)]
    return cost.astype(np.int64), np.where(np.isinf(distances), NO_PATH_DIRECTION, first_direction)


def _estimate_approach_costs(cost: NDArray[Any], neighbours: NDArray[Any], distance: NDArray[Any]) -> NDArray[Any]:
    """`cost` or, for an unreachable hex, the cost of reaching a neighbour, or else an estimate from the distance."""
    adjacent_cost = np.where((neighbours != OFF_MAP)[:, :, None], cost[neighbours], NO_ROUTE).min(axis=1)
    estimate = np.where(adjacent_cost < NO_ROUTE, adjacent_cost + 2, 3 * distance.astype(np.int64))
    return np.where(cost < NO_ROUTE, cost, np.minimum(estimate, NO_ROUTE - 1))
