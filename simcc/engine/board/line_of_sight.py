"""Lines of sight between hex centres.

A line has a left and a right edge, an infinitesimal distance apart. They cross the same hexes unless the line runs
along a hexside or through a corner. The line's hindrance is the lower of the two edges' hindrances.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simcc.engine.board.grid import (
    OFF_MAP,
    STEP_X,
    STEP_Y,
    compute_centre,
    compute_dot_product,
    count_steps,
    find_hex,
    reverse_direction,
)
from simcc.engine.board.maps import Hexside, Terrain
from simcc.engine.compilation.jit import compile_rule, inlined, to_int16

BLOCKED = 99  # the hindrance of an obstacle; exceeds every targeting roll
LEFT, RIGHT = 1, 2

SIGHT = np.dtype(
    [
        ("terrain", np.int8, len(Terrain)),
        ("hexside", np.int8, len(Hexside)),
        ("sunken", np.int8, len(Terrain)),
        ("hills_are_obstacles", np.bool_),
        ("clear_roads", np.bool_),
    ]
)


@dataclass(frozen=True)
class SightRules:
    """A game's terrain table: the hindrance of each terrain and hexside. `BLOCKED` is an obstacle; the default is 0."""

    terrain: Mapping[Terrain, int]
    hexsides: Mapping[Hexside, int] = field(default_factory=dict)
    sunken: tuple[Terrain, ...] = ()  # visible only from an adjacent or a higher hex
    hills_are_obstacles: bool = False  # a hill hex blocks like woods, and elevation gives no view over obstacles
    clear_roads: bool = True  # terrain does not count along a straight road

    def to_record(self) -> Any:
        terrain = [self.terrain.get(kind, 0) for kind in Terrain]
        hexsides = [self.hexsides.get(kind, 0) for kind in Hexside]
        sunken = [kind in self.sunken for kind in Terrain]
        return np.array([(terrain, hexsides, sunken, self.hills_are_obstacles, self.clear_roads)], dtype=SIGHT)[0]


@inlined
def compute_offset(hexes: Any, start: int, end: int) -> tuple[int, int]:
    x, y = compute_centre(np.int64(hexes[start]["column"]), np.int64(hexes[start]["row"]))
    end_x, end_y = compute_centre(np.int64(hexes[end]["column"]), np.int64(hexes[end]["row"]))
    return end_x - x, end_y - y


@inlined
def find_crossed_edges(line_x: int, line_y: int, x: int, y: int) -> tuple[bool, bool]:
    """Return whether the left and the right edge of an infinite line through the origin cross the hex at (x, y)."""
    cross_product = to_int16(to_int16(line_x * y) - to_int16(line_y * x))
    max_cross_product = to_int16(abs(line_y) + max(abs(line_x), abs(line_y)))  # at the farthest corner
    min_cross_product = to_int16(-max_cross_product)
    return (min_cross_product <= cross_product) & (cross_product < max_cross_product), (
        min_cross_product < cross_product
    ) & (cross_product <= max_cross_product)


@inlined
def find_interior_crossed_edges(line_x: int, line_y: int, x: int, y: int) -> tuple[bool, bool]:
    """Like `find_crossed_edges`, but false unless the hex is between the line's ends. Branch-free, to vectorise."""
    projection, (left, right) = compute_dot_product(line_x, line_y, x, y), find_crossed_edges(line_x, line_y, x, y)
    between = (projection > to_int16(0)) & (projection < compute_dot_product(line_x, line_y, line_x, line_y))
    return left & between, right & between


@inlined
def compute_crossing(hexes: Any, start: int, end: int, hex: int) -> int:
    """Return the mask of the edges (`LEFT`, `RIGHT`) of the line from `start` to `end` that cross `hex`."""
    line_x, line_y = compute_offset(hexes, start, end)
    x, y = compute_offset(hexes, start, hex)
    left, right = find_interior_crossed_edges(line_x, line_y, x, y)
    return LEFT * left + RIGHT * right


