import math
from itertools import product

import numpy as np

from tests.support.board_fixtures import build_board_tables, compute_point, make_board


def test_distance_matches_breadth_first_search():
    hexes, pairs = build_board_tables(make_board())
    for start in (0, 13, 40, 80):
        reached, ring, distance = {start}, {start}, 0
        while ring:
            assert all(pairs[start, hex]["distance"] == distance for hex in ring)
            ring = {int(n) for hex in ring for n in hexes[hex]["neighbour"] if n >= 0} - reached
            reached, distance = reached | ring, distance + 1
        assert len(reached) == 81


def test_arcs_match_angles():
    open_board = make_board()
    _, pairs = build_board_tables(open_board)
    for start, end, facing in product((31, 40), range(81), range(6)):
        if start != end:
            line = compute_point(open_board.grid, end) - compute_point(open_board.grid, start)
            angle = round(abs((math.degrees(math.atan2(line.real, -line.imag)) - 60 * facing + 180) % 360 - 180), 6)
            pair = pairs[start, end]
            arcs = [pair[arc] >> facing & 1 for arc in ("straight", "wedge", "ahead")]
            assert arcs == [angle == 0, angle < 60, angle < 90]
            assert angle == 30 or (pair["bearing"] == facing) == (angle < 30)
    in_front = pairs[40][pairs[40]["wedge"] & 1 == 1]
    assert np.bincount(in_front["distance"])[:5].tolist() == [0, 1, 3, 5, 7]
