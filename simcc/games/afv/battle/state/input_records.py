"""The read-only records that a battle is initialized from."""

from enum import IntEnum
from typing import Any

import numpy as np

from simcc.engine.compilation.linking import battle_function
from simcc.engine.dtypes import make_record_dtype
from simcc.games.afv.battle.state.layout import make_fields
from simcc.games.afv.cards import DECK_NATIONS, MAX_CARD_COUNT

MAX_PURCHASES = 60  # for each side, as are the next three
MAX_TROOPS = 80
MAX_PARTISANS = 10
MAX_FORTIFICATIONS = 100
MAX_GROUPS = 60
MAX_SUPPORT = 12
TRIAL_CYCLE = 4  # consecutive trials in which each force takes each role and each edge
UNSPECIFIED = -1
NATION_COUNT = len(DECK_NATIONS)
YEARS = range(1939, 1946)  # a record holds an index into these
FIRST_YEAR, YEAR_COUNT = YEARS.start, len(YEARS)
CHIT_NAMES = "ABCDEFGHJKLMNPQRSTUVWX"
CHIT_COUNT = len(CHIT_NAMES)
UNDRAWN_CHIT, OPEN_CHIT, SECRET_CHIT = range(3)  # a secret chit's state is SECRET_CHIT + its holder


class Posture(IntEnum):
    ATTACK = 0
    RECON = 1
    DEFEND = 2


class Fortification(IntEnum):
    """The fortification or obstacle in a hex."""

    NONE = 0
    FOXHOLES = 1
    TRENCHES = 2
    PILLBOXES = 3
    BUNKERS = 4
    BEACH_OBSTACLES = 5
    MINES = 6
    ANTI_TANK_MINES = 7
    SECRET_MINES = 8  # J: anti-tank mines that only their owner knows of
    RUBBLE = 9  # in scenarios only: a hex has a separate field for it, since it can coexist with the others
    WIRE = 10


RULING_VALUES = make_record_dtype(
    "hull_down_cover",
    "broken_morale_offset",
    "tie",
    "mine_firepower",
    "arcs",
    "snipers_break_vehicles",
    *make_fields(np.int8, "events", "stationary_free_shot", "blocked_retreat_wrecks"),
    *make_fields(np.int8, "side_morale_offset", "rear_morale_offset", "vehicles_per_order", "vehicle_command_radius"),
    "kill_vp",  # UNSPECIFIED: by Q.1
    "turn_limit",
)
DECK = make_record_dtype(
    "card_count", "discard_limit", "crew", "american", "nation", ("cards", np.int32, MAX_CARD_COUNT)
)
SIDE_CONDITIONS = make_record_dtype(
    "posture",
    "orders",  # in a turn
    ("depth", np.int16),  # of the set-up area. In a plan, 0 is the default for the posture and the map
    ("surrender", np.int16),  # the number of casualties at which the side surrenders
    ("vp", np.int16),
    ("artillery_firepower", np.int16),  # 0 without a radio
    *make_fields(np.int8, "hidden", "hull_down", "veterans", "riders", "exits", "concealed_weapons"),
    *make_fields(np.int8, "surrender_percent", "discards_after_orders", "quality"),
    ("nation", np.int8),  # of its troops. In a plan, UNSPECIFIED is that of its deck
    ("formation", np.int8),  # its number within its nation, or UNSPECIFIED
    ("radio_smoke", np.int8),
)
# Units that set up in named hexes, or that enter at `time`: a slice of a role's `group_troops`.
GROUP = make_record_dtype(*make_fields(np.int16, "time", "start", "stop"))
# One side of a scenario. Forces are unit IDs, padded with NO_UNIT.
ROLE = make_record_dtype(
    ("conditions", SIDE_CONDITIONS),
    "deck",
    "car",  # the unit ID of its Partisans' vehicles
    "fortification_count",
    ("fortifications", np.int64, (MAX_FORTIFICATIONS, 2)),  # the type, and the hex or NO_HEX for the player's choice
    ("troops", np.int16, MAX_TROOPS),
    ("partisans", np.int16, MAX_PARTISANS),
    "objectives",  # bit i: it starts in control of objective i
    "formation",  # the index in the catalog of a generated order of battle, or UNSPECIFIED
    "support_count",
    ("support", np.int16, MAX_SUPPORT),  # indices of its nation's support items
    "group_count",
    ("groups", GROUP, MAX_GROUPS),
    *((name, np.int16, MAX_TROOPS) for name in ("group_troops", "group_hexes")),
)
SPECIAL_RULES = make_record_dtype(
    *make_fields(np.int16, "start_time", "sudden_death", "objective_vp", "infantry_mines", "year"),
    *make_fields(np.int8, "vehicles_take_objectives", "rubble", "second_floors"),
)
# The constraints on a random scenario. Its first role is the Axis, and its second the Allies.
GENERATOR_SETTINGS = make_record_dtype(
    "formation_size",  # or UNSPECIFIED for each side's choice
    "postures",  # the Posture of the side that does not defend, or UNSPECIFIED
    "axis_side",  # or UNSPECIFIED for each in turn
    ("decks", np.int16, NATION_COUNT),
    ("pairing_weights", np.int16, NATION_COUNT * NATION_COUNT * YEAR_COUNT),  # by Axis nation, Allied nation and year
)
# One variant of a scenario.
PLAN = make_record_dtype(
    ("special", SPECIAL_RULES),
    ("roles", ROLE, 2),
    "edge",  # of the first role, or UNSPECIFIED for west and east in turn
    "first",  # the role that has the first turn
    "initiative",
    "first_setup",  # the role that sets up first
    "draws_objectives",
    ("chit_states", np.int8, CHIT_COUNT),  # the holder of a secret chit is a role
    ("chit_draw_counts", np.int8, SECRET_CHIT + 2),  # by the state that they are drawn into
    "is_generated",  # if so, each trial completes a copy of it
    ("generator", GENERATOR_SETTINGS),
)
# A cell of a sweep. Pairs are indexed by side.
MATCHUP = make_record_dtype(
    "first_trial",
    ("rulings", RULING_VALUES),
    "first_unit",  # of this cell's roster, in the unit table
    "first_plan",
    "plan_count",
    "first_map",
    "map_count",
    "a_role",  # or UNSPECIFIED for each in turn
    "a_vp",
    "weights_index",  # in the table of both players' weights
    "rules_index",  # in the table of house rules, or UNSPECIFIED for the built-in rules
    "table_group",  # cells with the same value have the same player tables and rules
    ("is_random", np.int8, 2),
    ("decks", np.int16, 2),  # or UNSPECIFIED for that of the side's role
    ("forces", np.int16, (2, MAX_PURCHASES)),  # sorted unit IDs, padded with NO_UNIT
)


@battle_function
def get_map_index(matchup: Any, trial: int) -> int:
    return matchup.first_map + trial // TRIAL_CYCLE % matchup.map_count