@inlined
def apply_hindrance(left: int, right: int, edges: int, hindrance: int) -> tuple[int, int]:
    """Return the `left` and `right` hindrances after a marker of `hindrance` in a hex crossed by `edges`."""
    return max(left, hindrance) if edges & LEFT else left, max(right, hindrance) if edges & RIGHT else right


@compile_rule
def find_exit_direction(line_x: int, line_y: int, x: int, y: int, edge: int) -> int:
    """Return the direction in which `edge` leaves the hex at (x, y): to the next crossed centre along the line."""
    best_direction, min_gain = 0, 1 << 30
    for direction in range(6):
        gain = compute_dot_product(line_x, line_y, STEP_X[direction], STEP_Y[direction])
        left, right = find_crossed_edges(line_x, line_y, x + STEP_X[direction], y + STEP_Y[direction])
        if 0 < gain < min_gain and (left if edge == LEFT else right):
            best_direction, min_gain = direction, gain
    return best_direction


@compile_rule
def compute_hex_hindrance(terrain: int, level: int, low: int, high: int, next_to_low_end: bool) -> int:
    """Return a hex's hindrance to a line between the levels `low` and `high`. `terrain` is its base hindrance."""
    if level > high or level == high > low:
        return BLOCKED
    if level == high:
        return terrain
    top = level + (terrain == BLOCKED)
    return BLOCKED if top > low and next_to_low_end else 0  # the blind hex behind an obstacle or a lower crest


@compile_rule
def compute_edge_hindrance(hexes: Any, columns: int, rows: int, rules: Any, start: int, end: int, edge: int) -> int:
    """Return the maximum hindrance along `edge`, excluding the hexes `start` and `end` and their hexsides."""
    line_x, line_y = compute_offset(hexes, start, end)
    start_level, end_level = hexes[start]["level"], hexes[end]["level"]
    low, high = min(start_level, end_level), max(start_level, end_level)
    if count_steps(line_x, line_y) > 1 and (
        (rules["sunken"][hexes[start]["terrain"]] and end_level <= start_level)
        or (rules["sunken"][hexes[end]["terrain"]] and start_level <= end_level)
    ):
        return BLOCKED
    low_x, low_y = (0, 0) if start_level == low else (line_x, line_y)
    start_x, start_y = compute_centre(np.int64(hexes[start]["column"]), np.int64(hexes[start]["row"]))
    entry_direction = find_exit_direction(line_x, line_y, 0, 0, edge)
    x, y, max_hindrance = STEP_X[entry_direction], STEP_Y[entry_direction], 0
    while x != line_x or y != line_y:
        exit_direction = find_exit_direction(line_x, line_y, x, y, edge)
        next_x, next_y = x + STEP_X[exit_direction], y + STEP_Y[exit_direction]
        hex = find_hex(start_x + x, start_y + y, columns, rows)
        if hex != OFF_MAP:
            current, next_hex = hexes[hex], hexes[hex]["neighbour"][exit_direction]
            straight_road = (
                exit_direction == entry_direction
                and current["road"] >> exit_direction & current["road"] >> reverse_direction(exit_direction) & 1
            )
            terrain = 0 if straight_road and rules["clear_roads"] else rules["terrain"][current["terrain"]]
            if rules["hills_are_obstacles"]:
                max_hindrance = max(max_hindrance, BLOCKED if current["level"] else terrain)
            else:
                max_hindrance = max(
                    max_hindrance,
                    compute_hex_hindrance(terrain, current["level"], low, high, count_steps(x - low_x, y - low_y) == 1),
                )
            if next_hex != end and next_hex != OFF_MAP and max(current["level"], hexes[next_hex]["level"]) >= high:
                max_hindrance = max(max_hindrance, rules["hexside"][current["side"][exit_direction]])
        x, y, entry_direction = next_x, next_y, exit_direction
    return max_hindrance
