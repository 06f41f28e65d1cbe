"""A player's record: its weights, its memory and its scratch space. The rules read only the choices in it."""

from pathlib import Path
from typing import Any

import numpy as np

from simcc.engine.battle.weights import WeightSet
from simcc.engine.dtypes import make_record_dtype
from simcc.engine.rng import STREAM_WORDS
from simcc.games.afv.battle.map_tables.records import MAX_OBJECTIVES, ROW_LENGTH
from simcc.games.afv.battle.state.game import MAX_COMPANIONS, MAX_PIECES, ROUTE
from simcc.games.afv.battle.state.layout import add_header_view, make_fields, make_padded_dtype
from simcc.games.afv.battle.state.pieces import PIECE
from simcc.games.afv.cards import Order

Player = Any
WEIGHTS = WeightSet.from_file(Path(__file__).parents[2] / "data" / "player_weights.toml")
TACTICS = tuple(WEIGHTS.presets)
RANDOM_TACTICS = "random"
STRENGTH_COUNT = 128  # above any stat with its modifiers
TARGET_CLASS_COUNT = 5
NO_ORDER = -1

UNIT_MEMORY = make_record_dtype(
    ("risk_weight", np.float64),  # multiplies the caution weight
    ("shot_value", np.float64),
    ("shot_threshold", np.float64),  # targets worth no more than this were skipped
    "target",
    "shot_version",  # the `board_version` for which `target` and `shot_value` are valid
    ("goal_value", np.float64),  # discounted by the distance to `goal`
    "goal",
    "marker",  # D: the hex of the Hidden marker that it should be under, or NO_HEX for its `hex`
    "is_reserve",  # it sets up out of sight
    "move_turn",  # the last turn in which it moved
    ("idle_until", np.int64, Order.ADVANCE + 1),  # by order: the turn before which it is not considered
)
# The multiples of some weights that suit this battle's forces.
MATCHUP_FACTORS = make_record_dtype(
    *make_fields(np.float64, "caution", "goal_progress", "objective", "flank", "refresh", "hold_fire", "mover_shot")
)
ORDER_CHOICE = make_record_dtype(
    "order",  # an Order, or NO_ORDER to end the turn
    "number",  # of the unit to activate
    "hex",  # the target of artillery
)
STACK_CHOICE = make_record_dtype(
    "companion_count",
    ("numbers", np.int64, MAX_COMPANIONS),
    ("step_counts", np.int64, MAX_COMPANIONS),  # of the route, after which each companion stops
)
_PLAYER = make_padded_dtype(
    # Scratch rows and tables, by hex. They come first, so that their vectors are aligned.
    ("gain", np.float32, ROW_LENGTH),  # the value of the best shot from each hex
    ("danger", np.float32, ROW_LENGTH),  # the expected loss in each hex
    ("saved_maps", np.float32, (2, ROW_LENGTH)),  # `gain` and `danger` of the best move so far
    ("score", np.int32, ROW_LENGTH),
    ("utility", np.float32, (2, ROW_LENGTH)),  # of a hex's terrain, for a vehicle and on foot
    ("exposure", np.float32, (2, ROW_LENGTH)),  # the fraction of danger that its cover leaves, likewise
    "side",
    "is_random",
    ("weights", WEIGHTS.dtype),
    # Choices that do not fit a return value
    ("order_choice", ORDER_CHOICE),
    ("route", ROUTE),
    ("stack_choice", STACK_CHOICE),
    # Scratch space
    "threat_hex",  # of the enemy that the moving unit should face
    "influence_start",  # the range of hexes for which `gain` and `danger` are filled
    "influence_stop",
    "group_anchor",  # the hex that the rest of a moving group stays near
    "shares_influence",  # whether the next member of the group can reuse `gain` and `danger`
    "discard_goal",
    ("min_order_value", np.float64),  # below which the turn is better spent on discards
    ("caution", np.float64),  # of the unit whose move is being planned
    ("reaction_share", np.float64),  # of `danger`, that could come as opportunity fire
    ("move_value", np.float64),  # the gain in score of `route`
    ("objective_values", np.float64, MAX_OBJECTIVES),  # as goals
    ("saved_route", ROUTE),
    ("saved_hexes", np.int64, 3),  # `threat_hex`, `influence_start` and `influence_stop`
    ("group_sizes", np.int16, MAX_PIECES),  # by a leader's number: the squads and teams that he can activate
    ("priorities", np.float64, MAX_PIECES),  # to move, by piece number
    ("relocated_unit", PIECE),  # a copy of a hidden unit, at its other marker
    ("stack_unit", PIECE),  # a copy of the moving unit, with the figures and the allowance of its stack
    ("facing_scores", np.float64, 6),
    ("shooters", np.int64, MAX_PIECES),
    ("visible_enemies", np.int64, MAX_PIECES),
    # Memory
    ("policy_rng", np.uint32, STREAM_WORDS),
    "pass_count",  # consecutive turns without an order
    "last_mover",  # the number of the unit that received the last Move order, or NO_INDEX
    "casualty_count",  # of both sides, when `surrender_bonuses` was computed
    "exposed_turn",  # the last turn in which a Move of its own invited opportunity fire
    "flank_target",  # the number of the enemy vehicle to get behind, or NO_INDEX
    "main_firepower",  # the highest of its own vehicles
    ("factors", MATCHUP_FACTORS),
    ("objective_factor", np.float64),  # multiplies the value of objectives, as time runs out
    ("surrender_bonuses", np.float64, 2),  # by side: the part of each unit's worth that is a step toward surrender
    ("kept_counts", np.int64, len(Order)),  # by order: the copies worth keeping in hand
    ("units", UNIT_MEMORY, MAX_PIECES),
    ("worth", np.float64, (2, MAX_PIECES)),  # by side and piece number
    # The expected fraction of a unit's worth that a hit removes, by target class, attack and defense.
    ("loss_table", np.float32, (TARGET_CLASS_COUNT, STRENGTH_COUNT, STRENGTH_COUNT)),
)
PLAYER = add_header_view(_PLAYER, "policy_rng", "units")
