from itertools import product

import numpy as np
import pytest

from simcc.engine.board import (
    BLOCKED,
    LEFT,
    RIGHT,
    SightRules,
    apply_hindrance,
    compute_crossing,
)
from simcc.engine.board.line_of_sight import compute_edge_hindrance
from tests.support.board_fixtures import RULES, build_board_tables, compute_point, make_board


def compute_column_hindrance(tokens, rules=RULES, **lists):
    return build_board_tables(make_board(tokens.replace(" ", "\n"), **lists), rules)[1][0, -1]["hindrance"]


def test_crossed_hexes_match_nearest_centres_along_line():
    open_board = make_board()
    hexes, _ = build_board_tables(open_board)
    centres = np.array([compute_point(open_board.grid, hex) for hex in range(81)])
    inner = [hex for hex in range(81) if 0 < hex % 9 < 8]
    for start, end in product((11, 40), inner[::2]):
        if start != end:
            line = centres[end] - centres[start]
            for edge, turn in ((LEFT, -1j), (RIGHT, 1j)):
                points = centres[start] + line * np.linspace(0, 1, 4001) + 0.01 * turn * line / abs(line)
                nearest = set(np.abs(points[:, None] - centres).argmin(axis=1)) - {start, end}
                assert {hex for hex in range(81) if compute_crossing(hexes, start, end, hex) & edge} == nearest


@pytest.mark.parametrize(
    ("tokens", "hindrance"),
    [
        (". f b f .", 3),
        ("w . . w", 0),
        (". w .", BLOCKED),
        (". 1 .", BLOCKED),
        ("1 w . .", 0),
        ("1 . w .", BLOCKED),
        ("1 w 1", 0),
        ("1 w1 1", BLOCKED),
        ("1 1 . .", BLOCKED),
        ("1 b . .", 0),
        ("2 1 . .", 0),
        ("2 . 1 .", BLOCKED),
        (". g", 0),
        (". . g", BLOCKED),
        ("1 . g", 0),
        (". g .", 0),
    ],
)
def test_hindrance_depends_on_terrain_and_level(tokens, hindrance):
    assert compute_column_hindrance(tokens) == hindrance


def test_hindrance_of_hexsides_roads_and_obstacle_hills():
    assert compute_column_hindrance(". . . .", hedges=["A2 S"]) == BLOCKED
    assert compute_column_hindrance(". . . .", fences=["A3 N"]) == 1
    assert compute_column_hindrance(". . . .", hedges=["A1 S", "A4 N"]) == 0
    assert compute_column_hindrance("1 . . .", hedges=["A2 S"]) == 0
    assert compute_column_hindrance(". w w .", roads=["A1 A4"]) == 0
    assert compute_column_hindrance("1 1 1", SightRules({}, hills_are_obstacles=True)) == BLOCKED


def test_line_along_hexside_uses_lower_hindrance():
    board = make_board(". w .\n. f .")
    hexes, pairs = build_board_tables(board)
    start, end, field = (board.grid.parse_hex(name) for name in ("A2", "C2", "B2"))
    assert pairs[start, end]["hindrance"] == 1
    assert min(apply_hindrance(*pairs[start, end]["by_edge"], compute_crossing(hexes, start, end, field), 7)) == 7


def test_line_of_sight_is_symmetric():
    rng = np.random.default_rng(1)
    tokens = rng.choice([".", ".", ".", ".", "f", "b", "w", "g", "1", "w1", "2"], (7, 8))
    hedges = [f"{column}{rng.integers(1, 8)} N SE" for column in "ABCDEFGH"]
    rough_board = make_board("\n".join(map(" ".join, tokens)), hedges=hedges, roads=["A1 H5", "C1 C7"])
    hexes, pairs = build_board_tables(rough_board)
    for end in range(56):
        for start in range(end):
            traced = [
                compute_edge_hindrance(hexes, 8, 7, RULES.to_record(), start, end, edge) for edge in (LEFT, RIGHT)
            ]
            assert traced == pairs[start, end]["by_edge"].tolist()
