"""The lookup tables of a map: one record per hex, and one per ordered pair of hexes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board.grid import OFF_MAP, STEP_X, STEP_Y, compute_dot_product, count_steps
from simcc.engine.board.line_of_sight import LEFT, RIGHT, SightRules, compute_edge_hindrance, compute_offset
from simcc.engine.board.maps import Board
from simcc.engine.compilation.jit import compile_kernel, compile_rule

HEX = np.dtype(
    [
        ("neighbour", np.int16, 6),
        ("side", np.int8, 6),
        ("column", np.int8),
        ("row", np.int8),
        ("terrain", np.int8),
        ("level", np.int8),
        ("road", np.int8),  # bit d: a road leaves by side d
        ("on_map", np.bool_),  # false in the padding of a smaller map
    ],
    align=True,
)
PAIR = np.dtype(
    [
        ("distance", np.int8),
        ("bearing", np.int8),  # the nearest direction; a tie goes to the clockwise one
        ("wedge", np.int8),  # bit f: within the 120° wedge whose tip is the hex in direction f
        ("straight", np.int8),  # bit f: on the straight line in direction f
        ("ahead", np.int8),  # bit f: less than 90° from direction f
        ("hindrance", np.int8),  # the maximum on the line of sight, or BLOCKED
        ("by_edge", np.int8, 2),  # the hindrance of the left and right edges, before a battle's markers
    ]
)


@compile_rule
def fill_arcs(pair: Any, x: int, y: int) -> None:
    """Set the `bearing`, `wedge`, `straight` and `ahead` fields of `pair` for the offset (`x`, `y`)."""
    for facing in range(6):
        left, right = (facing + 5) % 6, (facing + 1) % 6
        ahead = compute_dot_product(x, y, STEP_X[facing], STEP_Y[facing])
        if (
            compute_dot_product(x, y, STEP_X[left], STEP_Y[left])
            <= ahead
            > compute_dot_product(x, y, STEP_X[right], STEP_Y[right])
        ):
            pair["bearing"] = facing
        if ahead > 0:
            pair["ahead"] |= 1 << facing
            if STEP_X[facing] * y == STEP_Y[facing] * x:
                pair["straight"] |= 1 << facing
            if STEP_X[left] * y > STEP_Y[left] * x and STEP_X[right] * y < STEP_Y[right] * x:
                pair["wedge"] |= 1 << facing


@compile_kernel
def fill_pairs(hexes: Any, pairs: Any, columns: int, rows: int, rules: Any) -> None:
    for start in range(columns * rows):
        for end in range(start):
            forward, reverse = pairs[start, end], pairs[end, start]
            x, y = compute_offset(hexes, start, end)
            fill_arcs(forward, x, y)
            fill_arcs(reverse, -x, -y)
            forward["distance"] = reverse["distance"] = count_steps(x, y)
            for index, edge in enumerate((LEFT, RIGHT)):
                hindrance = compute_edge_hindrance(hexes, columns, rows, rules, start, end, edge)
                forward["by_edge"][index] = reverse["by_edge"][1 - index] = hindrance
            forward["hindrance"] = reverse["hindrance"] = min(forward["by_edge"][0], forward["by_edge"][1])


def build_tables(boards: Sequence[Board], rules: SightRules) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return `HEX` records by (map, hex) and `PAIR` records by (map, start, end), padded to the largest map."""
    size = max(board.grid.size for board in boards)
    hexes, pairs = np.zeros((len(boards), size), dtype=HEX), np.zeros((len(boards), size, size), dtype=PAIR)
    hexes["neighbour"] = OFF_MAP
    for index, board in enumerate(boards):
        grid = board.grid
        board_hexes = hexes[index, : grid.size]
        board_hexes["column"], board_hexes["row"] = np.divmod(np.arange(grid.size), grid.rows)
        board_hexes["terrain"], board_hexes["level"], board_hexes["side"] = board.terrain, board.level, board.sides
        board_hexes["neighbour"], board_hexes["road"], board_hexes["on_map"] = (
            grid.list_neighbours(),
            board.roads @ (1 << np.arange(6)),
            True,
        )
        fill_pairs(hexes[index], pairs[index], grid.columns, grid.rows, rules.to_record())
    return hexes, pairs
