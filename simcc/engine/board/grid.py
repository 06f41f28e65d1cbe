"""Flat-topped hexes in lettered columns and numbered rows, with columns B, D, … half a hex lower.

A hex's index is `column * rows + row`. Its centre is at x = 3 × column and y = 2 × row, plus 1 in a low column.
In these units its corners are at (±2, 0) and (±1, ±1), so all geometry is exact. A unit of y is √3 units of x.
"""

import re
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import inlined, to_int16
from simcc.engine.errors import UserError

DIRECTIONS = ("N", "NE", "SE", "S", "SW", "NW")
STEP_X = (0, 3, 3, 0, -3, -3)
STEP_Y = (-2, -1, 1, 2, 1, -1)
OFF_MAP = -1
MAX_COLUMNS = len(ascii_uppercase)
MAX_ROWS = 60
MAX_HEXES = MAX_COLUMNS * MAX_ROWS


@inlined
def reverse_direction(direction: int) -> int:
    return direction + 3 if direction < 3 else direction - 3


@inlined
def count_turns(facing: int, other: int) -> int:
    """Return the minimum number of hexsides to turn from `facing` to `other`: 0 to 3."""
    turns = abs(np.int64(facing) - np.int64(other))
    return min(turns, 6 - turns)  # type: ignore[return-value]


@inlined
def compute_centre(column: Any, row: Any) -> tuple[Any, Any]:
    return 3 * column, 2 * row + (column & 1)


@inlined
def find_hex(x: Any, y: Any, columns: int, rows: int) -> Any:
    """Return the index of the hex centred at (`x`, `y`), or `OFF_MAP`."""
    column, row = x // 3, y >> 1
    return column * rows + row if 0 <= column < columns and 0 <= row < rows else OFF_MAP


@inlined
def compute_dot_product(x: Any, y: Any, other_x: Any, other_y: Any) -> Any:
    """Return one third of the dot product of two offsets between centres. It fits in an int16 on any map."""
    return to_int16(to_int16(x // 3 * other_x) + to_int16(y * other_y))


@inlined
def count_steps(x: Any, y: Any) -> Any:
    """Return the length of the offset (`x`, `y`) in hexes."""
    column_steps = abs(x) // 3
    return column_steps + max(0, abs(y) - column_steps) // 2


@dataclass(frozen=True)
class Grid:
    columns: int
    rows: int

    @property
    def size(self) -> int:
        return self.columns * self.rows

    def format_hex(self, hex: int) -> str:
        column, row = divmod(int(hex), self.rows)
        return f"{ascii_uppercase[column]}{row + 1}"

    def parse_hex(self, name: str) -> int:
        """Return the index of the hex called `name`, such as `H5`."""
        if match := re.fullmatch(r"([A-Z])([0-9]{1,3})", name.strip().upper()):
            column, row = ascii_uppercase.index(match[1]), int(match[2]) - 1
            if column < self.columns and 0 <= row < self.rows:
                return column * self.rows + row
        raise UserError(
            f"{name[:40]!r} is not a hex of this map, which runs from A1 to {self.format_hex(self.size - 1)}."
        )

    def get_centre(self, hex: Any) -> tuple[Any, Any]:
        return compute_centre(*divmod(hex, self.rows))

    def get_neighbour(self, hex: int, direction: int) -> int:
        x, y = self.get_centre(hex)
        return int(find_hex(x + STEP_X[direction], y + STEP_Y[direction], self.columns, self.rows))

    def list_neighbours(self) -> NDArray[np.int16]:
        """Return the neighbour's index, or `OFF_MAP`, by hex and direction."""
        return np.array(
            [[self.get_neighbour(hex, direction) for direction in range(6)] for hex in range(self.size)], dtype=np.int16
        )

    def compute_distance(self, start: int, end: int) -> int:
        (x, y), (end_x, end_y) = self.get_centre(start), self.get_centre(end)
        return int(count_steps(end_x - x, end_y - y))

    def trace_chain(self, start: int, end: int) -> list[tuple[int, int]]:
        """Return the straightest shortest path from `start` to `end`, as (hex, exit direction) pairs."""
        (start_x, start_y), (end_x, end_y) = self.get_centre(start), self.get_centre(end)
        chain, current = [], start
        while current != end:
            candidates = []
            for direction in range(6):
                if (neighbour := self.get_neighbour(current, direction)) != OFF_MAP:
                    x, y = self.get_centre(neighbour)
                    line_deviation = abs((end_x - start_x) * (y - start_y) - (end_y - start_y) * (x - start_x))
                    candidates.append((self.compute_distance(neighbour, end), line_deviation, neighbour, direction))
            *_, neighbour, direction = min(candidates)
            chain.append((current, direction))
            current = neighbour
        return chain
