"""The record types of a map."""

from enum import IntEnum
from typing import Any

import numpy as np

from simcc.engine.board import HEX, MAX_HEXES
from simcc.engine.board.line_of_sight import SIGHT as SIGHT_RULES
from simcc.engine.dtypes import make_record_dtype
from simcc.games.afv.battle.map_tables.pathfinding import AXIS_COUNT
from simcc.games.afv.battle.map_tables.rule_tables import RULE_TABLES
from simcc.games.afv.battle.map_tables.terrain import MOBILITY_COUNT
from simcc.games.afv.battle.simd import pad_length

MapTables = Any
MAX_OBJECTIVES = 20
MAX_DEPTH = 20  # of a set-up area
ROW_LENGTH = pad_length(MAX_HEXES)
EDGES = ("west", "east", "north", "south")  # the opposite of an edge is `edge ^ 1`
AIMED, UNAIMED = range(2)
WEDGE, STRAIGHT = range(2)
ROLL_COUNT = 36  # the outcomes of two dice, and the denominator of the chances here


class SetupArea(IntEnum):
    """The classes of terrain in which something may be set up."""

    VEHICLE = 0
    INFANTRY = 1  # also guns and fortifications
    OBSTACLE = 2
    BOAT = 3
    ROAD = 4  # E: civilian vehicles


# The compact form that a job carries.
ENCODED_MAP = make_record_dtype(
    "columns",
    "rows",
    ("terrain", np.int8, MAX_HEXES),
    ("level", np.int8, MAX_HEXES),
    ("sides", np.int8, (MAX_HEXES, 6)),
    ("roads", np.bool_, (MAX_HEXES, 6)),
    ("objectives", np.int16, MAX_OBJECTIVES),  # padded with OFF_MAP
)
HEX_TERRAIN = make_record_dtype(
    "x",  # of its centre, as is the next
    "y",
    ("neighbour", np.int64, 6),
    ("entry_cost", np.int8, (MOBILITY_COUNT, 6)),  # of each neighbour
    ("gap_cost", np.int8, (MOBILITY_COUNT, 6)),  # F.4: the same through a broken hedgerow
    *((name, np.int8, 6) for name in ("risks_bog", "hedge", "side_cover")),
    ("from_edge", np.int8, len(EDGES)),
    ("in_setup_area", np.int8, len(SetupArea)),
    *((name, np.int8) for name in ("cover", "level", "road", "building", "waded", "firm")),
)
# The relations of one hex to every other, on the printed map.
HEX_PAIRS = make_record_dtype(
    ("chance", np.int8, (2, ROW_LENGTH)),  # to hit: AIMED, and UNAIMED, which is 0 only if sight is blocked
    ("distance", np.int8, ROW_LENGTH),
    ("arcs", np.int8, (2, ROW_LENGTH)),  # bit f: in the WEDGE, or on the STRAIGHT line, that starts in direction f
    ("bearing", np.int8, ROW_LENGTH),
    ("hindrance", np.int8, (ROW_LENGTH, 2)),  # along the left and right edges of the line
    ("cost", np.int8, (MOBILITY_COUNT, AXIS_COUNT, ROW_LENGTH)),  # of the path from here, by a vehicle's axis
    ("approach", np.int8, (MOBILITY_COUNT, ROW_LENGTH)),  # of the path to here, or next to here if it is impassable
    ("first_direction", np.int8, (MOBILITY_COUNT, ROW_LENGTH, AXIS_COUNT)),  # of the path to here
)
MAP_TABLES = make_record_dtype(
    ("hex_pairs", HEX_PAIRS, MAX_HEXES),  # first, so that its vectors are aligned
    "columns",
    "rows",
    "hex_count",
    "objective_count",
    "landmark_count",
    ("landmarks", np.int64, 2 * MAX_OBJECTIVES),  # the objectives, then other candidates for random objectives
    ("sight_rules", SIGHT_RULES),
    ("hexes", HEX, MAX_HEXES),
    ("hex_terrain", HEX_TERRAIN, MAX_HEXES),
    ("rules", RULE_TABLES),  # here, since the chances in `hex_pairs` depend on them
)
