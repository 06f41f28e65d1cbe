"""The cheapest route between every two hexes of a map, for each movement mode."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board import OFF_MAP, Board, Terrain, reverse_direction
from simcc.engine.compilation.jit import compile_kernel, compile_rule
from simcc.games.aam import cards
from simcc.games.aam.cards import MODE_COUNT, ROAD_BONUS, SWIMMING

NO_ROUTE = 255
COST_SCALE = 1024  # a scaled cost is cost * COST_SCALE + the number of forest rolls


def fill_routes(hexes: NDArray[Any], board: Board) -> None:
    """Fill `entry_cost`, `is_passable`, `cost_to` and `first_step` of the HEX_TABLE records `hexes`."""
    is_land, is_forest, is_hill = board.terrain != Terrain.WATER, hexes["forest"] > 0, hexes["hill"] > 0
    is_firm = is_land & (board.terrain != Terrain.MARSH)
    driving_cost = np.where(is_forest | is_hill, 2, 1) * is_firm
    costs = {
        cards.ON_FOOT: is_land,
        cards.ON_THIN_WHEELS: is_firm,
        cards.BY_ROAD: np.zeros(len(hexes)),
        cards.DRIVING: driving_cost,
        cards.CLIMBING: np.where(is_forest, 2, 1) * is_firm,
        cards.AVOIDING_HILLS: driving_cost * ~is_hill,
        cards.SWIMMING: np.where(is_land, driving_cost, 2),
    }
    for mode in range(MODE_COUNT):
        hexes["entry_cost"][:, mode] = np.where(board.roads, 1, costs[mode - ROAD_BONUS * (mode > SWIMMING)][:, None])
    hexes["is_passable"] = hexes["entry_cost"].any(axis=2)
    queue, is_queued = np.zeros((2, len(hexes)), np.int64)
    find_routes(hexes, np.zeros((MODE_COUNT, len(hexes)), np.int64), queue, is_queued)


@compile_rule
def relax_routes(hexes: Any, mode: int, destination: int, scaled_costs: Any, queue: Any, is_queued: Any) -> None:
    """Lower `scaled_costs` by queue-based Bellman-Ford. Ties go to the route with fewer forest rolls."""
    size, head, tail = len(hexes), 0, 0
    for hex in range(size):
        if scaled_costs[hex] < NO_ROUTE * COST_SCALE:
            queue[tail], is_queued[hex], tail = hex, 1, tail + 1
    while head < tail:
        hex = queue[head % size]
        hex_table, head, is_queued[hex] = hexes[hex], head + 1, 0
        for hexside in range(6):
            source, cost = hex_table.neighbour[hexside], hex_table.entry_cost[mode, hexside]
            total = scaled_costs[hex] + cost * COST_SCALE + (cost > 1 and hex_table.forest > 0)
            uses_bonus = mode > SWIMMING and hex_table.road >> hexside & 1 > 0
            if source != OFF_MAP and cost > 0 and total < scaled_costs[source] and not uses_bonus:
                scaled_costs[source], hexes[source].first_step[mode, destination] = total, reverse_direction(hexside)
                if not is_queued[source]:
                    queue[tail % size], is_queued[source], tail = source, 1, tail + 1


@compile_kernel
def find_routes(hexes: Any, scaled_costs: Any, queue: Any, is_queued: Any) -> None:
    """Fill `cost_to` and `first_step`. With the road bonus, a road step is free and leads into the mode without it."""
    for destination in range(len(hexes)):
        for mode in range(MODE_COUNT):
            costs = scaled_costs[mode]
            for hex in range(len(hexes)):
                costs[hex] = NO_ROUTE * COST_SCALE * (hex != destination)
                for direction in range(6 * (mode > SWIMMING and hexes[hex].road > 0)):
                    if hexes[hex].road >> direction & 1 and hexes[hex].neighbour[direction] != OFF_MAP:
                        remaining_cost = scaled_costs[mode - ROAD_BONUS, hexes[hex].neighbour[direction]]
                        if remaining_cost < costs[hex]:
                            costs[hex], hexes[hex].first_step[mode, destination] = remaining_cost, direction
            relax_routes(hexes, mode, destination, costs, queue, is_queued)
            for hex in range(len(hexes)):
                hexes[hex].cost_to[mode, destination] = costs[hex] // COST_SCALE
