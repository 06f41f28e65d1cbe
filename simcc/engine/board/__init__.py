"""Hex boards for any game: geometry, map files, and the tables of distance, facing and sight that battles read."""

from simcc.engine.board.grid import DIRECTIONS, MAX_HEXES, OFF_MAP, Grid, count_turns, reverse_direction
from simcc.engine.board.line_of_sight import BLOCKED, LEFT, RIGHT, SightRules, apply_hindrance, compute_crossing
from simcc.engine.board.maps import Board, Hexside, Terrain, list_board_names, load_board, load_boards
from simcc.engine.board.tables import HEX, PAIR, build_tables

__all__ = [
    "BLOCKED",
    "DIRECTIONS",
    "HEX",
    "LEFT",
    "MAX_HEXES",
    "OFF_MAP",
    "PAIR",
    "RIGHT",
    "Board",
    "Grid",
    "Hexside",
    "SightRules",
    "Terrain",
    "apply_hindrance",
    "build_tables",
    "compute_crossing",
    "count_turns",
    "list_board_names",
    "load_board",
    "load_boards",
    "reverse_direction",
]
