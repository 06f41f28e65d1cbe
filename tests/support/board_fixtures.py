"""Small boards, and their geometry in floating point."""

import math

from simcc.engine.board import (
    BLOCKED,
    Hexside,
    SightRules,
    Terrain,
    build_tables,
)
from simcc.engine.board.maps import MapFile, parse_board

RULES = SightRules(
    {Terrain.WOODS: BLOCKED, Terrain.FIELD: 1, Terrain.BRUSH: 3},
    {Hexside.FENCE: 1, Hexside.HEDGE: BLOCKED},
    sunken=(Terrain.GULLY,),
)
OPEN = "\n".join([". " * 9] * 9)


def make_board(terrain=OPEN, **lists):
    return parse_board("test", MapFile(terrain=terrain, **lists))


def build_board_tables(board, rules=RULES):
    hexes, pairs = build_tables([board], rules)
    return hexes[0], pairs[0]


def compute_point(grid, hex):
    column, row = divmod(hex, grid.rows)
    return complex(1.5 * column, math.sqrt(3) * (row + column % 2 / 2))
